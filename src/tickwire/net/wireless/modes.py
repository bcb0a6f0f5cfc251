"""Ways of sending a frame: their airtime and modulation, and the sets that 802.11 defines."""

import math
from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.kernel.constructible import Constructible

_MICROSECOND: Final = 1e-6


@mypyc_attr(serializable=True)
class Mode(Constructible):
    """A bit rate with its framing. Times are in seconds."""

    def __init__(
        self,
        bitrate: float,
        modulation: str,
        overhead: float = 0.0,
        extra_bits: i64 = 0,
        symbol: float = 0.0,
        code_rate: str = "",
    ) -> None:
        self.bitrate: float = bitrate
        self.modulation: str = modulation
        self.overhead: float = overhead  # a preamble and whatever else takes a fixed time
        self.extra_bits: i64 = extra_bits
        self.symbol: float = symbol  # unless it is 0, a frame is padded to whole symbols
        self.code_rate: str = code_rate  # of 802.11's convolutional code, if that is in use
        self._bits_per_symbol: float = round(bitrate * symbol, 6)

    def bits(self, size: i64) -> float:
        return float(self.extra_bits + 8 * size)

    def airtime(self, size: i64) -> float:
        if self.symbol == 0.0:
            return self.overhead + self.bits(size) / self.bitrate
        symbols = math.ceil(self.bits(size) / self._bits_per_symbol)
        return self.overhead + float(symbols) * self.symbol


@mypyc_attr(serializable=True)
class ModeSet:
    """The timing and the modes of one 802.11 physical layer, slowest first."""

    def __init__(self, slot: int, sifs: int, start: int, cw_min: int, modes: list[Mode]) -> None:
        self.slot: float = slot * _MICROSECOND
        self.sifs: float = sifs * _MICROSECOND
        self.start_delay: float = start * _MICROSECOND  # until a receiver reports a frame
        self.cw_min: i64 = cw_min
        self.modes: list[Mode] = sorted(modes, key=_bitrate)
        self.mandatory: list[Mode] = [m for m in self.modes if m.bitrate / 1e6 in _MANDATORY]

    def response_to(self, mode: Mode) -> Mode:
        """Return the fastest mandatory mode that is no faster than `mode`."""
        for candidate in reversed(self.mandatory):
            if candidate.bitrate <= mode.bitrate:
                return candidate
        return self.mandatory[0]


def _bitrate(mode: Mode) -> float:
    return mode.bitrate


def _dsss() -> list[Mode]:
    """The modes of 802.11b, with the long preamble."""
    rates = [(1.0, "DBPSK"), (2.0, "DQPSK"), (5.5, "CCK-16"), (11.0, "CCK-256")]
    return [Mode(rate * 1e6, name, 192 * _MICROSECOND, 0, _MICROSECOND) for rate, name in rates]


def _ofdm(signal_extension: int) -> list[Mode]:
    rates = [
        (6, "BPSK", "1/2"),
        (9, "BPSK", "3/4"),
        (12, "QPSK", "1/2"),
        (18, "QPSK", "3/4"),
        (24, "QAM-16", "1/2"),
        (36, "QAM-16", "3/4"),
        (48, "QAM-64", "2/3"),
        (54, "QAM-64", "3/4"),
    ]
    overhead, service_and_tail = (20 + signal_extension) * _MICROSECOND, 16 + 6
    return [
        Mode(rate * 1e6, name, overhead, service_and_tail, 4 * _MICROSECOND, code)
        for rate, name, code in rates
    ]


_MANDATORY: Final = (1.0, 2.0, 5.5, 6.0, 11.0, 12.0, 24.0)

MODE_SETS: Final = {
    "a": ModeSet(9, 16, 25, 15, _ofdm(0)),
    "b": ModeSet(20, 10, 192, 31, _dsss()),
    "g(erp)": ModeSet(9, 10, 24, 15, _ofdm(6)),
    "g(mixed)": ModeSet(20, 10, 192, 15, _dsss() + _ofdm(6)),
}
