"""Turns a packet's fields into the bytes that a real one would have.

Content that is `bytes`, or has `__bytes__`, is on the wire. Any other is zeros of its size. As most
of a frame is such zeros, those at the end are left off until they have to be written.
"""

from struct import pack
from typing import Any, Final
from zlib import crc32

from librt.strings import BytesWriter, write_u16_be, write_u32_be
from mypy_extensions import i64, u8, u16, u32

from tickwire.net.icmp import ICMP_HEADER_SIZE, Echo
from tickwire.net.packet import ARP, IP_HEADER_SIZE, UDP, Fragment, Packet
from tickwire.net.tcp.segment import ABSENT, HEADERS_SIZE, Segment

PPP_HEADER_SIZE: Final = 4
_PPP_HEADER: Final = b"\xff\x03\x00\x21"
_DONT_FRAGMENT: Final = 0x4000
_MORE_FRAGMENTS: Final = 0x2000
_IPV4: Final = 0x0800
_ETHERNET_HEADER_SIZE: Final = 14
_LEAST_ETHERNET_SIZE: Final = 60
_LOW_32: Final = 0xFFFFFFFF

_NOP: Final = 1
_TWO_NOPS: Final = 0x0101
# TCP's options: a byte of kind, then one of length.
_MSS: Final = 0x0204
_WINDOW_SCALE: Final = 0x0303
_SACK_PERMITTED: Final = 0x0402
_SACK: Final = 0x0500
_TIMESTAMPS: Final = 0x080A


def ppp_frame(packet: Packet, ticks_per_second: float) -> bytes:
    out = BytesWriter()
    out.write(_PPP_HEADER)
    _write_datagram(out, packet, ticks_per_second)
    return out.getvalue()


def ethernet_frame(packet: Packet, ticks_per_second: float) -> bytes:
    """Return all of it, from the destination address to the frame check sequence."""
    out = BytesWriter()
    for mac in (packet.destination_mac, packet.source_mac):
        _write_16(out, mac >> 32)
        _write_32(out, mac)
    _write_16(out, ARP if packet.protocol == ARP else _IPV4)
    if packet.protocol == ARP:
        _write_content(out, packet, packet.size)
    else:
        _write_datagram(out, packet, ticks_per_second)
    size = max(_ETHERNET_HEADER_SIZE + packet.size, _LEAST_ETHERNET_SIZE)
    frame = out.getvalue().ljust(size, b"\0")
    return frame + pack("<I", crc32(frame))


def _write_datagram(out: BytesWriter, packet: Packet, ticks_per_second: float) -> None:
    flags: i64 = _DONT_FRAGMENT if packet.dont_fragment else 0
    if not isinstance(packet, Fragment):
        _write_ip_header(out, packet, packet.identification, flags)
        _write_transport(out, packet, ticks_per_second)
        return
    whole, body = packet.whole, BytesWriter()
    is_last = packet.offset + packet.size >= whole.size
    flags |= packet.offset // 8 | (0 if is_last else _MORE_FRAGMENTS)
    _write_ip_header(out, packet, whole.identification, flags)
    _write_transport(body, whole, ticks_per_second)
    out.write(body.getvalue()[packet.offset : packet.offset + packet.size - IP_HEADER_SIZE])


def _write_ip_header(out: BytesWriter, packet: Packet, identification: i64, flags: i64) -> None:
    first, second = (0x4500 | packet.tos) << 16 | packet.size, identification << 16 | flags
    third = packet.time_to_live << 24 | packet.protocol << 16
    source, destination = packet.source.value, packet.destination.value
    _write_32(out, first)
    _write_32(out, second)
    _write_32(out, third | _complement(first + second + third + source + destination))
    _write_32(out, source)
    _write_32(out, destination)


def _write_transport(out: BytesWriter, packet: Packet, ticks_per_second: float) -> None:
    start = len(out)
    if isinstance(packet, Segment):
        _write_tcp_header(out, packet, ticks_per_second)
        if packet.content is not None:
            out.write(packet.payload())
        _put_16(out, start + 16, _checksum(out, start, _pseudo_header_sum(packet)))
    elif packet.protocol == UDP:
        _write_32(out, packet.source_port << 16 | packet.destination_port)
        _write_32(out, (packet.size - IP_HEADER_SIZE) << 16)
        _write_content(out, packet.content, packet.content_size)
        _put_16(out, start + 6, _checksum(out, start, _pseudo_header_sum(packet)) or 0xFFFF)
    else:
        _write_icmp(out, packet, ticks_per_second)
        _put_16(out, start + 2, _checksum(out, start, 0))


def _write_icmp(out: BytesWriter, packet: Packet, ticks_per_second: float) -> None:
    message = packet.content
    _write_32(out, message.type << 24 | message.code << 16)
    if isinstance(message, Echo):
        _write_16(out, message.identifier)
        _write_16(out, message.sequence)
    else:
        quote = BytesWriter()
        _write_datagram(quote, message.quoted, ticks_per_second)
        _write_32(out, 0)
        _write_content(out, quote.getvalue(), packet.size - IP_HEADER_SIZE - ICMP_HEADER_SIZE)


def _write_tcp_header(out: BytesWriter, segment: Segment, ticks_per_second: float) -> None:
    options_size = segment.size - segment.content_size - HEADERS_SIZE
    _write_32(out, segment.source_port << 16 | segment.destination_port)
    _write_32(out, segment.seq)
    _write_32(out, segment.ack)
    _write_16(out, (20 + options_size) // 4 << 12 | segment.flags)
    _write_16(out, min(segment.window >> segment.window_shift, 0xFFFF))
    _write_32(out, 0)
    _write_tcp_options(out, segment, ticks_per_second)


def _write_tcp_options(out: BytesWriter, segment: Segment, ticks_per_second: float) -> None:
    """In Linux's order, each filled to whole words by the NOPs before it."""
    offer, has_timestamp = segment.offer, segment.timestamp != ABSENT
    offers_sack = offer is not None and offer.sack
    if offer is not None:
        _write_32(out, _MSS << 16 | offer.mss)
    if offers_sack and not has_timestamp:
        _write_32(out, _TWO_NOPS << 16 | _SACK_PERMITTED)
    if has_timestamp:
        _write_16(out, _SACK_PERMITTED if offers_sack else _TWO_NOPS)
        _write_16(out, _TIMESTAMPS)
        for tick in (segment.timestamp, max(segment.timestamp_echo, i64(0))):
            _write_32(out, int(float(tick) * 1000.0 / ticks_per_second) & _LOW_32)  # milliseconds
    if offer is not None and offer.window_shift != ABSENT:
        _write_32(out, _NOP << 24 | _WINDOW_SCALE << 8 | offer.window_shift)
    if segment.sack_blocks:
        _write_32(out, _TWO_NOPS << 16 | _SACK | 2 + 8 * len(segment.sack_blocks))
        for left, right in segment.sack_blocks:
            _write_32(out, left)
            _write_32(out, right)


def _write_content(out: BytesWriter, content: Any, size: i64) -> None:
    if content is not None and (isinstance(content, bytearray) or hasattr(content, "__bytes__")):
        out.write(bytes(content)[:size])


def _pseudo_header_sum(packet: Packet) -> i64:
    addresses: i64 = packet.source.value + packet.destination.value
    return addresses + packet.protocol + packet.size - IP_HEADER_SIZE


def _checksum(out: BytesWriter, start: i64, total: i64) -> i64:
    """RFC 1071, from `start` on."""
    for at in range(start, len(out)):
        total += i64(out[at]) << (8 - 8 * ((at - start) & 1))
    return _complement(total)


def _complement(total: i64) -> i64:
    """2**16 is 1 modulo 0xFFFF, so the remainder does the carrying."""
    return -total % 0xFFFF if total else 0xFFFF


def _write_16(out: BytesWriter, value: i64) -> None:
    write_u16_be(out, u16(value & 0xFFFF))


def _write_32(out: BytesWriter, value: i64) -> None:
    write_u32_be(out, u32(value & _LOW_32))


def _put_16(out: BytesWriter, at: i64, value: i64) -> None:
    out[at] = u8(value >> 8)
    out[at + 1] = u8(value & 0xFF)
