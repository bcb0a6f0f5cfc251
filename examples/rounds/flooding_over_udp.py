"""The flooding example's nodes, unchanged, on hosts with slow and lossy links to one router.

tickwire run examples/rounds/flooding_over_udp.py --set loss=0.2
"""

from flooding import Flood

import tickwire as tw


def build(seed, loss=0.05):
    net = tw.Network(seed)
    router, hosts = net.router("router"), [net.host(f"host[{id}]") for id in range(16)]
    for host in hosts:
        net.link(host, router, rate="1Mbps", delay="2ms", packet_error_rate=loss)
    engine = tw.UdpEngine(hosts, message_length="200B")
    topology = tw.Topology(sim=net.sim, round_duration="20ms", engine=engine, until_quiet=True)
    topology.add_grid(4, 4, Flood)
    return topology
