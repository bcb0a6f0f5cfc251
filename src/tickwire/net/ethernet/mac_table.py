"""Where a switch last heard each MAC address."""

from mypy_extensions import i64, mypyc_attr

from tickwire.net.interface import Interface


@mypyc_attr(serializable=True)
class Sighting:
    def __init__(self, mac: i64, port: Interface, tick: i64) -> None:
        self.mac: i64 = mac
        self.port: Interface = port
        self.tick: i64 = tick
        self.rival: Sighting | None = None  # the next in its bucket


@mypyc_attr(serializable=True)
class MacTable:
    """A hash table. A dict would make an object of each address, twice for every frame."""

    def __init__(self) -> None:
        self.sightings: list[Sighting] = []
        self._buckets: list[Sighting | None] = [None]
        self._mask: i64 = 0

    def find(self, mac: i64) -> Sighting | None:
        sighting = self._buckets[self._bucket_of(mac)]
        while sighting is not None and sighting.mac != mac:
            sighting = sighting.rival
        return sighting

    def note(self, mac: i64, port: Interface, tick: i64) -> None:
        sighting = self.find(mac)
        if sighting is not None:
            sighting.tick = tick
            if sighting.port is not port:
                sighting.port = port
            return
        self.sightings.append(Sighting(mac, port, tick))
        unfiled = self.sightings[-1:]
        if 2 * len(self.sightings) > len(self._buckets):
            self._buckets = [None] * (4 * len(self._buckets))
            self._mask, unfiled = len(self._buckets) - 1, self.sightings
        for sighting in unfiled:
            bucket = self._bucket_of(sighting.mac)
            sighting.rival, self._buckets[bucket] = self._buckets[bucket], sighting

    def _bucket_of(self, mac: i64) -> i64:
        return (mac & 0x3FFFFFFF) * 0x9E3779B1 >> 24 & self._mask
