import itertools
import random

import networkx as nx
import pytest
from support import OVERHEAD, drops, line, line_delay, line_with_flow, sender, series

import tickwire as tw


class Probe(tw.Application):
    """Sends one datagram at the start, and keeps what comes back."""

    def __init__(self, to=None, size=100, port=5000, **options):
        super().__init__()
        self.to, self.size, self.port, self.options = to, size, port, options
        self.got, self.errors = [], []

    def on_start(self):
        self.socket = self.open_socket(None if self.to else self.port)
        for name, value in self.options.items():
            setattr(self.socket, name, value)
        if self.to:
            self.socket.send({"any": "object"}, self.size, self.to, self.port)

    def process(self, packet, socket):
        self.got.append((self.now, packet.content, packet.content_size, str(packet.source)))

    def on_error(self, error, socket):
        self.errors.append((error.reason, error.reporter))


def test_a_users_application_sends_any_object_with_a_declared_size():
    net = line()
    net["client"].add(Probe("server", "1KiB"))
    listener = net["server"].add(Probe())
    net.run()
    assert listener.got == [(pytest.approx(line_delay(1024)), {"any": "object"}, 1024, "10.0.0.1")]


@pytest.mark.parametrize(
    "name", ["server", "10.0.0.6", "server%ppp0", "server>router", "server(ipv4)"]
)
def test_a_destination_has_many_names(name):
    assert line_with_flow(dest_addresses=name).run(until=1.5).flows["delivered"].to_list() == [1]


@pytest.mark.parametrize("name", ["localhost", "127.0.0.1", "client"])
def test_a_host_reaches_itself_at_once(name):
    net = line()
    net["client"].add(tw.UdpEchoApp(local_port=5000))
    probe = net["client"].add(Probe(name))
    net.run()
    assert [time for time, *_ in probe.got] == [0]


def test_an_unknown_destination_is_refused_with_the_nearest_name():
    with pytest.raises(tw.InputError, match=r"unknown destination 'sever'\. Did you mean 'server'"):
        line_with_flow(dest_addresses="sever").initialize()


@pytest.mark.parametrize(
    ("probe", "reason", "place"),
    [
        ({"to": "server", "port": 9}, "port unreachable", "server"),
        ({"to": "server", "time_to_live": 1}, "time to live exceeded", "router"),
        ({"to": "192.0.2.1"}, "no route", "router"),
        ({"to": "server", "size": 2000, "dont_fragment": True}, "fragmentation needed", "router"),
    ],
)
def test_an_icmp_error_comes_back(probe, reason, place):
    net = line(mtu=1500)
    app = net["client"].add(Probe(**probe))
    results = net.run()
    assert app.errors == [(reason, place)]
    assert drops(results) == {(place, reason): 1}
    assert results.ledger == (2, 1, 1, 0)
    assert results.flows.select("sent", "delivered", "lost").row(0) == (1, 0, 1)


def test_fragments_are_split_again_and_put_together_once():
    net = line(mtu=1500)
    net["client"].add(Probe("server", 10_000))
    listener = net["server"].add(Probe())
    results = net.run()
    # RFC 791: 10008 bytes become 4448 + 4448 + 1112, and each 4448 becomes 3 x 1480 + 8.
    assert results.scalar("client.ppp[0]", "transmitted:count") == 3
    assert results.scalar("router.ppp[1]", "transmitted:count") == 9
    assert results.scalar("router.ppp[1]", "transmitted:bytes") == 10_008 + 9 * 27
    assert [size for _, _, size, _ in listener.got] == [10_000]
    assert results.ledger == (13, 13, 0, 0)


def test_losing_several_fragments_loses_one_datagram_and_reassembly_times_out():
    net = line(mtu=1500, queue=tw.DropTailQueue(packet_capacity=2))
    app = net["client"].add(Probe("server", 10_000))
    net["server"].add(Probe())
    assert net.run(until=30).ledger.in_flight == 3
    results = net.run()
    assert drops(results) == {
        ("router.ppp[1].queue", "queue full"): 6,
        ("server", "reassembly timed out"): 3,
    }
    assert results.flows["lost"].to_list() == [1]
    assert app.errors == [("reassembly timed out", "server")]


@pytest.mark.parametrize("seed", range(8))
def test_packets_take_shortest_paths_through_routers_only(seed):
    dice = random.Random(seed)
    graph = nx.gnm_random_graph(14, 18, seed=seed)
    graph.remove_nodes_from(list(nx.isolates(graph)))
    routers = {node for node in graph if dice.random() < 0.75}
    net = tw.Network()
    for node in graph:
        host = net.host(str(node), forwarding=node in routers)
        host.add(tw.UdpSink(local_port=5000))
    for a, b in graph.edges:
        net.link(str(a), str(b), rate=0, delay=1)
    expected = {}
    for a, b in itertools.permutations(graph, 2):
        app = net[str(a)].add(sender(dest_addresses=str(b), start_time=1, stop_time=1))
        usable = graph.subgraph({a, b} | routers)
        expected[app.path] = (
            nx.shortest_path_length(usable, a, b) if nx.has_path(usable, a, b) else None
        )
    assert dict(net.run().flows.select("source", "delay_mean").rows()) == expected


def test_a_link_added_in_mid_run_is_routed_over():
    net = line_with_flow()
    net.at(1.5, lambda: net.link("client", "server", rate=0, delay="1ms"))
    delays = series(net.run(until=2.5), "server.app[0]", "end_to_end_delay", "value")
    assert delays == pytest.approx([line_delay(1000), 0.001])


def test_the_order_of_declaration_does_not_change_the_result():
    def run(names):
        net = tw.Network(seed=4)
        for name in names:
            net.host(name, forwarding=name == "router")
        net.link("client", "router", rate="1Mbps")
        net.link("router", "server", rate="1Mbps", packet_error_rate=0.1)
        apps = {
            "client": sender(send_interval=tw.exponential("10ms")),
            "server": tw.UdpEchoApp(local_port=5000),
        }
        for name in names:
            if name in apps:
                net[name].add(apps[name])
        results = net.run(until=1)
        return results.fingerprint, tuple(results.flows.rows())

    assert (
        len({run(names) for names in itertools.permutations(["client", "router", "server"])}) == 1
    )


@pytest.mark.parametrize(
    ("errors", "loss"),
    [
        ({"packet_error_rate": 0.2}, 0.2),
        ({"bit_error_rate": 1e-4}, 1 - (1 - 1e-4) ** (8 * (1000 + OVERHEAD))),
    ],
)
def test_errors_lose_the_share_of_frames_that_they_should(errors, loss):
    net = line_with_flow(send_interval="10ms")
    net.links[1].change(**errors)
    results = net.run(until=40)
    assert drops(results)["server.ppp[0]", "bit error"] / 4000 == pytest.approx(loss, abs=0.025)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"rate": "-1Mbps"}, "rate: must be 0bps or more"),
        ({"delay": "1ms"}, "rate: needs a value"),
        ({"rate": 1, "dealy": 1}, "Did you mean 'delay'"),
        ({"rate": 1, "mtu": 5}, "mtu: must be"),
        ({"rate": 1, "queue": 20}, "instance of Queue"),
    ],
)
def test_a_refused_link_leaves_no_interface_behind(parameters, message):
    net = line()
    with pytest.raises(tw.InputError, match=message):
        net.link("client", "server", **parameters)
    assert "client.ppp[1]" not in net


def test_two_applications_cannot_share_a_port():
    net = line_with_flow()
    net["server"].add(tw.UdpSink(local_port=5000))
    with pytest.raises(tw.InputError, match=r"port 5000 is in use by server.app\[0\]"):
        net.run(until=1)


class Stack(tw.Queue):
    def __init__(self):
        super().__init__()
        self.packets = []

    def enqueue(self, packet):
        self.packets.append(packet)

    def dequeue(self):
        return self.packets.pop()


def test_a_users_queue_decides_the_order_and_each_end_has_its_own():
    stack = Stack()
    net = line(queue=stack)
    net["client"].add(sender(start_time=0, send_interval="1ms", stop_time="4ms"))
    listener = net["server"].add(Probe())
    net.run()
    assert [number for _, number, *_ in listener.got] == [0, 3, 2, 1]
    assert net["router.ppp[1].queue"] is stack
    assert net["server.ppp[0].queue"].packets is not stack.packets


def test_a_queue_that_loses_a_packet_is_told_so():
    class Leaky(tw.Queue):
        def enqueue(self, packet):
            pass

        def dequeue(self):
            return None

    with pytest.raises(RuntimeError, match=r"self.drop\(\)"):
        line_with_flow(line(queue=Leaky())).run(until=2)
