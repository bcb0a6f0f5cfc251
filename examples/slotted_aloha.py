"""A MAC of one's own. Slotted ALOHA carries G·e^-G frames a slot when G are offered.

tickwire run examples/slotted_aloha.py --until 10s --set load=0.5
"""

import math

import tickwire as tw

SLOT = 1e-3


class SlottedAloha(tw.Mac):
    """Sends each frame once, at the start of the next slot."""

    slot = tw.Param(SLOT, "s", "the length of a slot")

    def on_start(self):
        self.every(self.slot, self.on_slot)

    def on_packet_queued(self):
        pass  # it waits for the slot

    def on_slot(self):
        if frame := self.next_frame():
            self.transmit(frame)


def build(seed, load=1.0, stations=50):
    net = tw.Network(seed=seed)
    for name in ["base", *(f"station[{index}]" for index in range(stations))]:
        radio = tw.UnitDiskRadio(bitrate="1Mbps")
        net.add(name, tw.WirelessHost(radio=radio, mac=SlottedAloha(), arp=tw.GlobalArp()))
    base, *senders = net.hosts
    base.add(tw.UdpSink(local_port=5000))
    for sender in senders:
        sender.add(
            tw.UdpBasicApp(
                dest_addresses="base",
                dest_port=5000,
                message_length="66B",  # a frame of 976 us
                send_interval=tw.exponential(stations * SLOT / load),
            )
        )
    return net


def throughput(load, slots, **options):
    results = build(seed=1, load=load, **options).run(until=slots * SLOT)
    return results.flows["delivered"].sum() / slots


if __name__ == "__main__":
    for load in (0.5, 1, 2):
        print(f"G={load}: {throughput(load, 2000):.3f}, in theory {load * math.exp(-load):.3f}")
