"""Users' plain Python components: timers, tasks and wires, beside SimPy."""

import math

from harness import beside_simpy, best_of, cpu_seconds

import tickwire as tw

COMPONENTS = 1000
EVENTS = 2_000_000


class CallbackHold(tw.Component):
    def on_start(self):
        self.hold()

    def hold(self):
        self.after(self.random.exponential(1.0), self.hold)


class AsyncHold(tw.Component):
    async def on_start(self):
        while True:
            await self.sleep(self.random.exponential(1.0))


class Relay(tw.Component):
    def __init__(self):
        super().__init__()
        self.add_port("in")
        self.out = self.add_port("out")
        self.hops = 0

    def on_start(self):
        self.out.send("token")

    def process(self, data, port):
        self.hops += 1
        self.out.send(data)


def hold_rate(model, timers=COMPONENTS, events=EVENTS):
    sim = tw.Simulation(seed=1)
    for number in range(timers):
        sim.add(f"c{number}", model())
    seconds, results = cpu_seconds(lambda: sim.run(until=events / timers))
    assert abs(results.event_count - events) < 5 * math.sqrt(events)  # the count is Poisson
    return results.event_count / seconds


def ring_rate():
    sim = tw.Simulation(seed=1)
    relays = [sim.add(f"r{number}", Relay()) for number in range(COMPONENTS)]
    for relay, following in zip(relays, relays[1:] + relays[:1], strict=True):
        relay.out.connect_to(following.port("in"), delay="1ms")
    laps = EVENTS // COMPONENTS
    seconds, results = cpu_seconds(lambda: sim.run(until=f"{laps}ms"))
    assert {relay.hops for relay in relays} == {laps} and results.ledger.in_flight == COMPONENTS
    return EVENTS / seconds


def rows():
    yield beside_simpy("Hold, callbacks", best_of(lambda: hold_rate(CallbackHold)), "events", 4)
    yield beside_simpy("Hold, async", best_of(lambda: hold_rate(AsyncHold)), "events", 4)
    yield beside_simpy("Ring", best_of(ring_rate), "hops", 5)
