"""Sensors in a line report to a sink. Relaying and overhearing drain the inner ones first.

tickwire run examples/sensor_lifetime.py --until 10min --set sun=0.3mW
"""

import tickwire as tw


class Sensor(tw.UdpBasicApp):
    dest_addresses = "sink"
    dest_port = 5000
    message_length = "40B"
    send_interval = tw.exponential("1s")

    def on_crash(self):
        self.record("death", self.now, "s")


def equipment():
    consumer = tw.RadioConsumer(
        receiver_idle_power_consumption="0.1mW",
        receiver_receiving_power_consumption="50mW",
        transmitter_transmitting_power_consumption="75mW",
    )
    radio = tw.UnitDiskRadio(communication_range="60m", bitrate="250kbps", energy_consumer=consumer)
    return {"radio": radio, "mac": tw.CsmaCaMac(), "arp": tw.GlobalArp()}


def build(seed, sensors=5, sun="0mW"):
    net = tw.Network(seed=seed)
    net.add("sink", tw.WirelessHost(**equipment())).add(tw.UdpSink(local_port=5000))
    for index in range(sensors):
        battery = tw.Battery(nominal_capacity="0.2J", node_start_capacity="0.05J")
        panel = tw.Harvester(power_generation=sun)
        host = tw.AdhocHost(x=50 * (index + 1), battery=battery, harvester=panel, **equipment())
        net.add(f"sensor[{index}]", host).add(Sensor())
    net.route_by("error_rate")
    return net


if __name__ == "__main__":
    results = build(seed=1).run(until="5min")
    print(results.scalars.filter(name="death:min"))
