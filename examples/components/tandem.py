"""Clones of one M/M/1 station in a row. By Burke's theorem each adds 1 / (mu - lambda)."""

from mmc import Sink, Source, Station

import tickwire as tw


def build(seed, rate=0.5, stations=4):
    sim = tw.Simulation(seed)
    template = Station(service_time=tw.exponential("1s"))
    out = sim.add("source", Source(rate=rate)).out
    for number in range(stations):
        station = sim.add(f"station{number}", template.clone())
        out.connect_to(station.port("in"))
        out = station.out
    out.connect_to(sim.add("sink", Sink()).port("in"))
    sim.time_limit = 30_000
    return sim


if __name__ == "__main__":
    sojourn = build(seed=1).run().series.filter(name="sojourn")["value"].mean()
    print(f"mean sojourn {sojourn:.2f}s  theory {4 / (1 - 0.5):.2f}s")
