"""The blocks of a pcapng file, little-endian and with times in nanoseconds."""

from struct import pack
from typing import Final

from librt.strings import BytesWriter, write_u32_le
from mypy_extensions import i64, mypyc_attr, u32

ETHERNET: Final = 1
PPP: Final = 9
INBOUND: Final = 1
OUTBOUND: Final = 2
_END_OF_OPTIONS: Final = b"\0\0\0\0"
_PACKET_BLOCK: Final = 6
_PACKET_BLOCK_SIZE: Final = 44  # without the frame
_FLAGS_OPTION: Final = 4 << 16 | 2  # its length and its code
_MOST_ZEROS: Final = 512
_ZEROS: Final = [bytes(count) for count in range(_MOST_ZEROS + 1)]


@mypyc_attr(serializable=True)
class Blocks:
    """Those that are yet to be written to the file."""

    def __init__(self) -> None:
        self._out: BytesWriter = BytesWriter()
        self._add(0x0A0D0D0A, pack("<IHHq", 0x1A2B3C4D, 1, 0, -1) + _option(4, b"tickwire"))

    def size(self) -> i64:
        return len(self._out)

    def take(self) -> bytes:
        data = self._out.getvalue()
        self._out.truncate(0)
        return data

    def add_interface(self, name: str, link_type: int, snaplen: int) -> None:
        options = _option(2, name.encode()) + _option(9, b"\x09")
        if link_type == ETHERNET:
            options += _option(13, b"\x04")  # frames end in a check sequence
        self._add(1, pack("<HHI", link_type, 0, snaplen) + options)

    def add_frame(
        self, interface: i64, way: i64, nanoseconds: i64, start: bytes, size: i64, snaplen: i64
    ) -> None:
        """Add a frame of `size` bytes, which are zeros after its `start`."""
        out, kept = self._out, min(size, snaplen)
        if len(start) > kept:
            start = start[:kept]
        padded = (kept + 3) & ~3
        length = _PACKET_BLOCK_SIZE + padded
        _write_pair(out, _PACKET_BLOCK, length)
        _write_pair(out, interface, nanoseconds >> 32)
        _write_pair(out, nanoseconds & 0xFFFFFFFF, kept)
        write_u32_le(out, u32(size))
        out.write(start)
        for zeros in range(padded - len(start), 0, -_MOST_ZEROS):
            out.write(_ZEROS[min(zeros, _MOST_ZEROS)])
        _write_pair(out, _FLAGS_OPTION, way)
        _write_pair(out, 0, length)

    def _add(self, kind: int, body: bytes) -> None:
        length = pack("<I", len(body) + 16)
        self._out.write(b"".join([pack("<I", kind), length, body, _END_OF_OPTIONS, length]))

    def __getstate__(self) -> tuple[bytes]:
        return (self._out.getvalue(),)

    def __setstate__(self, state: tuple[bytes]) -> None:
        self._out = BytesWriter()
        self._out.write(state[0])


def _write_pair(out: BytesWriter, first: i64, second: i64) -> None:
    write_u32_le(out, u32(first))
    write_u32_le(out, u32(second))


def _option(code: int, value: bytes) -> bytes:
    return pack("<HH", code, len(value)) + value + bytes(-len(value) % 4)
