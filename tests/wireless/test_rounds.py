import pytest
from support import Flood
from wireless_support import disks, field

import tickwire as tw


@pytest.mark.parametrize("mac", [tw.AckingMac, tw.CsmaCaMac, tw.Ieee80211Mac])
@pytest.mark.parametrize("broadcast", [False, True])
def test_a_flood_over_radios_takes_a_round_a_hop(mac, broadcast):
    net = field([0, 200, 400, 600, 2000], disks(mac))
    engine = tw.UdpEngine(net.hosts, broadcast=broadcast)
    topology = tw.Topology(sim=net.sim, communication_range=250, engine=engine, round_duration=1)
    nodes = [topology.add_node(Flood()) for _ in net.hosts]
    topology.run(rounds=8)
    assert [node.heard for node in nodes] == [0, 1, 2, 3, None]
    assert net.sim.ledger.balanced
