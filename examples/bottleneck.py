"""A client overloads a slow link, and the router in front of it crashes for two seconds.

tickwire run examples/bottleneck.py --until 10s --set capacity=50
"""

import tickwire as tw


def build(seed, capacity=20):
    net = tw.Network(seed=seed)
    client, router, server = net.host("client"), net.router("router"), net.host("server")
    net.link(client, router, rate="10Mbps", delay="2ms")
    queue = tw.DropTailQueue(packet_capacity=capacity)
    net.link(router, server, rate="1Mbps", delay="10ms", queue=queue)
    client.add(
        tw.UdpBasicApp(
            dest_addresses="server",
            dest_port=5000,
            message_length="1000B",
            send_interval=tw.exponential("8ms"),
        )
    )
    server.add(tw.UdpSink(local_port=5000))
    net.at("3s", router.crash)
    net.at("5s", router.startup)
    return net


if __name__ == "__main__":
    print(build(seed=1).run(until="10s"))
