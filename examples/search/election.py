"""Raft's leader election, with a bug that real systems have had: the vote is not written to disk.

tickwire search examples/search/election.py
tickwire search examples/search/election.py --set mended=True --tries 10000
"""

from itertools import combinations

import tickwire as tw

until = "1s"


class Server(tw.Component):
    lost_in_crash = ("voted_for", "votes", "is_leader")

    def __init__(self):
        super().__init__()
        self.term, self.voted_for, self.votes, self.is_leader = 0, None, set(), False
        self.terms_led = set()  # for the invariant, not part of the protocol

    def on_start(self):
        self.timer = self.after(self.patience(), self.on_timeout)

    def patience(self):
        return self.random.uniform(0.15, 0.3)

    def on_timeout(self):
        if self.is_leader:
            self.tell_all("heartbeat")
            self.timer.reschedule(0.1)
        else:
            self.term, self.voted_for, self.votes = self.term + 1, self.name, {self.name}
            self.tell_all("vote for me")
            self.timer.reschedule(self.patience())

    def tell_all(self, kind):
        for port in self.ports():
            port.send((kind, self.term))

    def process(self, message, port):
        kind, term = message
        if term > self.term:
            self.term, self.voted_for, self.votes, self.is_leader = term, None, set(), False
        if term < self.term:
            return
        if kind == "heartbeat":
            self.timer.reschedule(self.patience())
        elif kind == "vote for me" and self.voted_for in (None, port.name):
            self.voted_for = port.name
            port.send(("yes", term))
            self.timer.reschedule(self.patience())
        elif kind == "yes" and self.votes and not self.is_leader:
            self.votes.add(port.name)
            if 2 * len(self.votes) > len(self.ports()) + 1:
                self.is_leader = True
                self.terms_led.add(term)
                self.on_timeout()


class MendedServer(Server):
    lost_in_crash = ("votes", "is_leader")


def build(seed, mended=False):
    sim = tw.Simulation(seed=seed)
    sim.servers = [sim.add(name, MendedServer() if mended else Server()) for name in "abc"]
    for one, other in combinations(sim.servers, 2):
        one.add_port(other.name).connect(other.add_port(one.name), delay="30ms")
    return sim


def always(sim):
    """No term has two leaders."""
    for one, other in combinations(sim.servers, 2):
        both = one.terms_led & other.terms_led
        assert not both, f"{one.name} and {other.name} both lead term {min(both)}"
    return True
