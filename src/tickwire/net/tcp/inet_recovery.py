"""Reno's recovery as INET 4.5 has it, so that scenarios keep their results under heavy loss.

It departs from the RFCs: duplicate ACKs count only in an unbroken row, so data from the peer can
leave the window inflated; SACKs find holes only at the third of them and at partial ACKs; and
every timeout halves the threshold.
"""

from mypy_extensions import i64, mypyc_attr

from tickwire.net.tcp.recovery import FAST_RECOVERY, OPEN, STARTING_OVER, Recovery


@mypyc_attr(serializable=True)
class InetRecovery(Recovery):
    def take_ack(self, ack: i64, sent: i64, acked: i64, is_duplicate: bool) -> None:
        board, feedback, control = self._board, self._feedback, self._control
        was_recovering = self._duplicates >= self._threshold
        self._duplicates = self._duplicates + 1 if is_duplicate else 0
        feedback.flight_size = feedback.peer_window  # which it halves if cwnd is larger
        if ack >= self._recover:
            self._phase = OPEN
        if acked and was_recovering:
            control.cwnd = control.ssthresh
        elif acked:
            control.on_ack(feedback)
            self._answer_mark(ack, sent)
        elif self._duplicates == self._threshold:
            self._retransmit_fast(sent)
        elif self._duplicates > self._threshold:
            control.cwnd += control.mss
        self._inflation = 0.0
        if self._phase == FAST_RECOVERY and (acked or self._duplicates == self._threshold):
            board.find_holes()
        elif self._phase != STARTING_OVER:
            self._inflation -= float(
                sent - ack - board.in_flight - board.lost
            )  # all that is SACKed
            if self._has_limited_transmit and self._duplicates < self._threshold:
                self._inflation += float(self._duplicates) * control.mss

    def time_out(self, sent: i64, is_first: bool) -> None:
        self._feedback.flight_size = self._feedback.peer_window
        super().time_out(sent, True)

    def _retransmit_fast(self, sent: i64) -> None:
        self._control.on_loss(self._feedback)
        self._control.cwnd += float(self._threshold) * self._control.mss
        if self._phase != FAST_RECOVERY or not self._board.first().is_resent:
            self._board.lose_first()
            self.must_resend = True
        if self._feedback.uses_sack and self._phase == OPEN:
            self._phase, self._recover = FAST_RECOVERY, sent
