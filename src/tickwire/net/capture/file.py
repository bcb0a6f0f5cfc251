"""A file that is only ever added to, and that is open only while it is written."""

# Not compiled: it is off the hot path.

from pathlib import Path
from typing import Any

from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.names import numbered


class CaptureFile:
    """A copy of it, as in a branch, starts a file of its own with what the original had then."""

    def __init__(self, wanted: Path) -> None:
        self.wanted = wanted
        self.path: Path | None = None
        self._size = 0
        self._inherited: Path | None = None

    def append(self, data: bytes, overwrite: bool) -> None:
        try:
            if self.path is None:
                self.path = self._create(overwrite and self._inherited is None)
            with self.path.open("ab") as file:
                self._size += file.write(data)
        except OSError as error:
            cause = f"cannot write this capture: {error.strerror or error}"
            raise InputError(cause, Place(str(self.wanted)), "Choose another file") from None

    def _create(self, overwrite: bool) -> Path:
        wanted = self.wanted.absolute()
        wanted.parent.mkdir(parents=True, exist_ok=True)
        for path in map(wanted.with_stem, numbered(wanted.stem)):
            try:
                with path.open("wb" if overwrite else "xb") as file:
                    if self._inherited is not None:
                        with self._inherited.open("rb") as earlier:
                            while left := self._size - file.tell():
                                if not file.write(earlier.read(min(left, 1 << 20))):
                                    raise OSError(f"{self._inherited} has been cut short")
                break
            except FileExistsError:
                continue
        return path

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "path": None, "_inherited": self.path or self._inherited}
