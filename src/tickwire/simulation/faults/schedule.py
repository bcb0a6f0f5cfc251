"""The schedule that users build, save and apply."""

# Not compiled: it is off the hot path.

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tickwire.components.component import Component
from tickwire.kernel import files, units
from tickwire.kernel.errors import InputError, Place
from tickwire.simulation.faults.step import Step

if TYPE_CHECKING:
    from tickwire.simulation.simulation import Time

Who = Component | str
FORMAT, FORMAT_VERSION = "tickwire-faults", 1


@dataclass
class Faults:
    """What befalls a model, and when. Each call adds a step and returns the schedule.

    Components are given as objects or paths. `seed` and `until` say which run it was made for.
    """

    steps: list[Step] = field(default_factory=list)
    seed: int | None = None
    until: Time | None = None

    def crash(self, time: Time, component: Who) -> Self:
        return self.add(time, "crash", component)

    def shutdown(self, time: Time, component: Who) -> Self:
        return self.add(time, "shutdown", component)

    def startup(self, time: Time, component: Who) -> Self:
        return self.add(time, "startup", component)

    def cut(self, time: Time, a: Who, b: Who) -> Self:
        """Cut whatever joins two neighbours directly: a cable, a wire or the air."""
        return self.add(time, "cut", a, b)

    def repair(self, time: Time, a: Who, b: Who) -> Self:
        return self.add(time, "repair", a, b)

    def partition(self, time: Time, *side: Who) -> Self:
        """Silently lose all that passes between these components and the rest."""
        return self.add(time, "partition", side)

    def heal(self, time: Time, *side: Who) -> Self:
        """End the partition around these components, or given none, every partition."""
        return self.add(time, "heal", side)

    def lose(
        self, time: Time, chance: float, *, lasting: Time, between: Iterable[Who] = ()
    ) -> Self:
        """Lose each message with this chance: on one link, on all of one component, or on all."""
        return self.add(time, "lose", chance, lasting, between)

    def delay(self, time: Time, by: Time, *, lasting: Time, between: Iterable[Who] = ()) -> Self:
        return self.add(time, "delay", by, lasting, between)

    def reorder(
        self, time: Time, within: Time, *, lasting: Time, between: Iterable[Who] = ()
    ) -> Self:
        """Delay each message by a random time of up to `within`."""
        return self.add(time, "reorder", within, lasting, between)

    def churn(
        self,
        targets: Iterable[Who | tuple[Who, Who]],
        *,
        time_to_fail: Time,
        time_to_repair: Time,
        start: Time = 0,
    ) -> Self:
        """Crash and restart components, or cut and repair pairs, after exponential times."""
        return self.add(start, "churn", targets, time_to_fail, time_to_repair)

    def add(self, time: Time, action: str, *arguments: Any, last: bool = False) -> Self:
        if units.number(time, "s") < 0:
            raise InputError(f"a time must be zero or more, not {time!r}")
        self.steps.append(Step(_plain(time), action, tuple(_plain(arguments)), last))
        return self

    def apply(self, model: Any) -> None:
        """Schedule the steps on a network, a topology or a simulation."""
        for step in self.steps:
            step.schedule(getattr(model, "sim", model))

    def __iter__(self) -> Iterator[Step]:
        return iter(sorted(self.steps, key=lambda step: (step.seconds, step.last)))

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def to_text(self) -> str:
        """Return the file's text: JSON Lines, a heading and then a line for each step."""
        heading = {"version": FORMAT_VERSION, "seed": self.seed, "until": self.until}
        lines: list[dict[str, Any]] = [{"format": FORMAT, **heading}]
        for step in self:
            line = {"time": step.time, "action": step.action, "arguments": step.arguments}
            lines.append(line | {"last": True} if step.last else line)
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)

    def save(self, file: str | os.PathLike[str]) -> None:
        Path(file).write_text(self.to_text(), encoding="utf-8")

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Self:
        lines = _read_lines(Path(file))
        place, heading = next(lines, (Place(str(file), 1), {}))
        if heading.get("format") != FORMAT:
            hint = f'It starts with {{"format": "{FORMAT}", "version": {FORMAT_VERSION}}}'
            raise InputError("this is not a fault schedule", place, hint)
        if heading.get("version") != FORMAT_VERSION:
            problem = f"this release reads version {FORMAT_VERSION}, not {heading.get('version')!r}"
            raise InputError(problem, place, "Upgrade tickwire")
        _check_fields(heading, _HEADING_FIELDS, place)
        steps = [_step(line, place) for place, line in lines]
        return cls(steps, heading.get("seed"), heading.get("until"))


_TIME = (int, float, str)
_HEADING_FIELDS = {"format": str, "version": int, "seed": int | None, "until": (*_TIME, type(None))}
_STEP_FIELDS = {"time": _TIME, "action": str, "arguments": list, "last": bool}


def _plain(value: Any) -> Any:
    if isinstance(value, Component):
        return value.path
    if isinstance(value, str | dict):
        return value
    if hasattr(value, "tolist"):  # NumPy's
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, Iterable) else value


def _read_lines(file: Path) -> Iterator[tuple[Place, dict[str, Any]]]:
    text = files.read_text(file, limit=files.DATA_BYTES, may_be_pipe=True)
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = Place(str(file), number)
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"this is not JSON: {getattr(error, 'msg', error)}", place) from None
        if not isinstance(fields, dict):
            raise InputError("each line is one JSON object", place)
        yield place, fields


def _step(line: dict[str, Any], place: Place) -> Step:
    _check_fields({"time": None, "action": None, **line}, _STEP_FIELDS, place)
    arguments = tuple(line.get("arguments", ()))
    return Step(line["time"], line["action"], arguments, line.get("last", False), place)


def _check_fields(line: dict[str, Any], kinds: dict[str, Any], place: Place) -> None:
    for name, value in line.items():
        if name not in kinds:
            raise InputError(f"unknown field {name!r}", place, f"Use {', '.join(kinds)}")
        if not isinstance(value, kinds[name]):
            raise InputError(f"the field {name!r} cannot be {json.dumps(value)}", place)
