"""Opening, closing and resetting, windows, Nagle's rule and delayed ACKs, against the RFCs."""

import random

import pytest
from support import drops
from tcp_support import MSS, RTT, Diarist, Pair, sent_at

import tickwire as tw
from tickwire.net.tcp.segment import ACK, FIN, RST, SYN


def flags(tcp):
    return [(sent_at(segment), segment.flags) for segment in tcp.seen]


def test_a_connection_opens_with_three_segments_and_closes_with_three():
    pair = Pair()
    socket = pair.call()
    assert socket.state == "SYN_SENT"
    pair.run(0.6)
    assert [each.state for each in pair.at_b.sockets] == ["SYN_RECEIVED"]
    pair.run(2)
    assert socket.state == pair.server.socket.state == "ESTABLISHED"
    socket.close()
    assert socket.state == "FIN_WAIT_1"
    pair.run(2.6)
    assert pair.server.socket.state == "LAST_ACK"
    pair.run(4)
    assert (socket.state, pair.server.socket.state) == ("TIME_WAIT", "CLOSED")
    assert flags(pair.at_b) == [(0, SYN), (1, ACK), (2, FIN | ACK), (3, ACK)]
    assert flags(pair.at_a) == [(0.5, SYN | ACK), (2.5, FIN | ACK)]
    assert pair.client.events == [(1, "connected"), (3, "peer closed"), (3, "closed")]
    pair.run(2.9 + 2 * pair.at_a.msl / RTT)
    assert socket.state == "TIME_WAIT"
    pair.run(3 + 2 * pair.at_a.msl / RTT)
    assert socket.state == "CLOSED"


def test_a_half_closed_connection_still_carries_data_the_other_way():
    class Lingerer(Diarist):
        def on_peer_closed(self, socket):
            pass

    pair = Pair(server=Lingerer(80))
    socket = pair.call()
    socket.close()
    pair.run(3)
    assert (socket.state, pair.server.socket.state) == ("FIN_WAIT_2", "CLOSE_WAIT")
    pair.server.socket.send(5000)
    pair.server.socket.close()
    pair.run()
    assert (pair.client.received, pair.client.story[-1]) == (5000, "closed")


def test_both_ends_can_call_at_once_and_close_at_once():
    pair = Pair(server=Diarist())
    ends = [
        pair.client.connect("b", 2, local_port=1),
        pair.server.connect("a", 1, local_port=2),
    ]
    for end in ends:
        end.send(100)
    pair.run(5)
    assert pair.client.received == pair.server.received == 100
    for end in ends:
        end.close()
    pair.run(5.6)
    assert [end.state for end in ends] == ["CLOSING"] * 2
    pair.run(7)
    assert [end.state for end in ends] == ["TIME_WAIT"] * 2


def test_time_wait_answers_a_repeated_fin():
    pair = Pair()
    pair.call().close()
    lost = []

    def lose_the_last_ack(segment):
        if sent_at(segment) == 2:
            lost.append(segment)
        return [] if segment in lost else [0]

    pair.at_b.fate = lose_the_last_ack
    pair.run()
    assert len(lost) == 1
    assert pair.server.events[-1] == (12.5, "closed")  # after one timeout of a second


@pytest.mark.parametrize("first_to_close", ["client", "server"])
def test_a_port_in_time_wait_can_be_used_again(first_to_close):
    pair = Pair()
    for start in 0, 10:
        pair.call(3000, local_port=7)
        pair.run(start + 5)
        getattr(pair, first_to_close).socket.close()
        pair.run(start + 10)
    assert pair.server.received == 6000
    assert pair.server.story == ["connected", "peer closed", "closed"] * 2


def test_a_closed_port_refuses():
    pair = Pair()
    pair.client.connect("b", 81)
    assert drops(pair.run())["b.tcp", "no connection"] == 1
    assert pair.client.events == [(1, "refused")]
    assert flags(pair.at_a) == [(0.5, RST | ACK)]


def test_an_unanswered_call_backs_off_and_gives_up():
    pair = Pair(connect_timeout=20)
    pair.at_b.fate = lambda segment: []
    pair.call()
    pair.run()
    assert [time * RTT for time, _ in flags(pair.at_b)] == [0, 1, 3, 7, 15]
    assert pair.client.events == [(20 / RTT, "timed out")]


def test_after_a_lost_syn_the_first_window_is_one_segment():
    pair = Pair()
    pair.at_b.fate = lambda segment: [] if sent_at(segment) == 0 else [0]
    pair.call(3 * MSS)
    pair.run()
    assert pair.at_b.data() == [(11, 0), (12, 1), (12, 2)]


def test_abort_resets_the_peer():
    pair = Pair()
    socket = pair.call()
    pair.run(2)
    socket.abort()
    pair.run()
    assert (pair.client.story, pair.server.events[-1]) == (["connected"], (2.5, "reset"))
    assert socket.failure == "aborted"


def test_a_silent_peer_is_given_up_after_the_retries():
    pair = Pair(retries=4, max_rto=5)
    socket = pair.call()
    pair.run(10)
    pair.link.cut()
    socket.send(1)
    pair.run()
    assert pair.client.events[-1] == ((1 + 1 + 2 + 4 + 5 + 5) / RTT, "timed out")


@pytest.mark.parametrize(
    ("options", "syn", "full_data"),
    [
        ({}, 44, 1000),
        ({"window_scaling_support": True}, 48, 1000),
        ({"sack_support": True}, 48, 1000),
        ({"sack_support": True, "timestamp_support": True}, 56, 988),
    ],
)
def test_options_take_their_room_in_the_header(options, syn, full_data):
    pair = Pair(**{"window_scaling_support": False} | options)
    pair.call(5000)
    pair.run()
    first, _, data = pair.at_b.seen[:3]
    assert (first.size, data.size, data.content_size) == (syn, 1040, full_data)


def test_an_option_needs_both_ends_and_the_smaller_mss_wins():
    modern = {"sack_support": True, "timestamp_support": True}
    old = {"sack_support": False, "timestamp_support": False, "mss": 500}
    pair = Pair(listener=old, **modern)
    pair.at_b.lose(0)
    pair.call(5000)
    pair.run()
    assert {segment.size for segment in pair.at_b.seen[1:]} == {40, 540}
    assert {segment.size for segment in pair.at_a.seen[1:]} == {40}


@pytest.mark.parametrize(("scaling", "window"), [(True, 200_000), (False, 65_000)])
def test_the_window_caps_each_round_trip(scaling, window):
    pair = Pair(advertised_window=200_000, listener={"window_scaling_support": scaling})
    pair.call(10**7)
    pair.run(12)
    assert sum(time == 10 for time, _ in pair.at_b.data()) == window // MSS


@pytest.mark.parametrize(
    ("nagle", "minshall", "tail_time"), [(True, True, 1), (True, False, 2), (False, False, 1)]
)
def test_only_nagles_first_form_holds_the_short_tail_of_a_long_write(nagle, minshall, tail_time):
    pair = Pair(nagle_enabled=nagle, minshall_enabled=minshall)
    pair.call(2 * MSS + 10)
    pair.run()
    assert pair.at_b.data() == [(1, 0), (1, 1), (tail_time, 2)]


def test_nagle_gathers_small_writes():
    pair = Pair()
    socket = pair.call()
    pair.run(2)
    for _ in range(5):
        socket.send(10)
    pair.run()
    assert [size for _, size in pair.server.pieces] == [10, 40]


def test_every_second_segment_is_acked_at_once_and_an_odd_one_after_the_delay():
    pair = Pair(delayed_acks_enabled=True, delayed_ack_timeout=0.03)
    pair.call(5 * MSS)
    pair.run()
    acks = [(sent_at(each), each.ack - pair.at_b.first_seq) for each in pair.at_a.seen[1:]]
    assert acks == [(1.5, 2 * MSS), (1.5, 4 * MSS), (1.8, 5 * MSS)]


@pytest.mark.parametrize(("full_pairs", "time"), [(False, 1.5), (True, 1.9)])
def test_more_than_one_segments_worth_is_acked_at_once(full_pairs, time):
    pair = Pair(delayed_acks_enabled=True, acks_full_pairs=full_pairs)
    pair.call(MSS + 10)
    pair.run()
    assert [sent_at(each) for each in pair.at_a.seen[1:]] == [time]


def test_the_first_acks_and_the_first_after_a_pause_are_not_delayed():
    pair = Pair(delayed_acks_enabled=True, quick_acks=3)
    socket = pair.call(7 * MSS)
    pair.run(5)
    socket.send(2 * MSS)  # sooner than the timeout of 1 s
    pair.run(50)
    socket.send(5 * MSS)
    pair.run()
    acked = [(each.ack - pair.at_b.first_seq) // MSS for each in pair.at_a.seen[1:]]
    assert acked == [1, 2, 3, 5, 7, 9, 10, 11, 12, 14]


def test_in_a_dialogue_the_ack_waits_for_the_answer_until_one_fails_to_come():
    server = tw.TcpEchoApp(local_port=80, echo_delay=0.01)
    pair = Pair(server=server, delayed_acks_enabled=True, quick_acks=16)
    socket = pair.call(100)
    pair.run(5)
    socket.send(100)
    pair.run(10)
    server.change(echo_delay=0.08)
    for rounds in 15, 20:
        socket.send(100)
        pair.run(rounds)
    sent = [(sent_at(each), each.content_size) for each in pair.at_a.seen[1:]]
    assert sent[:3] == [(1.5, 0), (1.6, 100), (5.6, 100)]
    assert sent[3:] == [(10.9, 0), (11.3, 100), (15.5, 0), (16.3, 100)]


class Answerer(tw.Application):
    def on_start(self):
        self.listen(80)

    def on_data(self, data, size, socket):
        if data is not None:
            socket.send(data["size"])


class Asker(tw.Application):
    """Times `exchange(socket, size)` for each size."""

    def __init__(self, exchange, sizes):
        super().__init__()
        self.exchange, self.sizes, self.times = exchange, sizes, []

    async def on_start(self):
        socket = await self.connect("b", 80)
        for size in self.sizes:
            start = self.now
            await self.exchange(socket, size)
            self.times.append(self.now - start)
            await self.sleep(0.5)


async def fetch(socket, size):
    socket.send({"size": size}, size=100)
    await socket.receive(size)


async def upload(socket, size):
    socket.send(size)
    await socket.drain()


@pytest.mark.parametrize("exchange", [fetch, upload])
def test_one_write_within_the_initial_window_takes_one_round_trip_by_default(exchange):
    sizes = [1, 1448, 1449, 2896, 2897, *random.Random(1).sample(range(1, 14_480), 30)]
    net = tw.Network(seed=1)
    net.link(net.host("a"), net.host("b"), rate=0, delay="50us")
    net["b"].add(Answerer())
    asker = net["a"].add(Asker(exchange, sizes))
    net.run()
    assert asker.times == pytest.approx([100e-6] * len(sizes))


def test_a_gap_and_its_repair_are_acked_at_once():
    pair = Pair(delayed_acks_enabled=True, window_scaling_support=False)
    pair.at_b.lose(0)
    pair.call(4 * MSS)
    pair.run()
    assert [sent_at(each) for each in pair.at_a.seen[1:]] == [1.5, 1.5, 1.5, 2.5]


def test_an_answer_carries_the_ack():
    pair = Pair(server=tw.TcpEchoApp(local_port=80))
    pair.call(100)
    pair.run()
    assert [each.content_size for each in pair.at_a.seen] == [0, 100]


@pytest.mark.parametrize("is_update_lost", [False, True])
def test_a_full_window_stops_the_sender_and_probes_find_it_open_again(is_update_lost):
    pair = Pair(advertised_window=4 * MSS, retries=2)
    socket = pair.call()
    pair.run(2)
    pair.server.socket.pause_reading()
    socket.send(10 * MSS)
    pair.run(200)
    assert (pair.server.received, socket.unacknowledged) == (0, 6 * MSS)
    probes = [sent_at(each) for each in pair.at_b.seen if sent_at(each) > 2]
    assert probes == [13, 33, 73, 153]  # answered, so they do not count as retries
    pair.at_a.fate = lambda segment: [] if is_update_lost and sent_at(segment) == 200 else [0]
    pair.server.socket.resume_reading()
    pair.run()
    assert pair.server.received == 10 * MSS
    assert pair.at_b.data()[4] == (314 if is_update_lost else 200.5, 4)


def test_a_connection_opened_after_10000_seconds_behaves_as_at_0():
    def history(start):
        pair = Pair(rate="1Mbps", congestion_control="cubic", timestamp_support=True)
        pair.at_b.lose(5, 6, 40, 40)
        pair.net.run(until=start)
        pair.call(100 * MSS).close()
        pair.run()
        return [(round(time - start / RTT, 3), number) for time, number in pair.at_b.data()]

    assert history(10_000) == history(0)


def test_a_host_with_two_addresses_answers_from_the_one_called():
    net = tw.Network()
    client, router, server = net.host("client"), net.router("router"), net.host("server")
    for a, b in (client, server), (client, router), (router, server):
        net.link(a, b, rate="1Mbps")
    client.add(tw.TcpBulkApp(connect_address="server>router", send_bytes=5000))
    server.add(tw.TcpSinkApp())
    assert net.run().scalar("server.app[0]", "packet_received:bytes") == 5000


def test_a_host_can_call_itself_but_not_for_ever():
    def run(size):
        net = tw.Network()
        host = net.host("host")
        host.add(tw.TcpBulkApp(connect_address="localhost", send_bytes=size))
        host.add(tw.TcpSinkApp())
        return net.run(until=1)

    assert run("1MB").scalar("host.app[1]", "packet_received:bytes") == 1e6
    with pytest.raises(tw.InputError, match="a path that takes no time"):
        run(None)
