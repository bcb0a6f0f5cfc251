"""The shell's commands. A method's docstring is its help: the usage, and then what it does."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import Any

import tickwire
from tickwire.cli.commands.shell.paths import NewName, Paths, path_of
from tickwire.components.component import Component
from tickwire.components.debugging import status_of
from tickwire.components.lifecycle import check_affects, is_immune
from tickwire.components.port import Port, Tap
from tickwire.components.wire import Wire, kinds_text, shared_wire
from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.kernel.names import brief
from tickwire.kernel.signatures import signature_of
from tickwire.kernel.time import NEVER
from tickwire.kernel.trace import TraceLine
from tickwire.simulation.interrupt import Interrupted
from tickwire.study.model_file import literal, simulation_of


class Commands:
    """Each public method is a command. KEY=VALUE words come to it as keywords."""

    def __init__(self, model: Any, classes: dict[str, Any]) -> None:
        self.model, self.sim = model, simulation_of(model)
        self.paths = Paths(self.sim)
        self._classes = classes
        self._taps: dict[Port, Tap] = {}
        self._watched: set[Component] = set()

    # Looking

    def ls(self, *paths: str) -> None:
        """ls [PATH...]
        List the parts and ports of a component, or all that a wildcard matches."""
        found = self.paths.find(*paths or ["."])
        if len(found) == 1 and not isinstance(found[0], Port):
            entries = self.paths.entries(found[0])
        else:
            entries = {path_of(thing): thing for thing in found if thing is not None}
        width = max(map(len, entries), default=0)
        for name, thing in entries.items():
            print(f"{name:<{width}}  {_summary(thing)}")

    def cd(self, path: str = "/") -> None:
        """cd [PATH]
        Go to a component."""
        self.paths.here = self.paths.folder(path)

    def pwd(self) -> None:
        """pwd
        Show the current component's path."""
        print(path_of(self.paths.here))

    def cat(self, *paths: str) -> None:
        """cat [PATH...]
        Show a component's info(), or a port's wires."""
        for thing in self.paths.find(*paths or ["."]):
            for each in self.paths.components("/") if thing is None else [thing]:
                text = _summary(each) if isinstance(each, Port) else str(each.info()).rstrip()
                print(f"{path_of(each)}: " + text.replace("\n", "\n  "))

    def watch(self, path: str, *more: str) -> None:
        """watch PATH...
        Print what passes a port, or a component's hooks, timers and arrivals."""
        for thing in self.paths.find(path, *more):
            if not isinstance(thing, Port):
                self._watched.update(self.paths.components("/") if thing is None else [thing])
                self.sim.trace("**", self._show_line)
            elif thing not in self._taps:
                self._taps[thing] = thing.tap(self._show_data)

    def unwatch(self) -> None:
        """unwatch
        End all watching."""
        while self._taps:
            self._taps.popitem()[1].remove()
        self._watched.clear()
        self.sim.trace(None)

    def debug(self, pattern: str = "**") -> None:
        """debug [PATTERN|off]
        Show the debug() lines of all components, or of those that match, such as client.app*."""
        self.sim.debug(None if pattern == "off" else pattern.strip("/").replace("/", "."))

    # Building

    def mkdir(self, first: str, /, *paths: str, **parameters: Any) -> None:
        """mkdir [CLASS] PATH... [PARAMETER=VALUE...]
        Make components, or ports if the names have an @."""
        model = self._class_named(first) if paths else None
        places = self.paths.new(*paths) if model else self.paths.new(first, *paths)
        ports = [place for place in places if "@" in place.name]
        if not ports:
            self._add([(place, (model or Component)(**parameters)) for place in places])
        elif model or parameters or ports != places or any(not place.folder for place in ports):
            raise InputError("ports are made by themselves, on a component: mkdir NAME/out@")
        with ExitStack() as undo:
            for folder, name in ports:
                assert folder is not None
                undo.callback(folder.remove_port, folder.add_port(name))
            undo.pop_all()

    def cp(self, source: str, target: str, *more: str) -> None:
        """cp SOURCE NEW...
        Clone a component. NEW/ with a slash at its end is a component to clone it into."""
        original = self._one(source)
        places = self.paths.new(*(_into(each, original) for each in (target, *more)))
        self._add([(place, original.clone()) for place in places])

    def mv(self, source: str, target: str) -> None:
        """mv SOURCE NEW
        Rename a component, or move it into NEW/. Its wires stay."""
        component = self._one(source)
        places = self.paths.new(_into(target, component))
        if len(places) != 1:
            raise InputError(f"{target} is not one place")
        self.sim.move(component, places[0].name, places[0].folder)

    def rm(self, path: str, *more: str) -> None:
        """rm PATH...
        Remove components or ports, with their wires."""
        found = self.paths.find(path, *more)
        if None in found:
            raise InputError("/ cannot be removed", hint="rm /* removes all that is in it")
        for thing in found:
            if isinstance(thing, Port):
                thing.owner.remove_port(thing)
            elif thing.path in self.sim:
                self.sim.remove(thing)

    def connect(self, path: str, *words: str, **parameters: Any) -> None:
        """connect A -to B | A -and B | -shared A...  [delay=TIME] [rate=RATE]
        Wire each port of A to each of B, one way or both; or put ports on one shared wire."""
        if unknown := set(parameters) - set(Wire.parameters()):
            raise InputError(f"a wire has a delay and a rate, but no {min(unknown)}")
        if path == "-shared":
            shared_wire(*self.paths.ports(*words), **parameters)
            return
        ways = [word for word in words[:-1] if word in ("-to", "-and")]
        if len(ways) != 1:
            raise InputError("connect needs -to or -and between two paths")
        middle = words.index(ways[0])
        sources, targets = (
            self.paths.ports(*side) for side in ([path, *words[:middle]], words[middle + 1 :])
        )
        with ExitStack() as undo:
            for source in sources:
                for target in targets:
                    join = source.connect_to if ways == ["-to"] else source.connect
                    undo.callback(join(target, **parameters).remove)
            undo.pop_all()

    def disconnect(self, path: str, other: str | None = None) -> None:
        """disconnect A [B]
        Take A's ports off their wires, or off those that they share with B's."""
        others: Iterable[Port | None] = self.paths.ports(other) if other else [None]
        for port in self.paths.ports(path):
            for each in others:
                port.disconnect(each)

    # Poking

    def inject(self, value: str, path: str, *more: str) -> None:
        """inject VALUE PORT...
        Have a value arrive at ports, as the next thing that happens there."""
        ports = self.paths.ports(path, *more)
        for port in ports:
            if port.accepts is not None and not isinstance(literal(value), port.accepts):
                raise InputError(f"{path_of(port)} accepts {kinds_text(port.accepts)}, not {value}")
        for port in ports:
            port.inject(literal(value))

    def set(self, path: str, /, *more: str, **values: Any) -> None:
        """set PATH... NAME=VALUE...
        Change parameters or fields."""
        if not values:
            raise InputError("set needs NAME=VALUE")
        components = self.paths.components(path, *more)
        with ExitStack() as undo:
            for component in components:
                for name, value in values.items():
                    _set(component, name, value, undo)
            undo.pop_all()

    def call(self, path: str, method: str, /, *arguments: str, **keywords: Any) -> None:
        """call PATH METHOD [VALUE...] [NAME=VALUE...]
        Call a method of components and show its result. An async one runs as a task."""
        components = self.paths.components(path)
        functions = [_method(component, method) for component in components]
        for function in functions:
            _check_arguments(function, arguments, keywords)
        self.sim.initialize()
        for component, function in zip(components, functions, strict=True):
            result = function(*map(literal, arguments), **keywords)
            if inspect.isawaitable(result):
                component.spawn(result)
            elif result is not None:
                print(result if len(components) == 1 else f"{path_of(component)}: {result}")

    # Time

    def run(self, until: str | None = None) -> None:
        """run [TIME|+TIME]
        Run until a time, for a time, or to the end. Ctrl-C comes back to the prompt."""
        scale, limit = self.sim.world.scheduler.scale, until
        if until is not None and until.startswith("+"):
            limit = f"{scale.text(self.sim.world.scheduler.now + scale.ticks(literal(until[1:])))}s"
        if self.sim.is_paused:
            self.sim.resume()
        try:
            results = self.model.run(None if limit is None else literal(limit))
        except Interrupted as interrupted:
            results = interrupted.results
        print(f"t={self._time()}s after {results.event_count:,} events: {results.reason}")
        for line in results.rows.blocked:
            print(f"  {line}")

    def step(self, count: str = "1") -> None:
        """step [COUNT]
        Fire events one at a time, and show where. In a topology each is a round."""
        if not count.isdecimal():
            raise InputError(f"step takes a count, not {count!r}")
        self.sim.initialize()
        for _ in range(int(count)):
            event = self.sim.world.scheduler.next_event(NEVER)
            place = "" if event is None else event.scope.path
            if not self.model.step():
                print("no events left")
                return
            print(f"t={self._time()}s /{place.replace('.', '/')}")

    def reset(self, *paths: str) -> None:
        """reset [PATH...]
        Take the simulation back to its start, or components to theirs, to wait for startup."""
        if not paths:
            self.sim.reset()
        for component in self.paths.components(*paths):
            component.reset()

    def stop(self, *paths: str) -> None:
        """stop [PATH...]
        Hold components' timers and tasks."""
        self._tell("stop", paths)

    def resume(self, *paths: str) -> None:
        """resume [PATH...]
        Undo stop."""
        self._tell("resume", paths)

    def crash(self, *paths: str) -> None:
        """crash [PATH...]
        Take components down at once."""
        self._tell("crash", paths)

    def shutdown(self, *paths: str) -> None:
        """shutdown [PATH...]
        Take components down in order."""
        self._tell("shutdown", paths)

    def startup(self, *paths: str) -> None:
        """startup [PATH...]
        Start components that are down."""
        self._tell("startup", paths)

    def _tell(self, verb: str, paths: tuple[str, ...]) -> None:
        components = self.paths.components(*paths or ["."])
        if None in self.paths.find(*paths or ["."]):  # the top covers whatever it can
            components = [each for each in components if not is_immune(each, verb)]
        for component in components:
            check_affects(component, verb)
        self.sim.initialize()
        for component in components:
            getattr(component, verb)()

    def _one(self, path: str) -> Component:
        component = self.paths.folder(path)
        if component is None:
            raise InputError("/ is not a component")
        return component

    def _class_named(self, name: str) -> Any:
        found = self._classes.get(name) or getattr(tickwire, name.removeprefix("tw."), None)
        if isinstance(found, type) and issubclass(found, Component):
            return found
        if name[:1].isupper() and "/" not in name:
            hint = did_you_mean(name, [*self._classes, *dir(tickwire)])
            raise InputError(f"there is no component class {name}", hint=hint)
        return None

    def _add(self, newcomers: list[tuple[NewName, Component]]) -> None:
        with ExitStack() as undo:
            for (folder, name), component in newcomers:
                if isinstance(component, tickwire.Node):
                    raise InputError("a topology names its nodes", hint="Use model.add_node(...)")
                undo.callback(self._take_out, component)
                (self.sim.add if folder is None else folder.add_part)(name, component)
            undo.pop_all()

    def _take_out(self, component: Component) -> None:
        if self.sim.world.components.get(component.path) is component:
            self.sim.remove(component)

    def _time(self) -> str:
        scheduler = self.sim.world.scheduler
        return scheduler.scale.text(scheduler.now)

    def _show_data(self, port: Port, direction: str, data: Any) -> None:
        print(f"t={self._time()}s {path_of(port)} {direction} {brief(data)}")

    def _show_line(self, line: TraceLine) -> None:
        component = watched = self.sim.world.components.get(line.component)
        while watched is not None and watched not in self._watched:
            watched = watched.owner
        if watched is not None and line.hook != "initialize":
            words = [f"t={line.time}s", path_of(component), line.hook, line.kind, line.detail]
            print(*filter(None, words))


def _into(target: str, component: Component) -> str:
    return target + component.name if target.endswith("/") else target


def _summary(thing: Component | Port) -> str:
    if not isinstance(thing, Port):
        return f"{type(thing).__name__}, {status_of(thing)}"
    ways = []
    for wire in thing._wires:
        is_sender, is_receiver = thing in wire.senders, thing in wire.receivers
        arrow = "--" if wire.is_shared else "<" * is_receiver + "-" + ">" * is_sender
        ways.append(f"{arrow} {' '.join(path_of(p) for p in wire.ports if p is not thing)}")
    return ", ".join(ways) or "not connected"


def _set(component: Component, name: str, value: Any, undo: ExitStack) -> None:
    if name in component.parameters():
        before = {name: getattr(component, name)}
        component.change(**{name: value})
        undo.callback(component.change, **before)
        return
    fields = [each for each in dir(component) if not each.startswith("_")]
    if name not in fields or callable(getattr(component, name)):
        hint = did_you_mean(name, set(fields) - {name})
        raise InputError(f"{path_of(component)} has no parameter or field {name!r}", hint=hint)
    old = getattr(component, name)
    setattr(component, name, value)
    undo.callback(setattr, component, name, old)


def _check_arguments(
    function: Callable[..., Any], arguments: tuple[str, ...], keywords: dict[str, Any]
) -> None:
    try:
        with suppress(ValueError):  # a compiled method may not tell its signature
            signature_of(function).bind(*arguments, **keywords)
    except TypeError as error:
        raise InputError(f"{function.__name__}{signature_of(function)}: {error}") from None


def _method(component: Component, name: str) -> Callable[..., Any]:
    method = getattr(component, name, None)
    if not callable(method):
        hint = did_you_mean(name, (each for each in dir(component) if each != name))
        raise InputError(f"{path_of(component)} has no method {name!r}", hint=hint)
    return method  # type: ignore[no-any-return]
