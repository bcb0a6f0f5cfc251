"""Finding NED files as people lay their projects out."""

import os
import re
from collections.abc import Callable, Container, Iterator
from itertools import islice
from pathlib import Path
from typing import Final

from tickwire.kernel.errors import Place
from tickwire.kernel.files import checked
from tickwire.scenario import limits
from tickwire.scenario.ned import NedFile, parse_ned
from tickwire.scenario.source import read_text
from tickwire.scenario.types import Site

_DEFINITION: Final = re.compile(r"\b(?:simple|module|network|channel)(?:interface)?\s+(\w+)")
_COMMENT: Final = "//.*"
_STRING_OR_COMMENT: Final = re.compile(r'"(?:\\.|[^"\\\n])*+"|//.*')


class NedFiles:
    """The NED files round an ini file. They are found and parsed only as far as needed."""

    def __init__(
        self, folder: Path, ned_path: list[Path], is_built_in: Callable[[str], bool]
    ) -> None:
        self._is_built_in = is_built_in
        self._rings = _rings(folder, ned_path)
        self._index: list[dict[str, list[Path]]] = []
        self._texts: dict[Path, str] = {}
        self._parsed: dict[Path, NedFile] = {}
        self._seen: set[Path] = set()

    def defining(self, name: str, near_only: bool = False) -> Iterator[list[Site]]:
        """Yield the top-level definitions of a name: first those beside the ini file."""
        for index in islice(self._indices(), 1 if near_only else None):
            files = [self._parse(path) for path in index.get(name, [])]
            files = [file for file in files if not self._is_built_in(f"{file.package}.{name}")]
            yield [Site(d, file) for file in files for d in file.definitions if d.name == name]

    def types_under(self, network: str, built_in: Container[str]) -> set[str]:
        """Return the last names of the types that a network is made of, at any depth."""
        found: set[str] = set()
        waiting = [network]
        while waiting:
            name = waiting.pop().rpartition(".")[2]
            rings = () if name in found or name in built_in else self.defining(name)
            found.add(name)
            definitions = [site.definition for site in next(filter(None, rings), [])]
            for definition in definitions:
                definitions += definition.inner_types
                found.update(inner.name for inner in definition.inner_types)
                waiting += definition.bases
                waiting += [s.type for s in definition.submodules if isinstance(s.type, str)]
        return found

    def names(self) -> list[str]:
        return [name for index in self._indices() for name in index]

    def nearest_files(self) -> list[NedFile]:
        """Parse the files beside the ini file, since a syntax error can hide a definition."""
        next(self._indices())
        return [self._parse(path) for path in self._nearest]

    def _indices(self) -> Iterator[dict[str, list[Path]]]:
        position = 0
        while position < len(self._index) or self._read_ring():
            yield self._index[position]
            position += 1

    def _read_ring(self) -> bool:
        ring = next(self._rings, None)
        if ring is None:
            return False
        if not self._index:
            self._nearest = ring
        index: dict[str, list[Path]] = {}
        for path in ring:
            if path.resolve() not in self._seen:
                self._seen.add(path.resolve())
                text = self._texts[path] = read_text(path)
                for name in set(_DEFINITION.findall(_STRING_OR_COMMENT.sub("", text))):
                    index.setdefault(name, []).append(path)
        self._index.append(index)
        return True

    def _parse(self, path: Path) -> NedFile:
        if path not in self._parsed:
            text = checked(self._texts[path], Place(str(path)), _COMMENT)
            self._parsed[path] = parse_ned(text, str(path))
        return self._parsed[path]


def _rings(folder: Path, ned_path: list[Path]) -> Iterator[list[Path]]:
    """Yield lists of NED files, ever farther from the ini file's folder."""
    yield _ned_files(folder, 1)
    for root in [*ned_path, folder, *project_folders(folder)]:
        yield _ned_files(root, limits.NED_FOLDERS)


def _ned_files(root: Path, most_folders: int) -> list[Path]:
    found: list[Path] = []
    for parent, folders, files in islice(os.walk(root), most_folders):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        found += [
            Path(parent, n) for n in sorted(files) if n.lower().endswith(".ned") and n[0] != "."
        ]
    return found


def project_folders(folder: Path) -> list[Path]:
    start = folder.resolve()
    for root in [start, *start.parents]:
        if (listing := root / ".nedfolders").is_file():
            lines = [line.strip() for line in read_text(listing).splitlines()]
            return [root / line for line in lines if line and line[0] not in "-#"]
    for root in [start, *start.parents]:
        if root.name == "simulations":
            return [root, root.parent / "src"]
    packages = [root for root in start.parents if (root / "package.ned").is_file()]
    return packages[-1:]
