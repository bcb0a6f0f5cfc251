"""A switched LAN and fat-trees, in which each host sends to the opposite one."""

from functools import partial

from bench_hosts import in_y
from harness import Figure, Headline, Sample, compare, ns3_peer, run_network

import tickwire as tw

SIZE = 1000


def cable(delay):
    return {"rate": "1Gbps", "delay": delay, "queue": tw.DropTailQueue(packet_capacity=100)}


def lan(net, switches, hosts_each):
    top, hosts = net.switch("top"), []
    for i in range(switches):
        rack = net.star(hosts_each, net.switch(f"rack{i}"), **cable("50ns"))
        net.link(rack.center, top, **cable("50ns"))
        hosts += rack.hosts
    return hosts


def fat_tree(net, k, _):
    return net.fat_tree(k, **cable("1us")).hosts


def datagrams(build, shape, hops, packets):
    """The time includes ARP and finding the routes. ns3_wired.cc is given its routes."""
    net = tw.Network(seed=1, series=False)
    hosts = build(net, *shape)
    for i, host in enumerate(hosts):
        host.add(tw.UdpSink(local_port=5000))
        host.add(
            tw.UdpBasicApp(
                dest_addresses=hosts[i - len(hosts) // 2],
                dest_port=5000,
                message_length=SIZE,
                send_interval="1ms",
                start_time=f"{17 * i}us",
                stop_time=f"{17 * i + 1000 * packets}us",
            )
        )
    seconds, flows = run_network(net, f"{packets + 100}ms")
    return Sample(hops * flows["delivered_bytes"].sum() / SIZE, seconds)


def datagram_row(title, name, build, shape, *, hops, packets, target=None):
    peer = ns3_peer("ns3_wired", name, *shape, packets, count="bytes", each=hops / SIZE)
    ours = partial(datagrams, build, shape, hops, packets)
    return compare(title, "hops", ours, peer, Headline.WIRED, target)


def dctcp(k, until):
    """A delivered segment counts as twelve hops, six of them its ACK's."""
    net = tw.Network(seed=1, series=False)
    queue = tw.EcnQueue(threshold=15, packet_capacity=100)
    hosts = net.fat_tree(k, rate="10Gbps", delay="1us", queue=queue).hosts
    for i, host in enumerate(hosts):
        host.tcp.change(congestion_control="dctcp", delayed_acks_enabled=False)
        host.add(tw.TcpSinkApp())
        host.add(tw.TcpBulkApp(connect_address=hosts[i - len(hosts) // 2]))
    seconds, flows = run_network(net, until)
    delivered = flows["delivered_bytes"].sum()
    assert 0.2 < 8 * delivered / until / len(hosts) / 10e9 < 1  # ECMP's collisions cost the rest
    return Sample(12 * delivered / 1448, seconds)


def rows():
    title = "Switched LAN, 64 hosts"
    yield datagram_row(title, "lan", lan, (8, 8), hops=4, packets=3000, target=20)
    title = "Fat-tree with UDP, 1,024 hosts"
    yield datagram_row(title, "fat-tree", fat_tree, (16, 0), hops=6, packets=200)
    # The targets are 1.3, 2 and 2 times htsim's rates, which were 22.4, 16.6 and 4.8 Y.
    for k, until, target in (4, 0.03, 29), (8, 0.005, 33), (16, 0.001, 9.6):
        title = f"Fat-tree with DCTCP, {k**3 // 4:,} hosts"
        yield Figure(title, in_y(partial(dctcp, k, until)), "Y", at_least=target, is_main=True)
