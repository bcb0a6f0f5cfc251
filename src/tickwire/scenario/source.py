"""Parsing users' files, with errors that say where."""

import os
import re
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Final

from lark import Lark, Transformer, UnexpectedInput, UnexpectedToken

from tickwire.kernel import files
from tickwire.kernel.errors import InputError, Place, did_you_mean

_SURELY_MISSPELT: Final = 0.85  # difflib's likeness; sendIntervall has 0.96, destAddr 0.76
_SHORT_WORD: Final = 4
_WORD: Final = re.compile(r"\w{1,40}|[-<>]{1,4}|.", re.DOTALL)
_TERMINAL_WORDS: Final = {
    "NAME": "a name",
    "NUMBER": "a value",
    "PROPERTY": "a @property",
    "ARROW": "an arrow such as <-->",
    "KEY": "a line such as key = value",
    "SECTION": "a heading such as [Config Name]",
    "_LIKE": "'> like'",
    "_NEWLINE": "the end of the line",
}


def read_text(path: Path) -> str:
    """Return a file's text to search in. It has to be `checked` before a value is taken from it."""
    return files.decode(files.read_bytes(path), path)


def located(error: InputError, place: Place, subject: str = "") -> InputError:
    """Return `error` as it is if it has a place, or else said of `subject` at `place`."""
    if error.place is not None:
        return error
    error.place = place
    if subject:
        error.cause = f"{subject}: {error.cause}"
    return error


def misspelt(word: str, candidates: Iterable[str]) -> str:
    """Return the candidate that `word` is surely a slip for, or ""."""
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    near = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=_SURELY_MISSPELT)
    near += [other for other in by_lower_case if _is_swap(word.lower(), other)]
    return by_lower_case[near[0]] if near else ""


def _is_swap(a: str, b: str) -> bool:
    """Tell whether two neighbouring letters changed places, which difflib counts as two slips."""
    swaps = (a[:n] + a[n + 1] + a[n] + a[n + 2 :] for n in range(len(a) - 1))
    return len(a) == len(b) > _SHORT_WORD and b in swaps


def make_parser(grammars: list[str], starts: list[str], builder: Transformer[Any, Any]) -> Lark:
    """Return an LALR parser for the named .lark files, joined."""
    here = Path(__file__).parent
    grammar = "".join((here / f"{name}.lark").read_text(encoding="utf-8") for name in grammars)
    cache = _cache_file(grammars[0])
    return Lark(grammar, parser="lalr", start=starts, transformer=builder, cache=cache)


def _cache_file(name: str) -> str | bool:
    """Lark's cache is a pickle, so it is used only in a folder that nobody else can write."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tickwire"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError, RuntimeError:
        return False
    if sys.platform != "win32" and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        return False
    return str(folder / f"{name}.{sys.implementation.cache_tag}.lark-cache")


def syntax_error(error: UnexpectedInput, parser: Lark, text: str, file: str) -> InputError:
    """Put Lark's complaint about `text` into a user's words."""
    token = error.token if isinstance(error, UnexpectedToken) else None
    position = len(text) if token is not None and token.type == "$END" else error.pos_in_stream or 0
    ahead = _WORD.match(text, position)
    word = ahead[0] if ahead else ""
    found = "end of the line" if word == "\n" else repr(word) if word else "end of the text"
    state: Any = getattr(error, "interactive_parser", None)
    expected = _spell(state.accepts() if state else set(), parser)
    hint = did_you_mean(word, (choice.strip("'") for choice in expected if choice[0] == "'"))
    before = text[:position]
    if word in ('"', "'"):
        hint = "Close the string on the same line"
    elif len(word) == 1 and not word.isascii():
        hint = "Type it again as a plain ASCII character"
    elif "';'" in expected and not before.rpartition("\n")[2].strip():
        hint = "Is a ';' missing at the end of the statement before it?"
    elif not hint and expected:
        hint = f"Expected {' or '.join(expected[:8])}"
    return InputError(f"syntax error: unexpected {found}", Place(file, max(error.line, 1)), hint)


def _spell(terminals: set[str], parser: Lark) -> list[str]:
    if "NUMBER" in terminals:
        return [_TERMINAL_WORDS["NUMBER"]]
    patterns = {terminal.name: terminal.pattern for terminal in parser.terminals}
    return sorted(
        _TERMINAL_WORDS.get(name) or repr(patterns[name].value)
        for name in terminals
        if name in _TERMINAL_WORDS or (name in patterns and patterns[name].type == "str")
    )
