"""J-Sim's SUDPApplication template: any object goes in a datagram of a declared size."""

from dataclasses import dataclass

import tickwire as tw


@dataclass
class Greeting:
    text: str
    is_answer: bool = False


class Greeter(tw.UdpApplication):
    local_port = 4000

    def on_start(self):
        self.heard = []
        if self.peer_address is not None:
            self.sendmsg(Greeting("hello"), 10)

    def on_datagram(self, address, port, content):
        self.heard.append((address.name, port, content.text))
        if not content.is_answer:
            self.sendmsg(Greeting(f"hello, {address.name}", is_answer=True), 10, address, port)


def build(seed):
    net = tw.Network(seed)
    alice, bob = net.host("alice"), net.host("bob")
    net.link(alice, bob, rate="1Mbps", delay="5ms")
    alice.add(Greeter(peer_address="bob", peer_port=4000))
    bob.add(Greeter())
    return net


if __name__ == "__main__":
    net = build(seed=1)
    net.run()
    for host in net.hosts:
        print(host.name, "heard", host.apps[0].heard)
