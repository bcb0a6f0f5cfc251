"""Each example that can be copied, branched in mid-run."""

import pytest
from support import ROOT

from tickwire.study.model_file import open_file, simulation_of
from tickwire.viewer.source import first_config

EXAMPLES = ROOT / "examples"
# By file: when it is branched, and when it ends. The default suits most.
TIMES = {
    "buffer_sizing.py": (0.5, 1),
    "congestion_controls.py": (0.5, 1),
    "omnetpp.ini": (0.25, 8),
    "election.py": (0.25, 1),
    "flooding_over_udp.py": (0.025, 1),
    "retransmission.py": (0.1, 1),
    "slotted_aloha.py": (0.1, 0.2),
}
WITH_TASKS = {"mmc.py", "stop_and_wait.py", "tandem.py"}
FILES = sorted(
    file
    for file in EXAMPLES.rglob("*")
    if file.suffix == ".ini"
    or (file.suffix == ".py" and "\ndef build(" in file.read_text(encoding="utf-8"))
    if file.name not in WITH_TASKS
)


def outcome(model, until):
    results = model.run(until=until)
    return (
        results.fingerprint,
        results.ledger,
        results.rows.flows,
        results.scalars.fill_nan(0).rows(),
    )


@pytest.mark.parametrize("file", FILES, ids=lambda file: str(file.relative_to(EXAMPLES)))
def test_a_branch_goes_on_as_the_original_and_changing_one_leaves_that_alone(file):
    source = open_file(file, first_config(file))
    middle, end = TIMES.get(file.name, (2.5, 8))
    original, undisturbed = source.job().model, source.job().model
    for model in (original, undisturbed):
        simulation_of(model).advance(until=middle)
    expected = outcome(undisturbed, end)
    untouched, changed = original.branch(), original.branch()

    for component in list(simulation_of(changed).world.components.values()):
        if component.owner is None:
            component.crash()

    assert changed.run(until=end).rows.outages != undisturbed.results().rows.outages
    assert outcome(original, end) == expected
    assert original.results().rows.outages == undisturbed.results().rows.outages
    assert outcome(untouched, end) == expected
