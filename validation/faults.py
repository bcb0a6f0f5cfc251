"""Random fault schedules on random networks of cables and radios.

No run may raise, and its ledger must balance. `faults.py COUNT FIRST` tries COUNT seeds from FIRST.
"""

import multiprocessing
import sys
import traceback
from random import Random

import tickwire as tw

SCHEDULES = 20_000
DURATION = 4.0
MACS = [tw.Mac, tw.AckingMac, tw.CsmaCaMac, tw.Ieee80211Mac]
CONGESTION = [tw.NewReno, tw.Reno, tw.Tahoe, tw.Cubic, tw.Dctcp, tw.Bbr]
QUEUES = [
    lambda: None,
    lambda: tw.DropTailQueue(packet_capacity=3),
    lambda: tw.DropHeadQueue(packet_capacity=3),
    lambda: tw.TokenBucketQueue(rate="300kbps", burst=5000),
    tw.CoDelQueue,
    tw.FqCoDelQueue,
    tw.DrrQueue,
    tw.PriorityQueue,
    tw.RedQueue,
    tw.WfqQueue,
]
AREA = {
    f"constraint_area_{end}_{axis}": at for axis in "xy" for end, at in [("min", 0), ("max", 300)]
}


class Trial:
    """A ring of routers with a LAN, an access point and an ad hoc field, and what befalls it."""

    def __init__(self, seed):
        self.random, self.net = Random(seed), tw.Network(seed=seed, series=False)
        self.neighbours = []
        wired = self.add_cables() + self.add_access_point()
        for group in (wired, self.add_field()):
            for host in group:
                host.add(tw.UdpEchoApp(local_port=7))
                host.add(tw.UdpSink(local_port=9))
                host.add(self.random.choice([tw.TcpSinkApp, tw.TcpEchoApp])())
            for _ in range(self.random.randint(2, 4)):
                self.add_traffic(*self.random.sample(group, 2))
        self.net.initialize()
        self.faults = tw.Faults(seed=seed, until=DURATION)
        for _ in range(self.random.randint(1, 12)):
            self.random.choice([self.add_outage, self.add_outage, self.add_spell, self.add_call])()
        self.faults.apply(self.net)

    def run(self):
        for until in sorted(self.random.uniform(0, DURATION) for _ in range(3)):
            self.net.sim.time_limit = until
            self.net.sim.advance()
            assert self.net.sim.ledger.balanced, f"at {until}s, {self.net.sim.ledger}"
        results = self.net.run(until=DURATION)
        assert results.ledger.balanced, results.ledger
        return results

    # The network

    def link(self, a, b, ethernet=False):
        choose = self.random.choice
        self.net.link(
            a,
            b,
            ethernet=ethernet,
            queue=choose(QUEUES)(),
            mtu=choose([None, None, 576]),
            rate=choose(["200kbps", "1Mbps", "2Mbps"]),
            delay=choose([0, "1ms", "20ms"]),
            packet_error_rate=choose([0, 0, 0.02]),
        )
        self.neighbours.append((a, b))

    def add_cables(self):
        net, random = self.net, self.random
        routers = [net.router(f"router{index}") for index in range(3)]
        for index, router in enumerate(routers):
            self.link(router, routers[index - 1], ethernet=random.random() < 0.3)
        self.link(net.switch("switch"), routers[0])
        hosts = [net.host(name) for name in ("desk0", "desk1", "server")]
        for host, other in zip(hosts, [net["switch"], net["switch"], routers[1]], strict=True):
            self.link(host, other)
        if random.random() < 0.5:
            timers = {"update_interval": 0.5, "route_expiry_time": 1.2, "route_purge_time": 0.6}
            for router in routers:
                wait = tw.uniform(0.01, 0.1)
                router.add(tw.Rip(startup_time=wait, triggered_update_delay=wait, **timers), "rip")
        return hosts

    def add_access_point(self):
        net = self.net
        net.add("room", tw.RadioMedium())
        point = net.add("point", tw.AccessPoint(radio=tw.UnitDiskRadio(medium="room")))
        self.link(point, net[self.random.choice(["switch", "router2"])])
        stations = []
        for index, x in enumerate([-200, 200]):
            radio = tw.UnitDiskRadio(medium="room")
            station = tw.WirelessHost(x=x, ssid="SSID", radio=radio, **self.power())
            stations.append(net.add(f"station{index}", station))
            self.neighbours.append((station, point))
        return stations

    def add_field(self):
        net, random = self.net, self.random
        net.add("field", tw.RadioMedium(path_loss=tw.LogNormalShadowing(sigma=4)))
        mac, is_scalar, has_aodv = random.choice(MACS), random.random() < 0.4, random.random() < 0.7
        eager = {"rts_threshold": 600, "fragmentation_threshold": 700}
        settings = eager if mac is tw.Ieee80211Mac and random.random() < 0.5 else {}
        nodes = []
        for index in range(4):
            keywords = {
                "mobility": tw.RandomWaypointMobility(speed=60, **AREA),
                "radio": (tw.ScalarRadio if is_scalar else tw.UnitDiskRadio)(medium="field"),
                "mac": mac(**settings),
                "queue": random.choice(QUEUES)(),
                "arp": random.choice([tw.Arp, tw.GlobalArp])(),
                **self.power(),
            }
            if has_aodv:
                keywords["aodv"] = tw.Aodv(use_hello_messages=index % 2 == 0, delete_period=0.2)
            kind = tw.AodvRouter if has_aodv else tw.AdhocHost
            nodes.append(net.add(f"node{index}", kind(**keywords)))
        self.neighbours += [tuple(random.sample(nodes, 2)) for _ in range(3)]
        return nodes

    def power(self):
        """Half of the radios have a battery that runs out within a run, and charges again."""
        if self.random.random() < 0.5:
            return {}
        battery = tw.Battery(
            nominal_capacity=0.004,
            node_start_capacity=0.002,
            node_shutdown_capacity=self.random.choice([None, 0.001]),
        )
        harvester = tw.Harvester(power_generation="8mW", generation_interval=0.5, sleep_interval=1)
        return {"battery": battery, "harvester": harvester}

    def add_traffic(self, source, destination):
        random, name, start = self.random, destination.path, self.random.uniform(0, 0.5)
        tcp = {"connect_address": name, "congestion_control": random.choice(CONGESTION)}
        udp = {"dest_port": random.choice([7, 9, 11]), "send_interval": tw.exponential(0.05)}
        udp |= {"start_time": start, "message_length": random.choice([20, 1000, 5000])}
        makers = [
            lambda: tw.UdpBasicApp(dest_addresses=name, **udp),
            lambda: tw.UdpBasicApp(dest_addresses="255.255.255.255", **udp),
            lambda: tw.PingApp(dest_addr=name, send_interval=0.1, start_time=start),
            lambda: tw.TcpBulkApp(start_time=start, send_bytes=200_000, **tcp),
            lambda: tw.TcpFlowApp(flow_interval=tw.exponential(0.3), flow_size=5000, **tcp),
            lambda: tw.TcpSessionApp(t_open=start, t_send=start, send_bytes=20_000, **tcp),
        ]
        source.add(random.choice(makers)())

    # The faults

    def times(self):
        """Return a start and an end. Round times make faults meet at one instant."""
        start = self.random.choice([self.random.uniform(0, 3), self.random.randrange(7) / 2])
        return start, start + self.random.choice([0, 0.5, 2 * 1e-4 ** self.random.random()])

    def component(self, verb):
        """Choose a node or, as often, any part that the call applies to."""
        every = self.net.sim.world.components.values()
        is_top = self.random.random() < 0.5
        fitting = [each for each in every if not (is_top and each.owner)]
        return self.random.choice([each for each in fitting if verb not in each._immune_to])

    def add_outage(self):
        random, faults, (start, end) = self.random, self.faults, self.times()
        pair, kind = random.choice(self.neighbours), random.choice(["crash", "shutdown"])
        target = self.component(kind)
        side = {random.choice(self.net.hosts): None for _ in range(3)}
        begin, undo, arguments = random.choice(
            [
                (kind, "startup", [target]),
                (kind, "startup", [target]),
                ("cut", "repair", pair),
                ("partition", "heal", [side.keys()]),
                ("churn", None, [[target, pair], random.uniform(0.05, 1), random.uniform(0.01, 1)]),
            ]
        )
        faults.add(start, begin, *arguments)
        if undo and random.random() < 0.9:
            faults.add(end, undo, *arguments)

    def add_spell(self):
        random, (start, end) = self.random, self.times()
        between = random.choice(self.neighbours)[: random.randrange(3)]
        kind = random.choice(["lose", "delay", "reorder"])
        strength = random.choice([1, random.random()]) if kind == "lose" else random.random() / 4
        self.faults.add(start, kind, strength, end - start, between)

    def add_call(self):
        """What no schedule has a step for."""
        net, (start, end) = self.net, self.times()
        link, stopped = self.random.choice(net.links), self.component("stop")
        way, reset = self.random.choice(link.channels), self.component("crash")
        begin, undo = self.random.choice(
            [
                (stopped.stop, stopped.resume),
                (reset.reset, reset.startup),
                (way.cut, way.repair),
                (lambda: link.change(rate=0), lambda: link.change(rate="1Mbps")),
                (lambda: way.change(delay="50ms"), lambda: way.change(delay=0)),
            ]
        )
        net.at(start, begin)
        net.at(end, undo)


def failure(seed):
    try:
        Trial(seed).run()
    except Exception:
        return f"Seed {seed}: {traceback.format_exc()}"
    return None


def main(count=SCHEDULES, first=0):
    failed = 0
    with multiprocessing.Pool() as pool:
        for story in filter(None, pool.imap(failure, range(first, first + count), chunksize=20)):
            failed += 1
            print(story, flush=True)
    print(f"{count:,} fault schedules, of which {failed:,} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
