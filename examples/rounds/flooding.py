"""Flooding: one node's news reaches each other in as many rounds as that is hops away.

tickwire run examples/rounds/flooding.py --set count=80
"""

import tickwire as tw


class Flood(tw.Node):
    heard = None  # the round in which it did

    def on_clock(self):
        if self.id == 0 and self.round == 0:
            self.pass_on("hello")

    def on_message(self, message):
        if self.heard is None:
            self.pass_on(message.content)

    def pass_on(self, news):
        self.heard, self.color = self.round, "red"
        self.send_all(news)


def build(seed, count=60):
    topology = tw.Topology(seed, until_quiet=True)
    topology.add_random(count, Flood)
    return topology
