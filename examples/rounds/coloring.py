"""Colours a graph with at most one colour more than its highest degree, in O(log n) rounds.

A node proposes a colour at random, and keeps it unless a neighbour has proposed or kept the same.

tickwire run examples/rounds/coloring.py
"""

import tickwire as tw


class Painter(tw.Node):
    def on_start(self):
        self.proposal, self.taken = None, set()

    def on_message(self, message):
        if message.flag == "kept":
            self.taken.add(message.content)

    def on_clock(self):
        if self.color is not None:
            return
        if self.proposal is not None and all(m.content != self.proposal for m in self.mailbox):
            self.color = self.proposal
            self.send_all(self.color, flag="kept")
        else:
            free = [color for color in range(len(self.neighbors) + 1) if color not in self.taken]
            self.proposal = self.random.choice(free)
            self.send_all(self.proposal, flag="proposed")


def build(seed, count=60):
    topology = tw.Topology(seed, until_quiet=True)
    topology.add_random(count, Painter)
    return topology
