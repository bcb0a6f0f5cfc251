"""The shell's paths: `/` between names, `name@group` for a port, wildcards, ranges and lists."""

import re
from typing import Any, NamedTuple

from tickwire.components.calls import family_of
from tickwire.components.component import Component
from tickwire.components.port import Port
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.simulation.simulation import Simulation

Folder = Component | None
"""None is the top of the simulation."""

_RANGE = re.compile(r"(\d+)-(\d+)")
_MAX_NAMES = 100_000


class NewName(NamedTuple):
    folder: Folder
    name: str


def path_of(thing: Folder | Port) -> str:
    if isinstance(thing, Port):
        return f"{path_of(thing.owner)}/{thing.name}@{thing.group}"
    return "/" if thing is None else f"{path_of(thing.owner).rstrip('/')}/{thing.name}"


def ports_in(folder: Folder) -> dict[str, Port]:
    table = (folder._ports or {}) if folder is not None else {}
    return {key if "@" in key else f"{key}@": port for key, port in table.items()}


class Paths:
    """Finds what a path names, starting from the current component, `here`."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        self._here: Folder = None

    @property
    def here(self) -> Folder:
        while (
            self._here is not None
            and self.sim.world.components.get(self._here.path) is not self._here
        ):
            self._here = self._here.owner
        return self._here

    @here.setter
    def here(self, folder: Folder) -> None:
        self._here = folder

    def parts_in(self, folder: Folder) -> dict[str, Component]:
        if folder is not None:
            return folder.parts
        return {each.name: each for each in self.sim.world.components.values() if not each.owner}

    def find(self, *paths: str) -> list[Any]:
        """Return the components and ports that the paths name, each once. None is the top."""
        found = []
        for path in paths:
            things: list[Any] = [None if path.startswith("/") else self.here]
            for name in filter(None, path.split("/")):
                folders = [thing for thing in things if not isinstance(thing, Port)]
                things = [thing for folder in folders for thing in self._step(folder, name)]
                if not things:
                    known = [known for folder in folders for known in self.entries(folder)]
                    raise InputError(f"nothing matches {path}", hint=did_you_mean(name, known))
            found += things
        return list(dict.fromkeys(found))

    def components(self, *paths: str) -> list[Component]:
        """Like `find`, but the top stands for all that is in it, and a port is refused."""
        found: list[Component] = []
        for thing in self.find(*paths):
            if isinstance(thing, Port):
                raise InputError(f"{path_of(thing)} is a port, not a component")
            found += self.parts_in(None).values() if thing is None else [thing]
        return list(dict.fromkeys(found))

    def ports(self, *paths: str) -> list[Port]:
        """Like `find`, but a component stands for all its ports."""
        found: list[Port] = []
        for thing in self.find(*paths):
            found += [thing] if isinstance(thing, Port) else ports_in(thing).values()
        if not found:
            raise InputError(f"{' '.join(paths)} has no port")
        return list(dict.fromkeys(found))

    def folder(self, path: str) -> Folder:
        found = self.find(path)
        if len(found) > 1 or isinstance(found[0], Port):
            raise InputError(f"{path} is not one component")
        folder: Folder = found[0]
        return folder

    def new(self, *paths: str) -> list[NewName]:
        """Return the place and name of each thing to be made, none of which exists yet."""
        names = []
        for path in paths:
            head, slash, tail = path.rstrip("/").rpartition("/")
            if not tail.strip(".") or re.search(r"[*?]", tail):
                raise InputError(f"{path} is no name for something new")
            for folder in self.find(head + slash):
                if isinstance(folder, Port):
                    raise InputError(f"{path_of(folder)} is a port, not a component")
                taken = self.entries(folder)
                for name in _spelt_out(tail):
                    if name in taken:
                        raise InputError(f"{path_of(taken[name])} exists already")
                    names.append(NewName(folder, name))
        return list(dict.fromkeys(names))

    def entries(self, folder: Folder) -> dict[str, Component | Port]:
        return {**self.parts_in(folder), **ports_in(folder)}

    def _step(self, folder: Folder, name: str) -> list[Any]:
        if name in (".", ".."):
            return [folder.owner if folder and name == ".." else folder]
        if name in ("...", "**"):
            tops = self.parts_in(folder).values()
            return [folder, *(member for top in tops for member in family_of(top))]
        entries = self.entries(folder)
        if name in entries:
            return [entries[name]]
        found = [thing for each in _spelt_out(name) for thing in _matching(entries, each)]
        first, dot, rest = name.partition(".")  # as results and ini files spell a path
        if not found and first and dot and rest:
            parts = [each for each in self._step(folder, first) if isinstance(each, Component)]
            return [thing for part in parts for thing in self._step(part, rest)]
        return found


def _matching(entries: dict[str, Any], name: str) -> list[Any]:
    if "*" not in name and "?" not in name:
        return [entries[key] for key in (name, f"{name}@") if key in entries][:1]
    pattern = re.compile(re.escape(name).replace(r"\*", "[^@]*").replace(r"\?", "[^@]"))
    return [thing for key, thing in entries.items() if pattern.fullmatch(key)]


def _spelt_out(names: str) -> list[str]:
    """Turn `a,n1-3` into a, n1, n2 and n3."""
    spelt = []
    for name in filter(None, names.split(",")):
        found = _RANGE.search(name)
        if found is None:
            spelt.append(name)
            continue
        first, last = int(found[1]), int(found[2])
        if not 0 <= last - first < _MAX_NAMES:
            raise InputError(f"the range in {name} must rise, by less than {_MAX_NAMES:,}")
        before, after = name[: found.start()], name[found.end() :]
        spelt += [f"{before}{number}{after}" for number in range(first, last + 1)]
    return spelt
