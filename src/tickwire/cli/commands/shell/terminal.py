"""The prompt, with completion and history."""

import re
import rlcompleter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from tickwire.cli.commands.shell.paths import path_of
from tickwire.cli.commands.shell.session import COMMANDS, Session
from tickwire.cli.failures import exit_statuses, say
from tickwire.components.component import Component
from tickwire.kernel.errors import InputError


class ShellCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(self, document: Document, _event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor.lstrip()
        *before, word = line.split(" ")
        before = list(filter(None, before))
        choices: Iterable[str] = ()
        if before and before[0] in COMMANDS:
            with suppress(InputError):
                choices = self._arguments(before, word)
        else:
            word = re.split(r"[^\w.]", word)[-1]
            choices = [*(COMMANDS if word == line else ()), *self._python(word)]
        for choice in dict.fromkeys(choices):
            if choice.startswith(word):
                yield Completion(choice, -len(word), choice.rstrip("/").rpartition("/")[2])

    def _arguments(self, before: list[str], word: str) -> list[str]:
        command, paths = before[0], self._session.commands.paths
        if command == "help":
            return list(COMMANDS)
        if command in ("call", "set") and len(before) > 1:
            targets = paths.components(before[1])[:1]
            if command == "set":
                return [f"{name}=" for target in targets for name in target.parameters()]
            names = [(target, name) for target in targets for name in dir(type(target))]
            return [
                name
                for target, name in names
                if not name.startswith("_") and callable(getattr(type(target), name))
            ]
        if command == "connect" and word.startswith("-"):
            return ["-to", "-and", "-shared"]
        head = word[: word.rfind("/") + 1]
        choices = [head + name for name in paths.entries(paths.folder(head))]
        if command == "mkdir" and len(before) == 1:
            choices += [
                name
                for name, value in self._session.names.items()
                if isinstance(value, type) and issubclass(value, Component)
            ]
        return choices

    def _python(self, word: str) -> Iterable[str]:
        if not word:
            return ()
        completer = rlcompleter.Completer(self._session.python_names())
        return map(str, takewhile(bool, (completer.complete(word, state) for state in count())))


def interact(session: Session) -> None:
    prompt: PromptSession[str] = PromptSession(
        history=_history(), completer=ShellCompleter(session), complete_while_typing=False
    )
    print("Type help for the commands. Tab completes, and Ctrl-D leaves.")
    while not session.is_over:
        commands = session.commands
        try:
            line = prompt.prompt(f"t={commands.sim.now:g}s {path_of(commands.paths.here)}> ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        with suppress(typer.Exit), exit_statuses():
            session.execute(line)


def _history() -> History:
    file = Path(typer.get_app_dir("tickwire"), "shell_history")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    except OSError as error:
        say(f"note: the history will not be kept: {error}")
        return InMemoryHistory()
    return FileHistory(file)
