"""Sockets with callbacks and with await, their lifecycle, and what they record."""

import pickle

import pytest
from support import series
from tcp_support import CONTROLS, MSS, RTT, Diarist, Pair

import tickwire as tw


def test_counts_bytes_and_objects_arrive_in_the_order_written():
    pair = Pair(advertised_window=2 * MSS)
    pair.at_b.lose(1, 3)
    socket, large = pair.call(), {"larger": "than the window"}
    socket.send(b"abc")
    socket.send("2kB")
    socket.send(large, size="5kB")
    socket.send(0.5, size=1)
    socket.send(bytearray(b"z"))
    pair.run()
    pieces = pair.server.pieces
    assert [piece for piece in pieces if piece[0] is not None] == [
        (b"abc", 3),
        (large, 5000),
        (0.5, 1),
        (b"z", 1),
    ]
    assert sum(size for _, size in pieces[1 : pieces.index((large, 5000))]) == 2000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("hello",), "give its size too"),
        (({},), "give its size too"),
        ((-1,), "0 to 1e\\+15 whole bytes"),
        ((1.5,), "whole bytes"),
        (("x", 0), "one byte or more"),
        ((b"abc", 4), "3 real bytes"),
    ],
)
def test_a_bad_write_is_refused(arguments, message):
    with pytest.raises(tw.InputError, match=message):
        Pair().call().send(*arguments)


def test_misuse_of_ports_and_closed_sockets_is_refused():
    pair = Pair()
    socket = pair.call(local_port=5)
    with pytest.raises(tw.InputError, match="port 5 is connected to b:80 already"):
        pair.call(local_port=5)
    with pytest.raises(tw.InputError, match=r"TCP port 80 is in use by b\.app"):
        pair.server.listen(80)
    with pytest.raises(tw.InputError, match="not an address of a"):
        pair.call(local_address="b")
    with pytest.raises(tw.InputError, match="stands for many"):
        pair.client.connect("255.255.255.255", 80)
    socket.close()
    with pytest.raises(RuntimeError, match="after close"):
        socket.send(1)


def test_the_end_of_the_stream_waits_behind_paused_data():
    pair = Pair()
    socket = pair.call()
    pair.run(2)
    pair.server.socket.pause_reading()
    socket.send(b"last words")
    socket.close()
    pair.run(9)
    assert (pair.server.pieces, pair.server.story) == ([], ["connected"])
    pair.server.socket.resume_reading()
    pair.run()
    assert (pair.server.pieces, pair.server.story[-1]) == ([(b"last words", 10)], "closed")


class Script(tw.Application):
    def __init__(self, steps):
        super().__init__()
        self.steps, self.result = steps, "unfinished"

    async def on_start(self):
        self.result = await self.steps(self)


def converse(client, server, **settings):
    pair = Pair(client=Script(client), server=Script(server), **settings)
    pair.run()
    return pair.client.result, pair.server.result


def test_tasks_can_frame_messages_larger_than_the_window():
    text = bytes(range(256)) * 40

    async def client(app):
        socket = await app.connect("b", 80)
        socket.send(len(text).to_bytes(4) + text)
        socket.close()
        return app.now, await socket.receive(), await socket.receive(), await socket.receive()

    async def server(app):
        socket = await app.listen(80).accept()
        body = await socket.receive(int.from_bytes(await socket.receive(4)))
        end = await socket.receive(4)
        socket.send("thanks", size=6)
        socket.send(300)
        await socket.drain()
        socket.close()
        return body, end, socket.unacknowledged

    results = converse(client, server, advertised_window=2 * MSS)
    assert results == ((RTT, "thanks", 300, None), (text, None, 0))


def test_a_slow_reader_holds_the_sender_back():
    async def client(app):
        socket = app.connect("b", 80)
        socket.send(20 * MSS)
        await socket.drain()
        return app.now

    async def server(app):
        socket = await app.listen(80).accept()
        for _ in range(20):
            await app.sleep(1)
            assert await socket.receive(MSS) == MSS

    done, _ = converse(client, server, advertised_window=4 * MSS)
    assert 16 < done < 18.5  # four segments fit in the window


def test_a_read_that_times_out_loses_nothing():
    async def client(app):
        socket = app.connect("b", 80)
        socket.send(b"ab")
        await app.sleep(5)
        socket.send(b"cde")
        socket.close()

    async def server(app):
        socket = await app.listen(80).accept()
        with pytest.raises(TimeoutError):
            await tw.within(1, socket.receive(4))
        got = await socket.receive(4)
        with pytest.raises(EOFError, match="after 1 of 2 bytes"):
            await socket.receive(2)
        return got, await socket.receive()

    assert converse(client, server)[1] == (b"abcd", b"e")


def test_failures_raise_pythons_own_errors():
    async def client(app):
        with pytest.raises(ConnectionRefusedError, match="b:81: refused"):
            await app.connect("b", 81)
        socket = await app.connect("b", 80)
        with pytest.raises(ConnectionResetError):
            await socket.receive()
        with pytest.raises(TimeoutError, match=r"timed out \(.*: no route\)"):
            await app.connect("192.0.2.1", 80)

    async def server(app):
        (await app.listen(80).accept()).abort()

    pair = Pair(client=Script(client), server=Script(server))
    pair.b.change(forwarding=True)
    pair.run()
    assert (pair.client.result, pair.server.result) == (None, None)


def test_an_async_on_connected_serves_each_caller_in_a_task():
    class Doubler(tw.Application):
        def on_start(self):
            self.listen(80)

        async def on_connected(self, socket):
            while (data := await socket.receive()) is not None:
                socket.send(data * 2)
            socket.close()

    async def client(app):
        sockets = [app.connect("b", 80) for _ in range(3)]
        for number, socket in enumerate(sockets):
            socket.send(bytes([number]))
        return [await socket.receive() for socket in sockets]

    pair = Pair(client=Script(client), server=Doubler())
    pair.run()
    assert pair.client.result == [b"\0\0", b"\1\1", b"\2\2"]


def test_an_error_in_a_hook_names_the_application():
    class Faulty(Diarist):
        def on_data(self, data, size, socket):
            raise KeyError(size)

    pair = Pair(server=Faulty(80))
    pair.call(5)
    with pytest.raises(KeyError) as caught:
        pair.run()
    assert caught.value.__notes__ == ["in b.app[0] at t=0.15s"]


def test_what_an_application_wrote_is_delivered_after_it_shuts_down():
    pair = Pair()
    pair.call(100 * MSS)
    pair.run(1.2)
    pair.client.shutdown()
    pair.run()
    assert (pair.server.received, pair.server.story[-1]) == (100 * MSS, "closed")
    assert (pair.client.story, pair.at_a.sockets) == (["connected"], [])


@pytest.mark.parametrize(
    ("target", "action", "unsent", "heard"),
    [
        ("a.app[0]", "crash", 0, [(2.5, "reset")]),
        ("a", "crash", 0, []),
        ("a", "shutdown", 10**6, [(2.5, "reset")]),
        ("a", "shutdown", 0, [(2.5, "peer closed"), (pytest.approx(0, abs=1e5), "timed out")]),
    ],
)
def test_what_the_peer_hears_of_going_down(target, action, unsent, heard):
    pair = Pair()
    socket = pair.call(unsent)
    pair.run(2)
    getattr(pair.net[target], action)()
    pair.run()
    assert pair.server.events[1:] == heard
    assert (pair.client.story, pair.at_a.sockets) == (["connected"], [])
    pair.net[target].startup()
    with pytest.raises(RuntimeError, match="do not outlive"):
        socket.send(1)


def test_a_restarted_server_listens_again_and_resets_its_old_connections():
    pair = Pair()
    old = pair.call()
    pair.run(2)
    pair.b.crash()
    pair.b.startup()
    old.send(1)
    pair.call(2)
    pair.run()
    assert (old.failure, pair.server.received) == ("reset", 2)


def test_a_restarted_client_gets_through_on_a_half_open_connection():
    pair = Pair()
    pair.call(5 * MSS, local_port=7)
    pair.run(3)
    pair.a.crash()
    pair.a.startup()
    pair.call(1, local_port=7)
    pair.run()
    assert pair.server.story == ["connected", "reset", "connected"]
    assert pair.server.received == 5 * MSS + 1


@pytest.mark.parametrize("hook", ["on_connected", "on_data", "on_peer_closed", "on_drained"])
@pytest.mark.parametrize("action", ["crash", "shutdown", "host.crash", "host.shutdown", "abort"])
def test_a_hook_may_bring_down_what_called_it(hook, action):
    calls = []

    class Quitter(Diarist):
        def on_start(self):
            self.listen(80)

        def heard(self, name, socket):
            calls.append(name)
            if name == hook:
                owner, _, verb = action.rpartition(".")
                getattr(self.host if owner else socket if verb == "abort" else self, verb)()

        def on_connected(self, socket):
            socket.send(1)
            self.heard("on_connected", socket)

        def on_data(self, data, size, socket):
            self.heard("on_data", socket)

        def on_peer_closed(self, socket):
            self.heard("on_peer_closed", socket)

        def on_drained(self, socket):
            self.heard("on_drained", socket)

    pair = Pair(server=Quitter())
    socket = pair.call()
    socket.send(b"x" * 3 * MSS)
    socket.close()
    pair.run()
    assert calls.index(hook) == len(calls) - 1
    assert pair.at_b.sockets == []


@pytest.mark.parametrize("control", CONTROLS)
def test_a_copy_made_in_mid_recovery_runs_on_alike(control):
    net = tw.Network(seed=3)
    client, server = net.host("client"), net.host("server")
    net.link(client, server, rate="10Mbps", delay="5ms", packet_error_rate=0.05)
    app = tw.TcpSessionApp(
        connect_address=server,
        t_open=0,
        t_send=0,
        send_bytes="300kB",
        data_transfer_mode="bytestream",
        congestion_control=control,
    )
    client.add(app)
    server.add(tw.TcpEchoApp())
    net.run(until=0.01)
    while not any(each.connection.receiver.islands for each in server.tcp.sockets):
        net.sim.step()
    twin = pickle.loads(pickle.dumps(net))
    ours, theirs = net.run(), twin.run()
    assert (ours.fingerprint, ours.rows.scalars) == (theirs.fingerprint, theirs.rows.scalars)


def test_results_hold_the_window_the_round_trip_and_the_completion_time():
    pair = Pair(initial_window=2)
    pair.at_b.lose(13)
    pair.call(14 * MSS).close()
    results = pair.run()
    assert series(results, "a.app[0]", "cwnd", "value")[:3] == [2 * MSS, 3 * MSS, 4 * MSS]
    assert results.scalar("a.app[0]", "tcp_rtt:mean") == pytest.approx(RTT)
    # A handshake and three rounds, then a timeout and one round more.
    assert series(results, "a.app[0]", "flow_completion_time", "value") == pytest.approx([1.5])
    assert results.scalar("a.app[0]", "flow_size:mean") == 14 * MSS
    assert results.scalar("a.app[0]", "retransmissions:count") == 1
    assert results.scalar("b.app[0]", "end_to_end_delay:max") == pytest.approx(1.45)


def test_a_flow_counts_segments_and_its_throughput_is_goodput():
    net = tw.Network(seed=1)
    client, server = net.host("client"), net.host("server")
    link = net.link(client, server, rate="1Mbps", delay="5ms")
    link.channels[0].change(packet_error_rate=0.1)
    client.add(tw.TcpBulkApp(connect_address=server, send_bytes=100 * 1448))
    server.add(tw.TcpSinkApp())
    results = net.run()
    [flow] = results.flows.rows(named=True)
    assert flow["sent"] == 100 + results.scalar("client.app[0]", "retransmissions:count")
    assert flow["sent"] - flow["delivered"] == flow["lost"] > 0
    assert flow["delivered_bytes"] == 100 * 1448


def test_overlapping_connections_have_series_of_their_own_which_later_ones_reuse():
    pair = Pair()
    for start in 0, 10:
        for _ in range(2):
            pair.call(MSS).close()
        results = pair.run(start + 10)
    names = {name for name in results.series["name"] if name.startswith("cwnd")}
    assert names == {"cwnd", "cwnd[1]"}
    assert series(results, "a.app[0]", "cwnd[1]", "value") == [10 * MSS, 0] * 2
