"""The blocks of a pcapng file, little-endian and with times in nanoseconds."""

from struct import pack
from typing import Final

from mypy_extensions import i64

ETHERNET: Final = 1
PPP: Final = 9
INBOUND: Final = 1
OUTBOUND: Final = 2
_END_OF_OPTIONS: Final = b"\0\0\0\0"


def section_header() -> bytes:
    return _block(0x0A0D0D0A, pack("<IHHq", 0x1A2B3C4D, 1, 0, -1) + _option(4, b"tickwire"))


def interface_description(name: str, link_type: int, snaplen: int) -> bytes:
    options = _option(2, name.encode()) + _option(9, b"\x09")
    if link_type == ETHERNET:
        options += _option(13, b"\x04")  # frames end in a check sequence
    return _block(1, pack("<HHI", link_type, 0, snaplen) + options)


def packet_block(interface: i64, nanoseconds: int, frame: bytes, snaplen: i64, way: i64) -> bytes:
    kept = frame[:snaplen]
    high, low = nanoseconds >> 32, nanoseconds & 0xFFFFFFFF
    head = pack("<IIIII", interface, high, low, len(kept), len(frame))
    return _block(6, head + _padded(kept) + pack("<HHI", 2, 4, way))


def _block(kind: int, body: bytes) -> bytes:
    length = pack("<I", len(body) + 16)
    return b"".join([pack("<I", kind), length, body, _END_OF_OPTIONS, length])


def _option(code: int, value: bytes) -> bytes:
    return pack("<HH", code, len(value)) + _padded(value)


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)
