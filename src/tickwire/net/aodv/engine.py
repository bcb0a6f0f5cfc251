"""AODV's handling of packets and messages. Sections are those of RFC 3561; times are in ticks."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import stream_of, world_of
from tickwire.kernel.scheduler import Scheduler
from tickwire.net.address import Address
from tickwire.net.aodv.discovery import Discovery, RateLimit
from tickwire.net.aodv.messages import (
    REPLY_SIZE,
    REQUEST_SIZE,
    UNKNOWN,
    RouteError,
    RouteReply,
    RouteRequest,
)
from tickwire.net.aodv.table import Entry, Table
from tickwire.net.aodv.timers import Broadcast, Hello
from tickwire.net.ip import RoutingHook
from tickwire.net.packet import Packet
from tickwire.net.udp import UdpSocket
from tickwire.net.wireless.interface import WirelessInterface
from tickwire.stats.statistics import PacketCounter

if TYPE_CHECKING:
    from tickwire.net.aodv.protocol import Aodv

_MOST_PER_ERROR: Final = 128  # destinations, so that a route error fits one frame


@mypyc_attr(serializable=True)
class Engine(RoutingHook):
    """One node's state. Of all that, only its own sequence numbers outlive a restart."""

    def __init__(self, aodv: Aodv, interface: WirelessInterface) -> None:
        assert interface.address is not None
        self.aodv: Aodv = aodv
        self.scheduler: Scheduler = world_of(aodv).scheduler
        self.table: Table = Table(self.scheduler)
        self.requests: RateLimit = RateLimit(self._ticks(1.0))
        self.node_traversal: i64 = 0
        self.net_traversal: i64 = 0
        self._active_timeout: i64 = 0
        self._interface: WirelessInterface = interface
        self._address: Address = interface.address
        self._socket: UdpSocket
        self._sequence: i64 = 0
        self._request_key: i64 = (interface.mac & 0xFFFFFFF) << 32
        self._errors: RateLimit = RateLimit(self._ticks(1.0))
        self._discoveries: dict[Address, Discovery] = {}
        self._seen: set[int] = set()  # the keys of requests, in two generations
        self._seen_earlier: set[int] = set()
        self._generation_ends: i64 = 0
        self._blacklist: dict[Address, int] = {}
        self._quiet_until: i64 = 0
        self._hello: Hello = Hello(self)
        self._hellos_heard: dict[Address, int] = {}  # when each greeter was last heard at all
        self._has_broadcast: bool = False  # since the latest hello was due
        self._on_route_until: i64 = 0
        self._sent_requests: PacketCounter = aodv.keep_statistic(PacketCounter("rreq_sent", False))
        self._sent_replies: PacketCounter = aodv.keep_statistic(PacketCounter("rrep_sent", False))
        self._sent_errors: PacketCounter = aodv.keep_statistic(PacketCounter("rerr_sent", False))
        interface._link_watchers = (*interface._link_watchers, self.link_broke)

    def configure(self) -> None:
        aodv = self.aodv
        self._active_timeout = self._ticks(aodv.active_route_timeout)
        self.node_traversal = self._ticks(aodv.node_traversal_time)
        across = 2.0 * aodv.node_traversal_time * float(aodv.net_diameter)
        self.net_traversal = self._ticks(aodv.net_traversal_time or across)
        longest = max(aodv.active_route_timeout, aodv.hello_interval)
        self.table.delete_period = self._ticks(aodv.delete_period or 5.0 * longest)
        if aodv.use_hello_messages and not self._hello.pending:
            self._hello.plan()

    def start(self, is_reboot: bool) -> None:
        aodv = self.aodv
        self.configure()
        self._socket = aodv.open_socket(aodv.udp_port)
        self._socket.interface, self._socket.counts_flows = self._interface, False
        aodv.host.ip.routing = self
        if is_reboot and aodv.wait_after_reboot:  # 6.13
            self._quiet_until = self._later(self.table.delete_period)

    def halt(self) -> None:
        self.aodv.host.ip.routing = None
        for discovery in self._discoveries.values():
            for packet in discovery.waiting:
                packet.drop(self.aodv, "routing protocol down")
        self._discoveries.clear()
        self._blacklist.clear()
        self._hellos_heard.clear()
        self.table.clear()
        self._on_route_until = 0

    def packets_held(self) -> i64:
        return sum([len(discovery.waiting) for discovery in self._discoveries.values()])

    # Data

    def route(self, packet: Packet, is_own: bool) -> bool:
        target = self._target(packet.destination)
        if target is None:
            return False
        if is_own and packet.source is packet.destination:
            packet.source = self._address
        entry = self.table.active(target)
        if entry is not None and (is_own or not self._is_quiet()):
            self._forward(packet, entry)
        elif is_own or packet.receiver is not self._interface:
            discovery = self._discoveries.get(target)
            if discovery is None:
                discovery = self._discoveries[target] = Discovery(self, target)
                discovery.fire()
            discovery.waiting.append(packet)
        else:  # 6.11, case (ii)
            packet.drop(self.aodv, "no route")
            old = self.table.find(target)
            if self._is_quiet():
                self._quiet_until = self._later(self.table.delete_period)
            self._report([(target, UNKNOWN if old is None else old.sequence)], [])
        return True

    def delivered(self, packet: Packet) -> None:
        if packet.destination_port != self.aodv.udp_port:
            self._keep_way_back(packet)

    def give_up(self, destination: Address) -> None:
        for packet in self._discoveries.pop(destination).waiting:
            self.aodv.host.ip.reject(packet, "no route")

    def _target(self, destination: Address) -> Address | None:
        """Return the node to find for a destination, or None if the way is by another interface."""
        owner, own = destination.interface, self._interface
        if owner is not None and owner.segment is own.segment:
            return None if destination.is_group else destination
        hop = self.aodv.host.ip.next_hop(destination)
        return destination if hop is None else hop.gateway if hop.interface is own else None

    def _forward(self, packet: Packet, entry: Entry) -> None:
        until = self._later(self._active_timeout)
        entry.expires = max(entry.expires, until)
        self.table.extend(entry.next_hop, until)
        self._keep_way_back(packet)
        self.aodv.host.ip.output(packet, self._interface, entry.next_hop)

    def _keep_way_back(self, packet: Packet) -> None:
        until = self._on_route_until = self._later(self._active_timeout)
        back = self.table.extend(packet.source, until)
        if back is not None:
            self.table.extend(back.next_hop, until)
        if self._hellos_heard and packet.receiver is self._interface:
            neighbor = self._neighbor(packet.source_mac)
            if neighbor is not None and neighbor in self._hellos_heard:
                self._hellos_heard[neighbor] = self.scheduler.now

    def _found(self, entry: Entry) -> None:
        discovery = self._discoveries.pop(entry.destination, None) if self._discoveries else None
        if discovery is not None:
            discovery.cancel()
            for packet in discovery.waiting:
                self._forward(packet, entry)

    # Requests and replies

    def request(self, destination: Address, radius: i64) -> None:
        old, aodv = self.table.find(destination), self.aodv
        self._sequence += 1
        self._request_key += 1
        sequence = UNKNOWN if old is None else old.sequence
        message = RouteRequest(
            self._address, self._sequence, destination, sequence, self._request_key
        )
        message.wants_gratuitous = aodv.ask_gratuitous_rrep
        message.is_destination_only = aodv.destination_only_flag
        self._sent_requests.add(REQUEST_SIZE)
        self._broadcast(message, REQUEST_SIZE, radius)

    def receive(self, packet: Packet) -> None:
        message, sender = packet.content, packet.source
        if packet.receiver is not self._interface:
            return
        if self._hellos_heard and sender in self._hellos_heard:
            self._hellos_heard[sender] = self.scheduler.now
        if isinstance(message, RouteRequest):
            if not (self._blacklist and self._blacklist.get(sender, 0) > self.scheduler.now):
                self._take_request(message, sender, packet.time_to_live)
        elif isinstance(message, RouteReply):
            self._take_reply(message, sender)
        elif isinstance(message, RouteError):
            self._take_error(message, sender)

    def _take_request(self, request: RouteRequest, sender: Address, time_to_live: i64) -> None:
        """6.5 and 6.6."""
        self._found(self.table.note_neighbor(sender, self._later(self._active_timeout)))
        if request.origin is self._address or self._has_seen(request.key):
            return
        hops = request.hops + 1
        lifetime = max(2 * (self.net_traversal - hops * self.node_traversal), self.node_traversal)
        sequence = request.origin_sequence
        back = self.table.offer(request.origin, sender, hops, sequence, self._later(lifetime))
        if back is None:
            return
        self._found(back)
        aodv, wanted = self.aodv, request.destination
        if wanted.host is aodv.host:
            self._sequence = max(self._sequence, request.sequence)
            seconds = aodv.my_route_timeout or 2.0 * aodv.active_route_timeout
            self._reply(RouteReply(request.origin, wanted, self._sequence, 0, seconds), back)
        elif not self._is_quiet():
            known = self.table.find(wanted)
            if known is not None and _can_answer(known, request, sender):
                self._offer_route(known, back)
                if request.wants_gratuitous:
                    self._offer_route(back, known)
            elif time_to_live > 1:
                sequence = max(request.sequence, UNKNOWN if known is None else known.sequence)
                self._sent_requests.add(REQUEST_SIZE)
                self._broadcast(request.onward(sequence), REQUEST_SIZE, time_to_live - 1)

    def _take_reply(self, reply: RouteReply, sender: Address) -> None:
        """6.7 and 6.9."""
        if reply.destination.host is self.aodv.host:
            return
        until = self._later(self._ticks(reply.lifetime))
        if reply.origin is reply.destination:
            self._hellos_heard[sender] = self.scheduler.now
            self.table.offer(sender, sender, 1, reply.sequence, until)
            self._found(self.table.note_neighbor(sender, until))
            return
        self._found(self.table.note_neighbor(sender, self._later(self._active_timeout)))
        entry = self.table.offer(reply.destination, sender, reply.hops + 1, reply.sequence, until)
        if entry is None:
            return
        self._found(entry)
        back = self.table.extend(reply.origin, self._later(self._active_timeout))
        if back is not None and back.next_hop is not entry.next_hop and not self._is_quiet():
            self._offer_route(entry, back, UNKNOWN if entry.has_valid_sequence else reply.sequence)

    def _offer_route(self, entry: Entry, back: Entry, sequence: i64 = UNKNOWN) -> None:
        """Send a route of the table along another, and note who depends on each."""
        entry.add_precursor(back.next_hop)
        back.add_precursor(entry.next_hop)
        onward = self.table.active(entry.next_hop)
        if onward is not None:
            onward.add_precursor(back.next_hop)
        seconds = self.scheduler.scale.seconds(entry.expires - self.scheduler.now)
        number = entry.sequence if sequence == UNKNOWN else sequence
        reply = RouteReply(back.destination, entry.destination, number, entry.hops, seconds)
        self._reply(reply, back)

    def _reply(self, reply: RouteReply, back: Entry) -> None:
        self._sent_replies.add(REPLY_SIZE)
        self.send(reply, REPLY_SIZE, back.next_hop, 1)

    def _has_seen(self, key: int) -> bool:
        if key in self._seen or key in self._seen_earlier:
            return True
        if self.scheduler.now >= self._generation_ends:
            span = self.aodv.path_discovery_time
            self._seen_earlier, self._seen = self._seen, set()
            self._generation_ends = self._later(
                self._ticks(span) if span else 2 * self.net_traversal
            )
        self._seen.add(key)
        return False

    # Broken links

    def link_broke(self, mac: int, packet: Packet | None) -> None:
        neighbor, aodv = self._neighbor(mac), self.aodv
        if neighbor is None or not aodv._is_up:
            return
        reply = None if packet is None else packet.content
        if isinstance(reply, RouteReply) and (aodv.blacklist_relays or reply.origin is neighbor):
            # 6.8: the link may work one way only.
            span, usual = aodv.blacklist_timeout, aodv.rreq_retries * self.net_traversal
            self._blacklist[neighbor] = self._later(usual if span is None else self._ticks(span))
        self._lose_neighbor(neighbor)

    def greet(self) -> None:
        """Send a hello if one is due, and give up on neighbours that have fallen silent: 6.9."""
        aodv, now = self.aodv, self.scheduler.now
        patience = aodv.hello_interval * float(aodv.allowed_hello_loss)
        for neighbor, heard in list(self._hellos_heard.items()):
            if now - heard > self._ticks(patience):
                del self._hellos_heard[neighbor]
                self._lose_neighbor(neighbor)
        has_spoken, self._has_broadcast = self._has_broadcast, False
        if now < self._on_route_until and not has_spoken:
            hello = RouteReply(self._address, self._address, self._sequence, 0, patience)
            self.send(hello, REPLY_SIZE, aodv.host.internet.broadcast, 1)

    def _lose_neighbor(self, neighbor: Address) -> None:
        """6.11, case (i)."""
        lost = [entry for entry in self.table.all_active() if entry.next_hop is neighbor]
        for entry in lost:
            self.table.invalidate(entry, self.scheduler.now)
        self._tell_precursors(lost, neighbor)

    def _take_error(self, error: RouteError, sender: Address) -> None:
        """6.11, case (iii)."""
        lost = []
        for destination, sequence in error.unreachable:
            entry = self.table.active(destination)
            if entry is not None and entry.next_hop is sender:
                self.table.invalidate(entry, self.scheduler.now)
                entry.sequence = max(entry.sequence, sequence)
                lost.append(entry)
        self._tell_precursors(lost, sender)

    def _tell_precursors(self, lost: list[Entry], cause: Address) -> None:
        unreachable: list[tuple[Address, int]] = []
        neighbors: dict[Address, None] = {}
        for entry in lost:
            others = [each for each in entry.precursors if each is not cause]
            entry.precursors.clear()
            if others:
                unreachable.append((entry.destination, entry.sequence))
                neighbors.update(dict.fromkeys(others))
        for start in range(0, len(unreachable), _MOST_PER_ERROR):
            self._report(unreachable[start : start + _MOST_PER_ERROR], list(neighbors))

    def _report(self, unreachable: list[tuple[Address, int]], neighbors: list[Address]) -> None:
        if self._errors.admit(self.aodv.rerr_ratelimit, self.scheduler.now):
            error = RouteError(unreachable)
            self._sent_errors.add(error.size())
            if len(neighbors) == 1:
                self.send(error, error.size(), neighbors[0], 1)
            else:
                self._broadcast(error, error.size(), 1)

    # Sending

    def send(self, message: object, size: i64, to: Address, time_to_live: i64) -> None:
        self._socket.time_to_live = time_to_live
        self._socket.send_datagram(message, size, to, self.aodv.udp_port, self.scheduler.now)

    def _broadcast(self, message: object, size: i64, time_to_live: i64) -> None:
        self._has_broadcast = True
        jitter = stream_of(self.aodv).random() * self.aodv.max_jitter
        Broadcast(self, message, size, time_to_live).set_after(self._ticks(jitter))

    def _neighbor(self, mac: int) -> Address | None:
        interface = self.aodv.host.internet.macs.get(mac)
        return None if interface is None else interface.address

    def _is_quiet(self) -> bool:
        return self.scheduler.now < self._quiet_until

    def _ticks(self, seconds: float) -> i64:
        return self.scheduler.scale.round(seconds)

    def _later(self, ticks: i64) -> i64:
        return self.scheduler.after(ticks, self.scheduler.now)


def _can_answer(known: Entry, request: RouteRequest, sender: Address) -> bool:
    is_fresh = known.is_active and known.has_valid_sequence and known.sequence >= request.sequence
    return is_fresh and not request.is_destination_only and known.next_hop is not sender
