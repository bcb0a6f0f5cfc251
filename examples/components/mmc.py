"""An M/M/c queue, in which each customer is a task. Erlang's C formula gives its waiting time."""

from math import factorial

import tickwire as tw


class Source(tw.Component):
    """Sends the time at which each customer sets out."""

    rate = tw.Param(1.0, "", "customers per second")

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.out = self.add_port("out", sends=float)

    async def on_start(self):
        while True:
            await self.sleep(self.random.exponential(1 / self.rate))
            self.out.send(self.now)


class Station(tw.Component):
    service_time = tw.Param(tw.exponential(1), "s", volatile=True)

    def __init__(self, servers=1, **parameters):
        super().__init__(**parameters)
        self.servers = tw.Resource(servers)
        self.add_port("in", accepts=float)
        self.out = self.add_port("out", sends=float)

    async def process(self, customer, port):
        arrived = self.now
        async with self.servers:
            self.record("wait", self.now - arrived, "s")
            await self.sleep(self.draw(self.service_time))
        self.out.send(customer)


class Sink(tw.Component):
    def __init__(self):
        super().__init__()
        self.add_port("in", accepts=float)

    def process(self, set_out, port):
        self.record("sojourn", self.now - set_out, "s")


def build(seed, rate=2.0, servers=3):
    sim = tw.Simulation(seed)
    source, station = sim.add("source", Source(rate=rate)), sim.add("station", Station(servers))
    source.out.connect_to(station.port("in"))
    station.out.connect_to(sim.add("sink", Sink()).port("in"))
    sim.time_limit = 20_000
    return sim


def erlang_c(load, servers):
    """Return the chance that a customer has to wait."""
    all_busy = load**servers / factorial(servers) * servers / (servers - load)
    return all_busy / (all_busy + sum(load**busy / factorial(busy) for busy in range(servers)))


if __name__ == "__main__":
    waits = build(seed=1).run().series.filter(name="wait")["value"]
    print(f"had to wait  {(waits > 0).mean():.3f}   theory {erlang_c(2, 3):.3f}")
    print(f"mean wait    {waits.mean():.3f}s  theory {erlang_c(2, 3) / (3 - 2):.3f}s")
