"""An election that survives crashes: the leader is the highest id whose heartbeat is still heard.

Each node beats once a round and passes on the latest beat of its leader. A beat that is older than
the longest path has stopped, so its node is down or out of reach.

tickwire run examples/rounds/crash_election.py
"""

import tickwire as tw


class Voter(tw.Node):
    patience = tw.Param(8, "", "how many rounds old a beat may be", minimum=1)

    def on_start(self):
        self.leader, self.beat = self.id, self.round

    def on_clock(self):
        known = [(self.leader, self.beat), *(message.content for message in self.mailbox)]
        fresh = [(id, beat) for id, beat in known if self.round - beat <= self.patience]
        self.leader, self.beat = max([*fresh, (self.id, self.round)])
        self.label, self.color = self.leader, "red" if self.leader == self.id else None
        self.send_all((self.leader, self.beat))


def build(seed):
    topology = tw.Topology(seed)
    nodes = topology.add_torus(4, 4, Voter)
    topology.at(20, nodes[15].crash)
    topology.at(40, nodes[14].crash)
    topology.at(60, nodes[15].startup)
    topology.sim.time_limit = 80
    return topology
