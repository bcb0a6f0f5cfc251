"""Two hosts whose segments a test can watch, drop, delay and duplicate."""

import tickwire as tw
from tickwire.net.tcp.segment import FIN, SYN

CONTROLS = ["tahoe", "reno", "newreno", "cubic", "dctcp", "bbr"]
MSS = 1000
RTT = 0.1
PLAIN = {
    "congestion_control": "newreno",
    "mss": MSS,
    "sack_support": False,
    "timestamp_support": False,
    "delayed_acks_enabled": False,
    "quick_acks": 0,
    "limited_transmit_enabled": False,
    "min_rto": 1,
}


class Meddler(tw.Tcp):
    """Notes each arrival, and asks `fate` for the delay of each copy to pass on."""

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.seen = []
        self.fate = None
        self.first_seq = None

    def deliver(self, packet):
        if packet.flags & SYN:
            self.first_seq = packet.seq + 1
        self.seen.append(packet)
        delays = [0] if self.fate is None else self.fate(packet)
        for delay in delays:
            if delay:
                self.after(delay, self.deliver_late, packet)
            else:
                self.deliver_late(packet)
        packet.drop(self, "meddled")

    def deliver_late(self, packet):
        super().deliver(packet.copy(self))

    def number(self, segment):
        """Which full segment of the stream this is."""
        return (segment.seq - self.first_seq) // MSS

    def data(self):
        """When each data segment was sent, in round trips, and its number."""
        return [(sent_at(each), self.number(each)) for each in self.seen if each.content_size]

    def lose(self, *numbers):
        """Drop a data segment once for each time that its number is given."""
        doomed = list(numbers)

        def fate(segment):
            if (segment.content_size or segment.flags & FIN) and self.number(segment) in doomed:
                doomed.remove(self.number(segment))
                return []
            return [0]

        self.fate = fate


def sent_at(segment):
    return round(segment.sent_tick / 1e12 / RTT, 3)


class Diarist(tw.Application):
    """Notes every hook, and closes when its peer has."""

    def __init__(self, port=None):
        super().__init__()
        self.listens_on, self.events, self.pieces, self.socket = port, [], [], None

    def on_start(self):
        if self.listens_on:
            self.listener = self.listen(self.listens_on)

    def note(self, event):
        self.events.append((round(self.now / RTT, 3), event))

    def on_connected(self, socket):
        self.socket = socket
        self.note("connected")

    def on_data(self, data, size, socket):
        self.pieces.append((data, size))

    def on_peer_closed(self, socket):
        self.note("peer closed")
        socket.close()

    def on_closed(self, socket):
        self.note("closed")

    def on_failure(self, reason, socket):
        self.note(reason)

    @property
    def received(self):
        return sum(size for _, size in self.pieces)

    @property
    def story(self):
        return [event for _, event in self.events]


class Pair:
    """A caller and a listener, one round trip of RTT apart. Sending takes no time by default."""

    def __init__(self, rate=0, seed=1, server=None, client=None, listener=None, **settings):
        self.net = tw.Network(seed=seed)
        self.a, self.b = self.net.host("a"), self.net.host("b")
        self.link = self.net.link(self.a, self.b, rate=rate, delay=RTT / 2)
        self.at_a = self.a.add_part("tcp", Meddler(**PLAIN | settings))
        self.at_b = self.b.add_part("tcp", Meddler(**PLAIN | settings | (listener or {})))
        self.client, self.server = (
            self.a.add(client or Diarist()),
            self.b.add(server or Diarist(80)),
        )
        self.net.sim.initialize()

    def call(self, size=0, **options):
        socket = self.client.connect("b", 80, **options)
        socket.send(size)
        return socket

    def run(self, rounds=None):
        results = self.net.run(until=None if rounds is None else rounds * RTT)
        assert results.ledger.balanced
        return results
