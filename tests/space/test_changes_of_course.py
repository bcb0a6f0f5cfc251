"""A change in mid-path goes on from where the mover is. Distances are speed times time."""

import math
from itertools import pairwise

import pytest

import tickwire as tw

AREA = {"constraint_area_min_x": 0, "constraint_area_max_x": 1e5}
AREA |= {"constraint_area_min_y": 0, "constraint_area_max_y": 1e5}
MIDDLE = AREA | {"initial_x": 5e4, "initial_y": 5e4}
MOVERS = [
    lambda: tw.LinearMobility(speed=2, **MIDDLE),
    lambda: tw.RandomWaypointMobility(speed=2, **MIDDLE),
    lambda: tw.RandomWalkMobility(speed=2, change_interval=1000, **MIDDLE),
    lambda: tw.MassMobility(speed=2, change_interval=1000, angle_delta=0, **MIDDLE),
    lambda: tw.GaussMarkovMobility(speed=2, **MIDDLE),
    lambda: tw.CircleMobility(speed=2, cx=0, cy=0, r=1e7),
    lambda: tw.RectangleMobility(speed=2, **AREA),
]


@pytest.mark.parametrize("make", MOVERS)
@pytest.mark.parametrize("has_radio", [False, True])
def test_a_new_speed_holds_from_the_instant_of_the_change(make, has_radio):
    model = make()
    if has_radio:
        front = tw.Network()
        mover = front.add("a", tw.WirelessHost(mobility=model))
    else:
        front = tw.Topology()
        mover = front.add_node(x=5e4, y=5e4, mobility=model)
    places = []
    for time, speed in (0, 2), (10, 0), (20, 5), (30, 5):
        front.run(until=time)
        mover.mobility.speed = speed  # before anyone has asked where it is
        places.append((mover.x, mover.y))
    assert [math.dist(*pair) for pair in pairwise(places)] == pytest.approx([20, 0, 50], abs=1e-4)
    assert math.dist(places[0], places[-1]) == pytest.approx(70, abs=1e-4)  # straight on


def test_a_waypoint_is_still_reached_and_a_wall_still_mirrors():
    class There(tw.LegMobility):
        speed = tw.Param(1, "mps")

        def next_leg(self):
            self.rest(math.inf) if self.x else self.go_to(100, 0, 0, self.speed)

    net = tw.Network()
    start = {"initial_x": 0, "initial_y": 0, "constraint_area_max_x": 100}
    there = net.add("there", tw.WirelessHost(mobility=There(**start)))
    bouncing = tw.LinearMobility(speed=3, initial_movement_heading=0, **start)
    back = net.add("back", tw.WirelessHost(mobility=bouncing))
    net.run(until=40)
    there.mobility.change(speed=10)
    back.mobility.change(speed=1)
    net.run(until=45)
    assert (there.x, back.x) == pytest.approx((90, 100 - 20 - 5))
    net.run(until=60)
    assert there.x == pytest.approx(100)


def test_a_host_that_sets_off_is_heard_once_it_is_in_range():
    net = tw.Network()
    model = tw.LinearMobility(initial_x=1000, initial_y=0, initial_movement_heading=180)
    for name, place in ("a", {"x": 0}), ("b", {"mobility": model}):
        radio = tw.UnitDiskRadio(communication_range=100)
        net.add(name, tw.WirelessHost(radio=radio, mac=tw.AckingMac(), **place))
    beacon = {"dest_port": 9, "message_length": 9, "send_interval": 1, "start_time": 0.5}
    net["a"].add(tw.UdpBasicApp(dest_addresses="255.255.255.255", **beacon))
    net["b"].add(tw.UdpSink(local_port=9, receive_broadcast=True))
    net.at(10, lambda: model.change(speed=50))
    scalars = net.run(until=50).scalars
    heard = scalars.filter(component="b.app[0]", name="packet_received:count")["value"].item()
    assert heard == 200 / 50


class Stepping(tw.Mobility):
    speed = tw.Param(1, "mps")

    def advance(self, time):
        self.x, self.time = self.x + self.speed * (time - self.time), time


class InKilometresAnHour(tw.LegMobility):
    speed = tw.Param(3.6)

    def next_leg(self):
        self.head(0, self.speed / 3.6, 1000)


@pytest.mark.parametrize("kind", [Stepping, InKilometresAnHour])
def test_a_users_model_keeps_its_past_and_its_units(kind):
    net, model = tw.Network(), kind(initial_x=0, initial_y=0)
    host, usual = net.add("a", tw.WirelessHost(mobility=model)), model.speed
    for time, factor in (10, 1), (20, 0), (30, 2):
        net.run(until=time)
        model.speed = factor * usual
    net.run(until=40)
    assert host.x == pytest.approx(10 + 10 + 0 + 20)


def test_an_area_with_only_its_far_sides_begins_at_the_origin():
    lap = tw.RectangleMobility(speed=1, constraint_area_max_x=10, constraint_area_max_y=5)
    net = tw.Network()
    host = net.add("a", tw.WirelessHost(mobility=lap))
    net.run(until=12)
    assert (host.x, host.y) == (10, 2)
