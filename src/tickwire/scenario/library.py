"""The type that a name means in a NED file."""

from typing import Any, Final, Protocol

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.scenario import limits
from tickwire.scenario.ned import Block
from tickwire.scenario.ned_files import NedFiles
from tickwire.scenario.patterns import compile_pattern
from tickwire.scenario.python_classes import PythonClasses
from tickwire.scenario.types import ComponentType, Site

# C++ classes that add nothing to what NED says.
_IDLE_CLASSES: Final = (
    "cModule",
    "Module",
    "NodeBase",
    "cDatarateChannel",
    "cDelayChannel",
    "cIdealChannel",
)


class BuiltIns(Protocol):
    """The types that need no NED file."""

    is_old: bool  # they are INET 3's

    def names(self) -> dict[str, str]:
        """Return each type's last name and its full one."""

    def owns(self, qualified_name: str) -> bool:
        """Tell whether a name lies in a package that is never read from files."""

    def get(self, name: str, place: Place) -> ComponentType:
        """Return the type with this last name, or refuse it."""

    def bind(self, type: ComponentType, model: Any, place: Place) -> None:
        """Make a Python class the behaviour of a type."""


class Library:
    """Resolves type names by NED's rules."""

    def __init__(self, files: NedFiles, classes: PythonClasses, built_ins: BuiltIns) -> None:
        self._files, self._classes, self.built_ins = files, classes, built_ins
        self._types: dict[int, ComponentType] = {}
        self._unfinished: set[int] = set()
        self._resolved: dict[tuple[str, int, bool], ComponentType] = {}
        self._fitting: set[tuple[ComponentType, str]] = set()
        self._with_body: dict[tuple[ComponentType, Block], ComponentType] = {}

    def network(self, name: str, place: Place) -> ComponentType:
        site = self._anywhere(name, place) or self._anywhere(name.rpartition(".")[2], place)
        if site is None and self.built_ins.owns(name):
            raise InputError(f"INET's network {name} is not modelled by tickwire", place)
        if site is None:
            files = self._files.nearest_files()
            networks = [d.name for file in files for d in file.definitions if d.kind == "network"]
            hint = (
                did_you_mean(name, networks) or "Put its NED file beside this one, or set ned-path"
            )
            raise InputError(f"no NED file defines the network {name}", place, hint)
        found = self._type_of(site)
        if found.kind != "network" and found.properties.get("isNetwork", "false") == "false":
            hint = f"Define it with 'network' at {site.at(site.definition.line)}"
            raise InputError(f"{name} is not a network", place, hint)
        return found

    def resolve(self, name: str, site: Site, place: Place, by_like: bool = False) -> ComponentType:
        """Return the type that `name` means at `site`. A `like` type needs no import."""
        key = (name, id(site.definition), by_like)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(name, site, place, by_like)
        return self._resolved[key]

    def unimported(self, name: str, place: Place) -> ComponentType:
        """Return the type that a `typename` names, wherever it is defined."""
        key = (name, 0, True)
        if key not in self._resolved:
            if self.built_ins.owns(name) or (site := self._anywhere(name, place)) is None:
                own = self._python_type(name, place)
                self._resolved[key] = own or self.built_ins.get(name.rpartition(".")[2], place)
            else:
                self._resolved[key] = self._type_of(site)
        return self._resolved[key]

    def check_interface(self, found: ComponentType, like: str, place: Place) -> None:
        """Refuse a user's type that does not declare the user's interface `like`."""
        wanted = like.rpartition(".")[2]
        if (found, wanted) in self._fitting or found.model:
            return
        waiting = [name for each in found.sites for name in each.definition.interfaces]
        declared = set()
        while waiting:
            if (name := waiting.pop().rpartition(".")[2]) not in declared:
                declared.add(name)
                waiting += [base for at in self._interfaces(name) for base in at.definition.bases]
        if wanted not in declared and self._interfaces(wanted):
            hint = f"Add 'like {wanted}' to its definition, or choose another type"
            raise InputError(f"{found.short_name} does not implement {wanted}", place, hint)
        self._fitting.add((found, wanted))

    def omitted_type(self, like: str, body: Block | None) -> str:
        """Return the type that @omittedTypename puts where the `typename` is empty, or ""."""
        blocks = [body, *(at.definition.block for at in self._interfaces(like.rpartition(".")[2]))]
        names = (block.properties.get("omittedTypename") for block in blocks if block)
        return next(filter(None, names), "").strip("-")

    def _interfaces(self, name: str) -> list[Site]:
        return next((ring for ring in self._files.defining(name) if ring), [])

    def with_body(
        self, base: ComponentType, body: Block | None, site: Site, by_like: bool
    ) -> ComponentType:
        """Return `base` as a submodule's or a channel's body changes it."""
        if body is None:
            return base
        if (base, body) not in self._with_body:
            for line in body.parameters:
                if line.kind:
                    hint = f"Leave '{line.kind}' out, or declare {line.name} in a type"
                    raise InputError(
                        "a parameter cannot be declared here", site.at(line.line), hint
                    )
            changed = ComponentType(base.name, base.kind, base)
            changed.apply(body, site.file.path, is_inner=True, skip_unknown=by_like)
            self._with_body[base, body] = changed
        return self._with_body[base, body]

    def _resolve(self, name: str, site: Site, place: Place, by_like: bool) -> ComponentType:
        if inner := self._inner(name, site):
            return self._type_of(inner)
        built_in = self.built_ins.names().get(name)
        imports = site.file.imports
        wildcards = [compile_pattern(spec) for spec in imports if "*" in spec]
        candidates = [spec for spec in imports if spec.rpartition(".")[2] == name]
        candidates += [f"{site.file.package}.{name}".lstrip(".")]
        for candidate in [name] if "." in name else candidates:
            if self.built_ins.owns(candidate):
                return self.built_ins.get(candidate.rpartition(".")[2], place)
            is_own_package = candidate not in imports
            if found := self._qualified(candidate, place, bool(built_in) and is_own_package):
                return self._type_of(found)
        for ring in self._files.defining(name, near_only=bool(built_in)):
            for found in ring:
                if any(pattern.fullmatch(_qualified_name(found)) for pattern in wildcards):
                    return self._type_of(found)
        # INET's packages move between releases, so any wildcard under the same top one will do.
        tops = {spec.partition(".")[0] for spec in imports if "*" in spec}
        if by_like:
            return self.unimported(name, place)
        if built_in:
            is_inets = built_in.partition(".")[0] in tops
        else:
            is_imported = any(spec in imports for spec in candidates)
            is_inets = "inet" in tops and not (
                is_imported or did_you_mean(name, self._files.names())
            )
        if is_inets:
            return self.built_ins.get(name, place)
        raise self._unknown(name, site, place)

    def _unknown(self, name: str, site: Site, place: Place) -> InputError:
        self._files.nearest_files()
        last = name.rpartition(".")[2]
        elsewhere = self._anywhere(last, place)
        full = _qualified_name(elsewhere) if elsewhere else self.built_ins.names().get(last)
        imported = [spec for spec in site.file.imports if spec.endswith(f".{last}")]
        if imported and not full:
            hint = "If another project has it, name that project's NED folder with -n"
            return InputError(f"no NED file defines {imported[0]}", place, hint)
        inner = [d.name for d in (site.outer or site).definition.inner_types]
        known = [*self.built_ins.names(), *self._files.names(), *inner]
        hint = f"Import it: 'import {full};'" if full else did_you_mean(last, known)
        return InputError(f"unknown type {name}", place, hint or "Check its import, and ned-path")

    def _inner(self, name: str, site: Site) -> Site | None:
        owner = site.outer or site
        finished = self._types.get(id(owner.definition))
        for each in reversed(finished.sites) if finished else [owner]:
            for definition in each.definition.inner_types:
                if definition.name == name and definition is not site.definition:
                    return Site(definition, each.file, each)
        return None

    def _qualified(self, name: str, place: Place, near_only: bool) -> Site | None:
        for ring in self._files.defining(name.rpartition(".")[2], near_only):
            if found := [site for site in ring if _qualified_name(site) == name]:
                return _only(found, place)
        return None

    def _anywhere(self, name: str, place: Place) -> Site | None:
        if "." in name:
            return self._qualified(name, place, False)
        rings = self._files.defining(name, near_only=name in self.built_ins.names())
        return next((_only(ring, place) for ring in rings if ring), None)

    def _type_of(self, site: Site) -> ComponentType:
        definition, key = site.definition, id(site.definition)
        if key in self._types:
            return self._types[key]
        place, base = site.at(definition.line), None
        if key in self._unfinished:
            raise InputError(f"{definition.name} extends itself", place, "Break the circle")
        if definition.kind.endswith("interface"):
            hint = f"Use it after 'like', as in <> like {definition.name}"
            raise InputError(f"{definition.name} is an interface, not a type", place, hint)
        if len(definition.bases) > 1:
            raise InputError(f"{definition.name} can extend only one type", place)
        limits.check(len(self._unfinished), limits.MODULE_DEPTH, "levels of inheritance", place)
        self._unfinished.add(key)
        try:
            if definition.bases:
                base = self.resolve(definition.bases[0], site, place)
        finally:
            self._unfinished.remove(key)
        if base and (base.kind == "channel") != (definition.kind == "channel"):
            raise InputError(f"a {definition.kind} cannot extend {base.short_name}", place)
        result = ComponentType(_qualified_name(site), definition.kind, base)
        result.apply(definition.block, site.file.path, is_inner=site.outer is not None)
        result.sites.append(site)
        self._give_behaviour(result, site)
        self._types[key] = result
        return result

    def _give_behaviour(self, type: ComponentType, site: Site) -> None:
        """Bind a type to the Python class that has its name, or the name in its @class."""
        definition = site.definition
        place = site.at(definition.line)
        named = definition.block.properties.get("class", "").rpartition("::")[2]
        if named in _IDLE_CLASSES or named == type.model or not (named or type.kind == "simple"):
            return
        if type.kind != "channel" and (
            model := self._classes.find(named or definition.name, place)
        ):
            self.built_ins.bind(type, model, place)
        elif named:
            type.row, type.has_own_class = None, True
        elif type.row and type.row.model and not self.built_ins.names().get(str(type.model)):
            self.built_ins.bind(type, type.row.model, place)  # it may declare more parameters

    def _python_type(self, name: str, place: Place) -> ComponentType | None:
        """Return the type of a Python class that no NED file declares."""
        model = None if name in self.built_ins.names() else self._classes.find(name, place)
        if model is None:
            return None
        found = ComponentType(name, "simple")
        self.built_ins.bind(found, model, place)
        return found


def _qualified_name(site: Site) -> str:
    owner = _qualified_name(site.outer) if site.outer else site.file.package
    return f"{owner}.{site.definition.name}".lstrip(".")


def _only(sites: list[Site], place: Place) -> Site:
    if len(sites) > 1:
        first, second = (site.at(site.definition.line) for site in sites[:2])
        problem = f"{sites[0].definition.name} is defined twice, at {first} and {second}"
        raise InputError(problem, place, "Rename one, or give the name with its package")
    return sites[0]
