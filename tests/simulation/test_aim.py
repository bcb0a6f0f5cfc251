"""A fault that can affect nothing is refused."""

import pytest
from fault_support import components
from support import line_with_flow

import tickwire as tw

Faults = tw.Faults


def network():
    net = line_with_flow()
    net.add("phone", tw.WirelessHost(battery=tw.Battery(nominal_capacity=1)))
    return net


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        (Faults().partition(1, "server.app[0]"), "no link of its own. Aim the fault at server"),
        (Faults().lose(1, 1, lasting=1, between=["client.app[0]"]), "no link of its own"),
        (Faults().delay(1, 1, lasting=1, between=["client.ppp[0].queue"]), "no link of its own"),
        (Faults().reorder(1, 1, lasting=1, between=["client", "server"]), "no link between"),
        (Faults().cut(1, "client", "server"), "no link between client and server"),
        (Faults().cut(1, "client", "client"), "no link between"),
        (Faults().cut(1, "phone", "client"), "no link between"),
        (Faults().repair(1, "client", "server"), "no link between"),
        (Faults().partition(1, "client", "router", "server"), "no link leads from"),
        (Faults().partition(1, "radioMedium"), "no link leads from"),
        (Faults().partition(1, "client", "router").heal(2, "client"), "is client, router"),
        (Faults().heal(2, "clint"), "Did you mean 'client'"),
        (Faults().crash(1, "phone.battery"), "crash has no effect on phone.battery"),
        (Faults().startup(1, "phone.mobility"), "whether it is up or down"),
        (Faults().churn(["phone.mobility"], time_to_fail=1, time_to_repair=1), "no effect"),
        (Faults().churn([("client", "server")], time_to_fail=9, time_to_repair=1), "no link"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_step_that_can_affect_nothing_is_refused(faults, cause):
    net = network()
    with pytest.raises(tw.InputError, match=cause):
        faults.apply(net)
        net.run(until=3)


def test_a_cut_needs_a_wire_or_a_link_of_the_topology():
    sim = components()[0]
    sim.add("d", tw.Component())
    topology = tw.Topology()
    ring = topology.add_ring(4, tw.Node)
    for model, pair in [(sim, "ad"), (topology, ring[::2])]:
        Faults().cut(1, *pair).apply(model)
        with pytest.raises(tw.InputError, match="no link between"):
            model.run(until=2)


def test_a_step_may_name_a_link_that_is_laid_before_its_time():
    net = network()
    Faults().cut(2, "client", "server").apply(net)
    net.at(1, lambda: net.link("client", "server", rate="1Mbps"))
    net.run(until=3)
    assert net.links[-1].is_cut


@pytest.mark.parametrize(
    "path", ["client.ppp[0].queue", "server.app[0]", "phone.battery", "phone.wlan[0].radio"]
)
def test_stop_is_refused_by_what_would_go_on(path):
    net = network()
    net.initialize()
    with pytest.raises(tw.InputError, match="stop has no effect"):
        net[path].stop()


def test_stop_is_refused_before_the_start():
    with pytest.raises(tw.InputError, match="has not started"):
        network()["client.app[0]"].stop()


def test_a_search_tries_only_the_faults_that_have_an_effect():
    def build(seed):
        sim = components(seed)[0]
        sim.add("loner", tw.Component())
        return sim

    assert tw.search(build, always=lambda sim: True, until=3, tries=40) is None
    space = tw.FaultSpace(["partition"], targets="*.app[0]")
    with pytest.raises(tw.InputError, match="partition has no effect"):
        tw.search(lambda seed: line_with_flow(), faults=space, until=3)
