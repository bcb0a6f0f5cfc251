"""J-Sim's ComponentTemplate: the five things that a component can override.

    tickwire shell examples/components/component_template.py

Only `process` is needed. `reset` and `duplicate` are written out to show their form: a plain field
such as `x` is reset and copied without them.
"""

import tickwire as tw


class ComponentTemplate(tw.Component):
    def __init__(self):
        super().__init__()
        self.x = 0
        self.add_port("in")
        self.out = self.add_port("out")

    def process(self, data, port):
        self.out.send(data)

    def reset(self):
        super().reset()
        self.x = 0

    def duplicate(self, source):
        super().duplicate(source)
        self.x = source.x

    def on_start(self):
        self.debug("%s is starting!", self.name)

    def info(self):
        return f"Current count = {self.x}"

    def increment(self):
        """A script interface: `call first increment` in the shell."""
        self.x += 1


def build(seed):
    sim = tw.Simulation(seed)
    first = sim.add("first", ComponentTemplate())
    second = sim.add("second", first.clone())
    first.out.connect_to(second.port("in"), delay="1ms")
    return sim


if __name__ == "__main__":
    sim = build(seed=1)
    sim.debug()
    sim["second"].out.tap(lambda port, direction, data: print(port.path, direction, data))
    sim["first"].port("in").inject("hello")
    sim.run()
