"""Reading the configurator's XML, and the attributes by which an element selects interfaces."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.net.interface import Interface
from tickwire.net.segment import Segment
from tickwire.scenario.patterns import compile_pattern
from tickwire.scenario.source import located

SELECTORS = "hosts names towards among"


class Names:
    """Patterns apart by spaces. A path fits with the network's name before it or without."""

    def __init__(self, text: str | None, network: str = "") -> None:
        words = (text or "").split()
        self.is_everything = not words or "**" in words
        self._network = network
        # A dumped configuration has thousands of plain names, which a set matches at once.
        self.plain = {word for word in words if not set(word) & set("*?{\\") and ".." not in word}
        self._patterns = [compile_pattern(word) for word in words if word not in self.plain]

    @property
    def are_plain(self) -> bool:
        return bool(self.plain) and not self._patterns

    def __contains__(self, path: str) -> bool:
        if self.is_everything:
            return True
        spellings = (path, f"{self._network}.{path}") if self._network else (path,)
        return any(
            spelling in self.plain or any(each.fullmatch(spelling) for each in self._patterns)
            for spelling in spellings
        )


class Selector:
    """An element's `hosts`, `names`, `towards` and `among`."""

    def __init__(self, element: Any, network: str) -> None:
        among = element.get("among")
        if among and (element.get("hosts") or element.get("towards")):
            raise InputError("among cannot stand with hosts or towards", hint="Leave one out")
        self.hosts = Names(among or element.get("hosts"), network)
        self._names = Names(element.get("names") or element.get("interfaces"))
        self._towards = Names(among or element.get("towards"), network)
        self._faced: dict[Segment, set[str]] = {}

    def fits(self, interface: Interface) -> bool:
        path, segment = interface.host.path, interface.segment
        if path not in self.hosts or interface.short_name not in self._names:
            return False
        if self._towards.is_everything:
            return True
        if segment is None:
            return False
        if segment not in self._faced:
            paths = (member.host.path for member in segment.members)
            self._faced[segment] = {each for each in paths if each in self._towards}
        return any(each != path for each in self._faced[segment])


def interface_name(interface: Interface) -> str:
    """Spell an interface as the XML does: "router.eth0"."""
    return f"{(interface.switch or interface.host).path}.{interface.short_name}"


@contextmanager
def reading(element: Any, attributes: str) -> Iterator[None]:
    """Refuse attributes other than these, and put the element's place on any refusal."""
    try:
        for name in element.attrib:
            if name not in attributes.split():
                hint = did_you_mean(name, attributes.split()) or f"It takes: {attributes}"
                raise InputError(f"it has no attribute {name!r}", hint=hint)
        yield
    except InputError as error:
        raise located(error, element.place, f"<{element.tag}>") from None


def children(parent: Any, tags: str) -> dict[str, list[Any]]:
    """Return an element's children by tag, and refuse those with other tags."""
    found: dict[str, list[Any]] = {tag: [] for tag in tags.split()}
    for child in parent:
        if child.tag not in found:
            hint = did_you_mean(child.tag, found) or f"These are modelled: {tags}"
            raise InputError(f"<{child.tag}> is not modelled in <{parent.tag}>", child.place, hint)
        found[child.tag].append(child)
    return found


def whole_number(text: str, name: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise InputError(f"{name} is {text!r}", hint="Make it a whole number, 0 or more")
    return int(text)


def cost(element: Any) -> float | None:
    text = element.get("cost")
    if text is None:
        return None
    try:
        value = math.inf if text.startswith("inf") else float(text)
    except ValueError:
        value = 0.0
    if not value > 0:
        raise InputError(f"cost is {text!r}", hint='Make it a number above 0, or "infinite"')
    return value
