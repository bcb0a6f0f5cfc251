"""Ordinary Python on our classes does the same, compiled or not. The suite is run both ways."""

import gc
import subprocess
import sys
import warnings
import weakref
from abc import ABC, abstractmethod
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pytest

import tickwire as tw


def bulk_transfer(control=None, **link):
    net = tw.Network()
    link.setdefault("queue", tw.DropTailQueue(packet_capacity=5))
    net.link(net.host("a"), net.host("b"), rate="1Mbps", delay="5ms", **link)
    net["a"].add(tw.TcpBulkApp(connect_address="b", congestion_control=control))
    net["b"].add(tw.TcpSinkApp())
    return net


@pytest.mark.parametrize("name", ["communication_range", "x", "mobility", "id"])
def test_what_cannot_be_deleted_cannot_be_patched_on_an_object(name):
    node = tw.Topology().add_node(x=0, y=0)
    with pytest.raises(AttributeError):
        delattr(node, name)
    with pytest.raises(AttributeError), mock.patch.object(node, name, getattr(node, name)):
        pass


@pytest.mark.parametrize("make", [tw.Host, tw.Node, tw.Cubic, tw.LinearMobility, tw.Resource])
def test_a_model_takes_attributes_and_weak_references(make):
    model = make()
    model.note = "mine"
    assert weakref.ref(model)().note == "mine"


def test_what_a_run_makes_by_the_million_takes_neither_and_has_no_subclasses():
    met = []

    class Spy(tw.DropTailQueue):
        def enqueue(self, packet):
            met.append(packet)
            super().enqueue(packet)

    net = bulk_transfer(queue=Spy())
    net.run(until=0.1)
    timer, port = net.after(1, print), net["a"].add_port("p")
    for each in met[0], met[0].source, timer, port, net["a"].tcp.sockets[0]:
        with pytest.raises(AttributeError):
            each.note = "mine"
        with pytest.raises(TypeError):
            weakref.ref(each)
    for base in tw.Packet, tw.Message, tw.Port, tw.Task, tw.TcpSocket, tw.Param, tw.Wire:
        with pytest.raises(TypeError, match=f"{base.__name__} cannot be subclassed"):
            type("Mine", (base,), {})


def test_a_hook_may_return_a_value_and_a_model_may_be_empty():
    class Talkative(tw.NewReno):
        def grow(self, feedback):
            super().grow(feedback)
            return self.cwnd

    class Empty(tw.DropTailQueue):
        def __len__(self):
            return 0

        def enqueue(self, packet):
            super().enqueue(packet)
            return True

        def flush(self):
            return tuple(super().flush())

    runs = []
    for control, queue in (Talkative, Empty), (tw.NewReno, tw.DropTailQueue):
        net = bulk_transfer(control, queue=queue(packet_capacity=5))
        net.at(1, net.links[0].cut)
        runs.append(net.run(until=2).fingerprint)
    assert runs[0] == runs[1]


def test_a_radio_may_be_empty_and_answer_with_a_bool_of_numpy():
    class Deaf(tw.UnitDiskRadio):
        def __len__(self):
            return 0

        def decodes(self, *_):
            return np.False_

    net = tw.Network()
    a, b = (net.add(name, tw.WirelessHost(radio=Deaf())) for name in "ab")
    a.add(tw.PingApp(dest_addr="b"))
    assert net.run(until=2).flows["delivered"].sum() == 0
    assert isinstance(b.radio, Deaf)


def test_a_model_whose_base_was_never_built_is_refused():
    @dataclass
    class Control(tw.NewReno):
        mine: int = 1

    class Consumer(tw.RadioConsumer):
        def __init__(self):
            pass

    with pytest.raises(tw.InputError, match=r"must call super.*__post_init__"):
        bulk_transfer(Control)
    with pytest.raises(tw.InputError, match="must call super"):
        tw.ScalarRadio(energy_consumer=Consumer())
    for model, field in (Control(), "cwnd"), (Consumer(), "sleep_power_consumption"):
        assert not hasattr(model, field)


def test_a_dataclass_component_is_told_what_it_needs():
    @dataclass
    class Plain(tw.Component):
        def __post_init__(self):
            super().__init__()

    with pytest.raises(tw.InputError, match=r"@dataclass\(eq=False\)"):
        tw.Simulation().add("c", Plain())


def test_an_abstract_model_and_a_mixin_with_slots_are_refused():
    class Abstract(tw.Component, ABC):
        @abstractmethod
        def work(self): ...

    with pytest.raises(TypeError, match="abstract class Abstract"):
        Abstract()
    with pytest.raises(TypeError):
        type("Mine", (type("Mixin", (), {"__slots__": ("a",)}), tw.Node), {})


def test_a_run_leaves_no_hook_in_python():
    def hooks():
        return list(gc.callbacks), gc.get_threshold(), dict(vars(warnings))

    before, sim = hooks(), tw.Simulation()
    sim.at(1, lambda: 1 / 0)
    sim.run(until=0.5)
    with pytest.raises(ZeroDivisionError):
        sim.run()
    assert hooks() == before


def test_a_program_ends_without_a_word():
    program = "import gc, tickwire as tw; gc.set_threshold(1); tw.Simulation().run(until=1).flows"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
