"""Stop-and-wait over UDP, numbered by one alternating bit. That is too few once packets overtake.

tickwire search examples/search/retransmission.py
tickwire search examples/search/retransmission.py --set mended=True --tries 10000
"""

import tickwire as tw

until = "4s"
faults = tw.FaultSpace(["cut", "lose", "delay", "reorder"], longest="500ms", end="500ms")
TEXT = "tickwire"


class Sender(tw.UdpApplication):
    modulus = tw.Param(2, "", "where sequence numbers wrap")

    def on_start(self):
        self.position = 0
        self.transmit()

    def transmit(self):
        self.sendmsg((self.position % self.modulus, TEXT[self.position]), 100, "receiver", 9)
        self.timer = self.after("60ms", self.transmit)

    def on_datagram(self, address, port, number):
        if number == self.position % self.modulus and self.position < len(TEXT):
            self.timer.cancel()
            self.position += 1
            if self.position < len(TEXT):
                self.transmit()


class Receiver(tw.UdpApplication):
    modulus = Sender.modulus
    local_port = 9
    text = ""

    def on_datagram(self, address, port, content):
        number, letter = content
        if number == len(self.text) % self.modulus:
            self.text += letter
        self.sendmsg(number, 10, address, port)


def build(seed, mended=False):
    net = tw.Network(seed=seed, series=False)
    sender, router, receiver = net.host("sender"), net.router("router"), net.host("receiver")
    net.link(sender, router, rate="10Mbps", delay="10ms")
    net.link(router, receiver, rate="10Mbps", delay="10ms")
    modulus = 2**32 if mended else 2
    sender.add(Sender(modulus=modulus))
    receiver.add(Receiver(modulus=modulus))
    return net


def always(net):
    text = net["receiver.app[0]"].text
    assert TEXT.startswith(text), f"the receiver has {text!r}"
    return True


def eventually(net):
    return net["receiver.app[0]"].text == TEXT
