import pytest
from support import ROOT

import tickwire as tw
from tickwire.study.model_file import open_file
from tickwire.viewer import export, source
from tickwire.viewer.session import Session


def frames_of(opener):
    state = {}
    return [state := state | changes for changes in export.record(Session(opener))["frames"]]


@pytest.mark.parametrize(("name", "until"), [("campus", 0.8), ("flood", 10), ("farm", 20)])
def test_an_example_is_recorded_to_its_end_without_being_changed(name, until):
    file = ROOT / "examples" / "viewer" / f"{name}.py"
    frames = frames_of(source.limited(source.from_file(file), until))
    results = open_file(file).job().model.run(until=until)
    assert results.ledger.consumed > 0
    assert (frames[-1]["time"], frames[-1]["fingerprint"]) == (until, results.fingerprint)
    times = [frame["time"] for frame in frames]
    assert times == sorted(times)
    assert 10 < len(frames) <= 1001


def test_a_topology_that_waits_for_its_start_is_started(models):
    assert frames_of(source.limited(source.from_function(models.trio), 5))[-1]["round"] == 5


def test_a_run_that_raises_is_written_up_to_there(tmp_path):
    sim = tw.Simulation()
    sim.at(1, {}.__getitem__, "missing")
    with pytest.raises(KeyError):
        tw.view(sim, export=tmp_path / "run.html")
    assert (tmp_path / "run.html").exists()
