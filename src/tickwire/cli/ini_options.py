"""The options that add lines to an ini file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tickwire.study.model_file import split_setting

Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="An ini line that goes before the file's."),
]
NedPath = Annotated[
    list[str] | None,
    typer.Option("--ned-path", "-n", metavar="FOLDERS", help="More folders of NED files."),
]


def ini_settings(settings: list[str] | None, ned_path: list[str] | None) -> dict[str, str]:
    lines = dict(map(split_setting, settings or []))
    written = [
        name for names in ned_path or [] for name in names.replace(os.pathsep, ";").split(";")
    ]
    if written:
        lines["ned-path"] = ";".join(str(Path(name).absolute()) for name in written)
    return lines
