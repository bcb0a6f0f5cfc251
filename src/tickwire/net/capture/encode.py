"""Turns a packet's fields into the bytes that a real one would have.

Content that is `bytes`, or has `__bytes__`, is on the wire. Any other is zeros of its size.
"""

from struct import pack
from typing import Any, Final
from zlib import crc32

from mypy_extensions import i64

from tickwire.net.icmp import ICMP_HEADER_SIZE, Echo
from tickwire.net.packet import ARP, IP_HEADER_SIZE, TCP, UDP, Fragment, Packet
from tickwire.net.tcp.segment import ABSENT, HEADERS_SIZE, Segment

_DONT_FRAGMENT: Final = 0x4000
_MORE_FRAGMENTS: Final = 0x2000
_IPV4: Final = 0x0800
_LEAST_ETHERNET_SIZE: Final = 60
_PPP_HEADER: Final = b"\xff\x03\x00\x21"
_NO_OPERATION: Final = b"\x01"
_LOW_32: Final = 0xFFFFFFFF


def ppp_frame(packet: Packet, ticks_per_second: float) -> bytes:
    return _PPP_HEADER + ip_datagram(packet, ticks_per_second)


def ethernet_frame(packet: Packet, ticks_per_second: float) -> bytes:
    """Return it from the destination address to the frame check sequence."""
    is_arp = packet.protocol == ARP
    arp: Any = packet
    header = _mac(packet.destination_mac) + _mac(packet.source_mac)
    header += pack("!H", ARP if is_arp else _IPV4)
    body = bytes(arp) if is_arp else ip_datagram(packet, ticks_per_second)
    frame = (header + body).ljust(_LEAST_ETHERNET_SIZE, b"\0")
    return frame + pack("<I", crc32(frame))


def ip_datagram(packet: Packet, ticks_per_second: float) -> bytes:
    whole = packet.whole if isinstance(packet, Fragment) else packet
    body = _transport(whole, ticks_per_second)
    flags: i64 = _DONT_FRAGMENT if packet.dont_fragment else 0
    if isinstance(packet, Fragment):
        end = packet.offset + packet.size - IP_HEADER_SIZE
        flags |= packet.offset // 8 | (_MORE_FRAGMENTS if end < len(body) else 0)
        body = body[packet.offset : end]
    header = pack(
        "!BBHHHBBHII",
        0x45,
        packet.tos,
        packet.size,
        whole.identification & 0xFFFF,
        flags,
        packet.time_to_live,
        packet.protocol,
        0,
        packet.source.value,
        packet.destination.value,
    )
    return _with_checksum(header, 10, _checksum(header)) + body


def _transport(packet: Packet, ticks_per_second: float) -> bytes:
    if isinstance(packet, Segment):
        data = _tcp_header(packet, ticks_per_second) + packet.payload()
        return _with_checksum(data, 16, _checksum(_pseudo_header(packet, TCP) + data))
    if packet.protocol == UDP:
        length = packet.size - IP_HEADER_SIZE
        data = pack("!HHHH", packet.source_port, packet.destination_port, length, 0)
        data += _content(packet.content, packet.content_size)
        return _with_checksum(data, 6, _checksum(_pseudo_header(packet, UDP) + data) or 0xFFFF)
    message = packet.content
    if isinstance(message, Echo):
        rest = pack("!HH", message.identifier & 0xFFFF, message.sequence & 0xFFFF)
        rest += bytes(packet.content_size)
    else:
        quote = ip_datagram(message.quoted, ticks_per_second)
        rest = bytes(4) + _content(quote, packet.size - IP_HEADER_SIZE - ICMP_HEADER_SIZE)
    data = pack("!BBH", message.type, message.code, 0) + rest
    return _with_checksum(data, 2, _checksum(data))


def _tcp_header(segment: Segment, ticks_per_second: float) -> bytes:
    size = segment.size - segment.content_size - HEADERS_SIZE
    options = _tcp_options(segment, ticks_per_second).ljust(size, _NO_OPERATION)
    fixed = pack(
        "!HHIIBBHHH",
        segment.source_port,
        segment.destination_port,
        segment.seq & _LOW_32,
        segment.ack & _LOW_32,
        (20 + size) // 4 << 4,
        segment.flags,
        min(segment.window >> segment.window_shift, 0xFFFF),
        0,
        0,
    )
    return fixed + options


def _tcp_options(segment: Segment, ticks_per_second: float) -> bytes:
    options = b""
    if (offer := segment.offer) is not None:
        options += pack("!BBH", 2, 4, offer.mss)
        if offer.window_shift != ABSENT:
            options += pack("!BBB", 3, 3, offer.window_shift)
        if offer.sack:
            options += pack("!BB", 4, 2)
    if segment.timestamp != ABSENT:
        stamps = [
            int(float(tick) * 1000.0 / ticks_per_second) & _LOW_32  # the clock counts milliseconds
            for tick in (segment.timestamp, max(segment.timestamp_echo, 0))
        ]
        options += pack("!BBII", 8, 10, *stamps)
    if segment.sack_blocks:
        options += pack("!BB", 5, 2 + 8 * len(segment.sack_blocks))
        for left, right in segment.sack_blocks:
            options += pack("!II", left & _LOW_32, right & _LOW_32)
    return options


def _content(content: Any, size: i64) -> bytes:
    is_real = isinstance(content, bytearray) or hasattr(content, "__bytes__")
    return bytes(content)[:size].ljust(size, b"\0") if is_real else bytes(size)


def _pseudo_header(packet: Packet, protocol: i64) -> bytes:
    length = packet.size - IP_HEADER_SIZE
    return pack("!IIHH", packet.source.value, packet.destination.value, protocol, length)


def _checksum(data: bytes) -> int:
    """RFC 1071. As 2**16 is 1 modulo 0xFFFF, the remainder is the ones' complement sum."""
    # Zeros at the end add nothing, and most content is zeros.
    data = data.rstrip(b"\0")
    number = int.from_bytes(data, "big") << (8 if len(data) % 2 else 0)
    return -number % 0xFFFF if number else 0xFFFF


def _with_checksum(data: bytes, offset: int, checksum: int) -> bytes:
    return data[:offset] + pack("!H", checksum) + data[offset + 2 :]


def _mac(mac: i64) -> bytes:
    return int(mac).to_bytes(6, "big")
