"""All that a page can ask for. A command's fields must be those of its function, type and all."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tickwire.components.causes import BATTERY, SCRIPT
from tickwire.kernel.errors import InputError
from tickwire.kernel.signatures import signature_of
from tickwire.simulation.faults import aim
from tickwire.simulation.faults.actions import causes_of_cut
from tickwire.study.model_file import typed_time
from tickwire.viewer import editing, inspector, topologies
from tickwire.viewer.page_state import Look, Page

if TYPE_CHECKING:
    from tickwire.viewer.session import Session


MAX_MESSAGE_SIZE = 65_536
_MOST_FOLLOWED = 12
_LARGEST_NUMBER = 1e12

_COMMANDS: dict[str, Callable[..., None]] = {}


def obey(session: Session, page: Page, text: object) -> None:
    try:
        fields: Any = (
            json.loads(text) if isinstance(text, str) and len(text) <= MAX_MESSAGE_SIZE else 0
        )
    except ValueError, RecursionError:
        fields = None
    name = fields.pop("command", None) if isinstance(fields, dict) else None
    if not isinstance(name, str) or name not in _COMMANDS:
        raise InputError("the page sent something that is not a command")
    function = _COMMANDS[name]
    kinds = {
        each.name: each.annotation for each in [*signature_of(function).parameters.values()][2:]
    }
    given = dict.fromkeys(kinds) | fields
    if not all(field in kinds and _fits(value, kinds[field]) for field, value in given.items()):
        wanted = ", ".join(f"{field}: {kind}" for field, kind in kinds.items())
        raise InputError(f"the command {name} takes {wanted or 'nothing'}")
    if function is not ready:
        session.hurry_pages()
    function(session, page, **given)


def _fits(value: Any, kind: str) -> bool:
    if value is None:
        return kind.endswith("| None")
    kind = kind.removesuffix(" | None")
    if kind == "float":
        return type(value) in (int, float) and abs(value) <= _LARGEST_NUMBER
    if kind == "list[str]":
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    return type(value).__name__ == kind


def _command[F: Callable[..., None]](function: F) -> F:
    _COMMANDS[function.__name__] = function
    return function


# Looking


@_command
def ready(session: Session, page: Page) -> None:
    page.is_ready = True


@_command
def look(
    session: Session,
    page: Page,
    level: str,
    tab: str,
    selected: str,
    packet: str | None,
    series: list[str] | None,
    expanded: list[str],
    search: str | None,
) -> None:
    page.look = Look(level, tab, selected, packet, series, expanded, search or "")


@_command
def follow(session: Session, page: Page, paths: list[str]) -> None:
    if len(paths) > _MOST_FOLLOWED:
        raise InputError(f"at most {_MOST_FOLLOWED} nodes can be followed")
    session.run.history.follow(paths)


# Control


@_command
def run(session: Session, page: Page) -> None:
    session.start()


@_command
def pause(session: Session, page: Page) -> None:
    session.is_running = False


@_command
def release(session: Session, page: Page) -> None:
    session.run.sim.resume()


@_command
def step(session: Session, page: Page) -> None:
    session.run.check_alive()
    session.is_running = False
    editing.start_if_waiting(session.run)
    session.run.step()


@_command
def step_round(session: Session, page: Page) -> None:
    editing.start_if_waiting(session.run)
    session.start(editing.next_round(session.run))


@_command
def run_to(session: Session, page: Page, time: str) -> None:
    ticks = session.run.scale.ticks(typed_time(time))
    session.start(session.run.scheduler.check_not_past(ticks))


@_command
def pace(session: Session, page: Page, speed: float | None, skips_idle: bool) -> None:
    if speed is not None and speed <= 0:
        raise InputError(f"a speed is above 0, not {speed}")
    session.speed, session.skips_idle = speed, skips_idle


@_command
def restart(session: Session, page: Page) -> None:
    session.open(session.opened.config)


@_command
def config(session: Session, page: Page, name: str) -> None:
    if name not in session.opened.configs:
        raise InputError(f"there is no config {name!r}")
    session.open(name)


# Steering. Each is checked first, as a step that has been taken stays in the script.


def _steer(verb: str) -> None:
    def steer(session: Session, page: Page, target: str) -> None:
        scene = session.scene(page.look.level)
        selection = inspector.selection(session.run, scene, target)
        if selection is None or verb not in selection["verbs"]:
            raise InputError(f"{verb} does not apply to {target} now")
        sim = session.run.sim
        if target in sim:
            if verb == "startup":
                _check_only_steps(target, "down", sim.world.down_causes.of(sim[target]))
            session.run.take(f"{verb}_node" if verb in ("select", "remove") else verb, target)
        else:
            edge = scene.edges[target]
            if verb == "cut":
                aim.check_joined(sim.world, edge.a.path, edge.b.path)
            elif verb == "repair":
                causes = causes_of_cut(sim, edge.a.path, edge.b.path)
                _check_only_steps(target, "cut", causes or frozenset(["a partition"]))
            session.run.take("unwire" if verb == "remove" else verb, edge.a.path, edge.b.path)

    _COMMANDS[verb] = steer


def _check_only_steps(target: str, state: str, causes: frozenset[str]) -> None:
    """A step undoes other steps and calls, but no other fault."""
    if causes != {BATTERY} and (others := causes - {SCRIPT}):
        raise InputError(f"{target} stays {state} because of {min(others)}")


for _verb in ("crash", "shutdown", "startup", "cut", "repair", "select", "remove"):
    _steer(_verb)


@_command
def move(session: Session, page: Page, target: str, x: float, y: float) -> None:
    if topologies.is_node(session.run.sim[target]):
        editing.move_node(session.run, target, x, y)
    else:  # it is only the picture that changes
        session.scene(page.look.level).put(target, complex(x, y))


@_command
def add_node(session: Session, page: Page, model: str, x: float, y: float) -> None:
    editing.add_node(session.run, model, x, y)


@_command
def wire(session: Session, page: Page, a: str, b: str) -> None:
    editing.wire(session.run, a, b)


@_command
def set_range(session: Session, page: Page, kind: str, value: float) -> None:
    editing.set_range(session.run, kind, value)


# Saving. The page offers the text as a download: it cannot name a file to be written.


@_command
def save_steps(session: Session, page: Page) -> None:
    page.tell(file={"name": "steps.faults", "text": session.run.script()})


@_command
def save_topology(session: Session, page: Page, suffix: str) -> None:
    page.tell(file={"name": f"topology{suffix}", "text": editing.as_text(session.run, suffix)})
