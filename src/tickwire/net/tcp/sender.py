"""The sending half of a connection: what to send and when, and what to make of ACKs."""

import math
from typing import TYPE_CHECKING, Any, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.calls import stream_of
from tickwire.kernel.errors import InputError
from tickwire.kernel.scheduler import Scheduler
from tickwire.net.tcp.alarm import PACE, PROBE, RETRANSMIT, Alarm
from tickwire.net.tcp.congestion.control import CongestionControl, Feedback
from tickwire.net.tcp.congestion.reno import Reno
from tickwire.net.tcp.inet_recovery import InetRecovery
from tickwire.net.tcp.outbox import Outbox
from tickwire.net.tcp.recovery import Recovery
from tickwire.net.tcp.rtt import RttEstimator
from tickwire.net.tcp.scoreboard import Scoreboard, Sent
from tickwire.net.tcp.segment import ABSENT, ECE, FIN, Segment
from tickwire.net.tcp.statistics import SenderStatistics

if TYPE_CHECKING:
    from tickwire.net.tcp.connection import Connection

_UNKNOWN: Final = 0


@mypyc_attr(serializable=True)
class Sender:
    def __init__(self, connection: Connection, control: CongestionControl, initial: i64) -> None:
        tcp = connection.tcp
        self.control: CongestionControl = control
        self.acked: i64 = initial  # RFC 9293's SND.UNA
        self.next: i64 = initial + 1  # never goes back, as resends come from the scoreboard
        self.start: i64 = self.next  # of the data
        self.outbox: Outbox = Outbox(self.next)
        self.is_endless: bool = False
        self.is_closing: bool = False
        self.mss: i64 = 0  # the data in a full segment; 0 until the handshake is over
        self.retries: i64 = 0  # timeouts or probes since the peer last answered
        self.rtt: RttEstimator = RttEstimator(
            tcp.initial_rto, tcp.min_rto, tcp.max_rto, tcp.inet_rules
        )
        self.feedback: Feedback = Feedback(stream_of(tcp))
        self.timer: Alarm = Alarm(connection)
        self.statistics: SenderStatistics = SenderStatistics(connection.socket.usage)
        self._connection: Connection = connection
        self._scheduler: Scheduler = self.timer.scheduler
        self._board: Scoreboard = Scoreboard(tcp.dupthresh)
        self._recovery: Recovery
        if tcp.inet_rules and type(control) is Reno:
            self._recovery = InetRecovery(tcp, control, self._board, self.feedback, initial)
        else:
            self._recovery = Recovery(tcp, control, self._board, self.feedback, initial)
        self._window_end: i64 = 0
        self._nagle_end: i64 = initial  # a short segment waits until this is acknowledged
        self._min_rtt: i64 = _UNKNOWN
        self._round_end: i64 = 0  # in bytes delivered
        self._is_rtt_due: bool = True
        self._limited_until: i64 = 0
        self._last_send: i64 = 0
        self._probe_interval: float = 0.0
        self._paced_until: i64 = 0
        self._pacer: Alarm | None = None

    def open(self, segment: Segment, mss: i64, uses_sack: bool, syn_tick: i64) -> None:
        """Begin, as `segment` has acknowledged the SYN."""
        tcp, control, now = self._connection.tcp, self.control, self._scheduler.now
        self.acked, self._window_end = segment.ack, segment.ack + segment.window
        self.mss, self._last_send = mss, now
        self.timer.cancel()
        control.mss = float(mss)
        control.initial_window = tcp.initial_window * float(mss)
        control.cwnd = control.mss if self.retries else control.initial_window  # RFC 5681, 3.1
        if tcp.initial_ssthresh is not None:
            control.ssthresh = tcp.initial_ssthresh
        if self.retries:
            self.rtt.timeout = min(self.rtt.timeout, 3.0 * tcp.initial_rto)  # RFC 6298, 5.7
        else:
            self._measure(now - syn_tick)
        self.retries, self._is_rtt_due = 0, True
        self.feedback.uses_sack, self.feedback.peer_window = uses_sack, segment.window
        control.on_open(self._feedback_now())

    def write(self, content: Any, size: i64, is_bytes: bool) -> None:
        self.outbox.write(content, size, is_bytes, self._scheduler.now)
        self.statistics.note_write(size)
        self._connection.socket.flow_share.note_write(size, size > self._connection.tcp.mss)

    def drop_unsent(self) -> None:
        if not self.is_fin_sent():
            self.statistics.note_unwritten(self.outbox.end - self.next)
            self._connection.socket.flow_share.note_withdrawn(self.outbox.end - self.next)
            self.outbox = Outbox(self.next)

    def is_fin_sent(self) -> bool:
        return self.next > self.outbox.end

    def is_fin_acked(self) -> bool:
        return self.acked > self.outbox.end

    def stop(self) -> None:
        self.timer.cancel()
        if self._pacer is not None:
            self._pacer.cancel()
        self.statistics.release()

    # ACKs

    def take_ack(self, segment: Segment) -> None:
        ack, board, feedback = segment.ack, self._board, self.feedback
        if ack < self.acked:
            return
        is_bare = segment.content_size == 0 and not segment.flags & FIN
        is_duplicate = ack == self.acked and is_bare and ack + segment.window <= self._window_end
        self._window_end = max(self._window_end, ack + segment.window)
        if self.acked == self.next:
            self.retries = 0  # it has answered a probe
            return
        tcp, acked, delivered = self._connection.tcp, ack - self.acked, board.delivered
        self._feedback_now()
        feedback.is_window_limited = self.acked < self._limited_until or not tcp.window_validation
        feedback.acked = acked if tcp.byte_counting or acked == 0 else self.mss
        feedback.ecn_echo, feedback.peer_window = segment.flags & ECE != 0, segment.window
        self.acked = ack
        board.acknowledge(ack)
        if segment.sack_blocks is not None:
            for start, end in segment.sack_blocks:
                board.sack(start, end)
        feedback.delivered, feedback.total_delivered = board.delivered - delivered, board.delivered
        if board.newest is not None:
            self._sample(board.newest, segment)
        self._recovery.take_ack(ack, self.next, acked, is_duplicate)
        if acked:
            self.retries = 0
            if ack == self.next:
                self.timer.cancel()
            else:
                self._start_timer()
        self.statistics.note_window(self.control)

    def _sample(self, newest: Sent, segment: Segment) -> None:
        board, feedback, now = self._board, self.feedback, self._scheduler.now
        feedback.is_new_round = newest.delivered >= self._round_end
        if feedback.is_new_round:
            self._round_end, self._is_rtt_due = board.delivered, True
        feedback.rtt = 0.0
        if not board.is_ambiguous:  # Karn's rule, which only timestamps get round
            self._measure(now - newest.sent_tick)
        elif segment.timestamp != ABSENT and feedback.acked:
            self._measure(now - segment.timestamp_echo)
        if feedback.rtt > 0.0:
            self.statistics.note_rtt(feedback.rtt)
        per_tick = board.delivery_rate(newest, now, self._min_rtt)
        feedback.delivery_rate = 8.0 * per_tick * self._scheduler.scale.per_second
        feedback.is_app_limited = newest.is_app_limited

    def _measure(self, ticks: i64) -> None:
        if ticks == 0 and self.is_endless:
            raise InputError(
                f"{self._connection.socket!r} sends for ever over a path that takes no time",
                hint="Give a link on it a rate or a delay, or send a fixed number of bytes",
            )
        feedback = self.feedback
        feedback.rtt = self._scheduler.scale.seconds(ticks)
        if self._min_rtt == _UNKNOWN or ticks < self._min_rtt:
            self._min_rtt, feedback.min_rtt = ticks, feedback.rtt
        if self._is_rtt_due:  # the estimator's gains are meant for one sample a round
            self._is_rtt_due = False
            self.rtt.add(feedback.rtt)
            feedback.smoothed_rtt = max(self.rtt.smoothed, feedback.min_rtt)

    def _feedback_now(self) -> Feedback:
        feedback = self.feedback
        feedback.now = self._scheduler.scale.seconds(self._scheduler.now)
        feedback.flight_size, feedback.in_flight = self.next - self.acked, self._board.in_flight
        return feedback

    # Sending

    def transmit(self) -> None:
        """Send what the windows, the pacing rate and Nagle's rule allow."""
        board, recovery = self._board, self._recovery
        if recovery.must_resend:
            recovery.must_resend = False
            if board.lost:
                self._resend()
        while board.lost:
            if not self._may_send(board.next_lost().size):
                return
            self._resend()
        while not self.is_fin_sent():
            size = self._next_size()
            has_fin = self.is_closing and self.next + size == self.outbox.end
            if size == 0 and not has_fin:
                self._wait()
                return
            if self.acked == self.next:
                self._leave_idle()
            if size and not self._may_send(size):
                return
            self._send_new(size, has_fin)

    def _next_size(self) -> i64:
        """Return how much new data is worth a segment now (RFC 9293, 3.7.4, 3.8.6.2.1, A.3)."""
        if self.is_endless and self.outbox.end - self.next < self.mss:
            self.write(None, self.mss, False)
        unsent = self.outbox.end - self.next
        size = min(min(unsent, self.mss), self._window_end - self.next)
        if size == self.mss or self.acked == self.next:
            return size
        is_held = self.acked < self._nagle_end and self._connection.socket.nagle_enabled
        return size if size == unsent and (self.is_closing or not is_held) else 0

    def _may_send(self, size: i64) -> bool:
        in_flight = self._board.in_flight
        if in_flight and not float(in_flight + size) <= self._recovery.allowance():
            self._limited_until = self.next
            return False
        if self._paced_until > self._scheduler.now:
            self._limited_until = self.next
            if self._pacer is None:
                self._pacer = Alarm(self._connection)
            if not self._pacer.pending:
                self._pacer.set(PACE, self._paced_until)
            return False
        return True

    def _wait(self) -> None:
        """Note that it is not the congestion control that holds the sender up."""
        self._board.note_app_limited()
        if self.acked == self.next < self.outbox.end and not self.timer.pending:
            self._probe_interval = self.rtt.timeout
            self.timer.set_in(PROBE, self._probe_interval)

    def _leave_idle(self) -> None:
        scheduler = self._scheduler
        if scheduler.scale.seconds(scheduler.now - self._last_send) > self.rtt.timeout:
            self._last_send = scheduler.now
            self.control.on_idle(self._feedback_now())
        self.statistics.note_window(self.control)

    def _send_new(self, size: i64, has_fin: bool) -> None:
        record = self.outbox.cut(self.next, size)
        if has_fin:
            record.end += 1
        self.next = record.end
        if size < self.mss or not self._connection.tcp.minshall_enabled:
            self._nagle_end = record.end
        self._board.add(record, self._scheduler.now)
        self._emit(record)

    def _resend(self) -> None:
        self.statistics.note_resend()
        self._emit(self._board.resend(self._scheduler.now))

    def _emit(self, record: Sent) -> None:
        scheduler, rate = self._scheduler, self.control.pacing_rate
        self._last_send = scheduler.now
        keeps_timer = record.is_resent and self._connection.tcp.inet_rules and self.timer.pending
        if record.seq == self.acked and not keeps_timer:
            self._start_timer()
        if 0.0 < rate < math.inf:
            gap = scheduler.scale.round(8.0 * float(record.size) / rate)
            self._paced_until = scheduler.after(gap, scheduler.now)
        self._connection.send_data(record, self._recovery.note_sent(record))

    # Timers

    def _start_timer(self) -> None:
        self.timer.set_in(RETRANSMIT, self.rtt.timeout)

    def time_out(self) -> None:
        self.rtt.back_off()
        self._is_rtt_due = True
        self._feedback_now()
        self._recovery.time_out(self.next, self.retries == 1)
        self.statistics.note_timeout()
        self.statistics.note_window(self.control)
        self._resend()

    def probe(self) -> None:
        """Ask whether the peer's window has opened, with a segment that it must answer."""
        self._probe_interval = min(2.0 * self._probe_interval, self._connection.tcp.max_rto)
        self.timer.set_in(PROBE, self._probe_interval)
        self._connection.send_bare(self.acked - 1)
