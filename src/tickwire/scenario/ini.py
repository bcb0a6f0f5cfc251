"""Ini files: their includes, their sections and the order in which a config searches them."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Final, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput

from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.files import read_text
from tickwire.scenario import limits
from tickwire.scenario.source import make_parser, syntax_error

GENERAL: Final = "General"

_ABSTRACT: Final = ("abstract", "abstract-config")
_BACKSLASH_BREAK: Final = re.compile(r"\\[ \t]*\n")
_COMMENT: Final = r"#(?:\\\n|.)*"
_STRING_OR_COMMENT: Final = re.compile(r'("(?:\\.|[^"\\])*")|#.*')


class Entry(NamedTuple):
    key: str
    text: str
    place: Place
    section: str


class _IniBuilder(Transformer[Token, Any]):
    def _tokens(self, items: list[Any]) -> list[Any]:
        return items

    file = section = include = entry = _tokens


@cache
def _parser() -> Lark:
    return make_parser(["ini"], ["file"], _IniBuilder())


class IniFile:
    """The sections of an ini file and of the files that it includes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sections: dict[str, list[Entry]] = {GENERAL: []}
        self._orders: dict[str, list[str]] = {GENERAL: [GENERAL]}
        self.files: list[Path] = []  # the file itself, then what it includes
        self._read(path, GENERAL, (), None)

    def _read(
        self, path: Path, section: str, open_files: tuple[Path, ...], at: Place | None
    ) -> None:
        text, file = read_text(path, at, comment=_COMMENT) + "\n", str(path)
        if path.resolve() in open_files:
            raise InputError(f"{path} includes itself", at, "Remove one of the include lines")
        self.files.append(path)
        limits.check(len(open_files), limits.INCLUDE_DEPTH, "includes inside includes", at)
        limits.check(len(self.files), limits.INCLUDES, "included files", at)
        headings: set[str] = set()
        for token, *value in _lines(text, file):
            place = Place(file, token.line)
            if token.type == "KEY":
                key = re.sub(r"\s*\\\n\s*", "", token)
                self.sections[section].append(Entry(key, _clean(value[0]), place, section))
            elif token.type == "INCLUDE":
                name = token.removeprefix("include").strip().replace("\\", "/")
                self._read(path.parent / name, section, (*open_files, path.resolve()), place)
            else:
                section = re.sub(r"^Config\s+", "", token[1:-1].strip())
                if not re.fullmatch(r"[\w@-]+", section):
                    hint = "Use letters, digits, '_' and '-', as in [Config Fast-2]"
                    raise InputError(f"{token} is not a valid heading", place, hint)
                if section in headings:
                    raise InputError(f"{token} appears twice", place, "Join or rename the two")
                headings.add(section)
                self.sections.setdefault(section, [])

    @property
    def configs(self) -> list[str]:
        """The named configs."""
        return [name for name in self.sections if name != GENERAL]

    def runnable_configs(self) -> list[str]:
        """Return the configs that name a network and are not abstract."""
        return [
            name
            for name, own in self.sections.items()
            if not any(line.key in _ABSTRACT and line.text == "true" for line in own)
            and any(line.key == "network" for line in self.entries(name))
        ]

    def is_extended(self, config: str) -> bool:
        return any(config in self._order(name, ())[1:] for name in self.sections)

    def entries(self, config: str) -> list[Entry]:
        """Return the lines that a config sees, in the order in which they are tried."""
        self._require(config, Place(str(self.path)))
        return [entry for name in self._order(config, ()) for entry in self.sections[name]]

    def _require(self, config: str, place: Place) -> None:
        if config not in self.sections:
            hint = did_you_mean(config, self.sections) or f"The file has {', '.join(self.sections)}"
            raise InputError(f"there is no config {config!r}", place, hint)

    def _order(self, config: str, heirs: tuple[str, ...]) -> list[str]:
        """Return a config and its ancestors in C3 order, as Python orders base classes."""
        if config in self._orders:
            return self._orders[config]
        line = next((entry for entry in self.sections[config] if entry.key == "extends"), None)
        if line is None:
            return [config, GENERAL]
        if config in heirs:
            raise InputError(f"config {config} extends itself", line.place, "Break the circle")
        limits.check(len(heirs), limits.SECTION_DEPTH, "configs that extend another", line.place)
        parents = line.text.replace(",", " ").split() or [GENERAL]
        for parent in parents:
            self._require(parent, line.place)
        queues = [*(self._order(parent, (*heirs, config)) for parent in parents), parents]
        order = [config]
        while queues:
            free = (head for head, *_ in queues if not any(head in queue[1:] for queue in queues))
            if (chosen := next(free, None)) is None:
                problem = f"the parents of config {config} have no consistent order"
                raise InputError(problem, line.place, "List a config before those that it extends")
            order.append(chosen)
            queues = [rest for queue in queues if (rest := [n for n in queue if n != chosen])]
        self._orders[config] = order
        return order


def _lines(text: str, file: str) -> Any:
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        found = syntax_error(error, _parser(), text, file)
        line = text.split("\n")[max(error.line, 1) - 1].strip()
        if line.startswith((";", "//")):
            found.hint = "Start a comment with '#'"
        elif line.startswith("["):
            found.hint = "Write a heading alone on its line, as in [Config Name]"
        elif line.count('"') % 2:
            found.hint = "Close the string on the same line"
        else:
            found.hint = "Write a line as key = value"
        raise found from None


def _clean(value: str | None) -> str:
    joined = _BACKSLASH_BREAK.sub("", value or "")
    return (_STRING_OR_COMMENT.sub(r"\1", joined) if "#" in joined else joined).strip()
