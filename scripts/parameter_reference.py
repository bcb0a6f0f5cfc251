"""Prints docs/parameters.md from the models' own declarations. `make docs` runs it."""

import inspect
from itertools import groupby

import tickwire as tw
from tickwire.components.model import Model

HEADING = """# Parameters

A parameter is a keyword of its class, an attribute of each instance, and a default that a subclass
can override. Assigning to it [changes it](changes.md), also in mid-run. In a scenario it has INET's
name, usually the same in camelCase. A quantity is a number in the unit shown, or text such as
`"2ms"`. A *volatile* one also takes a distribution or a function. `make docs` writes this page from
the declarations.
"""
AREAS = {
    "tickwire.components": "Components",
    "tickwire.rounds": "Rounds",
    "tickwire.space": "Mobility",
    "tickwire.net.queue": "Queues",
    "tickwire.net.tcp": "TCP",
    "tickwire.net.wireless": "Wireless",
    "tickwire.net.aodv": "Wireless",
    "tickwire.net.energy": "Energy",
    "tickwire.net": "Hosts",
}


def area_of(model):
    return next(area for prefix, area in AREAS.items() if model.__module__.startswith(prefix))


def summary(model):
    docstring = inspect.cleandoc(model.__doc__ or "")
    return " ".join(docstring.split("\n\n")[0].split())


def default_of(param):
    if param.required:
        return "required"
    value = param.default
    if isinstance(value, float) and value.is_integer():  # as compiled code may hold it
        value = int(value)
    return f"`{value.__name__ if isinstance(value, type) else repr(value)}`"


def section(model, public):
    base = next((each for each in model.__mro__[1:] if each in public), None)
    inherited = base.parameters() if base else {}
    own = {
        name: param
        for name, param in model.parameters().items()
        if inherited.get(name) is not param
    }
    lines = [f"### {model.__name__}", "", summary(model)]
    if base and base is not tw.Component and inherited:
        lines[-1] += f" It has the parameters of [{base.__name__}](#{base.__name__.lower()})."
    if own:
        lines += ["", "| Name | Default | Unit | Meaning |", "|---|---|---|---|"]
    for name, param in own.items():
        meaning = param.meaning.replace("|", "\\|") + (" (volatile)" if param.volatile else "")
        meaning += f" (fixed {param.fixed})" if param.fixed else ""
        lines.append(f"| `{name}` | {default_of(param)} | {param.unit} | {meaning} |")
    return "\n".join(lines) + "\n"


def page():
    exported = [getattr(tw, name) for name in tw.__all__]
    public = [each for each in exported if isinstance(each, type) and issubclass(each, Model)]
    order = list(dict.fromkeys(["Components", "Hosts", *AREAS.values()]))
    public.sort(key=lambda model: (order.index(area_of(model)), model.__name__))
    parts = [HEADING]
    for area, models in groupby(public, area_of):
        parts += [f"## {area}\n", *(section(model, public) for model in models)]
    return "\n".join(parts)


if __name__ == "__main__":
    print(page(), end="")
