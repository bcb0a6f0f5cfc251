"""Reads OMNeT++'s .sca and .vec files. Module parameters and histograms' bins are left out."""

import math
import re
from collections import UserDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.files import checked, read_lines
from tickwire.results.metrics import figures_of
from tickwire.results.results import Results, Rows
from tickwire.results.series import SavedSeries, units_of
from tickwire.results.stored import StoredRun, value_of
from tickwire.stats.ledger import Balance
from tickwire.stats.recorder import Label

if TYPE_CHECKING:
    import polars as pl

SUFFIXES = (".sca", ".vec")
Entry = tuple[Place, list[str]]

_TOKEN = re.compile(r'"((?:\\.|[^"\\])*)"|(\S+)')
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_LENGTHS = {"version": 2, "run": 2, "attr": 3, "itervar": 3, "field": 3, "statistic": 3}
_LENGTHS |= {"scalar": 4, "vector": 4}
_BODY = {"scalar", "statistic", "vector", "par"}
_UNUSED = {"config", "param", "bin", "file"}
_UNITLESS_FIELDS = {"count", "weights", "sqrsum", "sqrSumWeights", "weightedSqrSum"}
_USED_ATTRIBUTES = {"configname", "endreason", "iterationvars", "repetition", "seedset", "unit"}
# Windows' C libraries write 1.#INF, -1.#IND and 1.#QNAN, padded with zeros, or -nan(ind).
_WINDOWS_INF = r"(?i:1\.#INF0*(?:e\+0+)?)"
_WINDOWS_NAN = r"(?i:1\.#(?:IND|[QS]NAN)0*(?:e\+0+)?|nan\(\w*\))"
_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER = rf"[-+]?(?:{_DECIMAL}|(?i:inf(?:inity)?|nan)|{_WINDOWS_INF}|{_WINDOWS_NAN})"
_SAMPLE = rf"^\s*(?<id>\d+)\s+(?<event>-?\d+\s+)?(?<time>[-+]?{_DECIMAL})\s+(?<value>{_NUMBER})\s*$"


def read(file: Path) -> list[StoredRun]:
    """Return the runs of a file, with what the other file of the same name has on them."""
    scalars, vectors = (_beside(file, suffix) for suffix in SUFFIXES)
    lines = read_lines(scalars) if scalars.is_file() else _declarations(vectors)
    runs = []
    for name, (attributes, variables) in _headers(lines).items():
        # Before version 3, this was the only list of the iteration variables.
        listed = re.findall(r"\$(\w+)=(.*?)(?=, \$|$)", attributes.get("iterationvars", ""))
        texts = {key: text for key, text in listed if key != "repetition"} | variables
        parameters = {key: value_of(text) for key, text in texts.items()}
        outcome = {
            "config": attributes.get("configname", ""),
            "seed": _whole(attributes.get("seedset", "")),
            "reason": attributes.get("endreason"),
            **dict.fromkeys(["fingerprint", "time", "event_count"]),
        }
        repetition = _whole(attributes.get("repetition", "")) or 0
        load = partial(_load, scalars, vectors, name, outcome)
        runs.append(StoredRun(name, parameters, repetition, outcome, _Figures(load), load))
    if not runs:
        raise InputError("there is no run in it", Place(str(file)), "Is it a result file?")
    return runs


def _beside(file: Path, suffix: str) -> Path:
    spellings = [file.with_suffix(each) for each in (suffix, suffix.upper(), suffix.title())]
    return (
        file
        if file.suffix.lower() == suffix
        else next(filter(Path.is_file, spellings), spellings[0])
    )


class _Figures(UserDict[str, float | None]):
    """A run's figures, which take reading all its scalars and so wait until they are wanted."""

    def __init__(self, load: Callable[[], Results]) -> None:
        self._load = load

    @cached_property
    def data(self) -> dict[str, float | None]:  # type: ignore[override]
        return figures_of(self._load())


def _headers(lines: Iterable[tuple[Place, str]]) -> dict[str, tuple[dict[str, str], ...]]:
    """Return each run's attributes and iteration variables."""
    headers: dict[str, tuple[dict[str, str], ...]] = {}
    header = None
    for place, line in lines:
        keyword = _keyword(line)
        if keyword == "version" and _words(place, line)[1] not in ("1", "2", "3"):
            raise InputError(f"{line.strip()} is not known", place, "Export it as version 3")
        if keyword == "run":
            header = headers.setdefault(_words(place, line)[1], ({}, {}))
        elif keyword in _BODY:
            header = None
        elif header and keyword in ("attr", "itervar"):
            _, key, value, *_ = _words(place, line)
            header[keyword == "itervar"][key] = value
    return headers


def _load(scalars: Path, vectors: Path, run: str, outcome: dict[str, Any]) -> Results:
    columns = _scalars(_entries(read_lines(scalars), run) if scalars.is_file() else [])
    series = SavedSeries(partial(open_vectors, vectors, run) if vectors.is_file() else None)
    return Results(
        seed=outcome["seed"] or 0,
        time=math.nan,
        event_count=0,
        fingerprint="",
        reason=outcome["reason"] or "not recorded",
        ledger=Balance(0, 0, 0, 0),
        rows=Rows([], [], columns, series, {}),
    )


def _scalars(entries: Iterable[Entry]) -> tuple[list[str], list[str], list[float], list[str]]:
    modules: list[str] = []
    names: list[str] = []
    values: list[float] = []
    units: list[str] = []
    subject, statistic = 0, None  # the first row that an attribute is about, and its statistic
    for place, (keyword, *words) in entries:
        if keyword in _BODY:
            subject, statistic = len(names), words if keyword == "statistic" else None
        if keyword == "field" and statistic:
            words = [statistic[0], f"{statistic[1]}:{words[0]}", words[1]]
        elif keyword != "scalar":
            if keyword == "attr" and words[0] == "unit":
                for row in range(subject, len(names)):
                    has_none = statistic and names[row].rpartition(":")[2] in _UNITLESS_FIELDS
                    units[row] = "" if has_none else words[1]
            continue
        values.append(_number(words[2], place))
        modules.append(words[0])
        names.append(words[1])
        units.append("")
    return modules, names, values, units


def _number(text: str, place: Place) -> float:
    with suppress(ValueError):
        return float(text)
    if not re.fullmatch(_NUMBER, text):
        raise InputError(f"{text!r} is not a number", place)
    return float(re.sub(_WINDOWS_NAN, "nan", re.sub(_WINDOWS_INF, "inf", text)))


def open_vectors(file: Path, run: str | None = None) -> tuple[pl.LazyFrame, dict[str, str]]:
    """Return the series of one run, or of the file's only run, and their units."""
    import polars as pl

    declarations = list(_declarations(file))
    labels: list[tuple[object, ...]] = []
    described: list[Label] = []
    for place, (keyword, *words) in _entries(declarations, run):
        if keyword == "vector":
            if words[3:] not in ([], ["TV"], ["ETV"]) or not words[0].isdecimal():
                raise InputError("a vector needs a number, and the columns TV or ETV", place)
            labels.append((*words[:3], words[3:] == ["ETV"]))
            described.append(Label(words[1], words[2], ""))
        elif keyword == "attr" and words[0] == "unit" and labels:
            described[-1] = described[-1]._replace(unit=words[1])
    units = units_of(described)
    schema = {"id": str, "component": str, "name": str, "has_event": bool}
    samples = (
        _scan_lines(file)
        .filter(_is_of_run(declarations, run))
        .with_columns(pl.col("line").str.extract_groups(_SAMPLE).struct.unnest())
        .drop_nulls("id")
        .join(pl.LazyFrame(labels, schema, orient="row"), "id", "left", maintain_order="left")
    )
    misfits = samples.filter(pl.col("event").is_not_null().ne_missing(pl.col("has_event")))
    for number, line in misfits.select("number", "line").head(1).collect(engine="streaming").rows():
        raise _not_understood(Place(str(file), number), line)
    value = pl.col("value").str.replace(_WINDOWS_INF, "inf").str.replace(_WINDOWS_NAN, "nan")
    return samples.select("component", "name", pl.col("time").cast(float), value.cast(float)), units


def _is_of_run(declarations: list[tuple[Place, str]], run: str | None) -> pl.Expr:
    """Select a run's lines, as another run in the same file may number its vectors alike."""
    import polars as pl

    starts = [(place, line) for place, line in declarations if _keyword(line) == "run"]
    ends = [place.line for place, _ in starts[1:]] + [math.inf]
    spans = [
        pl.col("number").is_between(place.line, end)
        for (place, line), end in zip(starts, ends, strict=False)
        if run in (None, _words(place, line)[1])
    ]
    return pl.any_horizontal(False, *spans)


def _entries(lines: Iterable[tuple[Place, str]], run: str | None) -> Iterator[Entry]:
    """Yield the lines of one run, as words."""
    is_wanted = False
    for place, line in lines:
        keyword = _keyword(line)
        if keyword == "run":
            is_wanted = run in (None, _words(place, line)[1])
        elif is_wanted and keyword and keyword[0] != "#" and keyword not in _UNUSED:
            yield place, [keyword] if keyword == "par" else _words(place, line)


def _words(place: Place, line: str) -> list[str]:
    words = [bare or _unescaped(quoted) for quoted, bare in _TOKEN.findall(line)]
    least = _LENGTHS.get(words[0], math.inf)
    if len(words) < least or (len(words) > least and words[0] in ("scalar", "field")):
        raise _not_understood(place, line)
    if words[0] != "attr" or words[1] in _USED_ATTRIBUTES:
        checked(line, place)
    return words


def _not_understood(place: Place, line: str) -> InputError:
    hint = "Was the file cut short, or edited?"
    return InputError(f"cannot understand {line.strip()[:60]!r}", place, hint)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)


def _keyword(line: str) -> str:
    return (line.split(None, 1) or [""])[0]


def _whole(text: str) -> int | None:
    return int(text) if text.removeprefix("-").isdecimal() else None


def _declarations(file: Path) -> Iterator[tuple[Place, str]]:
    """Yield the lines of a .vec file that are not samples."""
    import polars as pl

    others = _scan_lines(file).filter(~pl.col("line").str.contains(_SAMPLE))
    lines = dict(others.collect(engine="streaming").iter_rows())
    # Polars hides the bytes that are not UTF-8, which `checked` has to see.
    if any("\ufffd" in line or "\0" in line for line in lines.values()):
        yield from (entry for entry in read_lines(file) if entry[0].line in lines)
    else:
        yield from ((Place(str(file), number), line) for number, line in lines.items())


def _scan_lines(file: Path) -> pl.LazyFrame:
    import polars as pl

    return pl.scan_csv(
        file,
        has_header=False,
        schema={"line": pl.String},
        separator="\x1f",
        quote_char=None,
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
        raise_if_empty=False,
        glob=False,
    ).with_row_index("number", 1)
