import pytest
from support import drops, line, line_delay, sender

import tickwire as tw


class Client(tw.UdpApplication):
    def __init__(self, body, **parameters):
        super().__init__(**parameters)
        self.body, self.outcome = body, None

    async def on_start(self):
        self.outcome = await self.body(self), self.now


class Upper(tw.UdpApplication):
    local_port = 7
    ignore = 0

    def on_datagram(self, address, port, content):
        self.ignore -= 1
        if self.ignore < 0:
            self.sendmsg(content.upper(), 100, address, port)


def outcome_of(body, ignore=0, **parameters):
    net = line()
    net["server"].add(Upper()).ignore = ignore
    client = net["client"].add(Client(body, **parameters))
    assert net.run().ledger.balanced
    return client.outcome


def test_a_callback_answers_the_peer_and_recvmsg_gets_the_answer():
    async def body(self):
        self.open("server", 7)
        self.sendmsg("hello", 100)
        return await self.recvmsg()

    datagram, time = outcome_of(body)
    assert (datagram.address.name, *datagram[1:]) == ("server", 7, "HELLO", 100)
    assert time == pytest.approx(2 * line_delay(100))


def test_recvmsg_for_one_peer_leaves_the_others_in_the_buffer():
    async def body(self):
        self.sendmsg("a", 100, "server", 7)
        missing = await self.recvmsg("server", 8, timeout=2)
        return missing, (await self.recvmsg("server", 7)).content

    assert outcome_of(body) == ((None, "A"), 2)


@pytest.mark.parametrize("ignored", [0, 2, 3])
def test_sendreceive_tries_again_after_each_timeout(ignored):
    def body(self):
        return self.sendreceive("a", 100, timeout=1, tries=3)

    reply, time = outcome_of(body, ignored, peer_address="server", peer_port=7)
    assert (reply and reply.content, time) == (
        ("A", pytest.approx(ignored + 2 * line_delay(100))) if ignored < 3 else (None, 3)
    )


def test_match_throws_stale_replies_away():
    async def body(self):
        self.sendmsg("old", 100, "server", 7)
        reply = await self.sendreceive("new", 100, "server", 7, timeout=1, match="NEW".__eq__)
        return reply.content, await self.recvmsg(timeout=1)

    assert outcome_of(body)[0] == ("NEW", None)


def test_sending_without_a_peer_is_refused():
    with pytest.raises(tw.InputError, match="peer_address: needs a value"):
        outcome_of(lambda self: self.sendreceive("a", 1, timeout=1))


def test_a_full_buffer_drops_and_a_crash_empties_it():
    net = line()
    net["client"].add(sender(start_time=0, stop_time=5))
    reader = net["server"].add(Client(lambda s: s.sleep(6), local_port=5000, buffer_capacity=2))
    results = net.run()
    assert drops(results) == {("server.app[0]", "receive buffer full"): 3}
    assert results.ledger.balanced
    reader.crash()
    reader.body = lambda self: self.recvmsg(timeout=1)
    reader.startup()
    net.run()
    assert reader.outcome == (None, 7)


@pytest.mark.parametrize("base", [tw.UdpSink, tw.UdpEchoApp])
def test_built_in_applications_have_the_callback_and_it_may_be_async(base):
    class Listening(base):
        async def on_datagram(self, address, port, content):
            await self.sleep(10)
            heard.append((address.name, content))

    net, heard = line(), []
    net["client"].add(sender(start_time=0, stop_time=2))
    net["server"].add(Listening(local_port=5000))
    net.run()
    assert heard == [("client", 0), ("client", 1)]


@pytest.mark.parametrize("is_linked_in_time", [True, False])
def test_a_destination_may_come_late_if_the_network_is_known_to_grow(is_linked_in_time):
    net = line()
    net.sim.world.may_grow = True
    net["client"].add(sender(dest_addresses="late", start_time=2, stop_time=3))
    net.host("late").add(tw.UdpSink(local_port=5000))
    net.at(1 if is_linked_in_time else 2.5, lambda: net.link("router", "late", rate="1Mbps"))
    if is_linked_in_time:
        assert net.run().flows["delivered"].to_list() == [1]
    else:
        with pytest.raises(tw.InputError, match="late has no address"):
            net.run()
