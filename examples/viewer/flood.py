"""News spreads among moving nodes. Ctrl-click one that has not heard it, to tell it."""

import tickwire as tw

HEARD = "#e8590c"


class Flood(tw.Node):
    def on_start(self):
        self.color = None
        if self.id == 0:
            self.spread()

    def on_selection(self):
        self.spread()

    def on_message(self, message):
        if self.color is None:
            self.spread()
            if link := self.link_with(message.sender):
                link.color, link.width = HEARD, 1.5

    def spread(self):
        self.color = HEARD
        self.send_all("news")


def build(seed):
    topology = tw.Topology(seed, width=720, height=400, communication_range=112)
    topology.sim.time_limit = 300
    for column in range(9):
        for row in range(5):
            x, y = (80 * at + topology.random.uniform(12, 68) for at in (column, row))
            topology.add_node(Flood(), x, y, mobility=tw.RandomWaypointMobility(speed=1.5))
    return topology
