"""Real bytes through loss, reordering, duplication and marking, under every congestion control."""

import os
import random

import pytest
from tcp_support import CONTROLS, RTT, Diarist, Pair

CASES = int(os.environ.get("TICKWIRE_TCP_CASES", "12"))
MOST_EVENTS = 400_000


def random_settings(chance):
    switches = "sack_support timestamp_support delayed_acks_enabled limited_transmit_enabled"
    switches += " nagle_enabled window_scaling_support ecn_willingness byte_counting inet_rules"
    return {name: chance.random() < 0.6 for name in switches.split()} | {
        "mss": chance.choice([200, 536, 1460]),
        "advertised_window": chance.choice([150, 1000, 5000, 20_000, 300_000]),
        "initial_window": chance.choice([1, 4, 10]),
        "retries": chance.choice([3, 15]),
    }


def random_fate(chance, loss):
    reordering, duplication, marking = (chance.choice([0, 0.05, 0.3]) for _ in range(3))

    def fate(segment):
        if segment.tos & 3 and chance.random() < marking:
            segment.tos |= 3
        copies = 0 if chance.random() < loss else 1 + (chance.random() < duplication)
        late = [chance.expovariate(1 / RTT) * chance.choice([0.1, 1, 20]) for _ in range(copies)]
        return [delay if chance.random() < reordering else 0 for delay in late]

    return fate


class Talker(Diarist):
    """Writes its bytes in random pieces at random times, and reads in fits and starts."""

    def __init__(self, chance, port=None):
        super().__init__(port)
        self.chance = chance
        self.text = chance.randbytes(chance.choice([0, 1, 3000, 40_000]))

    def on_connected(self, socket):
        if self.socket is not None:  # a late copy of the SYN cannot get this far
            raise AssertionError("connected twice")
        super().on_connected(socket)
        self.write_from(0)

    def write_from(self, start):
        end = start + self.chance.choice([1, 100, 2000, 30_000])
        self.socket.send(self.text[start:end])
        if end < len(self.text):
            self.after(self.chance.choice([0, RTT, 30 * RTT]), self.write_from, end)
        else:
            self.socket.close()

    def on_data(self, data, size, socket):
        super().on_data(data, size, socket)
        if self.chance.random() < 0.05:
            socket.pause_reading()
            self.after(self.chance.choice([RTT, 100 * RTT]), socket.resume_reading)

    def on_peer_closed(self, socket):
        self.note("peer closed")


@pytest.mark.parametrize("seed", range(CASES))
@pytest.mark.parametrize("control", CONTROLS)
def test_bytes_arrive_intact_and_in_order_or_the_connection_fails(control, seed):
    chance = random.Random(f"{control} {seed}")
    client, server = Talker(chance), Talker(chance, 80)
    rate = chance.choice([0, "1Mbps"])
    settings = random_settings(chance) | {"congestion_control": control}
    pair = Pair(rate, seed, server, client, random_settings(chance), **settings)
    loss = chance.choice([0, 0.02, 0.1, 0.4])
    pair.at_a.fate, pair.at_b.fate = random_fate(chance, loss), random_fate(chance, loss)
    pair.call()
    while pair.net.sim.step():
        assert pair.net.sim.event_count < MOST_EVENTS
    assert pair.run().ledger.in_flight == 0

    failures = {"timed out", "reset", "refused"}.intersection(client.story + server.story)
    for reader, writer in (client, server), (server, client):
        got = b"".join(data for data, _ in reader.pieces)
        assert writer.text.startswith(got)
        if "peer closed" in reader.story:
            assert got == writer.text
        if "closed" in writer.story and not failures:
            assert "peer closed" in reader.story
    if not failures:
        assert client.story == server.story == ["connected", "peer closed", "closed"]
        assert pair.at_a.sockets == pair.at_b.sockets == []
    patient = min(pair.at_a.retries, pair.at_b.retries) == 15
    assert not (failures and patient and loss <= 0.1)
