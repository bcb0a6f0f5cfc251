"""A mule wanders among sensors without radios, and brings their readings to a base.

tickwire run examples/rounds/data_mule.py
"""

import tickwire as tw


class Sensor(tw.Node):
    color = "green"
    clock_period = 50

    def on_start(self):
        self.readings = []

    def on_clock(self):
        self.readings.append(self.now)


class Base(tw.Node):
    color = "blue"


class Mule(tw.Node):
    color = "orange"
    sensing_range = 60

    def on_start(self):
        self.load = []

    def on_sensing_in(self, node):
        if isinstance(node, Sensor):
            self.load += node.readings
            node.readings = []
        elif isinstance(node, Base):
            for taken in self.load:
                node.record("age", self.now - taken, "s")
            self.load = []
        self.label = len(self.load)


def build(seed, sensors=20):
    topology = tw.Topology(seed, wireless=False)
    topology.add_node(Base(), 300, 200)
    topology.add_random(sensors, Sensor)
    topology.add_node(Mule(), mobility=tw.RandomWaypointMobility(speed=8))
    topology.sim.time_limit = 2000
    return topology
