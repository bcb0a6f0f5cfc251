"""Reads hosts and switches, their cables and their packets."""

from collections.abc import Iterator
from functools import cache

from tickwire.components.component import Component
from tickwire.components.state import fields_of
from tickwire.components.world import World
from tickwire.kernel.event import Event
from tickwire.net.application import Application
from tickwire.net.channel import Channel
from tickwire.net.ethernet.frames import mac_text
from tickwire.net.ethernet.switch import Switch
from tickwire.net.host import Host, Router
from tickwire.net.interface import Interface
from tickwire.net.internet import Internet
from tickwire.net.network import Network
from tickwire.net.packet import ARP, TCP, UDP, Packet
from tickwire.net.queue import Queue
from tickwire.viewer.drawing import Drawing, Edge, Flight, Way, brief, carrier_label

Rows = list[tuple[str, str]]

_KINDS = {
    Router: "router",
    Host: "host",
    Switch: "switch",
    Application: "application",
    Interface: "interface",
    Queue: "queue",
}
_MOST_HOSTS_FOR_ROUTES = 1000  # a host's automatic routes take a search for each other host


def kind_of(component: Component, icon: str) -> str | None:
    kind = next((kind for model, kind in _KINDS.items() if isinstance(component, model)), None)
    return "server" if kind == "host" and "server" in icon + component._name.lower() else kind


def draw(drawing: Drawing) -> None:
    drawing.edges.extend(cables(drawing.world))
    if drawing.level:
        for number, member in enumerate(drawing.members):
            if isinstance(member, Interface):
                queued = f"{member._backlog.length:,} queued"
                drawing.labels[number] = f"{member.address}, {queued}" if member.address else queued


def cables(world: World) -> Iterator[Edge]:
    for link in world.shared(Internet).links:
        there, back = link.channels
        a, b = [end if end._owner is None else end._owner for end in (link.a, link.b)]
        label = carrier_label(there.rate, there.delay)
        yield Edge(a, b, label, is_cut=link.is_cut, ways=(_way(there), _way(back)), source=there)


def flight_of(event: Event) -> Flight | None:
    if not isinstance(event, Packet) or not isinstance(event.receiver, Interface):
        return None
    back = event.receiver.channel
    if back is None or (channel := back.receiver.channel) is None:
        return None
    sent = event.due - channel.delay_ticks
    start = sent - channel.duration(channel.sender.wire_size(event))
    return Flight(channel.sender, event.receiver, start, sent, event.due, event, *names(event))


def names(packet: Packet) -> tuple[str, str]:
    """Return a packet's label, and its family: the protocol and the two ends."""
    protocol = repr(packet).partition(" ")[0]
    protocol = protocol if protocol.isupper() else "fragment"
    return f"{protocol} {packet.size} B", f"{protocol} {packet.source} {packet.destination}"


def headers(packet: Packet) -> Iterator[tuple[str, Rows]]:
    if packet.destination_mac:
        macs = {"source": packet.source_mac, "destination": packet.destination_mac}
        yield "Ethernet", [(name, mac_text(mac)) for name, mac in macs.items()]
    if packet.protocol != ARP:
        ends = {"source": packet.source, "destination": packet.destination}
        fields = ("protocol", "size", "time_to_live", "tos", "identification", "dont_fragment")
        addresses = [(name, f"{address} ({address.name})") for name, address in ends.items()]
        yield "IPv4", addresses + _rows(packet, fields)
    ports = ("source_port", "destination_port") if packet.protocol in (TCP, UDP) else ()
    common = _common_fields()
    own = [name for name in fields_of(packet) if name not in common and name[0] != "_"]
    title = {TCP: "TCP", UDP: "UDP"}.get(packet.protocol, "Payload")
    yield title, _rows(packet, (*ports, *own, "content_size", "content"))


def tables(component: Component) -> Iterator[tuple[str, list[str], list[list[str]]]]:
    """Yield the title, the head and the rows of what a device knows of the way to others."""
    if isinstance(component, Switch):
        rows = [[mac, port.name] for mac, port in component.table.items()]
        yield "Learnt addresses", ["address", "port"], rows
    elif isinstance(component, Host) and len(component.internet.hosts) > _MOST_HOSTS_FOR_ROUTES:
        yield "Routes", [], [["Too many to list as it runs: see the host's `routes`."]]
    elif isinstance(component, Host):
        rows = [
            [
                str(it.destination),
                it.gateway.name if it.gateway else "",
                it.interface.name,
                it.origin,
            ]
            for it in component.routes
        ]
        yield "Routes", ["destination", "via", "interface", "origin"], rows


@cache
def _common_fields() -> set[str]:
    """Return the fields of every packet, by making one in a network of its own."""
    host = Network().host("host")
    return set(fields_of(Packet(host, UDP, host.loopback(), 0)))


def _rows(packet: Packet, fields: tuple[str, ...]) -> Rows:
    return [(field.replace("_", " "), brief(getattr(packet, field))) for field in fields]


def _way(channel: Channel) -> Way:
    sender = channel.sender
    busy = channel.busy_time()
    # A frame is counted whole when it starts.
    busy -= channel.scale.seconds(max(0, sender._busy_until - sender._next_frame.scheduler.now))
    return Way(busy, sender._backlog.length, getattr(sender.queue, "packet_capacity", None))
