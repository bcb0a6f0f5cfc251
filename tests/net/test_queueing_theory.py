import pytest
from support import OVERHEAD, line_with_flow

import tickwire as tw

RATE = 1e6


def single_server(load, mean_size, message_length, capacity):
    """Return the results of Poisson arrivals at one link, and its mean time of service."""
    service = (mean_size + OVERHEAD) * 8 / RATE
    net = tw.Network(seed=1, warmup=200 * service, series=False)
    queue = tw.DropTailQueue(packet_capacity=capacity)
    net.link(net.host("client"), net.host("server"), rate=RATE, queue=queue, mtu=65535)
    line_with_flow(net, message_length=message_length, send_interval=tw.exponential(service / load))
    packets = 400_000 if tw.compiled else 60_000
    return net.run(until=packets * service / load), service


@pytest.mark.parametrize(("load", "capacity"), [(0.8, 4), (1.2, 9)])
def test_loss_agrees_with_mm1k(load, capacity):
    # The mean is large, so that the fixed headers hardly bend the exponential time of service.
    results, _ = single_server(load, 4000, tw.exponential("4000B"), capacity)
    k = capacity + 1
    flow = results.flows.row(0, named=True)
    expected = (1 - load) * load**k / (1 - load ** (k + 1))
    assert flow["lost"] / flow["sent"] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("load", [0.3, 0.7])
def test_delay_and_queue_length_agree_with_md1(load):
    results, service = single_server(load, 1000, "1000B", 10_000)
    wait = load * service / (2 * (1 - load))
    queue = "client.ppp[0].queue"
    assert results.flows["delay_mean"][0] == pytest.approx(service + wait, rel=0.03)
    assert results.scalar(queue, "queueing_time:mean") == pytest.approx(wait, rel=0.05)
    assert results.scalar(queue, "queue_length:timeavg") == pytest.approx(
        wait * load / service, rel=0.05
    )
