import pytest
from support import line_with_flow

import tickwire as tw


@pytest.fixture(scope="session")
def results():
    """A datagram each 10 ms, through a router that is down from 1 s to 1.5 s."""
    net = line_with_flow(send_interval="10ms")
    net.at(1, net["router"].crash)
    net.at(1.5, net["router"].startup)
    return net.run(until=3)


@pytest.fixture(scope="session")
def study():
    def build(seed, size):
        net = tw.Network(seed=seed)
        client, server = net.host("client"), net.host("server")
        net.link(client, server, rate="1Mbps", delay="10ms")
        traffic = {"message_length": size, "send_interval": tw.exponential("20ms")}
        client.add(tw.UdpBasicApp(dest_addresses="server", dest_port=5000, **traffic))
        server.add(tw.UdpSink(local_port=5000))
        return net

    return tw.sweep(build, {"size": ["100B", "1000B"]}, repeats=4, until=2, jobs=1)


@pytest.fixture
def oddly_named():
    """Return a function that runs a component which records under the given name."""

    def run(name):
        sim = tw.Simulation()
        probe = sim.add("probe", tw.Component())
        for second in (1, 2):
            sim.at(second, probe.record, name, second)
        return sim.run()

    return run
