"""Stop-and-wait over a link that loses frames both ways.

A try succeeds with the chance q = (1 - loss)^2, so a block takes a round trip plus (1 - q) / q
timeouts on average.
"""

import tickwire as tw

BLOCK, ACK, TIMEOUT = 1000, 10, 0.05


class Sender(tw.UdpApplication):
    blocks = tw.Param(5000)

    async def on_start(self):
        for number in range(self.blocks):
            began = self.now
            ack = await self.sendreceive(
                number, BLOCK, timeout=TIMEOUT, tries=100, match=lambda ack, n=number: ack == n
            )
            if ack is None:
                raise ConnectionError("the receiver is gone")
            self.record("block_time", self.now - began, "s")


class Receiver(tw.UdpApplication):
    local_port = 9000

    def on_start(self):
        self.blocks = []

    def on_datagram(self, address, port, number):
        if number == len(self.blocks):  # else its acknowledgement was lost, and this is a repeat
            self.blocks.append(number)
        self.sendmsg(number, ACK, address, port)


def build(seed, loss=0.2, blocks=5000):
    net = tw.Network(seed)
    a, b = net.host("a"), net.host("b")
    net.link(a, b, rate="1Mbps", delay="10ms", packet_error_rate=loss)
    a.add(Sender(peer_address="b", peer_port=9000, blocks=blocks))
    b.add(Receiver())
    return net


def block_time(loss):
    headers = 8 + 20 + 7  # UDP, IP and PPP
    round_trip = 2 * 0.01 + (BLOCK + ACK + 2 * headers) * 8 / 1e6
    success = (1 - loss) ** 2
    return round_trip + TIMEOUT * (1 - success) / success


if __name__ == "__main__":
    measured = build(seed=1).run().series.filter(name="block_time")["value"].mean()
    print(f"time per block {measured * 1000:.1f}ms  theory {block_time(0.2) * 1000:.1f}ms")
