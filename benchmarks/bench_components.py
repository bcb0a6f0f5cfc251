"""Users' plain Python components, beside SimPy: timers, tasks, a mailbox and wires."""

import math
import random
from functools import partial

import simpy
from harness import Headline, Peer, Sample, compare, cpu_seconds, ns3_peer

import tickwire as tw

COMPONENTS, EVENTS, JOBS, LOAD = 1000, 1_000_000, 200_000, 0.9


class CallbackHold(tw.Component):
    def on_start(self):
        self.hold()

    def hold(self):
        self.after(self.random.exponential(1.0), self.hold)


class AsyncHold(tw.Component):
    async def on_start(self):
        while True:
            await self.sleep(self.random.exponential(1.0))


def hold(model):
    sim = tw.Simulation(seed=1)
    for number in range(COMPONENTS):
        sim.add(f"c{number}", model())
    seconds, results = cpu_seconds(lambda: sim.run(until=EVENTS / COMPONENTS))
    assert abs(results.event_count - EVENTS) < 5 * math.sqrt(EVENTS)  # the count is Poisson
    return Sample(results.event_count, seconds)


def simpy_hold(has_processes):
    environment, stream = simpy.Environment(), random.Random(1)

    def process():
        while True:
            yield environment.timeout(stream.expovariate(1.0))

    def callback(_event=None):
        environment.timeout(stream.expovariate(1.0)).callbacks.append(callback)

    for _ in range(COMPONENTS):
        if has_processes:
            environment.process(process())
        else:
            callback()
    seconds, _ = cpu_seconds(lambda: environment.run(until=EVENTS / COMPONENTS))
    # SimPy numbers its events. Counting them in the model would be work that ours does not do.
    return Sample(next(environment._eid) - COMPONENTS, seconds)


SIMPY_HOLD = Peer("SimPy", partial(simpy_hold, has_processes=True))


class SingleServer(tw.Component):
    def on_start(self):
        self.waiting, self.served = tw.Mailbox(), 0
        self.spawn(self.arrive())
        self.spawn(self.serve())

    async def arrive(self):
        while True:
            await self.sleep(self.random.exponential(1.0))
            self.waiting.put("job")

    async def serve(self):
        while True:
            await self.waiting.get()
            await self.sleep(self.random.exponential(LOAD))
            self.served += 1


def single_server():
    sim = tw.Simulation(seed=1)
    server = sim.add("server", SingleServer())
    seconds, _ = cpu_seconds(lambda: sim.run(until=JOBS))
    return Sample(server.served, seconds)


def simpy_single_server():
    environment, stream, served = simpy.Environment(), random.Random(1), 0
    waiting = simpy.Store(environment)

    def arrive():
        while True:
            yield environment.timeout(stream.expovariate(1.0))
            waiting.put("job")

    def serve():
        nonlocal served
        while True:
            yield waiting.get()
            yield environment.timeout(stream.expovariate(1 / LOAD))
            served += 1

    environment.process(arrive())
    environment.process(serve())
    seconds, _ = cpu_seconds(lambda: environment.run(until=JOBS))
    return Sample(served, seconds)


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


def token_ring():
    sim = tw.Simulation(seed=1)
    relays = [sim.add(f"r{number}", Relay()) for number in range(COMPONENTS)]
    for relay, following in zip(relays, relays[1:] + relays[:1], strict=True):
        relay.out.connect_to(following.port("in"), delay="1ms")
    laps = EVENTS // COMPONENTS
    seconds, results = cpu_seconds(lambda: sim.run(until=f"{laps}ms"))
    assert {relay.hops for relay in relays} == {laps} and results.ledger.in_flight == COMPONENTS
    return Sample(EVENTS, seconds)


def simpy_token_ring():
    """A wire is a timeout with a callback, which costs less than a store and a process."""
    environment = simpy.Environment()

    class SimpyRelay:
        hops = 0

        def process(self, event):
            self.hops += 1
            environment.timeout(1, event.value).callbacks.append(self.following.process)

    relays = [SimpyRelay() for _ in range(COMPONENTS)]
    for relay, following in zip(relays, relays[1:] + relays[:1], strict=True):
        relay.following = following
        environment.timeout(1, "token").callbacks.append(following.process)
    seconds, _ = cpu_seconds(lambda: environment.run(until=EVENTS // COMPONENTS + 0.5))
    return Sample(sum(relay.hops for relay in relays), seconds)


def many_timers(timers, events):
    """As in ns3_peer.cc, the time includes setting the timers and letting the last run out."""
    sim, left = tw.Simulation(seed=1), events
    holder = sim.add("holder", tw.Component())

    def hold():
        nonlocal left
        left -= 1
        if left > 0:
            holder.after(holder.random.exponential(0.001), hold)

    def run():
        for index in range(timers):
            holder.after(1e-9 * index, hold)
        return sim.run()

    seconds, results = cpu_seconds(run)
    return Sample(results.event_count, seconds)


def rows():
    def row(title, unit, ours, theirs, target=None):
        return compare(title, unit, ours, theirs, Headline.COMPONENTS, target)

    title = "1,000 timers in a user's"
    yield row(f"{title} tasks", "events", partial(hold, AsyncHold), SIMPY_HOLD, 5)
    peer = Peer("SimPy", partial(simpy_hold, has_processes=False))
    yield row(f"{title} callbacks", "events", partial(hold, CallbackHold), peer, 5)
    peer = Peer("SimPy", simpy_single_server)
    yield row("M/M/1 as two tasks and a mailbox", "jobs", single_server, peer, 8)
    yield row("Tokens round 1,000 components", "hops", token_ring, Peer("SimPy", simpy_token_ring))
    size = 1_000_000, 1_000_000
    peer = ns3_peer("ns3_peer", "hold", *size, count="events")
    title = "A million timers, with callbacks in Python against C++"
    yield compare(title, "events", partial(many_timers, *size), peer)
