"""Changes to the C that mypyc writes, which are why its version is pinned. setup.py runs them."""

import ast
import json
import re
import sys

_MARK = "// Edited by scripts/generated_c.py\n"
_EDITS = [
    # mypyc loses an exception of __init__ when compiled code calls a class that has a __new__.
    (r"(char res = CPyPy_\w+__init__\(.*\? 0 : )-1;", r"\g<1>2;"),
    # `del` passes NULL to the setter of a property, which mypyc hands on.
    (
        r"(\*self, PyObject \*value, void \*closure\)\n\{\n)(?=    \w+ retval = )",
        r"\1    if (value == NULL) {\n"
        r'        PyErr_SetString(PyExc_AttributeError, "this property has no deleter");\n'
        r"        return -1;\n    }\n",
    ),
]
_RUN_ONCE = r"char CPyDef_\w+_top_level__|int CPyGlobalsInit|CPyDef_\w+_vtable_setup\w*"
_RARELY_CALLED = [
    "CPy_AddTraceback",
    "CPy_AttributeError",
    "CPy_DecRef",
    "CPy_TypeError",
    "CPy_TypeErrorTraceback",
]
# Where mypyc leaves a docstring out: of a function, a class and a property.
_SIGNATURE = r'PyDoc_STR\((?P<text>NULL|"(?:[^"\\]|\\.)*")\)'
_UNDOCUMENTED = [
    r"\(PyCFunction\)CPyPy_(?P<symbol>\w+),\s+METH_[A-Z_ |]+, " + _SIGNATURE,
    r"CPyType_(?P<symbol>\w+)_template_ = \{\n(?:    .*\n)*?    \.tp_doc = " + _SIGNATURE,
    r"\(getter\)(?P<symbol>\w+),\s+(?:NULL|\(setter\)\w+),\s+(?P<text>NULL)",
]


def edit(source, modules):
    """Edit a C file, given the Python files that it was made from."""
    text = source.read_text(encoding="utf-8")
    if text.startswith(_MARK):
        return
    for pattern, replacement in _EDITS:
        text = _replace(pattern, replacement, text)
    text = _with_docstrings(text, dict(pair for file in modules for pair in _definitions(file)))
    if sys.platform != "win32":
        text = _sparing_the_optimiser(text)
    source.write_text(_MARK + text, encoding="utf-8")


def _replace(pattern, replacement, text):
    text, count = re.subn(pattern, replacement, text)
    if not count:
        raise SystemExit(f"scripts/generated_c.py: mypyc wrote nothing that matches {pattern}")
    return text


def _sparing_the_optimiser(text):
    """Say which code runs only at import, or on an error."""
    cold = [f"__typeof__({name}) {name} __attribute__((cold));" for name in _RARELY_CALLED]
    unoptimised = '__attribute__((optimize("O0"), noinline)) '
    text = _replace(rf"(?m)^(?=({_RUN_ONCE})\(.*[^;]$)", unoptimised, text)
    return "\n".join(["#include <CPy.h>", *cold, text])


def _definitions(file):
    """Yield each function and class under every C name that mypyc may have given it."""
    parts = file.with_suffix("").parts
    tree = ast.parse(file.read_text(encoding="utf-8"))
    for prefix in ("___".join(parts[start:]) for start in range(len(parts))):
        for node in _public(tree):
            yield f"{prefix}___{node.name}", node
            for member in _public(node) if isinstance(node, ast.ClassDef) else ():
                is_getter = "property" in map(ast.unparse, member.decorator_list)
                yield (
                    f"{prefix}___{node.name}{'_get_' if is_getter else '___'}{member.name}",
                    member,
                )


def _public(parent):
    kinds = ast.FunctionDef, ast.ClassDef
    return [node for node in parent.body if isinstance(node, kinds) and node.name[0] != "_"]


def _with_docstrings(text, definitions):
    """Give help() and notebooks what the source has."""

    def documented(match):
        node = definitions.get(match["symbol"])
        if node is None:
            return match[0]
        signature = "" if match["text"] == "NULL" else match["text"]
        if isinstance(node, ast.FunctionDef) and node.args.vararg:  # mypyc spells these wrongly
            signature = json.dumps(_signature_of(node))
        literal = signature + json.dumps(ast.get_docstring(node) or "", ensure_ascii=False)
        start, end = (position - match.start() for position in match.span("text"))
        return match[0][:start] + literal + match[0][end:]

    for pattern in _UNDOCUMENTED:
        text = _replace(pattern, documented, text)
    return text


def _signature_of(function):
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    arguments = re.sub(r"^self\b", "$self", ast.unparse(function.args))
    return f"{function.name}({arguments})\n--\n\n"
