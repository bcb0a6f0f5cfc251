"""A switched LAN and a fat-tree, in which each host sends a datagram a millisecond to a far one.

Our time includes ARP, finding the routes and the flow table. Neither side's includes the wiring.
"""

from harness import Row, best_of, cpu_seconds, ns3

import tickwire as tw

SIZE = 1000


def lan(switches, hosts_each):
    net, cable = tw.Network(seed=1), {"rate": "1Gbps", "delay": "50ns"}
    top, hosts = net.switch("top"), []
    for i in range(switches):
        rack = net.star(hosts_each, net.switch(f"rack{i}"), **cable)
        net.link(rack.center, top, **cable)
        hosts += rack.hosts
    return net, hosts


def fat_tree(k, _):
    net = tw.Network(seed=1)
    return net, net.fat_tree(k, rate="1Gbps", delay="1us").hosts


def our_rate(build, shape, packets):
    net, hosts = build(*shape)
    for i, host in enumerate(hosts):
        host.add(tw.UdpSink(local_port=5000))
        host.add(
            tw.UdpBasicApp(
                dest_addresses=hosts[(i + len(hosts) // 2) % len(hosts)],
                dest_port=5000,
                message_length=SIZE,
                send_interval="1ms",
                start_time=f"{17 * i}us",
                stop_time=f"{17 * i + 1000 * packets}us",
            )
        )
    net.initialize()
    seconds, flows = cpu_seconds(lambda: net.run(until=f"{packets + 100}ms").flows)
    assert flows["delivered"].to_list() == [packets] * len(hosts)
    return packets * len(hosts) / seconds


def compare(title, name, build, shape, *, hosts, hops, packets):
    peer = ns3("ns3_wired", name, *shape, packets, modules=("csma", "bridge"))
    assert peer["bytes"] == SIZE * packets * hosts
    theirs = hops * packets * hosts / peer["run_s"]
    ours = hops * best_of(lambda: our_rate(build, shape, packets))
    beside = f"Debian ns-3 {theirs / 1e6:.3f}M"
    return Row(title, f"{ours / 1e6:.2f}M packet-hops/s", beside, ours / theirs, 10)


def rows():
    yield compare("Switched LAN, 64 hosts", "lan", lan, (8, 8), hosts=64, hops=4, packets=3000)
    yield compare("Fat-tree, k=16", "fat-tree", fat_tree, (16, 0), hosts=1024, hops=6, packets=200)
