"""Where runs are made, where their results go, and how many are enough."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tickwire.kernel.errors import InputError, Place
from tickwire.results.files import check_format

MAX_REPEATS = 1000


class Arrangements(NamedTuple):
    output: Path | None = None
    format: str = "parquet"
    overwrite: bool = False
    jobs: int | None = None
    cluster: Any = None
    files: Sequence[Path] = ()
    precision: Mapping[str, float] = {}
    max_repeats: int = MAX_REPEATS

    def check(self) -> None:
        check_format(self.format)
        if self.jobs is not None and self.cluster is not None:
            raise InputError("a cluster's workers decide how many runs go at once", hint="Drop -j")
        for name, count in [("jobs", self.jobs), ("max_repeats", self.max_repeats)]:
            check_count(name, count)
        if not isinstance(self.precision, Mapping):
            raise InputError("a precision needs its metric", hint='Write {"delay_mean": 0.02}')
        for metric, share in self.precision.items():
            if not 0 < share < 1:
                problem = f"the precision of {metric} lies between 0 and 1, not at {share}"
                raise InputError(problem, hint="For 2%, write 0.02")
        for file in self.files:
            if not file.is_file():
                raise InputError("there is no such file", Place(str(file)))


def check_count(name: str, count: Any) -> None:
    if count is not None and not (hasattr(count, "__index__") and count >= 1):
        raise InputError(f"{name} is a whole number from 1 up, not {count!r}")
