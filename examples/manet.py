"""Twenty people walk about a square, and AODV carries three of their calls.

tickwire run examples/manet.py --until 60s --set speed=10
"""

import tickwire as tw


def build(seed, nodes=20, speed=2):
    net = tw.Network(seed=seed)
    for index in range(nodes):
        walk = tw.RandomWaypointMobility(
            speed=speed,
            constraint_area_min_x=0,
            constraint_area_max_x=700,
            constraint_area_min_y=0,
            constraint_area_max_y=700,
        )
        radio = tw.UnitDiskRadio(communication_range="250m")
        mac = tw.Ieee80211Mac(op_mode="b", bitrate="2Mbps")
        net.add(f"node[{index}]", tw.AodvRouter(mobility=walk, radio=radio, mac=mac))
    for caller in range(3):
        callee = net[f"node[{nodes - 1 - caller}]"]
        callee.add(tw.UdpSink(local_port=5000))
        net[f"node[{caller}]"].add(
            tw.UdpBasicApp(
                dest_addresses=callee.name,
                dest_port=5000,
                message_length="160B",
                start_time=1 + caller / 3,
                send_interval="50ms",
            )
        )
    return net


if __name__ == "__main__":
    print(build(seed=1).run(until="20s"))
