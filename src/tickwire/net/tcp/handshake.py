"""What the two ends of a connection offer in their SYNs, and what they agree on."""

from typing import TYPE_CHECKING

from mypy_extensions import i64, mypyc_attr

from tickwire.net.tcp.segment import (
    ABSENT,
    ACK,
    CWR,
    ECE,
    ECN_CAPABLE,
    MAX_UNSCALED_WINDOW,
    MAX_WINDOW_SHIFT,
    TIMESTAMPS_SIZE,
    Offer,
    Segment,
)

if TYPE_CHECKING:
    from tickwire.net.tcp.layer import Tcp


@mypyc_attr(serializable=True)
class Terms:
    """Starts as this end's wishes, and shrinks to what the peer's SYN allows."""

    def __init__(self, tcp: Tcp, exact_ecn_echo: bool) -> None:
        self.mss: i64 = tcp.mss
        self.window_shift: i64 = _window_shift(tcp) if tcp.window_scaling_support else ABSENT
        self.sack: bool = tcp.sack_support
        self.timestamps: bool = tcp.timestamp_support
        self.ecn: bool = tcp.ecn_willingness or exact_ecn_echo
        self._tcp: Tcp = tcp
        self._exact_ecn_echo: bool = exact_ecn_echo
        self.codepoint: i64 = self._codepoint(exact_ecn_echo)  # of SYNs, ACKs and resends

    def data_size(self) -> i64:
        """Return the data in a full segment. Options count against the MSS (RFC 6691)."""
        return self.mss - (TIMESTAMPS_SIZE if self.timestamps else 0)

    def agree(self, syn: Segment, offer: Offer) -> None:
        self.mss = min(self.mss, offer.mss)
        if offer.window_shift == ABSENT:
            self.window_shift = ABSENT
        self.sack = self.sack and offer.sack
        self.timestamps = self.timestamps and syn.timestamp != ABSENT
        if syn.flags & ACK:
            self.ecn = self.ecn and syn.flags & (ECE | CWR) == ECE
        else:
            self.ecn = (self.ecn or self._tcp.accepts_ecn) and syn.flags & (ECE | CWR) == ECE | CWR
        self.codepoint = self._codepoint(self._exact_ecn_echo or offer.exact_ecn_echo)

    def write_into(self, syn: Segment) -> None:
        """Add the options to a SYN that has its timestamp already."""
        syn.offer = Offer(self._tcp.mss, self.window_shift, self.sack, self._exact_ecn_echo)
        syn.window, syn.window_shift = min(self._tcp.advertised_window, i64(MAX_UNSCALED_WINDOW)), 0
        syn.size += 4 if self.window_shift == ABSENT else 8
        if self.sack and not self.timestamps:  # else it takes the place of their padding
            syn.size += 4
        if self.ecn:
            syn.flags |= ECE if syn.flags & ACK else ECE | CWR

    def _codepoint(self, is_dctcp: bool) -> i64:
        """DCTCP keeps a queue near its threshold, where RED drops what it cannot mark."""
        return ECN_CAPABLE if self.ecn and is_dctcp and self._tcp.dctcp_all_ect else 0


def _window_shift(tcp: Tcp) -> i64:
    shift: i64 = 0
    while tcp.advertised_window >> shift > MAX_UNSCALED_WINDOW and shift < MAX_WINDOW_SHIFT:
        shift += 1
    if tcp.window_scaling_factor is not None:
        shift = tcp.window_scaling_factor
        while tcp.advertised_window >> shift == 0:  # or no window could ever be told
            shift -= 1
    return shift
