import itertools
import math

import pytest
from wireless_support import LIGHT, disks, field, on_air, reasons, received, send, stream

import tickwire as tw

ALL = "255.255.255.255"


def dcf(**parameters):
    return disks(tw.Ieee80211Mac, **{"op_mode": "a", "bitrate": "54Mbps", **parameters})


def timeline(frames):
    """Kinds, with times from the first frame's start."""
    zero = frames[0][2]
    return [(kind, round(start - zero, 3), round(end - zero, 3)) for _, kind, start, end in frames]


@pytest.mark.parametrize(
    ("mode", "bitrate", "data", "sifs", "ack"),
    [  # TXTIME of 1,064 and of 14 bytes, by the standard's formulas
        ("a", "54Mbps", 20 + 4 * 40, 16, 20 + 4 * 2),
        ("a", "9Mbps", 20 + 4 * 238, 16, 20 + 4 * 6),
        ("b", "11Mbps", 192 + 774, 10, 192 + 11),
        ("b", "1Mbps", 192 + 8512, 10, 192 + 112),
        ("g(erp)", "54Mbps", 20 + 4 * 40 + 6, 10, 20 + 4 * 2 + 6),
    ],
)
def test_an_exchange_has_the_standards_timing(mode, bitrate, data, sifs, ack):
    net = field([0, 0], dcf(op_mode=mode, bitrate=bitrate))
    send(net, 0, 1)
    frames = on_air(net, 2)
    assert frames[0][2] == 1e6  # the medium has been idle for longer than a DIFS
    assert timeline(frames) == [("data", 0, data), ("ack", data + sifs, data + sifs + ack)]


def test_a_long_frame_goes_after_rts_and_cts():
    net = field([0, 0], dcf(rts_threshold=500))
    send(net, 0, 1)
    send(net, 0, 1, at=2, size=100)
    frames = timeline(on_air(net, 3))
    assert frames[:4] == [("rts", 0, 28), ("cts", 44, 72), ("data", 88, 268), ("ack", 284, 312)]
    assert [kind for kind, *_ in frames[4:]] == ["data", "ack"]


def test_fragments_follow_each_other_a_sifs_apart_and_deliver_once():
    net = field([0, 0], dcf(fragmentation_threshold=528))  # 1,036 bytes: 500, 500 and 36
    send(net, 0, 1)
    frames = timeline(on_air(net, 2))
    assert [end - start for kind, start, end in frames if kind == "data"] == [100, 100, 32]
    assert {b[1] - a[2] for a, b in itertools.pairwise(frames)} == {16}
    assert received(net.results(), 1) == 1


@pytest.mark.parametrize(
    ("mode", "difs", "slot"), [("a", 34, 9), ("g(erp)", 28, 9), ("g(mixed)", 50, 20)]
)
def test_a_saturated_sender_waits_a_difs_and_0_to_15_slots(mode, difs, slot):
    net = field([0, 0], dcf(op_mode=mode))
    stream(net, 0, 1, "200us")
    pairs = itertools.pairwise(on_air(net, 0.1))
    gaps = {round(b[2] - a[3], 3) for a, b in pairs if a[1] == "ack"}
    assert gaps == {difs + slot * slots for slots in range(16)}


@pytest.mark.parametrize("make", [dict, disks(tw.Ieee80211Mac), disks(tw.CsmaCaMac, cw_min=7)])
@pytest.mark.parametrize("seed", range(3))
def test_senders_that_start_together_all_get_an_answer_from_arp(seed, make):
    net = field([0, -30, 40, 10, -5], lambda: {**make(), "arp": None}, seed=seed)
    for index in range(1, 5):
        stream(net, index, 0, 1, stop_time=10.5)
    assert min(net.run().flows["delivered"]) >= 8


def test_the_window_doubles_with_each_of_seven_attempts():
    net = field([0, 1000], dcf())
    stream(net, 0, 1, 0.1, stop_time=10.01)
    frames = on_air(net, 11)
    assert len(frames) == 700
    for attempt in range(1, 7):
        pairs = zip(frames[attempt - 1 :: 7], frames[attempt::7], strict=True)
        slots = [round((b[2] - a[3] - 50 - 34) / 9, 3) for a, b in pairs]  # after timeout and DIFS
        window = 16 * 2**attempt - 1
        assert min(slots) >= 0 and 0.9 * window < max(slots) <= window
    assert reasons(net.results()) == {"out of range": 100}


def test_a_broadcast_is_sent_once_and_not_acknowledged():
    net = field([0, 10, 20], dcf())
    send(net, 0, ALL)
    assert [kind for _, kind, *_ in on_air(net, 2)] == ["data"]
    assert net.results().ledger == (3, 3, 0, 0)


@pytest.mark.parametrize("make", [dcf(), disks(tw.CsmaCaMac)])
def test_a_retry_after_a_lost_ack_is_not_delivered_again(make):
    net = field([0, 200], make)
    net["h1"].radio.change(communication_range=100)
    send(net, 0, 1)
    results = net.run()
    assert results.scalar("h1.wlan[0].radio", "frame_received:count") >= 7
    assert results.flows.select("delivered", "lost").row(0) == (1, 0)
    assert received(results, 1) == 1


def test_a_cts_keeps_a_hidden_station_quiet_until_the_ack():
    net = field([0, 200, 400], dcf(rts_threshold=0))
    send(net, 0, 1, at=1)
    send(net, 2, 1, at=1.000150)  # in the middle of data that it cannot hear
    frames = on_air(net, 2)
    assert [kind for _, kind, *_ in frames] == ["rts", "cts", "data", "ack"] * 2


def test_the_nav_of_an_unanswered_rts_lapses():
    net = field([0, 1000, 10, 20], dcf(bitrate="6Mbps", rts_threshold=0, short_retry_limit=1))
    send(net, 0, 1, at=1)
    send(net, 2, 3, at=1.000020)
    first, second = on_air(net, 2)[:2]
    assert second[2] - first[3] < 300  # it had reserved some 1,600 us


def test_a_station_that_heard_a_collision_waits_an_eifs():
    net = field([0, 0, 0], dcf(cw_min=0))
    send(net, 0, ALL)
    send(net, 1, ALL)
    send(net, 2, ALL, at=1.0001)
    first, _, third = on_air(net, 2)
    assert third[2] - first[3] == pytest.approx(16 + 44 + 34)


def bianchi(stations, window=16, doublings=6):
    """Frames a microsecond, if a success takes 258 us and a collision 274 us."""
    collision = 0.5
    for _ in range(200):
        stages = sum((2 * collision) ** stage for stage in range(doublings))
        attempt = 2 / (1 + window + collision * window * stages)
        collision = (collision + 1 - (1 - attempt) ** (stations - 1)) / 2
    idle, success = (1 - attempt) ** stations, stations * attempt * (1 - collision)
    return success / (9 * idle + 258 * success + 274 * (1 - idle - success))


@pytest.mark.parametrize("stations", [5, 15])
def test_saturation_throughput_is_bianchis(stations):
    net = field([0] * (stations + 1), dcf(short_retry_limit=10**6, ack_timeout="60us"), warmup=0.1)
    for index in range(1, stations + 1):
        stream(net, index, 0, 150e-6 * stations, start_time=1e-5 * index)
    assert received(net.run(until=0.7), 0) / 0.6e6 == pytest.approx(bianchi(stations), rel=0.03)


def test_rts_and_cts_rescue_hidden_terminals():
    def frames(threshold):
        net = field([0, 200, 400], dcf(bitrate="6Mbps", rts_threshold=threshold))
        stream(net, 0, 1, "1ms")
        stream(net, 2, 1, "1ms")
        return received(net.run(until=1), 1)

    assert frames(0) > 500 > 2 * frames(2346)  # of 560 that would fit


def test_csma_waits_a_difs_and_a_backoff_and_is_acknowledged():
    net = field([0, 0], disks(tw.CsmaCaMac, cw_min=3))
    stream(net, 0, 1, 1, stop_time=40)
    frames = on_air(net, 41)
    assert {round(start % 1e6) for _, _, start, _ in frames[::2]} == {50, 70, 90, 110}
    assert timeline(frames[:2]) == [("data", 0, 8456), ("ack", 8466, 8466 + 208)]


def test_csma_defers_to_a_frame_on_the_air():
    net = field([0, 100, 200], disks(tw.CsmaCaMac, use_ack=False))
    send(net, 0, 1, at=1)
    send(net, 2, 1, at=1.004)
    assert received(net.run(), 1) == 2


def test_csma_gives_up_after_its_retries():
    net = field([0, 1000], disks(tw.CsmaCaMac, retry_limit=3))
    send(net, 0, 1)
    assert len(on_air(net, 9)) == 4
    assert net.results().scalar("h0.wlan[0].mac", "link_broken:count") == 1


def test_acking_mac_sends_on_when_acknowledged_and_else_after_its_timeout():
    net = field([0, 200, 1000], disks(tw.AckingMac))
    for addressee in (1, 2, 1):
        send(net, 0, addressee)
    starts = [start for _, start, _ in timeline(on_air(net, 2))]
    first = 8448 + 200 / LIGHT * 1e6
    assert starts == pytest.approx([0, first, first + 100_000], abs=1e-3)


class SlottedAloha(tw.Mac):
    def on_start(self):
        self.every("1ms", self.on_slot)

    def on_slot(self):
        if frame := self.next_frame():
            self.transmit(frame)

    def on_packet_queued(self):
        pass


@pytest.mark.parametrize(("mac", "vulnerable"), [(SlottedAloha, 1), (tw.Mac, 2 * 0.976)])
def test_aloha_follows_its_curve(mac, vulnerable):
    net, load = field([0] * 21, disks(mac)), 0.5
    for index in range(1, 21):
        stream(net, index, 0, tw.exponential(20e-3 / load), message_length=66)  # 976 us
    expected = load * math.exp(-vulnerable * load * 19 / 20)
    assert received(net.run(until=4), 0) / 4000 == pytest.approx(expected, abs=0.02)


def test_a_users_mac_can_send_frames_of_its_own():
    class Polled(tw.Mac):
        def on_packet_queued(self):
            pass

        def on_receive(self, frame):
            if frame.kind == "poll" and frame.content == "go":
                self.transmit(self.next_frame())
            self.deliver(frame)

    net = field([0, 100], disks(Polled))
    send(net, 0, 1)
    mac = net["h1"].mac
    net.at(5, lambda: mac.transmit(mac.make_frame("poll", net["h0"].mac.address, 10, "go")))
    assert net.run().flows["delay_mean"][0] == pytest.approx(4.0086, abs=1e-4)


def test_sending_while_sending_is_an_error_that_names_the_mac():
    class Hasty(tw.Mac):
        def on_packet_queued(self):
            self.transmit(self.next_frame())

    net = field([0, 100], disks(Hasty))
    send(net, 0, 1)
    send(net, 0, 1)
    with pytest.raises(RuntimeError, match="still sending"):
        net.run()
