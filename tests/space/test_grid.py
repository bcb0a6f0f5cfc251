import math
import pickle
import random

import pytest

import tickwire as tw
from tickwire.kernel.random import RandomStream
from tickwire.space.cells import FLAG_BITS, IS_REACHED, REACHES
from tickwire.space.grid import NO_REACH, Grid
from tickwire.space.tracker import Tracker

REACH_CHOICES = [NO_REACH, 0.0, 1e-9, 1.0, 5.0, 8.0, 13.0, 40.0, 1e6, math.inf]


def by_brute_force(points, number):
    *place, reach = points[number]
    found = []
    for other, (*other_place, other_reach) in sorted(points.items()):
        apart = math.sqrt(sum((a - b) ** 2 for a, b in zip(place, other_place, strict=True)))
        flags = REACHES * (apart <= reach) | IS_REACHED * (apart <= other_reach)
        if flags and other != number:
            found.append(other << FLAG_BITS | flags)
    return found


@pytest.mark.parametrize("seed", range(6))
def test_the_grid_finds_what_brute_force_finds(seed):
    chance, grid, points = random.Random(seed), Grid(), {}

    def anywhere():
        # Whole numbers put many pairs exactly one reach apart, and points on the cells' borders.
        spread, depth = chance.choice([3, 40]), 10 * (seed % 2)
        return [float(chance.randint(-side, side)) for side in (spread, spread, depth)]

    for step in range(600):
        number = chance.randrange(90)
        if number not in points:
            points[number] = [*anywhere(), chance.choice(REACH_CHOICES)]
            grid.add(number, *points[number])
        elif chance.random() < 0.15:
            del points[number]
            grid.remove(number)
            continue
        elif chance.random() < 0.3:
            points[number][3] = chance.choice(REACH_CHOICES)
            grid.set_reach(number, points[number][3])
        else:
            points[number][:3] = anywhere()
            grid.move(number, *points[number][:3])
        if step == 300:
            grid = pickle.loads(pickle.dumps(grid))
        assert list(grid.around(number)) == by_brute_force(points, number)


def test_the_grid_works_out_to_the_largest_coordinates():
    grid = Grid()
    for number, (x, reach) in enumerate([(1e12, 0.0), (1e12, 0.0), (-1e12, math.inf)]):
        grid.add(number, x, x, x, reach)
    assert grid.numbers_around(0) == [1, 2]


@pytest.mark.parametrize("x", [math.nan, math.inf, 1.1e12])
def test_the_grid_refuses_what_is_not_a_position(x):
    with pytest.raises(tw.InputError, match="is not a position"):
        Grid().add(0, x, 0.0, 0.0, 1.0)


class Swing(tw.Mobility):
    def advance(self, time):
        self.x = 250 + 200 * math.sin(time)


def test_the_tracker_misses_no_mover_in_reach_and_leaves_out_the_far_ones():
    area = {f"constraint_area_min_{axis}": 0 for axis in "xy"}
    area |= {f"constraint_area_max_{axis}": 500 for axis in "xy"}
    movers = [tw.RandomWaypointMobility(speed=30, wait_time=1, **area) for _ in range(20)]
    movers += [tw.CircleMobility(cx=250, cy=250, r=r, speed=-40) for r in (2, 100)]
    movers += [Swing(**area), tw.StationaryMobility(**area), tw.LinearMobility(speed=50, **area)]
    tracker, reaches = Tracker(), [40.0 + 5 * number for number in range(len(movers))]
    for number, mover in enumerate(movers):
        mover.begin(RandomStream(1, str(number)))
        assert tracker.add(mover, reaches[number], 0.0) == number
    for step in range(500):
        time, number = step * 0.07, step % len(movers)
        near = tracker.near(number, time)
        for other, mover in enumerate(movers):
            apart = math.dist(mover.position(time), movers[number].position(time))
            reach = max(reaches[number], reaches[other])
            if other != number and not reach < apart <= 1.5 * reach:
                assert (other in near) == (apart <= reach)
