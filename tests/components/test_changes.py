"""A change takes effect or is refused: every parameter of every model, by both means.

The oracle is a model that was built with the value. Before a run, a change must give exactly its
run. In mid-run, a value that matters to it must make a difference.
"""

from contextlib import suppress
from functools import cache
from tempfile import TemporaryDirectory

import pytest
from change_scenes import CHANGE_AT, SCENES, other_values, outcome, value_in

import tickwire as tw
from tickwire.components.model import Model, is_same

ABSTRACT = {"Application", "Queue", "Mac", "RoutingProtocol", "PathLoss", "ErrorModel"}


def assign(model, name, value):
    setattr(model, name, value)


def change(model, name, value):
    model.change(**{name: value})


def played(kind, keywords=(), edit=None, at=None):
    """Return what came of a run, or None if the edit was refused, and then changed nothing."""
    with TemporaryDirectory() as folder:
        scene = SCENES[kind](dict(keywords), folder)
        if at is not None:
            scene.sim.advance(at)
        if edit is None:
            return outcome(scene)
        means, name, value = edit
        model = scene.model() if callable(scene.model) else scene.model
        earlier = getattr(model, name)
        try:
            means(model, name, value_in(folder, value))
        except tw.InputError as error:
            assert name in str(error)
            assert is_same(getattr(model, name), earlier)
            assert outcome(scene) == untouched(kind)
            return None
        with suppress(tw.InputError):  # some values are wrong only together with others
            return outcome(scene)
        return None


@cache
def untouched(kind):
    return played(kind)


def first_that_builds(kind, name):
    """If the model takes no other value at all, then a change must be refused as well."""
    for value in other_values(kind, name):
        with suppress(tw.InputError):
            return value, played(kind, {name: value})
    return value, None


def test_every_model_has_a_scene():
    classes = [getattr(tw, name) for name in tw.__all__ if name[0].isupper()]
    models = {cls.__name__ for cls in classes if issubclass(cls, Model)}
    assert models - ABSTRACT - {cls.__name__ for cls in SCENES} == set()


@pytest.mark.parametrize("kind", SCENES, ids=lambda kind: kind.__name__)
def test_every_parameter_takes_effect_or_is_refused(kind):
    ignored, mattered = [], 0
    for name in kind.parameters():
        value, built = first_that_builds(kind, name)
        early, late = (
            [played(kind, edit=(means, name, value), at=at) for means in (assign, change)]
            for at in (None, CHANGE_AT)
        )
        assert early[0] == early[1] and late[0] == late[1], name
        matters = built not in (None, untouched(kind))
        mattered += matters
        if early[0] not in (None, built):
            ignored.append(f"{name} before the run")
        if matters and late[0] == untouched(kind):
            ignored.append(f"{name} in mid-run")
    assert not ignored
    assert mattered or set(kind.parameters()) <= {"starts_down"}


def test_a_harvester_gives_its_new_power_at_once():
    net, harvester = tw.Network(), tw.Harvester(power_generation=2, generation_interval=100)
    host = net.host("a")
    store = host.add_part("battery", tw.EnergyStorage())
    host.add_part("harvester", harvester)
    net.at(10, lambda: harvester.change(power_generation=5))
    net.at(20, lambda: harvester.change(generation_interval=30, sleep_interval=1000))
    net.run(until=200)
    assert store.charge == pytest.approx(2 * 10 + 5 * 20)


@pytest.mark.parametrize(
    ("at", "changed", "sent"),
    [
        (0.5, {"start_time": 3}, 3),
        (2.5, {"stop_time": 4}, 3),
        (2.5, {"stop_time": 2}, 2),
        (5.5, {"stop_time": 9}, 8),
        (5.5, {"stop_time": None}, 10),
    ],
)
@pytest.mark.parametrize("kind", [tw.UdpBasicApp, tw.PingApp, tw.TcpFlowApp])
def test_a_source_keeps_to_its_new_times_until_it_has_finished(kind, at, changed, sent):
    net = tw.Network()
    net.link(net.host("a"), net.host("b"), rate="1Gbps")
    net["b"].add(tw.TcpSinkApp())
    needed = {
        tw.UdpBasicApp: {"dest_addresses": "b", "dest_port": 9, "message_length": 1},
        tw.PingApp: {"dest_addr": "b"},
        tw.TcpFlowApp: {"connect_address": "b", "flow_size": 1, "flow_interval": 1},
    }[kind] | ({} if kind is tw.TcpFlowApp else {"send_interval": 1})
    app = net["a"].add(kind(start_time=1, stop_time=6, **needed))
    net.run(until=at)
    app.change(**changed)
    assert net.run(until=10.5).flows["sent"].sum() == sent
    if changed != {"stop_time": None}:
        with pytest.raises(tw.InputError, match="stop_time: cannot change once it has finished"):
            app.stop_time = 20
