"""CoDel's delay beside its target, and the shares of DRR and WFQ beside their weights."""

import polars as pl

import tickwire as tw

WEIGHTS = {1: 1, 2: 2, 3: 5}
SIZES = {1: 1400, 2: 300, 3: 700}


def bottleneck(queue, **options):
    net = tw.Network(seed=1, **options)
    client, router, server = net.host("client"), net.router("router"), net.host("server")
    net.link(client, router, rate="1Gbps", delay="1ms")
    net.link(router, server, rate="20Mbps", delay="9ms", queue=queue)
    return net, client, server


def standing_delay(queue):
    net, client, server = bottleneck(queue, warmup="10s", series=False)
    server.add(tw.TcpSinkApp(local_port=80))
    for flow in range(4):
        client.add(tw.TcpBulkApp(connect_address="server", connect_port=80, start_time=flow / 7))
    scalars = net.run(until="60s").scalars

    def scalar(component, name):
        return scalars.filter(component=component, name=name).select(pl.col("value")).item()

    goodput = 8 * scalar("server.app[0]", "packet_received:bytes") / 50
    return scalar("router.ppp[1].queue", "queueing_time:mean"), goodput


def shares(discipline):
    net, client, server = bottleneck(discipline(classify="destination_port", weights=WEIGHTS))
    for port, size in SIZES.items():
        server.add(tw.UdpSink(local_port=port))
        gap = tw.exponential(8 * size / 20e6)
        client.add(
            tw.UdpBasicApp(
                dest_addresses="server", dest_port=port, message_length=size, send_interval=gap
            )
        )
    flows = net.run(until="20s").flows
    sent = {port: count * (SIZES[port] + 28) for port, count in flows["port", "delivered"].rows()}
    return [sent[port] / sum(sent.values()) for port in WEIGHTS]


print("| Queue | Target | Mean wait | Goodput |\n|---|---|---|---|")
for target, queue in [
    ("none", tw.DropTailQueue(packet_capacity=1000)),
    *((target, tw.CoDelQueue(target=target)) for target in ("2ms", "5ms", "10ms")),
    ("5ms", tw.FqCoDelQueue()),
]:
    wait, goodput = standing_delay(queue)
    print(
        f"| {type(queue).__name__} | {target} | {wait * 1e3:.1f} ms | {goodput / 1e6:.1f} Mbit/s |"
    )

print("\n| Weight | Datagram | Fair share | DRR | WFQ |\n|---|---|---|---|---|")
for port, drr, wfq in zip(WEIGHTS, shares(tw.DrrQueue), shares(tw.WfqQueue), strict=True):
    fair = WEIGHTS[port] / sum(WEIGHTS.values())
    print(f"| {WEIGHTS[port]} | {SIZES[port]} B | {fair:.2%} | {drr:.2%} | {wfq:.2%} |")
