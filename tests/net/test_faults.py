import random

import pytest
from support import drops, line, line_with_flow, sender, series

import tickwire as tw

FAULTS = pytest.mark.parametrize("fault", ["crash", "shutdown"])


@FAULTS
def test_going_down_in_mid_frame_drops_the_frame_and_the_queue(fault):
    net = line_with_flow(start_time=1, send_interval="1ms", stop_time="1003ms")
    net.at("1008ms", getattr(net["router"], fault))  # the first frame takes from 1002.8 to 1011.1
    results = net.run()
    assert drops(results) == {("router.ppp[1]", "interface down"): 3}
    assert results.ledger == (3, 0, 3, 0)


def test_a_frame_sent_whole_arrives_though_its_sender_crashes_and_the_link_is_cut():
    net = line_with_flow(start_time=1, stop_time=1)
    net.at("1015ms", net["router"].crash)
    net.at("1015ms", net.links[1].cut)
    assert net.run().flows["delivered"].to_list() == [1]


def test_a_cut_link_drops_until_it_is_repaired():
    net = line_with_flow()
    net.at("2005ms", net.links[1].cut)
    net.at("3500ms", net.links[1].repair)
    results = net.run(until=4.5)
    assert [int(time) for time in series(results, "server.app[0]", "packet_received")] == [1, 4]
    assert drops(results) == {("router.ppp[1]", "link cut"): 2}


def test_one_interface_goes_down_and_up_alone():
    net = line_with_flow()
    net.at(1.5, net["server.ppp[0]"].crash)
    net.at(2.5, net["server.ppp[0]"].startup)
    results = net.run(until=3.5)
    assert drops(results) == {("server.ppp[0]", "interface down"): 1}
    assert results.flows["delivered"].to_list() == [2]


class Talker(tw.Application):
    def on_start(self):
        self.socket = self.open_socket()
        self.after(2, self.say)

    def say(self):
        self.socket.send("bye", 100, "server", 5000)

    def on_shutdown(self):
        self.say()
        self.say()

    on_crash = on_shutdown


@pytest.mark.parametrize(("fault", "delivered"), [("shutdown", 2), ("crash", 0)])
def test_last_words_leave_on_shutdown_only_and_a_delayed_send_never_does(fault, delivered):
    net = line()
    net["client"].add(Talker())
    net["server"].add(tw.UdpSink(local_port=5000))
    net.at(1, getattr(net["client"], fault))
    results = net.run()
    assert results.scalar("server.app[0]", "packet_received:count") == delivered
    assert results.ledger == (2, delivered, 2 - delivered, 0)


@FAULTS
def test_a_restarted_host_binds_its_port_again(fault):
    net = line_with_flow()
    net.at(1.5, getattr(net["server"], fault))
    net.at(1.6, net["server"].startup)
    assert net.run(until=2.5).flows["delivered"].to_list() == [2]


def test_a_socket_of_an_earlier_life_is_closed():
    net = line()
    talker = net["client"].add(Talker())
    net.initialize()
    old = talker.socket
    talker.crash()
    talker.startup()
    with pytest.raises(RuntimeError, match="socket is closed"):
        old.send("hello", 1, "server", 5000)


def test_an_arrival_for_an_application_that_is_down_goes_to_its_when_down_handler():
    class Sleeper(tw.UdpSink):
        missed = 0

        def process_when_down(self, packet, socket):
            self.missed += 1

    net = line()
    net["client"].add(sender())
    sleeper = net["server"].add(Sleeper(local_port=5000))
    net.at(1.5, sleeper.shutdown)
    results = net.run(until=3.5)
    assert sleeper.missed == 2
    assert drops(results) == {("server.app[0]", "application down"): 2}


def test_a_late_start_does_all_that_a_normal_start_does():
    def replies(late):
        net = line()
        net["client"].add(sender(start_time=2))
        net["server"].add(tw.UdpEchoApp(local_port=5000))
        for host in net.hosts if late else []:
            host.change(starts_down=True)
            net.at(1, host.startup)
        return series(net.run(until=4.5), "client.app[0]", "packet_received")

    assert replies(late=True) == replies(late=False)
    assert len(replies(late=True)) == 3


def test_destinations_stay_equally_likely_after_restarts():
    net = line_with_flow(dest_addresses="router server", send_interval="10ms")
    for time in (1, 2, 3):
        net.at(time, net["client"].crash)
        net.at(time, net["client"].startup)
    sent = net.run(until=20).flows["sent"]
    assert (sent / sent.sum()).to_list() == pytest.approx([0.5, 0.5], abs=0.04)


def test_the_self_message_goes_start_send_stop():
    net, lines = line_with_flow(start_time=1, stop_time=3.5), []
    net.trace("client.app[*]", lines.append)
    net.initialize()
    assert [(each.stage, each.hook, each.kind) for each in lines if each.hook != "initialize"] == [
        (12, "on_start", ""),
        (12, "schedule", "START"),
    ]
    net.run()
    timers = [(each.time, each.kind) for each in lines if each.hook == "timer"]
    assert timers == [("1", "START"), ("2", "SEND"), ("3", "SEND"), ("3.5", "STOP")]
    assert {each.component for each in lines} == {"client.app[0]"}


def random_network(dice):
    net = tw.Network(seed=dice.randrange(1000))
    hosts = [net.host(f"h{n}", forwarding=dice.random() < 0.8) for n in range(dice.randint(2, 7))]
    pairs = [(host, dice.choice(hosts[:n])) for n, host in enumerate(hosts) if n]
    for a, b in pairs + [dice.sample(hosts, 2) for _ in range(dice.randrange(3))]:
        net.link(
            a,
            b,
            rate=dice.choice([0, 2e5, 1e6]),
            delay=dice.choice([0, 0.001, 0.05]),
            packet_error_rate=dice.choice([0, 0.1]),
            mtu=dice.choice([576, 1500]),
            queue=tw.DropTailQueue(packet_capacity=dice.choice([0, 2, 50, 50])),
        )
    for host in hosts:
        host.add(dice.choice([tw.UdpSink, tw.UdpEchoApp])(local_port=5000))
        app = sender(
            dest_addresses=dice.sample(hosts, 2),
            message_length=tw.randint(0, 3000),
            send_interval=dice.choice([0.05, tw.exponential(0.05)]),
            time_to_live=dice.choice([2, None]),
            start_time=0,
            stop_time=2,
        )
        host.add(app)
    return net


@pytest.mark.parametrize("seed", range(60))
def test_random_faults_raise_nothing_fire_no_dead_timer_and_keep_the_ledger(seed):
    dice = random.Random(seed)
    net = random_network(dice)
    parts = [part for host in net.hosts for part in (*host.apps, *host.interfaces)]
    parts += [interface.queue for host in net.hosts for interface in host.interfaces]
    for _ in range(60):
        victim, link = dice.choice(dice.choice([net.hosts, parts])), dice.choice(net.links)
        calls = [victim.crash, victim.shutdown, link.cut, *[victim.startup, link.repair] * 3]
        net.at(dice.choice([dice.uniform(0, 2), dice.randrange(40) / 20]), dice.choice(calls))

    def check(line):
        assert line.hook not in ("timer", "process") or net[line.component].is_up

    net.trace(write=check)
    while net.step():
        assert net.sim.ledger.balanced
    results = net.results()
    assert results.ledger.created > 0
    assert results.ledger.in_flight == 0
    assert (results.flows["sent"] == results.flows["delivered"] + results.flows["lost"]).all()
