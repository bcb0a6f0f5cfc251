"""Compares the table of INET's types with the NED files of a checkout of INET 4.5.4 or 3.6.4.

    python validation/inet_types.py INET_FOLDER

A parameter that the table lacks could be set without effect, so there must be none. The folder
may also be given in $INET_ROOT. Without one there is nothing to do.
"""

import math
import os
import sys
from pathlib import Path

from tickwire import InputError
from tickwire.kernel.errors import Place
from tickwire.scenario.check import supported_types
from tickwire.scenario.expression import Context, evaluate_as
from tickwire.scenario.ned import parse_ned
from tickwire.scenario.source import read_text
from tickwire.scenario.table import InetTypes

ANYWHERE = Place("")
# In INET, the enclosing module sets these, or they only say how things look.
SET_BY_OWNER = ("Module", "Format", "orwarding", "registerProtocol")


def definitions(folder):
    files = (parse_ned(read_text(path), str(path)) for path in sorted(folder.rglob("*.ned")))
    return {definition.name: definition for file in files for definition in file.definitions}


def lineage(name, known):
    definition = known.get(name.rpartition(".")[2])
    if definition is None:
        return []
    return [each for base in definition.bases for each in lineage(base, known)] + [definition]


def constant(tree, kind, unit):
    """Return the value of an expression that needs no module, or else None."""
    if tree is not None and tree[:2] == ("call", "default"):
        tree = tree.operands[0]
    try:
        return tree and evaluate_as(kind, unit, tree, Context(ANYWHERE), "")
    except InputError:
        return None


def differences(name, known, types):
    ours, lines = types.get(name, ANYWHERE), {}
    for definition in lineage(name, known):
        lines |= {
            line.name: line for line in definition.block.parameters if line.kind or line.value
        }
    for parameter, line in lines.items():
        declared = ours.declarations.get(parameter)
        if parameter.endswith(SET_BY_OWNER) and (declared is None or declared.kind == "string"):
            continue
        if declared is None:
            if parameter not in ours.renames:
                yield f"lacks `{parameter}`"
        elif declared.kind != "xml":
            own = ours.assignments.get(parameter)
            shape = declared.kind, declared.unit
            mine = constant(own.tree(), *shape) if own else declared.default
            if own and own.is_default is False:
                continue
            theirs = constant(line.value, *shape)
            if None not in (mine, theirs) and not same(mine, theirs):
                yield f"`{parameter}` is {mine!r}, not {theirs!r}"


def same(a, b):
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b) or (math.isnan(a) and math.isnan(b))
    return a == b


def main():
    print("| Place | Types |\n|---|---|")
    for role, names in supported_types().items():
        spelt = (name if " " in name else f"`{name}`" for name in names)
        print(f"| {role[0].upper()}{role[1:]} | {', '.join(spelt)} |")
    inet = sys.argv[1] if len(sys.argv) > 1 else os.environ.get("INET_ROOT")
    if inet is None:
        print("inet_types: no comparison, as INET_ROOT names no checkout of INET", file=sys.stderr)
        return
    known = definitions(Path(inet) / "src")
    types = InetTypes(is_old="IPv4" in known)
    names = [n for n in types.names() if n in known and not types.get(n, ANYWHERE).row.is_inert]
    print(f"\nCompared {len(names)} types.\n\n| Type | Difference |\n|---|---|")
    for name in sorted(names):
        if found := list(differences(name, known, types)):
            print(f"| `{name}` | {'; '.join(found)} |")


if __name__ == "__main__":
    main()
