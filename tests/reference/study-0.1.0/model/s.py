import tickwire as tw


def build(seed, delay):
    net = tw.Network(seed=seed)
    net.link(net.host("a"), net.host("b"), rate="1Mbps", delay=delay)
    traffic = {"message_length": 100, "send_interval": 1, "start_time": 0}
    net["a"].add(tw.UdpBasicApp(dest_addresses="b", dest_port=7, **traffic))
    net["b"].add(tw.UdpSink(local_port=7))
    return net
