"""Reading users' files: their size is limited, and their text is UTF-8.

A byte that is not UTF-8 is decoded to a lone surrogate, and refused by `checked` unless it is in a
comment. Old projects have their authors' names there in Latin-1.
"""

# Not compiled: it is off the hot path.

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Final

from tickwire.kernel import limits
from tickwire.kernel.errors import InputError, Place, did_you_mean

SOURCE_BYTES: Final = 16 * 2**20  # for what people write
DATA_BYTES: Final = 64 * 2**20  # for what programs write

_STRAY_BYTE: Final = re.compile("[\udc80-\udcff]")
_STRING: Final = r""""(?:\\[\s\S]|[^"\\\n])*+"|'(?:\\[\s\S]|[^'\\\n])*+'"""
_HINT: Final = "Save the file as UTF-8"


def read_text(
    path: Path,
    asked_at: Place | None = None,
    *,
    limit: int = SOURCE_BYTES,
    comment: str = "",
    may_be_pipe: bool = False,
) -> str:
    """Return a file's text. `asked_at` is the line that named it, and `comment` is `checked`'s."""
    data = read_bytes(path, asked_at, limit=limit, may_be_pipe=may_be_pipe)
    return checked(decode(data, path), Place(str(path)), comment)


def read_bytes(
    path: Path,
    asked_at: Place | None = None,
    *,
    limit: int = SOURCE_BYTES,
    may_be_pipe: bool = False,
) -> bytes:
    """Return a file's content, unpacked if its name ends in .gz."""
    with _opened(path, asked_at, may_be_pipe) as file:
        data: bytes = file.read(limit + 1)
    limits.check(len(data), limit, f"bytes in {path}", asked_at)
    return data


def read_lines(path: Path) -> Iterator[tuple[Place, str]]:
    """Yield the lines of a file of any size. Those that are used have yet to be `checked`."""
    name = str(path)
    with _opened(path, None, False) as file, _as_text(file) as lines:
        for number, line in enumerate(lines, 1):
            yield Place(name, number), _without_zeros(line, name, number)


def decode(data: bytes, file: Path | str) -> str:
    """Return text that has yet to be `checked`."""
    return _without_zeros(_as_text(io.BytesIO(data)).read(), str(file), 1)


def checked(text: str, place: Place, comment: str = "") -> str:
    """Refuse the bytes that were not UTF-8, except where the pattern `comment` matches."""
    if text.isascii() or not _STRAY_BYTE.search(text):
        return text
    if comment:
        pattern = re.compile(f"({_STRING})|{comment}", re.MULTILINE)
        text = pattern.sub(lambda found: found[1] or _STRAY_BYTE.sub("?", found[0]), text)
    if stray := _STRAY_BYTE.search(text):
        line = (place.line or 1) + text.count("\n", 0, stray.start())
        problem = f"this is not UTF-8 text: it has the byte 0x{ord(stray[0]) & 0xFF:02X}"
        raise InputError(problem, Place(place.file, line), _HINT)
    return text


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Refuse with the cause if what is inside cannot write this file or folder."""
    try:
        yield
    except OSError as error:
        cause = f"cannot write results here: {error.strerror or error}"
        raise InputError(cause, Place(str(path)), "Make room, or choose another place") from None


@contextmanager
def _opened(path: Path, asked_at: Place | None, may_be_pipe: bool) -> Iterator[Any]:
    try:
        if path.exists() and not (path.is_file() or (may_be_pipe and path.is_fifo())):
            raise InputError(f"{path} is not a file", asked_at)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"cannot unpack {path}: {error}", asked_at) from None
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError)
        others = (other.name for other in path.parent.glob("*")) if is_missing else ()
        hint = did_you_mean(path.name, others)
        raise InputError(f"cannot read {path}: {error.strerror}", asked_at, hint) from None


def _as_text(file: IO[bytes]) -> IO[str]:
    return io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")


def _without_zeros(text: str, file: str, first_line: int) -> str:
    if "\0" in text:
        place = Place(file, first_line + text.count("\n", 0, text.index("\0")))
        problem = "this is not UTF-8 text: it has zero bytes, as UTF-16 and binary files have"
        raise InputError(problem, place, _HINT)
    return text
