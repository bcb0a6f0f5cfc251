import itertools
import math
import pickle
import statistics

import pytest

import tickwire as tw
from tickwire.kernel.random import RandomStream

BOX = {
    "constraint_area_min_x": 0,
    "constraint_area_min_y": 0,
    "constraint_area_max_x": 100,
    "constraint_area_max_y": 100,
}
ORIGIN = {"initial_x": 0, "initial_y": 0}


class Staircase(tw.LegMobility):
    steps = 0

    def next_leg(self):
        self.steps += 1
        self.head(90 * (self.steps % 2), speed=1, duration=2)


MODELS = {
    "linear": lambda: tw.LinearMobility(speed=7, **BOX),
    "waypoint": lambda: tw.RandomWaypointMobility(speed=tw.uniform(5, 9), wait_time=1, **BOX),
    "walk": lambda: tw.RandomWalkMobility(speed=9, change_interval=tw.exponential(2), **BOX),
    "gauss-markov": lambda: tw.GaussMarkovMobility(speed=8, angle_std_dev=40, margin=5, **BOX),
    "circle": lambda: tw.CircleMobility(cx=50, cy=50, r=60, speed=9, **BOX),
    "a user's": lambda: Staircase(**BOX),
}


def begun(model, seed=1):
    model.begin(RandomStream(seed, "mobility"))
    return model


@pytest.mark.parametrize("name", MODELS)
def test_a_path_is_continuous_in_its_area_and_the_same_however_it_is_watched(name):
    watched, left_alone = begun(MODELS[name]()), begun(MODELS[name]())
    path = [watched.position(step / 8) for step in range(801)]
    assert all(0 <= x <= 100 and 0 <= y <= 100 and z == 0 for x, y, z in path)
    assert 0 < max(itertools.starmap(math.dist, itertools.pairwise(path))) <= 9 / 8 + 1e-9
    left_alone.advance(33.3)
    assert pickle.loads(pickle.dumps(left_alone)).position(100.0) == path[-1]


def test_linear_mobility_bounces_off_the_walls():
    model = begun(tw.LinearMobility(speed="36kmph", initial_movement_heading=0, **ORIGIN, **BOX))
    assert [model.position(t)[0] for t in (3.0, 10.0, 13.0, 20.0, 1001.0)] == [30, 100, 70, 0, 10]


def test_a_circle_is_gone_round_at_its_speed():
    model = begun(tw.CircleMobility(cx=5, cy=5, r=2, speed=math.pi, start_angle="90deg"))
    assert model.position(0.0) == pytest.approx((5, 7, 0))
    assert model.position(1.0) == pytest.approx((3, 5, 0))


def test_random_waypoint_legs_have_the_mean_length_of_a_line_in_a_square():
    model, legs = begun(tw.RandomWaypointMobility(speed=1, **BOX)), 3000
    for _ in range(legs):
        model.advance(model.leg_end)
    mean_line = (2 + math.sqrt(2) + 5 * math.asinh(1)) / 15
    assert model.time / legs == pytest.approx(100 * mean_line, rel=0.03)


def test_a_random_walk_spreads_with_the_root_of_time():
    walks = [begun(tw.RandomWalkMobility(speed=1, **ORIGIN), seed) for seed in range(600)]
    squares = [math.hypot(*walk.position(16.0)) ** 2 for walk in walks]
    assert statistics.mean(squares) == pytest.approx(16, rel=0.12)


def test_gauss_markov_speeds_have_their_mean_spread_and_memory():
    options = {"speed": 10, "speed_std_dev": 2, "alpha": 0.7, "angle": 0, "update_interval": 1}
    model = begun(tw.GaussMarkovMobility(**options, **ORIGIN))
    places = [model.position(float(time))[0] for time in range(5000)]
    speeds = [after - before for before, after in itertools.pairwise(places)]
    assert statistics.mean(speeds) == pytest.approx(10, abs=0.2)
    assert statistics.stdev(speeds) == pytest.approx(2, abs=0.1)
    assert statistics.correlation(speeds[1:], speeds[:-1]) == pytest.approx(0.7, abs=0.03)


def test_an_area_to_draw_places_in_begins_at_the_origin_unless_told():
    far_sides = {"constraint_area_max_x": 100, "constraint_area_max_y": 100}
    short, whole = (begun(tw.RandomWaypointMobility(speed=9, **area)) for area in (far_sides, BOX))
    assert short.position(60.0) == whole.position(60.0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tw.RandomWaypointMobility(**ORIGIN), "constraint_area_max_x: needs a value"),
        (lambda: tw.LinearMobility(initial_x=101, **BOX), "outside the area"),
        (lambda: tw.LinearMobility(**BOX | {"constraint_area_max_y": -1}), "max_y: must be 0m"),
        (lambda: tw.RandomWalkMobility(change_interval=0, **BOX), "legs take no time"),
        (lambda: tw.RandomWalkMobility(speed=tw.uniform(-2, -1), **BOX), "speed: must be 0mps"),
        (lambda: tw.CircleMobility(cx=0, cy=0, r=1, initial_x=1), "Set start_angle"),
        (lambda: begun(tw.LinearMobility(**BOX)), "moves something already"),
    ],
)
def test_a_model_that_cannot_move_as_told_is_refused(make, message):
    with pytest.raises(tw.InputError, match=message):
        begun(make())
