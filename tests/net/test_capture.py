"""tshark is the judge of our bytes."""

import pickle
import shutil
import subprocess

import pytest
from support import line, line_with_flow, sender

import tickwire as tw

pytestmark = pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
CHECKS = ["eth.check_fcs", "ip.check_checksum", "udp.check_checksum", "tcp.check_checksum"]
STATUSES = ["eth.fcs", "ip.checksum", "udp.checksum", "tcp.checksum", "icmp.checksum"]


def read(file, *fields):
    """Return the frames as dicts, having checked that none is malformed or has a bad checksum."""
    statuses = [f"{name}.status" for name in STATUSES]
    names = [*fields, *statuses, "_ws.malformed", "frame.protocols"]
    command = ["tshark", "-n", "-r", file, "-T", "fields"]
    command += [f"-o{check}:TRUE" for check in CHECKS] + [f"-e{name}" for name in names]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    frames = [dict(zip(names, text.split("\t"), strict=True)) for text in lines]
    for frame in frames:
        assert not frame["_ws.malformed"], frame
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
        ["1.002800000", "router.ppp[0]", "32", "46"],
        ["1.002800000", "router.ppp[1]", "31", "46"],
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
