"""Link-state routing written in Python. A link of a ring is cut, and the pings find the other way.

Each router floods a list of its neighbours and subnets, and runs Dijkstra on what it has heard.
"""

from typing import NamedTuple

import networkx as nx

import tickwire as tw


class Advertisement(NamedTuple):
    router: str
    version: tuple[float, int]  # the time comes first, so that it grows across a restart too
    neighbors: list[str]
    subnets: list


class LinkState(tw.RoutingProtocol):
    hello_interval = tw.Param("1s", "s", "the time between hellos; three missed mean a lost link")

    def on_start(self):
        self.heard = {}  # a neighbour's address: when its last hello came, and where
        self.database = {}  # a router's name: its latest advertisement
        self.count = 0
        self.advertise()
        self.say_hello()
        self.every(self.hello_interval, self.say_hello)

    def say_hello(self):
        self.send("hello", 20)
        oldest = self.now - 3 * self.hello_interval
        if any(time < oldest for time, _ in self.heard.values()):
            self.heard = {key: seen for key, seen in self.heard.items() if seen[0] >= oldest}
            self.advertise()

    def on_link_change(self, interface):
        self.heard = {key: seen for key, seen in self.heard.items() if seen[1] is not interface}
        self.advertise()
        self.say_hello()

    def on_message(self, content, sender, interface):
        if content == "hello":
            is_new = sender not in self.heard
            self.heard[sender] = self.now, interface
            if is_new:
                for known in self.database.values():
                    self.send(known, size_of(known), to=sender)
                self.advertise()
        elif (old := self.database.get(content.router)) is None or old.version < content.version:
            self.learn(content)

    def advertise(self):
        self.count += 1
        neighbors = [address.name for address in self.heard]
        subnets = [interface.subnet for interface in self.interfaces]
        self.learn(Advertisement(self.host.path, (self.now, self.count), neighbors, subnets))

    def learn(self, advertisement):
        self.database[advertisement.router] = advertisement
        self.send(advertisement, size_of(advertisement))
        graph = nx.DiGraph({name: each.neighbors for name, each in self.database.items()})
        graph = graph.to_undirected(reciprocal=True)  # both ends must tell of a link
        gateways = {address.name: address for address in self.heard}
        self.clear_routes()
        # Farthest first, so that the nearer of a subnet's two routers has the last word.
        for name, path in reversed(nx.single_source_shortest_path(graph, self.host.path).items()):
            if len(path) > 1:
                for subnet in self.database[name].subnets:
                    self.set_route(subnet, via=gateways[path[1]], metric=len(path) - 1)


def size_of(advertisement):
    return 20 + 4 * len(advertisement.neighbors) + 8 * len(advertisement.subnets)


def build(seed=1, routers=5):
    net = tw.Network(seed)
    net.sim.time_limit = "10s"
    ring = list(net.add_graph(nx.cycle_graph(routers), rate="10Mbps", delay="5ms").values())
    for router in ring:
        router.add(LinkState())
    client, server = net.host("client"), net.host("server")
    net.link(client, ring[0], rate="100Mbps")
    net.link(server, ring[1], rate="100Mbps")
    client.add(tw.PingApp(dest_addr=server, start_time="0.5s", print_ping=True))
    [direct] = ring[0].links_to(ring[1])
    net.at("3s", direct.cut)
    net.at("7s", direct.repair)
    return net


if __name__ == "__main__":
    build().run()
