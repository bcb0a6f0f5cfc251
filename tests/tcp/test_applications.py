"""The built-in TCP applications, from Python and under INET's names."""

import pytest
from support import REFERENCE, series
from tcp_support import RTT, Diarist, Pair

import tickwire as tw

CLIENT, SERVER = "a.app[0]", "b.app[0]"
TO_B = {"connect_address": "b", "connect_port": 80}
BULK = REFERENCE / "tcp-bulk" / "omnetpp.ini"


def rows(results, component, name):
    times, values = (series(results, component, name, each) for each in ("time", "value"))
    return [(round(time, 6), value) for time, value in zip(times, values, strict=True)]


def test_a_session_follows_its_script_with_real_bytes():
    script = " 0 200; 2.5 100 ;"
    app = tw.TcpSessionApp(
        **TO_B, send_bytes=0, send_script=script, t_close=4, data_transfer_mode="bytestream"
    )
    pair = Pair(client=app)
    assert rows(pair.run(), CLIENT, "packet_sent") == [(1.1, 200), (2.5, 100)]
    assert b"".join(data for data, _ in pair.server.pieces) == bytes(i % 256 for i in range(300))
    assert pair.server.events[1] == (40.5, "peer closed")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"send_script": "1 100"}, "Use only one"),
        ({"send_bytes": 0}, "no script"),
        ({"send_bytes": 0, "send_script": "1 100; soon 5"}, "'soon 5' is not a time"),
        ({"data_transfer_mode": "bits"}, "must be one of"),
        ({"data_transfer_mode": "bytestream", "send_bytes": "2GB"}, "1GiB at most"),
        ({"connect_address": "c"}, "connect_address: unknown destination 'c'"),
    ],
)
def test_a_bad_session_is_refused_before_the_run(parameters, message):
    with pytest.raises(tw.InputError, match=message):
        Pair(client=tw.TcpSessionApp(**TO_B | parameters))


def test_an_echo_is_scaled_and_delayed_and_comes_before_the_close():
    pair = Pair(server=tw.TcpEchoApp(local_port=80, echo_factor=2.5, echo_delay=1))
    socket = pair.call()
    socket.send(b"abcd")
    socket.close()
    assert rows(pair.run(), CLIENT, "packet_received") == [(1.2, 10)]
    assert (pair.client.pieces, pair.client.story[-1]) == ([(b"abcdabcdab", 10)], "closed")


@pytest.mark.parametrize("size", [None, "1GB"])
def test_a_bulk_sender_stops_at_its_time(size):
    pair = Pair(client=tw.TcpBulkApp(**TO_B, send_bytes=size, start_time=1, stop_time=1.35))
    results = pair.run()
    assert pair.server.received == results.scalar(CLIENT, "flow_size:mean") == 70_000
    assert pair.server.events[1] == (14, "peer closed")


def test_a_flow_application_opens_a_connection_for_each_flow():
    app = tw.TcpFlowApp(**TO_B, flow_interval=0.03, flow_size=tw.randint(1, 9000), flow_count=50)
    pair = Pair(client=app)
    results = pair.run()
    assert pair.server.story.count("closed") == 50
    assert pair.server.received == sum(series(results, CLIENT, "flow_size", "value"))
    assert series(results, CLIENT, "flow_completion_time", "value") == pytest.approx([2 * RTT] * 50)
    assert len(results.flows) == 1


def test_the_basic_client_thinks_after_each_whole_reply_and_idles_between_sessions():
    app = tw.TcpBasicClientApp(
        **TO_B,
        num_requests_per_session=2,
        reply_length=3000,
        think_time=2,
        idle_interval=5,
        stop_time=10,
    )
    results = Pair(client=app, server=tw.TcpGenericServerApp(local_port=80, reply_delay=0.3)).run()
    # The server's close waits out the reply delay too.
    assert rows(results, CLIENT, "packet_sent") == [(1.1, 200), (3.5, 200), (9.4, 200)]
    assert results.scalar(CLIENT, "packet_received:bytes") == 9000
    assert results.scalar(CLIENT, "response_time:mean") == pytest.approx(0.4)


def test_a_refused_client_calls_again_after_the_reconnect_interval():
    app = tw.TcpBasicClientApp(**TO_B, think_time=1, idle_interval=1, reconnect_interval=3)
    results = Pair(client=app, server=Diarist()).run(80)
    assert rows(results, CLIENT, "sessions") == [(1, 1), (4.1, 2), (7.2, 3)]


def test_telnet_types_key_by_key_and_waits_for_the_output():
    app = tw.TelnetApp(
        **TO_B,
        num_commands=2,
        command_length=2,
        key_press_delay=0.25,
        command_output_length=2998,
        think_time=1,
        idle_interval=100,
    )
    pair = Pair(client=app, server=tw.TcpGenericServerApp(local_port=80))
    results = pair.run(100)
    assert [time for time, _ in rows(results, CLIENT, "packet_sent")] == [
        *(2.1, 2.35, 2.6),
        *(3.7, 3.95, 4.2),
    ]
    assert results.scalar(CLIENT, "packet_received:bytes") == 2 * (2 + 3000)
    assert app.socket.state == "TIME_WAIT"


@pytest.mark.skipif(not tw.compiled, reason="the limit takes too long to reach uncompiled")
def test_sessions_that_take_no_time_are_refused():
    net = tw.Network(series=False)
    host = net.host("host")
    host.add(tw.TcpGenericServerApp())
    pauses = {"think_time": 0, "idle_interval": 0, "num_requests_per_session": 10**9}
    host.add(tw.TcpBasicClientApp(connect_address="localhost", reply_length=1, **pauses))
    with pytest.raises(tw.InputError, match="think_time: is 0s"):
        net.run(until=2)


def load(**settings):
    return tw.load(BULK, config="Defaults", settings={f"**.{k}": v for k, v in settings.items()})


def test_a_scenario_has_inets_defaults_and_python_has_modern_ones():
    inets, ours = load()["client"].tcp, tw.Tcp()
    names = ["congestion_control", "mss", "advertised_window"]
    names += ["initial_window", "sack_support", "min_rto"]
    assert [getattr(inets, name) for name in names] == ["reno", 536, 14 * 536, 1, False, 1]
    assert [getattr(ours, name) for name in names] == ["cubic", 1460, 6 * 2**20, 10, True, 0.2]


def test_inets_parameters_reach_the_model():
    net = load(mss="1460", increasedIWEnabled="true", dscp="46", tcpAlgorithmClass='"TcpBbr"')
    tcp = net["client"].tcp
    assert (tcp.advertised_window, tcp.initial_window) == (14 * 1460, 3)
    net.run(until=1.1)
    socket = net["client.app[0]"].socket
    assert (socket.tos, type(socket.congestion_control)) == (46 << 2, tw.Bbr)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tcpAlgorithmClass": '"TcpVegas"'}, "does not model 'TcpVegas'"),
        ({"advertisedWindow": "70000"}, "needs window scaling"),
        ({"tcp.mss": "5"}, r"tcp\.mss: must be 13B or more"),
        ({"useDataNotification": "true"}, "does not model"),
        ({"active": "false"}, "does not model"),
        ({"dscp": "64"}, "from 0 to 63"),
    ],
)
def test_what_cannot_be_honoured_is_refused(settings, message):
    with pytest.raises(tw.InputError, match=message):
        load(**settings)


def test_a_clone_of_a_running_server_serves_its_own_host():
    pair = Pair(server=tw.TcpSinkApp(local_port=80))
    pair.call(100)
    pair.run(5)
    twin = pair.a.add(pair.server.clone())
    pair.b.add(tw.TcpBulkApp(connect_address="a", connect_port=80, send_bytes=7))
    assert series(pair.run(), twin.path, "packet_received", "value") == [7]
