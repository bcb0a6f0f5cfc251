"""One end of a connection: the state machine of RFC 9293."""

from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import world_of
from tickwire.kernel.scheduler import Scheduler
from tickwire.net.address import Address
from tickwire.net.tcp.alarm import ABORT, DELAYED_ACK, EXPIRE, HANDSHAKE, PACE, PROBE, Alarm
from tickwire.net.tcp.congestion.control import CongestionControl
from tickwire.net.tcp.handshake import Terms
from tickwire.net.tcp.quick_acks import QuickAcks
from tickwire.net.tcp.receiver import Receiver
from tickwire.net.tcp.scoreboard import Sent
from tickwire.net.tcp.segment import (
    ABSENT,
    ACK,
    CWR,
    ECN_CAPABLE,
    FIN,
    RST,
    SYN,
    TIMESTAMPS_SIZE,
    Segment,
)
from tickwire.net.tcp.sender import Sender
from tickwire.net.tcp.time_wait import Remnant

if TYPE_CHECKING:
    from tickwire.net.tcp.layer import Tcp
    from tickwire.net.tcp.socket import TcpSocket
    from tickwire.net.tcp.table import Table

# The states from ESTABLISHED to LAST_ACK follow from which FINs are sent and received.
SYN_SENT: Final = 0
SYN_RECEIVED: Final = 1
SYNCHRONIZED: Final = 2
CLOSED: Final = 3

REFUSED: Final = "refused"
RESET: Final = "reset"
TIMED_OUT: Final = "timed out"
ABORTED: Final = "aborted"


@mypyc_attr(serializable=True)
class Connection:
    def __init__(self, table: Table, socket: TcpSocket, control: CongestionControl) -> None:
        tcp = table.tcp
        self._table: Table = table
        self.tcp: Tcp = tcp
        self.socket: TcpSocket = socket
        self.phase: i64 = SYN_SENT
        self.local_address: Address | None = None  # until a route has chosen it
        self.icmp_error: str = ""
        self._scheduler: Scheduler = world_of(tcp).scheduler
        self._terms: Terms = Terms(tcp, type(control).exact_ecn_echo)
        self._opened_tick: i64 = self._scheduler.now
        self._is_busy: bool = False  # with an arrival, after which it sends what there is
        self._closed_first: bool = False
        self._remnant: Remnant | None = None
        self.receiver: Receiver = Receiver(socket, tcp.advertised_window, tcp.acks_full_pairs)
        self._quick_acks: QuickAcks = QuickAcks(self._scheduler, tcp.quick_acks)
        self._ack_timer: Alarm = Alarm(self)
        self.sender: Sender = Sender(self, control, table.initial_sequence_number())

    def state(self) -> str:
        if self._remnant is not None and self._table.time_wait.holds(self._remnant):
            return "TIME_WAIT"
        if self.phase != SYNCHRONIZED:
            return ("SYN_SENT", "SYN_RECEIVED", "", "CLOSED")[self.phase]
        if not self.sender.is_fin_sent():
            return "CLOSE_WAIT" if self.receiver.has_ended() else "ESTABLISHED"
        if self.receiver.has_ended():
            return "CLOSING" if self._closed_first else "LAST_ACK"
        return "FIN_WAIT_2" if self.sender.is_fin_acked() else "FIN_WAIT_1"

    # Opening and ending

    def call(self, local_address: Address | None) -> None:
        self.local_address = local_address
        self._send_syn()

    def answer(self, syn: Segment) -> None:
        self.phase = SYN_RECEIVED
        self._agree(syn)
        self._send_syn()

    def close(self) -> None:
        self.sender.is_closing, self.sender.is_endless = True, False
        self.flush()

    def reset_peer(self) -> None:
        if SYN_SENT < self.phase < CLOSED:
            self._table.send(self._segment(self.sender.next, RST))

    def abort(self) -> None:
        self.reset_peer()
        self.end(ABORTED)

    def abort_soon(self) -> None:
        """Abort after the current event, unless the host has gone down in it too."""
        self._is_busy = True
        Alarm(self).set(ABORT, self._scheduler.now)

    def orphan(self) -> None:
        """Close, and give the peer only so long to do the same, as nobody is left to care."""
        if self.phase == SYNCHRONIZED:
            self.close()
            self._limit_orphan()
        else:
            self.abort()

    def end(self, failure: str = "") -> None:
        if self.phase != CLOSED:
            self.phase = CLOSED
            self.sender.stop()
            self._ack_timer.cancel()
            self._table.forget(self, self._remnant)
            self.socket.note_end(failure)

    def _agree(self, syn: Segment) -> None:
        terms, offer = self._terms, syn.offer
        assert offer is not None
        terms.agree(syn, offer)
        self.local_address = syn.destination
        self.receiver.open(syn, terms.data_size(), max(terms.window_shift, i64(0)))
        self.receiver.echoes_exactly = offer.exact_ecn_echo
        if terms.timestamps:
            self.receiver.timestamp = syn.timestamp

    def _establish(self, segment: Segment) -> None:
        self.phase, self.icmp_error = SYNCHRONIZED, ""
        self.sender.open(segment, self._terms.data_size(), self._terms.sack, self._opened_tick)
        self._is_busy = True
        self.socket.note_connected()

    def _limit_orphan(self) -> None:
        if self.sender.is_fin_acked() and not self.sender.timer.pending:
            self.sender.timer.set_in(EXPIRE, 2.0 * self.tcp.msl)

    def _finish(self) -> None:
        """Both FINs are through. Whoever closed first lingers, in case its last ACK is lost."""
        if self._closed_first:
            self._remnant = Remnant(self.sender.next, self.receiver.next)
        self.end()

    # Arrivals

    def receive(self, segment: Segment) -> i64:
        """Act on a segment, and return by how many bytes the stream has grown."""
        if self.phase == SYN_SENT:
            self._receive_answer(segment)
        elif segment.flags & RST:
            self._receive_reset(segment)
        elif self.phase == SYN_RECEIVED:
            return self._receive_third(segment)
        elif self._is_acceptable(segment):
            return self._receive_in_window(segment)
        elif segment.end() > segment.seq or segment.seq == self.receiver.next - 1:
            # Not for any other bare ACK, or two ends at odds would answer each other for ever.
            self.send_bare(self.sender.next)
        return 0

    def _is_acceptable(self, segment: Segment) -> bool:
        if segment.flags & SYN or segment.ack > self.sender.next:
            return False
        return self.receiver.is_acceptable(segment)

    def _receive_answer(self, segment: Segment) -> None:
        flags = segment.flags
        if flags & ACK and segment.ack != self.sender.next:
            self._table.refuse(segment)
        elif flags & RST:
            if flags & ACK:
                self.end(REFUSED)
        elif flags & SYN and flags & ACK:
            self._agree(segment)
            self.send_bare(self.sender.next)
            self._establish(segment)
            self._respond()
        elif flags & SYN:  # both ends called at once
            self.answer(segment)

    def _receive_third(self, segment: Segment) -> i64:
        if not segment.flags & ACK:
            if segment.end() == self.receiver.next:
                self.sender.retries += 1
                self._send_syn()
            elif segment.seq >= self.receiver.next:  # from a later call: ours was a stale one
                self.send_bare(self.sender.next)
        elif segment.ack != self.sender.next:
            self._table.refuse(segment)
        else:
            if segment.flags & SYN:
                self.send_bare(self.sender.next)
            self._establish(segment)
            if self.phase == SYNCHRONIZED and self._is_acceptable(segment):
                return self._receive_in_window(segment)
            self._respond()
        return 0

    def _receive_reset(self, segment: Segment) -> None:
        if self.receiver.is_acceptable(segment):
            self.end(REFUSED if self.phase == SYN_RECEIVED else RESET)

    def _receive_in_window(self, segment: Segment) -> i64:
        sender, receiver, socket = self.sender, self.receiver, self.socket
        if segment.content_size and socket.is_orphan:
            self.abort()
            return 0
        if segment.seq <= receiver.acked and segment.timestamp > receiver.timestamp:
            receiver.timestamp = segment.timestamp
        sender.take_ack(segment)
        self._is_busy = True
        grown: i64 = 0
        if segment.content_size or segment.flags & FIN:
            grown = self._take_data(segment)
        is_drained = sender.acked >= sender.outbox.end and not sender.is_endless
        if is_drained and sender.statistics.flow_size:
            sender.statistics.note_all_acked()
            socket.note_drained()
        self._respond()
        return grown

    def _take_data(self, segment: Segment) -> i64:
        receiver = self.receiver
        if receiver.has_ended():
            return 0
        if receiver.changes_echo(segment):
            self.send_bare(self.sender.next)
        before = receiver.next
        receiver.take(segment)
        if self._quick_acks.take(self.sender.rtt.timeout):
            receiver.is_ack_due = True
        if receiver.next == before:
            self.send_bare(self.sender.next)  # a duplicate ACK counts only if it has no data
            return 0
        grown = receiver.data_end() - before
        if receiver.has_ended():
            self._closed_first = self.sender.is_fin_sent()
        if self.tcp.inet_rules:  # the ACK does not wait for what the application may answer
            self._send_what_is_due()
        if grown:
            self.socket.count_arrival(grown, segment.content_tick)
            receiver.hand_over()
        if receiver.has_ended():
            self.socket.note_peer_closed()
        return grown

    def _respond(self) -> None:
        """Send what an arrival calls for, together with what the application made of it."""
        self._is_busy = False
        if self.phase != SYNCHRONIZED or self.socket.is_abandoned:
            return
        self._send_what_is_due()
        if self.sender.is_fin_acked():
            self.sender.statistics.release()
            if self.receiver.has_ended():
                self._finish()
            elif self.socket.is_orphan:
                self._limit_orphan()

    def _send_what_is_due(self) -> None:
        self.sender.transmit()
        if self.receiver.acked < self.receiver.next:
            if self.receiver.is_ack_due or not self.tcp.delayed_acks_enabled:
                self.send_bare(self.sender.next)
            elif not self._ack_timer.pending:
                self._ack_timer.set_in(DELAYED_ACK, self.tcp.delayed_ack_timeout)

    def on_alarm(self, kind: i64) -> None:
        sender = self.sender
        if kind == PACE:
            self.flush()
        elif kind == DELAYED_ACK:
            self._quick_acks.is_dialogue = False
            self.send_bare(sender.next)
        elif kind == EXPIRE:
            self.end()
        elif kind == ABORT:
            self.abort()
        elif self._is_hopeless():
            self.end(TIMED_OUT)
        else:
            sender.retries += 1
            if kind == HANDSHAKE:
                sender.rtt.back_off()
                self._send_syn()
            elif kind == PROBE:
                sender.probe()
            else:
                sender.time_out()

    def _is_hopeless(self) -> bool:
        if self.phase == SYNCHRONIZED:
            return self.sender.retries >= self.tcp.retries
        return self._scheduler.now >= self._deadline()

    def _deadline(self) -> i64:
        scheduler = self._scheduler
        return scheduler.after(scheduler.scale.round(self.tcp.connect_timeout), self._opened_tick)

    # Departures

    def flush(self) -> None:
        if self.phase == SYNCHRONIZED and not self._is_busy:
            self.sender.transmit()

    def note_read(self) -> None:
        if self.phase == SYNCHRONIZED and self.receiver.is_update_due():
            self.send_bare(self.sender.next)

    def send_bare(self, seq: i64) -> None:
        segment = self._segment(seq, ACK)
        islands = self.receiver.islands
        if islands is not None and self._terms.sack:
            segment.sack_blocks = islands.blocks(3 if self._terms.timestamps else 4)
            if segment.sack_blocks:
                segment.size += 4 + 8 * len(segment.sack_blocks)
        self._table.send(segment)

    def send_data(self, record: Sent, announces_cut: bool) -> None:
        segment = self._segment(record.seq, ACK)
        if record.end > record.seq + record.size:
            segment.flags |= FIN
        if record.size:
            segment.size += record.size
            segment.content, segment.content_size = record.chunks, record.size
            segment.content_tick = record.written_tick
            if self._terms.ecn and not record.is_resent:  # RFC 3168, 6.1.5
                segment.tos |= ECN_CAPABLE
                segment.flags |= CWR if announces_cut else 0
            self._quick_acks.note_data_sent(self.tcp.delayed_ack_timeout)
            segment.flow = self.socket.flow_share.note_segment()
        self._table.send(segment)

    def _send_syn(self) -> None:
        sender = self.sender
        syn = self._segment(sender.acked, SYN if self.phase == SYN_SENT else SYN | ACK)
        self._terms.write_into(syn)
        sender.timer.set_in(HANDSHAKE, sender.rtt.timeout)
        if sender.timer.due > self._deadline():
            sender.timer.set(HANDSHAKE, max(self._deadline(), self._scheduler.now))
        self._table.send(syn)

    def _segment(self, seq: i64, flags: i64) -> Segment:
        socket = self.socket
        segment = Segment(self.tcp, socket.remote_address, seq, flags)
        if self.local_address is not None:
            segment.source = self.local_address
        segment.source_port, segment.destination_port = socket.local_port, socket.remote_port
        segment.time_to_live = socket.time_to_live
        segment.tos = socket.tos & ~0b11 | self._terms.codepoint
        segment.sent_tick = self._scheduler.now
        if self._terms.timestamps:
            segment.timestamp = self._scheduler.now
            if self.receiver.timestamp != ABSENT:
                segment.timestamp_echo = self.receiver.timestamp
            segment.size += TIMESTAMPS_SIZE
        if flags & ACK:
            self.receiver.fill_in(segment)
            self._ack_timer.cancel()
        return segment
