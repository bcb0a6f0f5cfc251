"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from tickwire.kernel.errors import InputError, Place
from tickwire.study.model_file import typed_time

File = Annotated[
    Path, typer.Argument(help="An ini file, or a Python file with build(seed, **parameters).")
]
Config = Annotated[str | None, typer.Option("--config", "-c", help="The config of the ini file.")]
RunNumber = Annotated[int, typer.Option("--run", "-r", min=0, help="Which run of the config.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The seed, instead of the file's.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="The time limit, such as 10s.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="An ini line that goes before the file's, or a parameter of build().",
    ),
]
NedPath = Annotated[
    list[str] | None,
    typer.Option("--ned-path", "-n", metavar="FOLDERS", help="More folders of NED files."),
]
FaultsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A saved fault schedule, with its seed and time limit."),
]
OutputFolder = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for results.")
]


def time_from(text: str | None, option: str) -> str | None:
    try:
        return None if text is None else typed_time(text)
    except InputError as error:
        error.place = Place(option)
        raise
