"""Retransmission and recovery, segment by segment, against the RFCs' rules."""

import random
from collections import Counter
from itertools import pairwise

import pytest
from support import series
from tcp_support import CONTROLS, MSS, RTT, Pair, sent_at

import tickwire as tw
from tickwire.net.tcp.segment import CWR, ECE, FIN

CLIENT = "a.app[0]"


def transfer(segments, *lost, **settings):
    # An ACK that opens the window beyond the SYN's would not count as a duplicate.
    pair = Pair(window_scaling_support=False, **settings)
    pair.at_b.lose(*lost)
    pair.call(segments * MSS)
    results = pair.run()
    assert pair.server.received == segments * MSS
    return pair, results


def resends(pair):
    seen, again = set(), []
    for time, number in pair.at_b.data():
        if number in seen:
            again.append((time, number))
        seen.add(number)
    return again


def per_round(pair):
    return list(Counter(time for time, _ in pair.at_b.data()).values())


def timeouts(results):
    return results.scalar(CLIENT, "retransmission_timeouts:count")


def test_slow_start_doubles_and_congestion_avoidance_adds_a_segment():
    pair, _ = transfer(200, initial_window=1, initial_ssthresh=16 * MSS)
    # Adding MSS*MSS/cwnd for each ACK gives a little under one segment a round.
    assert per_round(pair)[:10] == [1, 2, 4, 8, 16, 16, 17, 18, 19, 20]


@pytest.mark.parametrize(("counts_bytes", "rounds"), [(True, [4, 8, 16]), (False, [4, 6, 9])])
def test_byte_counting_makes_up_for_delayed_acks(counts_bytes, rounds):
    settings = {"delayed_acks_enabled": True, "byte_counting": counts_bytes}
    assert per_round(transfer(50, initial_window=4, **settings)[0])[:3] == rounds


@pytest.mark.parametrize("inet_rules", [False, True])
def test_reno_sends_exactly_one_segment_when_it_times_out(inet_rules):
    pair, results = transfer(30, *range(10), congestion_control="reno", inet_rules=inet_rules)
    assert per_round(pair)[:4] == [10, 1, 2, 4]
    assert series(results, CLIENT, "ssthresh", "value")[0] == 5 * MSS


def test_the_timeout_doubles_and_only_the_first_one_lowers_the_threshold():
    pair, results = transfer(10, *range(10), 0, 0)
    assert resends(pair)[:3] == [(11, 0), (31, 0), (71, 0)]
    assert series(results, CLIENT, "ssthresh", "value") == [5 * MSS]


def test_the_first_timeout_is_three_round_trips():
    pair, _ = transfer(1, 0, min_rto=0.001)  # SRTT + 4 RTTVAR, with RTTVAR = R/2 (RFC 6298, 2.2)
    assert resends(pair) == [(4, 0)]


@pytest.mark.parametrize(("timestamps", "samples"), [(False, []), (True, [RTT])])
def test_only_timestamps_give_a_sample_from_a_resent_segment(timestamps, samples):
    pair = Pair(timestamp_support=timestamps)
    pair.at_b.lose(0)
    pair.call(100)
    assert series(pair.run(), CLIENT, "tcp_rtt", "value") == pytest.approx(samples)


def test_two_duplicate_acks_are_not_a_loss_and_three_are():
    assert resends(transfer(3, 0)[0]) == [(11, 0)]
    assert resends(transfer(4, 0)[0]) == [(2, 0)]


@pytest.mark.parametrize("sack", [False, True])
@pytest.mark.parametrize(("limited_transmit", "resent_at"), [(True, 3), (False, 11)])
def test_limited_transmit_saves_a_small_window_from_a_timeout(sack, limited_transmit, resent_at):
    settings = {"limited_transmit_enabled": limited_transmit, "sack_support": sack}
    assert resends(transfer(9, 0, initial_window=3, **settings)[0]) == [(resent_at, 0)]


def test_after_one_loss_tahoe_starts_over_and_reno_goes_on_at_half():
    tahoe, reno = (
        per_round(transfer(200, 0, initial_window=20, congestion_control=name)[0])[:5]
        for name in ("tahoe", "reno")
    )
    assert tahoe == [20, 1, 2, 4, 8]
    assert reno == [20, 10, 10, 11, 12]


def test_newreno_repairs_a_hole_a_round_and_halves_once():
    pair, results = transfer(100, 0, 3, 6, initial_window=20)
    assert resends(pair) == [(2, 0), (3, 3), (4, 6)]
    assert series(results, CLIENT, "ssthresh", "value") == [10 * MSS]


def test_reno_times_out_on_three_losses_in_a_window():
    """As Fall and Floyd (1996) show."""
    assert timeouts(transfer(100, 0, 3, 6, initial_window=15, congestion_control="reno")[1]) == 1


@pytest.mark.parametrize("control", CONTROLS[1:])
def test_sack_resends_just_the_holes_in_one_round(control):
    settings = {"sack_support": True, "congestion_control": control}
    pair, results = transfer(100, 0, 3, 6, 7, initial_window=20, **settings)
    times, numbers = zip(*resends(pair), strict=True)
    assert numbers == (0, 3, 6, 7)
    assert (max(times) - min(times) < 1, timeouts(results)) == (True, 0)


@pytest.mark.parametrize("inet_rules", [False, True])
def test_a_third_duplicate_ack_after_a_sack_resend_causes_no_second_one(inet_rules):
    settings = {"sack_support": True, "congestion_control": "reno", "inet_rules": inet_rules}
    pair, _ = transfer(60, 0, 12, initial_window=20, **settings)
    assert [number for _, number in resends(pair)] == [0, 12]


def test_sack_finds_a_lost_resend_without_a_timeout():
    pair, results = transfer(100, 0, 0, initial_window=20, sack_support=True)
    assert (resends(pair), timeouts(results)) == ([(2, 0), (3, 0)], 0)


def test_sack_blocks_name_the_latest_arrival_first():
    pair, _ = transfer(10, 0, 2, 4, 6, 8, sack_support=True)
    first = pair.at_b.first_seq
    blocks = [(start - first) // MSS for start, _ in pair.at_a.seen[5].sack_blocks]
    assert (blocks, pair.at_a.seen[5].size) == ([9, 7, 5, 3], 40 + 4 + 4 * 8)


@pytest.mark.parametrize("seed", range(10))
def test_sack_blocks_are_whole_stretches_of_what_has_arrived(seed):
    chance, arrived, checked = random.Random(seed), set(), []
    pair = Pair(sack_support=True, initial_window=40)

    def lose_some(segment):
        if segment.content_size and chance.random() < 0.3:
            return []
        arrived.update([pair.at_b.number(segment)] if segment.content_size else [])
        checked.append(set(arrived))
        return [0]

    pair.at_b.fate = lose_some
    pair.call(60 * MSS)
    pair.run()
    for ack, had in zip(pair.at_a.seen[1:], checked[2:], strict=True):
        next_number = (ack.ack - pair.at_b.first_seq) // MSS
        assert next_number == min(set(range(61)) - had)
        assert bool(ack.sack_blocks) == (max(had) > next_number)
        for block in ack.sack_blocks or []:
            start, end = ((seq - pair.at_b.first_seq) // MSS for seq in block)
            assert had & set(range(start - 1, end + 1)) == set(range(start, end))


def test_the_cut_is_spread_over_the_round_trip():
    """RFC 6937: a segment for every second ACK, where RFC 6675 is silent for half of them."""
    pair, _ = transfer(100, 0, initial_window=40, sack_support=True, rate="10Mbps")
    times = [time for time, _ in pair.at_b.data()[40:58]]
    ack_gap = 1047 * 8 / 10e6 / RTT
    assert max(b - a for a, b in pairwise(times)) < 5 * ack_gap


@pytest.mark.parametrize("sack", [False, True])
@pytest.mark.parametrize("control", CONTROLS)
def test_a_fin_that_first_goes_out_during_recovery_closes_cleanly(control, sack):
    pair = Pair(congestion_control=control, sack_support=sack, initial_window=20)
    pair.at_b.lose(0, 4, 4)
    socket = pair.call(20 * MSS)
    while not resends(pair):
        pair.net.sim.step()
    socket.close()
    pair.run()
    order = [(pair.at_b.number(each), bool(each.flags & FIN)) for each in pair.at_b.seen]
    assert (4, False) in order[order.index((20, True)) - 2 :]
    assert (pair.server.received, pair.client.story[-1]) == (20 * MSS, "closed")
    assert pair.server.story == ["connected", "peer closed", "closed"]


def test_a_pause_brings_the_window_back_to_the_initial_one():
    pair = Pair(initial_window=4)
    socket = pair.call(60 * MSS)
    pair.run(30)
    socket.send(12 * MSS)
    pair.run()
    assert per_round(pair) == [4, 8, 16, 32, 4, 8]


@pytest.mark.parametrize(("validation", "segments"), [(True, 10), (False, 30)])
def test_a_window_that_is_not_used_does_not_grow(validation, segments):
    pair = Pair(window_validation=validation)
    socket = pair.call()
    for step in range(20):
        pair.net.at(0.2 * (step + 1), socket.send, MSS)
    pair.run()
    assert socket.congestion_control.cwnd == segments * MSS


def marked(pair, *numbers):
    def mark(segment):
        if segment.content_size and segment.tos & 3 and pair.at_b.number(segment) in numbers:
            segment.tos |= 3
        return [0]

    pair.at_b.fate = mark
    pair.call(100 * MSS)
    results = pair.run()
    echoes = [
        (each.ack - pair.at_b.first_seq) // MSS for each in pair.at_a.seen if each.flags & ECE
    ]
    return results, echoes[1:]  # the SYN-ACK has the flag too


def test_marks_are_echoed_until_the_sender_has_halved_its_window_once():
    pair = Pair(ecn_willingness=True, initial_window=20, listener={"ecn_willingness": False})
    results, echoes = marked(pair, 0, 5)
    assert echoes == list(range(1, 21))
    assert [pair.at_b.number(each) for each in pair.at_b.seen[1:] if each.flags & CWR] == [20]
    assert (series(results, CLIENT, "ssthresh", "value"), resends(pair)) == ([10 * MSS], [])


def test_only_new_data_is_ecn_capable_and_only_if_both_agree():
    def capable(**settings):
        pair, _ = transfer(5, 0, ecn_willingness=True, **settings)
        return [each.tos for each in pair.at_b.seen]

    assert capable() == [0, 0, 2, 2, 2, 2, 2, 0]
    assert capable(listener={"ecn_willingness": False, "accepts_ecn": False}) == [0] * 8


def test_dctcp_hears_of_exactly_the_marked_segments_despite_delayed_acks():
    settings = {"delayed_acks_enabled": True, "listener": {"congestion_control": "cubic"}}
    pair = Pair(congestion_control=tw.Dctcp(), initial_window=20, **settings)
    marked(pair, 3, 4, 5, 6, 11)
    acks = [((each.ack - pair.at_b.first_seq) // MSS, each.flags & ECE) for each in pair.at_a.seen]
    pairs = pairwise(acks)
    told = [number for (old, _), (new, echo) in pairs if echo for number in range(old, new)]
    assert told == [3, 4, 5, 6, 11]
    assert sent_at(pair.at_a.seen[1]) == 1.5
