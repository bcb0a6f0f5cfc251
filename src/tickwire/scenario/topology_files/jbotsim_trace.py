"""JBotSim's XML traces. The elements for ranges and wires are ours, and only there if needed."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

from tickwire.graphs import common
from tickwire.graphs import jbotsim_xml as xml
from tickwire.kernel.errors import InputError, Place
from tickwire.rounds.recording import Change, Recording
from tickwire.scenario.source import located
from tickwire.space.grid import check_position

_WIRE = {"dst": ("destination", "text"), "directed": ("directed", "flag")}
# By element: the kind of change, its attributes, and those of them that it needs.
_ELEMENTS: dict[str, tuple[str, xml.Table, list[str]]] = {
    "add-node": ("add", {**xml.NODE, "node-class": ("class", "text")}, ["x", "y"]),
    "delete-node": ("remove", {}, []),
    "move-node": ("move", xml.PLACE, ["x", "y"]),
    "select-node": ("select", {}, []),
    "tune-node": ("tune", xml.RADIO, []),
    "add-link": ("wire", _WIRE, ["dst", "directed"]),
    "delete-link": ("unwire", _WIRE, ["dst", "directed"]),
}
_TAGS = {kind: tag for tag, (kind, _, _) in _ELEMENTS.items()}


def read(data: bytes, place: Place) -> Recording:
    trace = xml.only_child(data, place, "trace", "Read a topology with load_topology")
    if len(trace) == 0 or trace[0].tag != "topology":
        raise InputError("<trace> must begin with a <topology>", trace.place)
    recording = Recording(xml.read_topology(trace[0]))
    trace.remove(trace[0])
    present = common.new_graph()
    present.add_nodes_from(recording.graph)
    events = [e for e in xml.children(trace, ["start-topology", *_ELEMENTS]) if e.tag in _ELEMENTS]
    for element in sorted(events, key=_round_of):
        recording.changes.append(_change(element, present))
    return recording


def _round_of(element: Any) -> int:
    round = common.key_of(element.get("time", "").strip())
    if not isinstance(round, int):
        raise InputError(f"<{element.tag}> needs a time in whole rounds", element.place)
    return round


def _change(element: Any, present: common.Graph) -> Change:
    """Read an element, and keep the nodes that are `present` up to date."""
    kind, table, required = _ELEMENTS[element.tag]
    details, place = xml.attributes(element, table, ["id", "time", *required]), element.place
    name = element.get("id").strip()
    id = common.key_of(name)
    if not isinstance(id, int):
        raise InputError(f"an id in a trace is a whole number, not {name!r}", place)
    if kind == "add":
        common.add_node(present, name, place, {})
        details["place"] = place
    elif id not in present:
        raise InputError(f"there is no node {id} at that time", place)
    elif kind == "remove":
        present.remove_node(id)
    if "destination" in details:
        details["destination"] = common.two_ends(present, [name, details["destination"]], place)[1]
    try:
        check_position(*(details.get(axis, 0.0) for axis in "xyz"))
    except InputError as error:
        raise located(error, place) from None
    return Change(_round_of(element), kind, id, details)


def write(recording: Recording) -> str:
    trace, usual = Element("trace"), common.usual_radio(recording.graph)
    trace.append(xml.topology_element(recording.graph))
    SubElement(trace, "start-topology", time="0")
    heights = dict(recording.graph.nodes(data="z", default=0.0))
    for round, kind, id, details in recording.changes:
        if kind == "add":
            heights[id] = 0.0
        # Leave out what a reader takes for granted, as JBotSim's has no place for it.
        expected = {"z": heights.get(id)} | (usual if kind == "add" else {})
        heights[id] = details.get("z", heights.get(id))
        spelt = xml.spelt(common.unusual(details, expected), _ELEMENTS[_TAGS[kind]][1])
        SubElement(trace, _TAGS[kind], {"time": str(round), "id": str(id), **spelt})
    return xml.document(trace)
