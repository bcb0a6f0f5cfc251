import pytest

import tickwire as tw

# Twenty datagrams of 118 bytes as IP packets, all while the first is being sent.
BURST = "*.a.app[0].sendInterval = 1us\n*.a.app[0].startTime = 0s\n*.a.app[0].stopTime = 20us\n"


@pytest.mark.parametrize(
    ("lines", "delivered"),
    [
        ("packetCapacity = 4", 5),
        ("packetCapacity = -1", 20),
        ("dataCapacity = 354B", 4),
        ("dataCapacity = 353B", 3),
        ('typename = "PacketQueue"', 20),
        ('typename = "DropHeadQueue"; packetCapacity = 2', 3),
        ('typename = "RedDropperQueue"; red.maxth = 7', 8),
        ('typename = "RedDropperQueue"; red.maxth = 7; red.packetCapacity = 9', 10),
        ('typename = "RedDropperQueue"; red.wq = 1; red.minth = 2.5; red.maxth = 2.6', 3),
        ('typename = "EthernetQosQueue"; dataQueue.packetCapacity = 6', 7),
        ('typename = "EcnQueue"; threshold = 2; packetCapacity = 5', 6),
        ('typename = "FqCoDelQueue"; target = 1ms', 20),
        ('typename = "TokenBucketQueue"; rate = 1bps; burst = 236B', 2),
    ],
)
def test_a_queue_passes_as_much_of_a_burst_as_its_settings_allow(project, lines, delivered):
    net = project.build(BURST + "\n".join(f"**.queue.{line}" for line in lines.split("; ")))
    assert net.run().flows["delivered"].item() == delivered


def test_drop_head_keeps_the_newest(project):
    net = project.build(BURST + '**.queue.typename = "DropHeadQueue"\n**.packetCapacity = 1')
    assert net.run().flows["delay_mean"].item() == pytest.approx((0.002 + 0.003 - 19e-6) / 2)


def test_weights_name_ports_by_number(project):
    lines = ['typename = "WfqQueue"', 'classify = "destination_port"', 'weights = {"7": 3}']
    queue = project.build("\n".join(f"**.queue.{line}" for line in lines))["a.ppp[0].queue"]
    assert (type(queue), queue.weights) == (tw.WfqQueue, {7: 3})
