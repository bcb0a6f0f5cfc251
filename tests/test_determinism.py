import copy
import gc
import itertools
import pickle
import shutil
import weakref
from pathlib import Path

import pytest
from support import ROOT, line, line_with_flow, python, sender

import tickwire as tw

FINGERPRINT = """
import sys, test_determinism, tickwire
results = test_determinism.noisy_network().run(until=3)
print(tickwire.compiled, results.fingerprint, results.rows.flows, results.rows.scalars)
"""
EXAMPLES = """
import runpy
for file, until in [
    ("congestion_controls", 1), ("manet", 3), ("link_state", 5), ("sensor_lifetime", 5),
    ("rounds/data_mule", 50), ("components/mmc", 50),
]:
    results = runpy.run_path(f"examples/{file}.py")["build"](seed=1).run(until=until)
    assert results.event_count > 20, file
    print(results.fingerprint, results.rows.flows, results.rows.scalars)
"""


class Chatter(tw.Application):
    __slots__ = ("heard", "socket")

    def on_start(self):
        self.heard, self.socket = 0, self.open_socket()
        self.speak()

    def speak(self):
        self.socket.send("hello", self.random.poisson(50) * 40, "server", 5000)
        self.after(self.random.gamma(0.5, 0.1), self.speak)

    def process(self, packet, socket):
        self.heard += 1


def noisy_network(seed=7):
    net = line(seed=seed, mtu=1500, queue=tw.DropTailQueue(packet_capacity=8))
    net.links[1].change(bit_error_rate=1e-5)
    sizes = tw.truncnormal("900B", "500B")
    net["client"].add(sender(send_interval=tw.exponential("9ms"), message_length=sizes))
    net["client"].add(Chatter())
    net["server"].add(tw.UdpEchoApp(local_port=5000))
    net.at(2, net["router"].crash)
    net.at(2.2, net["router"].startup)
    return net


def run_elsewhere(**environment):
    done = python("-c", FINGERPRINT, cwd=ROOT / "tests", **environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.split(" ", 1)


def test_compiling_and_the_hash_seed_change_nothing():
    as_built = run_elsewhere(PYTHONHASHSEED="1")
    from_source = run_elsewhere(PYTHONHASHSEED="2", TICKWIRE_PURE="1")
    assert (as_built[0], from_source[0]) == (str(tw.compiled), "False")
    assert as_built[1] == from_source[1]


def test_compiling_changes_nothing_in_tcp_radios_rounds_or_tasks():
    as_built, from_source = (python("-c", EXAMPLES, cwd=ROOT, TICKWIRE_PURE=p) for p in ("", "1"))
    assert as_built.returncode == 0, as_built.stderr
    assert as_built.stdout == from_source.stdout


def test_another_seed_gives_another_run():
    assert noisy_network(1).run(until=1).fingerprint != noisy_network(2).run(until=1).fingerprint


def test_watching_a_run_does_not_change_it():
    watched = noisy_network()
    watched.trace(write=str)
    for tenths in range(31):
        results = watched.run(until=tenths / 10)
    assert results.fingerprint == noisy_network().run(until=3).fingerprint


@pytest.mark.parametrize("duplicate", [lambda net: pickle.loads(pickle.dumps(net)), copy.deepcopy])
@pytest.mark.parametrize("when", [None, 0, 1.234, 2.1])
def test_a_copy_of_a_running_network_finishes_the_same(duplicate, when):
    net = noisy_network()
    if when is not None:
        net.run(until=when)
    twin = duplicate(net)
    expected = noisy_network().run(until=3)
    for each in (twin, net):
        results = each.run(until=3)
        assert results.fingerprint == expected.fingerprint
        assert results.flows.equals(expected.flows)
        assert results.series.equals(expected.series)
    assert twin["client.app[1]"].heard == net["client.app[1]"].heard > 0


def test_a_long_chain_pickles_from_any_of_its_components():
    net = tw.Network()
    routers = [net.router(f"r{n}") for n in range(1500)]
    for a, b in itertools.pairwise(routers):
        net.link(a, b, rate="1Gbps")
    net.initialize()
    assert pickle.loads(pickle.dumps(routers[700])).sim["r1499"].is_up


def test_a_finished_simulation_is_freed():
    net = line_with_flow(send_interval="1ms")
    net.run(until=0.1)
    witness = weakref.ref(net.sim)
    del net
    gc.collect()
    assert witness() is None


def test_an_edit_never_runs_the_stale_extension(tmp_path):
    shutil.copytree(Path(tw.__file__).parent, tmp_path / "tickwire")
    for library in Path(tw.__file__).parent.parent.glob("tickwire__mypyc*"):
        shutil.copy(library, tmp_path)
    with (tmp_path / "tickwire" / "kernel" / "time.py").open("a") as source:
        source.write("EDITED = 'edited'\n")
    program = (
        "import tickwire as tw; [tw.Simulation().run() for _ in 'ab']; print(tw.kernel.time.EDITED)"
    )
    done = python("-c", program, PYTHONPATH=str(tmp_path), TICKWIRE_PURE="")
    assert done.stdout == "edited\n"
    assert done.stderr.count("runs uncompiled") == 1
