"""Three that talk to each other every second: as components, as hosts and as nodes."""

import pytest

import tickwire as tw

NAMES = "abc"


class EverySecond:
    def __init__(self):
        super().__init__()
        self.heard = []

    def on_start(self):
        self.every(1, self.talk)


class Talker(EverySecond, tw.Component):
    def talk(self):
        for port in self.ports():
            port.send(self.now)

    def process(self, sent, port):
        self.heard.append((port.name, round(sent), self.now - sent))


class HostTalker(EverySecond, tw.UdpApplication):
    local_port = 9

    def talk(self):
        for name in NAMES.replace(self.host.name, ""):
            self.sendmsg(self.now, 10, name, 9)

    def on_datagram(self, address, port, sent):
        self.heard.append((address.name, round(sent), self.now - sent))


class NodeTalker(tw.Node):
    def __init__(self):
        super().__init__()
        self.heard = []

    def on_clock(self):
        if self.round:
            self.send_all(self.now)

    def on_message(self, message):
        late = self.now - message.content - 1
        self.heard.append((NAMES[message.sender.id], round(message.content), late))


def components(seed=1):
    sim = tw.Simulation(seed=seed)
    talkers = {name: sim.add(name, Talker()) for name in NAMES}
    for a, b in ("ab", "ac", "bc"):
        talkers[a].add_port(b).connect(talkers[b].add_port(a))
    return sim, talkers, talkers


def hosts(seed=1):
    net = tw.Network(seed=seed)
    members = {name: net.host(name) for name in NAMES}
    for a, b in ("ab", "ac", "bc"):
        net.link(a, b, rate=0)
    return net, members, {name: host.add(HostTalker()) for name, host in members.items()}


def nodes(seed=1):
    topology = tw.Topology(seed=seed, running=False)
    talkers = {name: topology.add_node(NodeTalker(), x=1, y=1) for name in NAMES}
    topology.start()
    return topology, talkers, talkers


every_way = pytest.mark.parametrize("way", [components, hosts, nodes])


def missed(talker, speaker, seconds):
    heard = {sent for name, sent, _ in talker.heard if name == speaker}
    return [second for second in range(1, seconds) if second not in heard]


def balanced(results):
    ledger = results.ledger
    return ledger.created == ledger.consumed + ledger.dropped + ledger.in_flight


def window(way):
    """Rounds carry a message in the second after it was sent."""
    return (4.5, 7.5) if way is nodes else (3.5, 6.5)
