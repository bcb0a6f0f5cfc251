"""Runs the benchmarks, all or those whose files are named, and prints their tables as Markdown."""

import importlib
import importlib.metadata
import os
import platform
import re
import sys
import time
import traceback

import tables
from harness import HERE, Comparison, PeerMissingError, run_process

import tickwire as tw

FIRST = ["wide", "wired", "tcp", "wireless", "hosts", "components", "rounds"]


def machine():
    processor = re.search(r"Model name:\s*(.*)", run_process("lscpu", env={"LC_ALL": "C"})[0])[1]
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return (
        f"The machine has {os.cpu_count()} {processor} cores, {system},\n"
        f"Python {platform.python_version()} and SimPy {importlib.metadata.version('simpy')}."
    )


def gather(names):
    """Return the rows of the named files, and what went wrong."""
    rows, problems, began = [], [], time.monotonic()
    for name in names:
        try:
            for row in importlib.import_module(f"bench_{name}").rows():
                rows.append(row)
                print(f"{time.monotonic() - began:4.0f} s  {row.workload}", file=sys.stderr)
                if isinstance(row, Comparison) and not row.is_fair:
                    works = f"we delivered {row.ours.work:g}, and {row.peer} {row.theirs.work:g}"
                    problems.append(f"{row.workload}: left out, as {works}")
        except PeerMissingError as missing:
            problems.append(f"{name}: cut short, as it needs {missing}")
        except Exception:  # the other files' rows are still worth having
            problems.append(f"{name}: {traceback.format_exc()}")
    return rows, problems


def main(names):
    files = sorted(file.stem.removeprefix("bench_") for file in HERE.glob("bench_*.py"))
    if unknown := [name for name in names if name not in files]:
        sys.exit(f"There is no benchmark {unknown[0]!r}. Choose from {', '.join(files)}.")
    if not tw.compiled:
        sys.exit("tickwire is not compiled, so its speed would say nothing. Run `make` first.")
    measured_on = machine()
    rows, problems = gather(names or dict.fromkeys(FIRST + files))
    blocks = [
        "<!-- README.md: the table under Speed -->",
        tables.headlines(rows),
        "<!-- docs/performance.md: the section Results -->",
        "## Results",
        measured_on,
        "### Against peers",
        tables.comparisons(rows),
        "### Without a peer",
        tables.figures(rows, is_main=True),
        "<!-- Further figures, which no page shows -->",
        tables.figures(rows, is_main=False),
    ]
    print(*blocks, sep="\n\n")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
