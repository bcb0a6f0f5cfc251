"""Edge lists, as NetworkX and SNAP write them: a link on each line, in cells apart by spaces."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, Final
from unicodedata import normalize

from tickwire.graphs import common
from tickwire.graphs.common import Graph
from tickwire.kernel.errors import InputError, Place

Row = tuple[list[str], Place]

_HEADINGS: Final = [
    ("source", "target"),
    ("source", "destination"),
    ("from", "to"),
    ("src", "dst"),
    ("node1", "node2"),
]
_CELL: Final = re.compile(r'"([^"]*)"|(\{.*\}|[^\s#]\S*)|#.*')
_FLOAT: Final = re.compile(r"\d{1,15}\.0+|\d\.\d+e\+\d\d")
_HINT: Final = "Write lines like 'a b' or 'a b 2.5', or name the columns: 'source target rate'"


def read(text: str, place: Place) -> Graph:
    rows = []
    for line, here in data_lines(text, place):
        cells = [quoted or bare for quoted, bare in _CELL.findall(line) if quoted or bare]
        if '"' not in line and any("," in cell or ";" in cell for cell in cells[:2]):
            hint = "Name the file .csv, or put the name in double quotes"
            raise InputError(f"{line[:60]!r} has a comma or a semicolon in a name", here, hint)
        rows.append((cells, here))
    return graph_of(rows, place)


def data_lines(text: str, place: Place) -> Iterator[tuple[str, Place]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and line.lstrip()[0] not in "#%":
            yield line, Place(place.file, number)


def graph_of(rows: list[Row], place: Place) -> Graph:
    """Return the graph of an edge list's rows, of which the first may name the columns."""
    columns = _take_heading(rows)
    if not rows:
        raise InputError("there is no link in it", place, _HINT)
    graph, unmirrored = common.new_graph(), Counter[tuple[str, str, str]]()
    for cells, here in rows:
        data = _fields(cells, columns, here)
        source, target = _name(data.pop("source")), _name(data.pop("target"))
        for name in (source, target):
            if common.key_of(name) not in graph:
                common.add_node(graph, name, here, {})
        is_directed = str(data.get("type")).lower() == "directed"  # Gephi's column
        # Many lists give each link once in either direction.
        if not is_directed and unmirrored[target, source, repr(data)]:
            unmirrored[target, source, repr(data)] -= 1
        else:
            unmirrored[source, target, repr(data)] += not is_directed
            common.add_link(graph, [source, target], is_directed, here, data)
    return graph


def _name(cell: str) -> str:
    """Return one spelling for the cells that look alike, or else they would be two nodes."""
    if _FLOAT.fullmatch(cell) and float(cell).is_integer():  # NumPy writes 12 as 1.200000e+01
        return str(int(float(cell)))
    return " ".join(normalize("NFC", cell).split())


def _take_heading(rows: list[Row]) -> list[str]:
    """Remove the heading if there is one, and return the names of the columns."""
    first, here = rows[0] if rows else ([], None)
    names = [cell.lower() for cell in first]
    for pair in _HEADINGS:
        if set(pair) <= set(names):
            del rows[0]
            ours = dict(zip(pair, ("source", "target"), strict=True))
            return [ours.get(name, name) for name in names]
    are_numbers = [[cell.isdecimal() for cell in cells[:2]] for cells, _ in rows]
    if len(rows) > 1 and not any(are_numbers[0]) and all(map(all, are_numbers[1:])):
        hint = "Name the two ends source and target, or begin the line with #"
        raise InputError(f"{' '.join(first)[:60]!r} looks like a heading", here, hint)
    return []


def _fields(cells: list[str], columns: list[str], place: Place) -> dict[str, Any]:
    names = columns or ["source", "target", "weight"]
    fields: dict[str, Any] = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
    if any(cells[len(names) :]) or not {"source", "target"} <= fields.keys():
        raise InputError(f"cannot read {' '.join(cells)[:60]!r}", place, _HINT)
    ends = {name: fields.pop(name) for name in ("source", "target")}
    if not columns and fields.get("weight", "").startswith("{"):
        return _dictionary(fields["weight"], place) | ends
    if "weight" in fields:
        common.number(fields["weight"], "weight", place)
    return {name: common.value_of(cell) for name, cell in fields.items() if name} | ends


def _dictionary(text: str, place: Place) -> dict[str, Any]:
    try:
        return {str(name): value for name, value in ast.literal_eval(text).items()}
    except ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError:
        hint = "Write it like {'weight': 2.5}"
        raise InputError(f"{text[:60]!r} is not a dict of plain values", place, hint) from None
