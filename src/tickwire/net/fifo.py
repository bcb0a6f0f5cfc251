"""The line of packets that every queue discipline is built from."""

from mypy_extensions import i64, mypyc_attr

from tickwire.net.packet import Packet


@mypyc_attr(serializable=True)
class Fifo:
    """A ring of packets that knows their number and their bytes."""

    def __init__(self) -> None:
        self.count: i64 = 0
        self.bytes: i64 = 0
        self._ring: list[Packet | None] = [None]  # its length is a power of two, _mask + 1
        self._head: i64 = 0
        self._mask: i64 = 0

    def push(self, packet: Packet) -> None:
        if self.count > self._mask:
            self._grow()
        self._ring[(self._head + self.count) & self._mask] = packet
        self.count += 1
        self.bytes += packet.size

    def first(self) -> Packet | None:
        return self._ring[self._head]

    def pop(self) -> Packet | None:
        packet = self._ring[self._head]
        if packet is not None:
            self._ring[self._head] = None
            self._head = (self._head + 1) & self._mask
            self.count -= 1
            self.bytes -= packet.size
        return packet

    def pop_all(self) -> list[Packet]:
        packets = []
        while (packet := self.pop()) is not None:
            packets.append(packet)
        return packets

    def _grow(self) -> None:
        ring = self._ring
        self._ring = ring[self._head :] + ring[: self._head] + [None] * len(ring)
        self._head, self._mask = 0, len(self._ring) - 1
