"""The options of an ini file: which we honour, which cannot matter, and which are refused."""

import re
from typing import Final, NamedTuple

from tickwire.kernel.errors import InputError, did_you_mean
from tickwire.scenario.ini import Entry
from tickwire.scenario.patterns import compile_pattern, segments

_HONOURED: Final = [
    "abstract",
    "constraint",
    "cpu-time-limit",
    "extends",
    "iteration-nesting-order",
    "ned-path",
    "network",
    "real-time-limit",
    "repeat",
    "seed-0-lcg32",
    "seed-0-mt",
    "seed-set",
    "sim-time-limit",
    "simtime-resolution",
    "simtime-scale",
    "warmup-period",
    "scalar-recording",
    "statistic-recording",
    "vector-recording",
]
_HARMLESS: Final = [
    "abstract-config",
    "allow-object-stealing-on-deletion",
    "bin-recording",
    "check-signals",
    "cmdenv-*",
    "config-recording",
    "debug-*",
    "debugger-*",
    "description",
    "display-name",
    "display-string",
    "eventlog-*",
    "eventlogmanager-class",
    "experiment-label",
    "fingerprint-*",
    "fingerprintcalculator-class",
    "fname-append-host",
    "futureeventset-class",
    "image-path",
    "load-libs",
    "max-module-nesting",
    "measurement-label",
    "module-eventlog-recording",
    "ned-exclusions",
    "ned-package-exclusions",
    "num-rngs",
    "output-scalar-*",
    "output-vector-*",
    "output-vectors-memory-limit",
    "param-record-as-scalar",
    "param-recording",
    "parameter-mutability-check",
    "parsim-*",
    "partition-id",
    "print-*",
    "qtenv-*",
    "realtimescheduler-scaling",
    "replication-label",
    "resultdir-subdivision",
    "rng-*",
    "runnumber-width",
    "seed-*-lcg32",
    "seed-*-mt*",
    "snapshot-file",
    "snapshotmanager-class",
    "tkenv-*",
    "total-stack",
    "user-interface",
    "vector-buffer",
    "vector-max-buffered-values",
    "vector-record-*",
    "warnings",
]
# These ask for other output than there will be, so the user is told.
_WITHOUT_EFFECT: Final = [
    "fingerprint",
    "output-scalar-file",
    "output-vector-file",
    "outputscalarmanager-class",
    "outputvectormanager-class",
    "record-eventlog",
    "result-dir",
    "result-recording-modes",
    "vector-recording-intervals",
]
# By name, the values that change nothing.
_REFUSED: Final = {
    "configuration-class": [""],
    "parallel-simulation": ["false"],
    "scheduler-class": ["omnetpp::cSequentialScheduler", "cSequentialScheduler"],
    "sectionbasedconfig-configreader-class": [""],
    "with-akaroa": ["false"],
}
SWITCHES: Final = ("scalar-recording", "statistic-recording", "vector-recording")

_IS_HARMLESS: Final = re.compile("|".join(_HARMLESS).replace("*", ".*"))


def option_name(key: str) -> str | None:
    """Return the option that a key sets, or None if it sets a parameter."""
    *owner, last = segments(key) or [key]
    name = last.rpartition("**")[2]
    is_option = "-" in re.sub(r"\{.*\}", "", name) or (not owner and "*" not in key)
    return name if is_option else None


class OptionReview(NamedTuple):
    refusals: list[InputError]  # options that are unknown, or that we cannot honour
    notes: list[str]
    idle: dict[str, None]  # the names of those that cannot change a result


def review_options(entries: list[Entry]) -> OptionReview:
    review = OptionReview([], [], {})
    earlier: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        name, value = option_name(entry.key) or "", entry.text.strip('"')
        if name in _REFUSED:
            if value not in _REFUSED[name]:
                problem = f"{name} = {entry.text} asks for what tickwire does not model"
                review.refusals.append(InputError(problem, entry.place, "Leave it out"))
        elif name in _WITHOUT_EFFECT:
            if value != "false":
                review.notes.append(f"{entry.place}: {name} has no effect in tickwire")
        elif name in _HONOURED:
            _check_owner(entry, name)
            same = earlier.setdefault((entry.section, name), [])
            if hider := next((line for line in same[:100] if _covers(line, entry)), None):
                reason = f"{hider.key} at {hider.place} comes first"
                review.notes.append(f"{entry.place}: {entry.key} has no effect: {reason}")
            same.append(entry)
        elif not _IS_HARMLESS.fullmatch(name):
            known = [*_HONOURED, *_HARMLESS, *_WITHOUT_EFFECT, *_REFUSED]
            hint = did_you_mean(name, known) or f"A parameter needs a path, as in **.{name}"
            review.refusals.append(InputError(f"unknown option {name}", entry.place, hint))
        elif name not in ("description", "abstract-config") and not name.endswith("-label"):
            review.idle[name] = None
    return review


def _check_owner(entry: Entry, name: str) -> None:
    if (name in SWITCHES) == (entry.key == name):
        hint = f"Write **.{name}" if name in SWITCHES else f"Write only {name}"
        raise InputError(f"{entry.key} is not how {name} is set", entry.place, hint)


def _covers(first: Entry, second: Entry) -> bool:
    spelt_out = second.key.replace("**", "*.*")
    return first.key == second.key or compile_pattern(first.key).fullmatch(spelt_out)
