"""Loss recovery, and the calls to the congestion control.

With SACK it follows RFC 6675, and spreads the cut in the window over a round trip (RFC 6937).
Without, it follows RFC 5681 and RFC 6582, but keeps their inflation of the window apart from cwnd.
"""

import math
from typing import TYPE_CHECKING, Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.errors import InputError
from tickwire.net.tcp.congestion.control import CongestionControl, Feedback
from tickwire.net.tcp.scoreboard import Scoreboard, Sent

if TYPE_CHECKING:
    from tickwire.net.tcp.layer import Tcp

OPEN: Final = 0
FAST_RECOVERY: Final = 1
STARTING_OVER: Final = 2  # after a timeout, or any loss of Tahoe's


@mypyc_attr(serializable=True)
class Recovery:
    def __init__(
        self,
        tcp: Tcp,
        control: CongestionControl,
        board: Scoreboard,
        feedback: Feedback,
        initial: i64,
    ) -> None:
        self.must_resend: bool = False  # one segment, whatever the window
        self._control: CongestionControl = control
        self._board: Scoreboard = board
        self._feedback: Feedback = feedback
        self._threshold: i64 = tcp.dupthresh
        self._has_limited_transmit: bool = tcp.limited_transmit_enabled
        self._is_tahoe: bool = type(control).recovery == "tahoe"
        self._is_reno: bool = type(control).recovery == "reno"
        self._phase: i64 = OPEN
        self._recover: i64 = initial  # what had been sent when the latest loss was found
        self._reduced_at: i64 = initial  # the same for the latest cut, be it for a loss or a mark
        self._owes_cwr: bool = False
        self._duplicates: i64 = 0
        self._inflation: float = 0.0
        # Proportional rate reduction.
        self._is_proportional: bool = False
        self._prior_flight: i64 = 0
        self._delivered: i64 = 0
        self._sent: i64 = 0
        self._proportional_limit: float = 0.0

    def allowance(self) -> float:
        """Return how many bytes may be in flight."""
        if math.isnan(self._control.cwnd):
            raise InputError(f"{self._control._label()} has set cwnd to nan")
        if self._is_proportional:
            return self._proportional_limit
        return self._control.cwnd + self._inflation

    def note_sent(self, record: Sent) -> bool:
        """Count a transmission, and return whether it is to announce a cut in the window."""
        self._sent += record.size
        if self._owes_cwr and record.size and not record.is_resent:
            self._owes_cwr = False
            return True
        return False

    def take_ack(self, ack: i64, sent: i64, acked: i64, is_duplicate: bool) -> None:
        """Act on an ACK that the scoreboard has taken in. `sent` is the next new number."""
        board, feedback, lost = self._board, self._feedback, self._board.lost
        ends_early = self._is_reno and not feedback.uses_sack and self._phase == FAST_RECOVERY
        is_over = self._phase != OPEN and (ack >= self._recover or (ends_early and acked > 0))
        if self._phase == STARTING_OVER:  # the ACK may cover much that arrived long ago (RFC 3465)
            feedback.acked = min(feedback.acked, i64(self._control.mss))
        if is_over:
            self._phase, self._is_proportional = OPEN, False
        if feedback.uses_sack:
            is_new_loss = self._read_sacks(acked)
        else:
            is_new_loss = self._count_duplicates(ack, acked, is_duplicate)
        feedback.lost, feedback.in_flight = board.lost - lost, board.in_flight
        if is_over:
            self._control.on_recovered(feedback)
        if feedback.delivered:
            feedback.in_recovery = feedback.in_recovery or is_new_loss
            self._control.on_ack(feedback)
        feedback.in_recovery = self._phase == FAST_RECOVERY
        if is_new_loss:
            self._begin(ack, sent)
        else:
            self._answer_mark(ack, sent)
        if self._is_proportional:
            self._reduce_in_proportion()

    def time_out(self, sent: i64, is_first: bool) -> None:
        if is_first:
            self._control.on_timeout(self._feedback)
        self._note_cut(sent)
        self._start_over(sent)

    def _answer_mark(self, ack: i64, sent: i64) -> None:
        if self._feedback.ecn_echo and self._phase == OPEN and ack > self._reduced_at:
            self._note_cut(sent)
            self._control.on_ecn(self._feedback)

    def _read_sacks(self, acked: i64) -> bool:
        board, feedback = self._board, self._feedback
        if acked:
            self._inflation = 0.0
        elif self._phase == OPEN and not self._has_limited_transmit:
            self._inflation -= float(feedback.delivered)
        if self._phase != OPEN or feedback.delivered != acked:
            board.find_holes()
            board.find_lost_resends()
        return self._phase == OPEN and board.lost > 0

    def _count_duplicates(self, ack: i64, acked: i64, is_duplicate: bool) -> bool:
        mss = self._control.mss
        if acked and self._phase == FAST_RECOVERY:  # a partial ACK, which shows the next hole
            self._inflation = max(0.0, self._inflation - float(acked) + mss)
            self._board.lose_first()
            self.must_resend = True
        elif acked:
            self._duplicates, self._inflation = 0, 0.0
        elif is_duplicate:
            self._duplicates += 1
            is_early = self._duplicates < self._threshold and self._phase == OPEN
            if self._phase == FAST_RECOVERY or (is_early and self._has_limited_transmit):
                self._inflation += mss
            # Only Reno trusts duplicates that its own needless resends may have caused.
            is_trusted = self._is_reno or ack > self._recover
            if self._duplicates == self._threshold and is_trusted:
                self._board.lose_first()
                return self._phase != FAST_RECOVERY
        return False

    def _begin(self, ack: i64, sent: i64) -> None:
        control, feedback = self._control, self._feedback
        was_cut_for_mark = self._recover < self._reduced_at and ack < self._reduced_at
        if not was_cut_for_mark:
            self._note_cut(sent)
            control.on_loss(feedback)
        self.must_resend = True
        if self._is_tahoe:
            self._start_over(sent)
            return
        self._phase, self._recover, feedback.in_recovery = FAST_RECOVERY, sent, True
        self._inflation = 0.0 if feedback.uses_sack else float(self._threshold) * control.mss
        # A sender that paces has no burst to avoid.
        self._is_proportional = feedback.uses_sack and control.pacing_rate == 0.0
        self._prior_flight, self._delivered, self._sent = sent - ack, 0, 0

    def _start_over(self, sent: i64) -> None:
        self._phase, self._recover, self._feedback.in_recovery = STARTING_OVER, sent, False
        self._duplicates, self._inflation, self._is_proportional = 0, 0.0, False
        self._board.lose_all()

    def _note_cut(self, sent: i64) -> None:
        self._reduced_at, self._owes_cwr = sent, True

    def _reduce_in_proportion(self) -> None:
        in_flight, target = float(self._board.in_flight), self._control.cwnd
        self._delivered += self._feedback.delivered
        if in_flight > target:
            due = float(self._delivered) * target / float(self._prior_flight) - float(self._sent)
        else:
            owed = max(self._delivered - self._sent, self._feedback.delivered)
            due = min(target - in_flight, float(owed) + self._control.mss)
        self._proportional_limit = in_flight + due
