import pickle
import random
from contextlib import suppress

import pytest
from wireless_support import disks, field, reasons, received, send, stream

import tickwire as tw

MACS = [tw.Mac, tw.AckingMac, tw.CsmaCaMac, tw.Ieee80211Mac]


@pytest.mark.parametrize("mac", MACS)
@pytest.mark.parametrize("fault", ["crash", "shutdown"])
def test_going_down_in_mid_frame_drops_the_frame_and_the_queue(mac, fault):
    net = field([0, 100], disks(mac))
    for at in (1, 1, 1, 3):
        send(net, 0, 1, at=at)
    net.initialize()
    while not net["h1"].radio.is_receiving:
        net.step()
    getattr(net["h0"], fault)()
    results = net.run(until=net.now + 1e-6)
    assert not net["h1"].radio.is_busy
    assert (received(results, 1), reasons(results)) == (0, {"interface down": 3})


def test_a_radio_that_comes_up_during_a_frame_senses_it_and_cannot_receive_it():
    net = field([0, 100], disks())
    send(net, 0, 1)
    net.at(0.5, net["h1"].crash)
    net.at(1.002, net["h1"].startup)
    net.run(until=1.004)
    assert net["h1"].radio.is_busy
    assert reasons(net.run()) == {"receiver down": 1}


def test_a_node_moves_on_while_it_is_down():
    net = tw.Network()
    model = tw.LinearMobility(initial_x=0, initial_y=0, speed=2, initial_movement_heading=0)
    host = net.add("host", tw.WirelessHost(mobility=model))
    net.at(1, host.crash)
    net.run(until=10)
    assert host.x == 20


def test_a_host_can_join_and_leave_in_mid_run():
    net = field([0], disks())
    stream(net, 0, "255.255.255.255", 1)
    net.run(until=1.5)
    sink = net.add("h1", tw.WirelessHost(x=10, **disks()())).add(tw.UdpSink(local_port=5000))
    assert received(net.run(until=3.5), 1) == 2
    net.at(4.001, net.remove, sink.host)
    assert net.run(until=6).ledger.balanced


def busy_network(seed):
    """Movers with AODV and batteries on one medium, and a cell with a wired host on another."""
    chance, net = random.Random(seed), tw.Network(seed=seed)
    mac, is_scalar = MACS[seed % 4], seed % 3 == 0
    for name in ("field", "room"):
        net.add(name, tw.RadioMedium(path_loss=tw.LogNormalShadowing(sigma=4)))
    area = {
        f"constraint_area_{end}_{axis}": at
        for axis in "xy"
        for end, at in [("min", 0), ("max", 500)]
    }
    for index in range(6):
        radio = (
            tw.ScalarRadio(power="2mW", medium="field")
            if is_scalar
            else tw.UnitDiskRadio(medium="field")
        )
        eager = {"rts_threshold": 600, "fragmentation_threshold": 700} if seed % 4 == 3 else {}
        router = tw.AodvRouter(
            mobility=tw.RandomWaypointMobility(speed=80, **area),
            radio=radio,
            mac=mac(**eager),
            aodv=tw.Aodv(use_hello_messages=index % 2 == 0, delete_period=0.2),
            battery=tw.Battery(nominal_capacity=0.01, node_start_capacity=0.001),
            harvester=tw.Harvester(power_generation="8mW", generation_interval=1, sleep_interval=1),
        )
        net.add(f"h{index}", router)
    access_point = net.add("ap", tw.AccessPoint(radio=tw.UnitDiskRadio(medium="room")))
    net.link(access_point, net.host("h6"), rate="10Mbps")
    for index, x in [(7, 200), (8, -200)]:
        net.add(
            f"h{index}", tw.WirelessHost(x=x, ssid="SSID", radio=tw.UnitDiskRadio(medium="room"))
        )
    for host in net.hosts:
        host.add(tw.UdpSink(local_port=5000))
        host.change(fragment_timeout=1)
    for group in (range(6), range(6, 9)):
        for source in group:
            other = chance.choice([each for each in group if each != source])
            size = chance.choice([20, 1000, 5000])
            stream(net, source, other, tw.exponential(0.05), message_length=size, stop_time=4)
    return net, chance


@pytest.mark.parametrize("seed", range(12))
def test_no_packet_vanishes_under_random_faults(seed):
    net, chance = busy_network(seed)
    net.initialize()
    components = list(net.sim.world.components.values())
    nodes = [each for each in components if each.owner is None]
    while net.now < 4:
        for _ in range(chance.randrange(150)):
            net.step()
        assert net.sim.ledger.balanced
        target = chance.choice(chance.choice([nodes, components]))
        with suppress(tw.InputError):  # not all parts can stop or crash
            getattr(target, chance.choice(["crash", "shutdown", "stop", "resume"]))()
        assert net.sim.ledger.balanced
        net.after(chance.uniform(0, 0.05), target.startup)
        net.after(chance.uniform(0, 0.05), target.resume)
    results = net.run(until=60)
    assert results.ledger.balanced and results.ledger.in_flight == 0
    assert results.flows["in_flight"].sum() == 0
    assert results.flows["delivered"].sum() > 20


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_made_in_mid_frame_runs_on_like_the_original(seed):
    net, _ = busy_network(seed)
    net.run(until=1)
    while not net["field"].transmissions:
        net.step()
    twin = pickle.loads(pickle.dumps(net))
    assert twin.run(until=2).flows.equals(net.run(until=2).flows)
    assert twin.fingerprint == net.fingerprint


def test_a_long_chain_of_busy_radios_can_be_copied():
    net = field(range(0, 120_000, 200), disks())
    for index in range(0, 600, 2):
        send(net, index, "255.255.255.255")
    net.run(until=1.001)
    twin = pickle.loads(pickle.dumps(net))
    assert twin.run().ledger == net.run().ledger
