"""Three users share a slow uplink. Watch its queue, then cut a link or crash a router."""

import tickwire as tw


def build(seed):
    net = tw.Network(seed)
    net.sim.time_limit = "10s"
    campus, provider = net.router("campus"), net.router("provider")
    net.link(
        campus, provider, rate="2Mbps", delay="20ms", queue=tw.DropTailQueue(packet_capacity=25)
    )
    users = [
        ("alice", "video_server", "7ms"),
        ("bob", "web_server", "17ms"),
        ("carol", "web_server", "17ms"),
    ]
    for name, server, gap in users:
        user = net.host(name)
        net.link(user, campus, rate="10Mbps", delay="8ms")
        traffic = {"message_length": "1000B", "send_interval": tw.exponential(gap)}
        user.add(tw.UdpBasicApp(dest_addresses=server, dest_port=5000, **traffic))
    for name, application in [("video_server", tw.UdpSink), ("web_server", tw.UdpEchoApp)]:
        net.host(name).add(application(local_port=5000))
        net.link(provider, name, rate="10Mbps", delay="8ms")
    return net
