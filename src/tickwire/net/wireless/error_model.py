"""The chance that a frame survives a given ratio of signal to noise and interference (SNIR)."""

import math
from typing import Final

from mypy_extensions import i64, mypyc_attr

from tickwire.components.model import Model
from tickwire.net.wireless.modes import Mode

BITS_PER_SYMBOL: Final = {"BPSK": 1, "QPSK": 2, "QAM-16": 4, "QAM-64": 6, "QAM-256": 8}

_CHIP_BANDWIDTH: Final = 22e6  # of 802.11b
_NEGLIGIBLE: Final = 70.0  # Q(sqrt(70)) is below the precision of a float near 1

# The distance spectra of 802.11's code and its punctured forms: the free distance, the step to the
# next distance, the data bits in a puncturing period, and the bit errors at each distance.
_SPECTRA: Final[dict[str, tuple[int, int, int, list[float]]]] = {
    "1/2": (10, 2, 1, [36, 211, 1404, 11633, 77433, 502690, 3322763, 21292910, 134365911]),
    "2/3": (6, 1, 2, [3, 70, 285, 1276, 6160, 27128, 117019, 498860, 2103891, 8784123]),
    "3/4": (
        5,
        1,
        3,
        [42, 201, 1492, 10469, 62935, 379644, 2253373, 13073811, 75152755, 428005675],
    ),
}


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class ErrorModel(Model):
    """Independent bit errors in white noise. A subclass overrides `success_rate`.

    802.11's OFDM modes follow the NIST model: a Chernoff bound for hard-decision decoding.
    """

    def success_rate(self, snir: float, mode: Mode, size: i64, bandwidth: float) -> float:
        """Return the chance that `size` bytes arrive intact. `snir` is a ratio, not decibels."""
        errors = _bit_error_rate(snir, mode, bandwidth)
        return math.pow(1.0 - errors, mode.bits(size)) if errors > 0.0 else 1.0


def _bit_error_rate(snir: float, mode: Mode, bandwidth: float) -> float:
    bits = BITS_PER_SYMBOL.get(mode.modulation)
    if bits is None:
        return min(0.5, _spread_spectrum(mode.modulation, snir * _CHIP_BANDWIDTH / mode.bitrate))
    if mode.code_rate:
        return _after_decoding(_uncoded(bits, snir), mode.code_rate)
    return _uncoded(bits, snir * bandwidth / mode.bitrate * bits)


def _tail(square: float) -> float:
    """Return Q(sqrt(square)), the upper tail of the normal distribution."""
    return 0.0 if square > _NEGLIGIBLE else 0.5 * math.erfc(math.sqrt(square / 2.0))


def _uncoded(bits: i64, symbol_snr: float) -> float:
    """BPSK, or square QAM with Gray coding."""
    if bits == 1:
        return _tail(2.0 * symbol_snr)
    points = float(1 << bits)
    neighbors = 4.0 * (1.0 - 1.0 / math.sqrt(points))
    return neighbors / float(bits) * _tail(3.0 * symbol_snr / (points - 1.0))


def _after_decoding(raw: float, code_rate: str) -> float:
    if raw == 0.0:
        return 0.0
    free_distance, step, period, weights = _SPECTRA[code_rate]
    base = math.sqrt(4.0 * raw * (1.0 - raw))
    term, factor, total = math.pow(base, free_distance), math.pow(base, step), 0.0
    for weight in weights:
        total += weight * term
        term *= factor
    return min(1.0, total / (2.0 * period))


def _spread_spectrum(modulation: str, bit_snr: float) -> float:
    if bit_snr > _NEGLIGIBLE:
        return 0.0
    if modulation == "DBPSK":
        return 0.5 * math.exp(-bit_snr)
    if modulation == "DQPSK":
        root = math.sqrt(2.0)
        scale = (root + 1.0) / math.sqrt(8.0 * math.pi * root * bit_snr)
        return scale * math.exp((root - 2.0) * bit_snr)
    # CCK as 16 biorthogonal words of four bits, by the union bound, with 3 dB lost in detection.
    return (14.0 * _tail(2.0 * bit_snr) + _tail(4.0 * bit_snr)) / 4.0
