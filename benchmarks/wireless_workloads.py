"""The wireless networks that are timed and validated. ns3_wireless.cc builds the first two too."""

import math

import harness

import tickwire as tw

CELL_PAYLOAD = 1472
RADIOS = {
    "disk": lambda: tw.UnitDiskRadio(communication_range=250),
    "scalar": lambda: tw.ScalarRadio(power="20mW", sensitivity=-75, energy_detection=-75),
}


def ns3(workload, nodes, seconds, seed=1, radio="disk", top_speed=20):
    return harness.ns3("ns3_wireless", workload, nodes, seconds, seed, radio, top_speed)


def network(radio, **options):
    """Return a network, and a function that gives each node's parts. Radios reach 250 m.

    A "disk" radio suits a comparison with theory. A "scalar" one does the work of ns-3's Yans:
    free-space loss, the sum of the interference, and an error model. Like Yans, it leaves out
    the signals that are too weak to receive.
    """
    net, arp = tw.Network(series=False, **options), tw.GlobalArp()
    if radio == "scalar":
        net.add("medium", tw.RadioMedium(background_noise=-94, min_interference_power=-75))

    def parts():
        return {
            "radio": RADIOS[radio](),
            "queue": tw.DropTailQueue(packet_capacity=100),
            "arp": arp,
        }

    return net, parts


def add_flow(host, destination, size, start, interval):
    host.add(
        tw.UdpBasicApp(
            dest_addresses=destination,
            dest_port=5000,
            message_length=size,
            start_time=start,
            send_interval=interval,
        )
    )


def cell(stations, seed=1, radio="disk", **mac):
    """Stations at one spot that always have a frame for one sink: 802.11a, unlimited retries."""
    net, parts = network(radio, seed=seed, warmup=1)
    for name in ["sink", *(f"station[{index}]" for index in range(stations))]:
        dcf = tw.Ieee80211Mac(
            op_mode="a", bitrate="54Mbps", cw_min=15, short_retry_limit=10**6, **mac
        )
        net.add(name, tw.WirelessHost(mac=dcf, **parts()))
    net["sink"].add(tw.UdpSink(local_port=5000))
    for index in range(stations):
        add_flow(net[f"station[{index}]"], "sink", CELL_PAYLOAD, 200e-6 * index, 200e-6 * stations)
    return net


def cell_frames(net):
    """Return how many frames the sink has had since the warm-up."""
    return net.results().scalar("sink.app[0]", "packet_received:count")


def manet(nodes, seed=1, radio="disk", top_speed=20):
    """AODV over 802.11b among random waypoints on 1500 m by 300 m, with ten flows."""
    net, parts = network(radio, seed=seed)
    for index in range(nodes):
        waypoints = tw.RandomWaypointMobility(
            speed=tw.uniform(1, top_speed),
            constraint_area_min_x=0,
            constraint_area_max_x=1500,
            constraint_area_min_y=0,
            constraint_area_max_y=300,
        )
        router = tw.AodvRouter(
            mobility=waypoints,
            mac=tw.Ieee80211Mac(op_mode="b", bitrate="2Mbps", cw_min=31),
            aodv=tw.Aodv(max_jitter="10ms"),
            **parts(),
        )
        net.add(f"node[{index}]", router)
    for index in range(10):
        net[f"node[{10 + index}]"].add(tw.UdpSink(local_port=5000))
        add_flow(net[f"node[{index}]"], f"node[{10 + index}]", 512, 1 + 0.523 * index, 0.25)
    return net


def delivery(flows):
    """Return the share of packets that arrived, and their mean delay."""
    delivered = flows["delivered"].sum()
    delays = (flows["delay_mean"] * flows["delivered"]).sum()
    return delivered / flows["sent"].sum(), delays / delivered


def field(radios):
    """Walking 802.11 hosts, each with ten neighbours, that broadcast ten times a second."""
    net, side = tw.Network(seed=1), math.sqrt(1000 * math.pi * radios)
    area = {
        "constraint_area_min_x": 0,
        "constraint_area_max_x": side,
        "constraint_area_min_y": 0,
        "constraint_area_max_y": side,
    }
    for index in range(radios):
        host = tw.WirelessHost(
            mobility=tw.LinearMobility(speed=1.5, **area),
            radio=tw.UnitDiskRadio(communication_range=100),
        )
        net.add(f"host[{index}]", host).add(tw.UdpSink(local_port=5000))
        add_flow(host, "255.255.255.255", 100, 0.1 * index / radios, tw.exponential(0.1))
    return net
