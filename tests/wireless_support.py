"""Builders that the wireless tests share."""

from support import sender

import tickwire as tw

LIGHT = 299_792_458
UDP_IP = 28


def field(places, make=dict, kind=None, **options):
    """Hosts "h0", "h1"... at these x, each with a sink. `make()` gives each one's keywords."""
    medium = options.pop("medium", None)
    net = tw.Network(**{"seed": 1, **options})
    if medium is not None:
        net.add("air", medium)
    for index, place in enumerate(places):
        x, y = place if isinstance(place, tuple) else (place, 0)
        keywords = {"x": x, "y": y, "arp": tw.GlobalArp(), **make()}
        net.add(f"h{index}", (kind or tw.WirelessHost)(**keywords)).add(tw.UdpSink(local_port=5000))
    return net


def disks(mac=tw.Mac, radio=None, **parameters):
    """A `make` for unit disks of 250 m. Unless the MAC is 802.11's, they send 1 Mbit/s."""
    framing = {} if mac is tw.Ieee80211Mac else {"bitrate": "1Mbps"}
    return lambda: {"radio": tw.UnitDiskRadio(**framing | (radio or {})), "mac": mac(**parameters)}


def send(net, source, destination, at=1, size=1000):
    """Send one datagram."""
    return stream(net, source, destination, 1000, start_time=at, stop_time=at, message_length=size)


def stream(net, source, destination, interval, **parameters):
    name = destination if isinstance(destination, str) else f"h{destination}"
    return net[f"h{source}"].add(sender(dest_addresses=name, send_interval=interval, **parameters))


def received(results, index):
    return results.scalar(f"h{index}.app[0]", "packet_received:count")


def reasons(results):
    totals = {}
    for _, reason, count in results.drops.rows():
        totals[reason] = totals.get(reason, 0) + count
    return totals


def on_air(net, until):
    """Step through a run, and return (sender, kind, start, end) of each frame, in microseconds."""
    net.initialize()
    medium, seen = net["air" if "air" in net else "radioMedium"], {}
    while net.step() and net.now <= until:
        for each in medium.transmissions:
            sender = each.sender.radio.owner.owner.name
            seen[each] = (sender, each.frame.kind, each.start / 1e6, each.end / 1e6)
    return list(seen.values())
