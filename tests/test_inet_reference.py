"""Scenarios against what INET 4.5.4 recorded, through the command and its .vec files."""

import json

import pytest
from support import REFERENCE
from typer.testing import CliRunner

import tickwire as tw
from tickwire.cli.app import app

VECTORS = {
    "sent": "packetSent:vector(packetBytes)",
    "received": "packetReceived:vector(packetBytes)",
    "rtt": "rtt:vector",
}
RUNS = [
    pytest.param(file.parent, run, id=f"{file.parent.name}-{run['config']}-{run['run']}")
    for file in sorted(REFERENCE.glob("*/expected.json"))
    for run in json.loads(file.read_text())
]


def read_vectors(file):
    by_number, by_name = {}, {}
    for cells in map(str.split, file.read_text().splitlines()):
        if cells[:1] == ["vector"]:
            by_number[cells[1]] = by_name[cells[2].split(".", 1)[1], cells[3]] = []
        elif cells and cells[0] in by_number:
            by_number[cells[0]].append([float(cells[-2]), float(cells[-1])])
    return by_name


@pytest.mark.parametrize(("folder", "run"), RUNS)
def test_a_run_agrees_with_inet(folder, run, tmp_path):
    arguments = ["run", folder / "omnetpp.ini", "-c", run["config"], "-r", run["run"]]
    arguments += ["--format", "omnetpp", "-o", tmp_path]
    done = CliRunner().invoke(app, [*map(str, arguments)])
    assert done.exit_code == (2 if run.get("refused") else 0), done.output
    if run.get("refused"):
        assert "omnetpp.ini:" in done.stderr
        return
    [file] = tmp_path.glob("*.vec")
    vectors = read_vectors(file)
    for application, recorded in run["apps"].items():
        for name, expected in recorded.items():
            rows = vectors.get((application, VECTORS[name]), [])
            if "tolerance" in run:
                margin = run["tolerance"] * (expected["last"] - expected["first"])
                assert sum(size for _, size in rows) == expected["bytes"]
                assert rows[-1][0] == pytest.approx(expected["last"], abs=margin)
            else:
                assert rows == [pytest.approx(row, abs=1e-9, rel=0) for row in expected]


@pytest.mark.skipif(not tw.compiled, reason="a million hops take too long uncompiled")
def test_the_udp_chain_delivers_what_inet_and_ns3_do():
    results = tw.load(REFERENCE / "chain" / "omnetpp.ini", config="Udp").run()
    assert results.flows["delivered_bytes"].sum() == 199_750_000
