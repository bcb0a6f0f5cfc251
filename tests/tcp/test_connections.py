"""Opening, closing and resetting, windows, Nagle's rule and delayed ACKs, against the RFCs."""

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


@pytest.mark.parametrize(("nagle", "tail_time"), [(True, 2), (False, 1)])
def test_nagle_holds_the_short_tail_of_a_long_write_until_the_ack(nagle, tail_time):
    pair = Pair(nagle_enabled=nagle)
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
