"""Coverage-guided fuzzing with atheris. Anything but a network or an InputError is a finding.

    python tests/scenario/fuzz.py TARGET FOLDER -max_total_time=600

TARGET is ned, ini, expression, script, configurator, routes or topology.
FOLDER keeps the corpus, and a file for each distinct finding.
"""

import re
import signal
import sys
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tickwire.scenario"]):
    from tickwire.kernel.errors import InputError, Place
    from tickwire.scenario import Scenario, limits, table
    from tickwire.scenario.configurator import configuration  # noqa: F401
    from tickwire.scenario.ned import parse_expression, parse_ned
    from tickwire.scenario.topology_files import (  # noqa: F401
        dot,
        graph6,
        graphml,
        jbotsim_trace,
        load_recording,
        load_topology,
        plain,
        tvg,
    )
    from tickwire.scenario.xmldoc import parse_xml

    table.rows()  # what loads on first use must load here, or it is not traced

HERE = Path(__file__).parent
CPU_SECONDS = 3
TARGET, FOLDER = sys.argv.pop(1), Path(sys.argv.pop(1))
SAMPLES = [*(HERE.parent / "reference").rglob("*"), *(HERE.parents[1] / "examples").rglob("*")]
NED = """
import inet.**;
network Net {
    parameters: int n = default(2);
    submodules:
        configurator: Ipv4NetworkConfigurator; manager: ScenarioManager;
        a: StandardHost; b: StandardHost;
    connections: a.pppg++ <--> { datarate = 1Mbps; } <--> b.pppg++;
}"""
BARE_NED = "network Net { volatile double x @unit(s); object o; int n = 2; }"
APPLICATION = """*.a.numApps = 1
**.app[0].typename = "UdpBasicApp"
**.destAddresses = "b"
**.destPort = 7
**.messageLength = 9B
**.sendInterval = 1s
"""
READERS = {
    "script": '*.manager.script = xmldoc("input")',
    "configurator": '*.configurator.config = xmldoc("input")',
    "routes": '*.a.ipv4.routingTable.routingFile = "input"',
}
TOPOLOGIES = ["plain", "xml", "dot", "g6", "tvg", "graphml"]
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="x" for="node" attr.name="x" attr.type="double"><default>1</default></key>
<key id="w" for="edge" attr.name="weight" attr.type="int"/>
<key id="r" for="graph" attr.name="width" attr.type="double"/>
<graph edgedefault="undirected"><data key="r">90</data>
<node id="0"><data key="x">5</data></node><node id="b"/>
<edge source="0" target="b"><data key="w">2</data></edge></graph></graphml>"""


def strings_in(*names):
    text = "".join((HERE / f"test_{name}.py").read_text(encoding="utf-8") for name in names)
    found = re.findall(r'''"""(.+?)"""|"((?:\\.|[^"\\\n])+)"|'((?:\\.|[^'\\\n])+)' ''', text, re.S)
    return ["".join(groups).replace("\\n", "\n") for groups in found]


def samples(suffix):
    return [path.read_text(encoding="utf-8") for path in SAMPLES if path.suffix == suffix]


SEEDS = {
    "ned": [NED, *samples(".ned"), *strings_in("ned", "refusals", "inet3", "own_modules")],
    "ini": [APPLICATION, *samples(".ini"), *strings_in("ini", "builder", "commands")],
    "expression": strings_in("expressions"),
    "script": [*samples(".xml"), *(f"<s>{s}</s>" for s in strings_in("scripts") if "<" in s)],
    "configurator": [
        f"<c>{s}<interface address='10.x.x.x'/></c>" for s in strings_in("configurator") if "<" in s
    ],
    "routes": [
        s.format(name="a", address="1.0.0.1")
        for s in strings_in("configurator")
        if "routeend.\n" in s
    ],
    # The first line names the format.
    "topology": [
        *(f"{kind}\n{text}" for kind in TOPOLOGIES for text in samples(f".{kind}")),
        *(f"trace\n{text}" for text in samples(".xml") if "<trace" in text),
        "tvg\nvertices\na 1 2\nb 3 4\nedges\na b 0-30 70-80\n",
        f"graphml\n{GRAPHML}",
    ],
}


def files_for(text):
    ned, ini = NED, "network = Net\n" + APPLICATION
    if TARGET == "ned":
        name = re.search(r"network\s+(\w+)", text)
        return text, f"network = {name[1] if name else 'Net'}\n"
    if TARGET == "ini":
        return ned, "network = Net\n" + text
    if TARGET == "expression":
        return BARE_NED, f"network = Net\n*.o = {text}\n*.x = {text}\n"
    (FOLDER / "input").write_text(text, encoding="utf-8")
    return ned, ini + READERS[TARGET]


def load(text):
    kind, _, content = text.partition("\n")
    file = FOLDER / "input"
    file.write_text(content, encoding="utf-8")
    load_recording(file) if kind == "trace" else load_topology(file, format=kind)


def build(text):
    # Most inputs end at the parser, which is far quicker without the rest.
    if TARGET == "ned":
        parse_ned(text, "")
    elif TARGET == "expression":
        parse_expression(text)
    elif TARGET in ("script", "configurator"):
        parse_xml(text, Place(""))
    for name, content in zip(["net.ned", "omnetpp.ini"], files_for(text), strict=True):
        (FOLDER / name).write_text(content, encoding="utf-8")
    config = re.search(r"\[Config (\w+)", text)
    Scenario(FOLDER / "omnetpp.ini", config and config[1]).runs("0")[0].build().initialize()


def too_slow(*_):
    raise TimeoutError


def try_one(data):
    text = data.decode("utf-8", "replace")
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        load(text) if TARGET == "topology" else build(text)
    except InputError as error:
        str(error)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-2 if type(error) is TimeoutError else -1]
        finding = FOLDER / f"finding-{type(error).__name__}-{frame.name}-{frame.lineno}.txt"
        if not finding.exists():
            finding.write_text(f"{text!r}\n{traceback.format_exc()}", encoding="utf-8")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main():
    corpus = FOLDER / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[TARGET]):
        (corpus / f"seed-{number}").write_text(seed, encoding="utf-8")
    # Large but valid networks would only cost time.
    limits.MODULES = limits.VECTOR_SIZE = limits.LOOP_TURNS = limits.RUNS = 200
    signal.signal(signal.SIGVTALRM, too_slow)
    atheris.Setup([*sys.argv, str(corpus)], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
