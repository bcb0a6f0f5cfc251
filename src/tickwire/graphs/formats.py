"""The one table of graph formats. Each is read into a NetworkX graph, and written from one."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any, Final, NamedTuple

from tickwire.kernel import files
from tickwire.kernel.errors import InputError, Place

File = str | os.PathLike[str]


class Format(NamedTuple):
    module: str  # has `read`, `write` or both
    comment: str = ""
    is_xml: bool = False  # then it is read as bytes, as it declares its own encoding


_DOT: Final = Format("dot", r"//.*|^#.*|/\*[\s\S]*?\*/")
_EDGE_LIST: Final = Format("edge_list", r"^\s*[#%].*|\s#.*")
_EDGE_TABLE: Final = Format("edge_table", r"^\s*[#%].*")

# By suffix.
FORMATS: Final = {
    "graphml": Format("graphml", is_xml=True),
    "gml": Format("gml", "#.*"),
    **dict.fromkeys(["dot", "gv", "xdot"], _DOT),
    **dict.fromkeys(["edgelist", "edges", "txt"], _EDGE_LIST),
    **dict.fromkeys(["csv", "tsv"], _EDGE_TABLE),
    "g6": Format("graph6"),
    "xml": Format("jbotsim_xml", is_xml=True),
    "plain": Format("plain"),
    "tvg": Format("tvg", r"\A[\s\S]*?^[ \t]*vertices[ \t]*$"),
    "tikz": Format("tikz"),
}


def read_graph(file: File, format: str | None = None) -> Any:
    """Return the graph in a file, whose suffix names its format unless `format` does."""
    path, place = Path(file), Place(str(file))
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    found, read = _look_up("read", format or suffix, place)
    if found.is_xml:
        return read(files.read_bytes(path, limit=files.DATA_BYTES), place)
    return read(files.read_text(path, limit=files.DATA_BYTES, comment=found.comment), place)


def graph_text(graph: Any, format: str) -> str:
    return str(_look_up("write", format, None)[1](graph))


def _look_up(verb: str, format: str, place: Place | None) -> tuple[Format, Any]:
    name = format.lstrip(".").lower()
    if name not in FORMATS:
        hint = f"The formats, by suffix, are {', '.join(FORMATS)}"
        raise InputError(f"{format!r} is not a format of graphs", place, hint)
    function = getattr(import_module(f"{__package__}.{FORMATS[name].module}"), verb, None)
    if function is None:
        raise InputError(f"{name} can only be {'written' if verb == 'read' else 'read'}", place)
    return FORMATS[name], function
