"""Reads a line as a command or as Python, and carries it out."""

import inspect
import re
import shlex
from collections.abc import Iterable
from typing import Any

import tickwire
from tickwire.cli.commands.shell.commands import Commands
from tickwire.kernel.errors import InputError, Place, did_you_mean
from tickwire.kernel.signatures import signature_of
from tickwire.study.model_file import literal

COMMANDS = {
    name: inspect.cleandoc(method.__doc__ or "").split("\n", 1)
    for name, method in vars(Commands).items()
    if not name.startswith("_")
} | {
    "help": ["help [COMMAND]", "Show all commands, or one."],
    "exit": ["exit", "Leave, as Ctrl-D does."],
}
"""By name, each command's usage and meaning."""

_MORE_HELP = """
Paths   a/b  /a  ..  a/out@ (a port)  a/0@up  n*  n0-3  a,b  .../queue (at any depth)
Python  Any other line, or one after !. It has tw, sim, model, here, the file's names
        and the top components. sim['a.b'] is any component."""
_KEYWORD = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
# `run = 3`, `set(a)` and `step + 1` are Python.
_COMMAND = re.compile(r"(\w+)(?:$|\s+(?![-+*/]?= |[-+] ))")


class Session:
    def __init__(self, model: Any, names: dict[str, Any]) -> None:
        self.is_over = False
        self.names = {**names, "tw": tickwire, "model": model}
        self.commands = Commands(model, self.names)
        self.names["sim"] = self.commands.sim
        self._lent: dict[str, Any] = {}

    def execute(self, line: str) -> None:
        line = line.strip()
        found = _COMMAND.match(line)
        if found and found[1] in COMMANDS:
            self._command(found[1], line[found.end() :])
        elif line and not line.startswith("#"):
            self._python(line.removeprefix("!").strip())

    def execute_script(self, lines: Iterable[str], file: str) -> None:
        """Stop at the first mistake, as what follows would build on it."""
        for number, line in enumerate(lines, 1):
            try:
                self.execute(line)
            except InputError as error:
                error.place = error.place or Place(file, number)
                raise
            except Exception as error:
                error.add_note(f"at {Place(file, number)}")
                raise
            if self.is_over:
                return

    def python_names(self) -> dict[str, Any]:
        """Return the names that Python lines have, with today's components among them."""
        for name, value in self._lent.items():
            if self.names.get(name) is value:
                del self.names[name]
        paths = self.commands.paths
        tops = {name: top for name, top in paths.parts_in(None).items() if name not in self.names}
        self._lent = {**tops, "here": paths.here or self.commands.model}
        self.names.update(self._lent)
        return self.names

    def _command(self, name: str, rest: str) -> None:
        try:
            words = shlex.split(rest, comments=True)
        except ValueError as error:
            raise InputError(str(error).lower()) from None
        if name == "exit":
            self.is_over = True
        elif name == "help":
            _help(words)
        else:
            pairs = [found for found in map(_KEYWORD.fullmatch, words) if found]
            keywords = {pair[1]: literal(pair[2]) for pair in pairs}
            arguments = [word for word in words if not _KEYWORD.fullmatch(word)]
            method = getattr(self.commands, name)
            try:
                signature_of(method).bind(*arguments, **keywords)
            except TypeError:
                raise InputError(f"usage: {COMMANDS[name][0]}") from None
            method(*arguments, **keywords)

    def _python(self, source: str) -> None:
        try:
            code = compile(source + "\n", "<shell>", "single")
        except SyntaxError as error:
            hint = did_you_mean("".join(source.split()[:1]), COMMANDS) or "Try help"
            raise InputError(f"this is no command, and no Python: {error.msg}", hint=hint) from None
        try:
            exec(code, self.python_names())
        except NameError as error:
            if error.name not in code.co_names:
                raise
            hint = did_you_mean(error.name or "", [*COMMANDS, *self.names]) or "Try help"
            raise InputError(f"there is no command or name {error.name!r}", hint=hint) from None


def _help(names: list[str]) -> None:
    for name in names:
        if name not in COMMANDS:
            raise InputError(f"there is no command {name!r}", hint=did_you_mean(name, COMMANDS))
        print("\n  ".join(COMMANDS[name]))
    if not names:
        print(*(f"{name:<11}{meaning}" for name, (_, meaning) in COMMANDS.items()), sep="\n")
        print(_MORE_HELP)
