"""tshark is the judge of our bytes."""

import itertools
import pickle
import shutil
import subprocess

import pytest
from support import line, line_with_flow, sender

import tickwire as tw

pytestmark = pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
CHECKS = ["eth.check_fcs", "ip.check_checksum", "udp.check_checksum", "tcp.check_checksum"]
STATUSES = ["eth.fcs", "ip.checksum", "udp.checksum", "tcp.checksum", "icmp.checksum"]
EXPERT = ["_ws.expert.group", "_ws.expert.severity"]
WARNING = 0x600000
SEQUENCE = 0x2000000  # the group that tells of what did happen, such as a loss or a reset


def read(file, *fields):
    """Return the frames as dicts, having checked their checksums and that tshark has no warning."""
    statuses = [f"{name}.status" for name in STATUSES]
    names = [*fields, *statuses, *EXPERT, "_ws.malformed", "frame.protocols"]
    command = ["tshark", "-n", "-r", file, "-T", "fields"]
    command += [f"-o{check}:TRUE" for check in CHECKS] + [f"-e{name}" for name in names]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    frames = [dict(zip(names, text.split("\t"), strict=True)) for text in lines]
    for frame in frames:
        assert not frame["_ws.malformed"], frame
        for group, severity in zip(*(frame[name].split(",") for name in EXPERT), strict=True):
            assert int(severity or 0) < WARNING or int(group) == SEQUENCE, frame
        assert all("0" not in frame[status] for status in statuses), frame  # 0 is bad, 1 good
        assert "ip" not in frame["frame.protocols"].split(":") or "1" in frame["ip.checksum.status"]
    return frames


def column(frames, field):
    return [frame[field] for frame in frames if frame[field]]


class Greeter(tw.UdpApplication):
    def on_start(self):
        self.sendmsg(b"hello", 5, "server", 4444)


def test_a_router_shows_each_datagram_arriving_and_leaving_at_its_true_time(tmp_path):
    net = line_with_flow(dest_port=4444, message_length=965, tos=184)
    net["client"].add(Greeter())
    net["server"].add(tw.UdpSink(local_port=4444))
    recorder = net.capture("router", tmp_path / "r.pcapng")
    net.run(until=1.5)
    fields = ["frame.time_epoch", "frame.interface_name", "ip.ttl", "ip.dsfield.dscp", "data.data"]
    frames = read(recorder.file, *fields, "udp.length", "ip.src")
    assert column(frames, "data.data")[0] == b"hello".hex()
    assert column(frames, "udp.checksum.status") == ["1"] * 4
    assert [[frame[field] for field in fields[:4]] for frame in frames[2:]] == [
        ["1.002800000", "router.ppp[0]", "64", "46"],
        ["1.002800000", "router.ppp[1]", "63", "46"],
    ]
    assert (frames[2]["udp.length"], frames[2]["ip.src"]) == ("973", str(net["client"].address))


def test_fragments_reassemble_and_errors_quote_their_packet(tmp_path):
    net = line(mtu=576)
    net["client"].add(
        sender(message_length=2001, send_interval="1us", stop_time="3us", dest_port=4444)
    )
    recorder = net.capture("server", tmp_path / "s.pcapng")
    net.run()
    frames = read(recorder.file, "ip.reassembled.length", "icmp.type", "icmp.code", "udp.dstport")
    assert column(frames, "ip.reassembled.length") == ["2009"] * 2
    errors = [(f["icmp.type"], f["icmp.code"], f["udp.dstport"]) for f in frames if f["icmp.type"]]
    assert errors == [("3", "3", "4444")] * 2


def test_ethernet_carries_arp_ping_and_tcp_with_all_its_options(tmp_path):
    net = tw.Network(seed=1)
    client, switch, server = net.host("client"), net.switch("switch"), net.host("server")
    net.link(client, switch, rate="100Mbps", delay="1ms")
    net.link(switch, server, rate="10Mbps", delay="1ms", queue=tw.DropTailQueue(packet_capacity=5))
    client.add(tw.PingApp(dest_addr="server", count=2))
    client.add(tw.TcpSessionApp(connect_address="server", connect_port=4444, send_bytes=200_001))
    server.add(tw.TcpSinkApp(local_port=4444))
    recorder = net.capture(client.interfaces[0], tmp_path / "c.pcapng")
    net.run(until=10)
    options = ["tcp.options.mss_val", "tcp.options.wscale.shift", "tcp.options.sack_le"]
    frames = read(recorder.file, "arp.opcode", "icmp.type", "tcp.ack", "frame.len", *options)
    assert column(frames, "eth.fcs.status") == ["1"] * len(frames)
    assert column(frames, "arp.opcode") == ["1", "2"]
    assert column(frames, "icmp.type") == ["8", "0"] * 2
    assert set(column(frames, "tcp.checksum.status")) == {"1"}
    assert all(column(frames, option) for option in options)
    assert max(map(int, column(frames, "tcp.ack"))) == 200_001 + 2  # with SYN and FIN
    sizes = sorted(map(int, column(frames, "frame.len")))
    assert (sizes[0], sizes[-1]) == (64, 1518)


def test_tcp_options_are_laid_out_as_linux_does_whichever_are_on(tmp_path):
    net, expected = tw.Network(seed=1), {}
    for sack, scaling, stamps in itertools.product([False, True], repeat=3):
        options = {"sack_support": sack, "window_scaling_support": scaling}
        a, b = (net.host(f"{name}{len(expected)}") for name in "ab")
        for host in (a, b):
            host.tcp.change(**options, timestamp_support=stamps)
        net.link(a, b, rate="10Mbps", delay="5ms", queue=tw.DropTailQueue(packet_capacity=4))
        a.add(tw.TcpBulkApp(connect_address=b.name, send_bytes="60kB"))
        b.add(tw.TcpSinkApp())
        on_syn = [2, *([4, 8] if sack and stamps else [1, 1, 8] * stamps + [1, 1, 4] * sack)]
        usual = [1, 1, 8] * stamps
        kinds = [on_syn + [1, 3] * scaling, usual, usual + [1, 1, 5] * sack]
        expected[b.interfaces[0]] = {",".join(map(str, each)) for each in kinds}
    recorder = net.add("all", tw.PcapRecorder(list(expected), pcap_file=tmp_path / "a.pcapng"))
    net.run(until=5)
    frames = read(recorder.file, "frame.interface_name", "tcp.option_kind")
    for interface, kinds in expected.items():
        own = [frame for frame in frames if frame["frame.interface_name"] == interface.path]
        assert {frame["tcp.option_kind"] for frame in own} == kinds


def test_rip_is_understood_on_both_kinds_of_link(tmp_path):
    net = tw.Network(seed=1)
    a, b, c, switch = *map(net.router, "abc"), net.switch("switch")
    for ends in [(a, b), (b, switch), (switch, c)]:
        net.link(*ends, rate="10Mbps")
    for router in (a, b, c):
        router.add(tw.Rip())
    recorder = net.capture(b, tmp_path / "b.pcapng")
    net.run(until=40)
    frames = read(recorder.file, "rip.command")
    seen = {(frame["frame.protocols"][:3], frame["rip.command"]) for frame in frames}
    assert seen >= set(itertools.product(["ppp", "eth"], "12"))  # requests and responses


def test_aodv_is_understood_over_the_air(tmp_path):
    net = tw.Network(seed=1)
    for n in range(4):
        net.add(f"h{n}", tw.AodvRouter(x=200 * n, radio=tw.UnitDiskRadio()))
    net["h0"].add(tw.PingApp(dest_addr="h3"))
    tw.Faults().crash(3.5, "h3").apply(net)
    recorder = net.capture("h1", tmp_path / "h.pcapng")
    net.run(until=8)
    assert set(column(read(recorder.file, "aodv.type"), "aodv.type")) == {"1", "2", "3"}


def test_a_routers_errors_are_understood(tmp_path):
    net = line(mtu=576)
    net["client"].add(tw.PingApp(dest_addr="server", count=1, hop_limit=1))
    net["client"].add(tw.PingApp(dest_addr="99.1.1.1", count=1))
    net["client"].add(tw.TcpSessionApp(connect_address="server", time_to_live=1))
    net["client"].add(sender(dest_port=4444, dont_fragment=True))
    recorder = net.capture("client", tmp_path / "c.pcapng")
    net.run(until=1.5)
    frames = read(recorder.file, "icmp.type", "icmp.code")
    seen = {(frame["icmp.type"].split(",")[0], frame["icmp.code"][:1]) for frame in frames}
    assert seen >= {("11", "0"), ("3", "0"), ("3", "4")}


def test_capturing_changes_no_run_and_replaces_no_file_unasked(tmp_path):
    file = tmp_path / "r.pcapng"
    file.write_text("earlier")
    net = line_with_flow()
    recorder = net.capture("router", file)
    assert net.run(until=3).fingerprint == line_with_flow().run(until=3).fingerprint
    assert (file.read_text(), recorder.file.name) == ("earlier", "r_2.pcapng")
    net = line_with_flow()
    net.capture("router", file, overwrite=True)
    net.run(until=3)
    assert file.read_bytes() == recorder.file.read_bytes()


def test_a_copy_of_a_run_goes_on_in_a_whole_file_of_its_own_across_a_crash(tmp_path):
    net = line_with_flow()
    net.capture("router", tmp_path / "r.pcapng", snaplen=40, overwrite=True)
    net.run(until=2.5)
    copy = pickle.loads(pickle.dumps(net))
    net.run(until=9.5)
    tw.Faults().crash(3.5, "router").startup(5.5, "router").apply(copy)
    copy.run(until=6.5)
    assert len(read(tmp_path / "r.pcapng")) == 2 * 9
    assert len(read(tmp_path / "r_2.pcapng")) == 2 * 4
