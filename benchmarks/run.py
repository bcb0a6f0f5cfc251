"""Runs the benchmarks beside their peers: all of them, or those whose files are named."""

import importlib
import sys

from harness import HERE, PeerMissingError

import tickwire as tw


def main(names):
    if not tw.compiled:
        sys.exit("tickwire is not compiled, so its speed would say nothing. Run `make` first.")
    names = names or sorted(file.stem.removeprefix("bench_") for file in HERE.glob("bench_*.py"))
    print("| Workload | tickwire | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for name in names:
        try:
            for row in importlib.import_module(f"bench_{name}").rows():
                target = "" if row.target is None else f"{row.target:g}x"
                if row.target is not None and row.ratio < row.target:
                    target += ", **missed**"
                print(
                    f"| {row.workload} | {row.ours} | {row.peer} | {row.ratio:.3g}x | {target} |",
                    flush=True,
                )
        except PeerMissingError as missing:
            print(f"| {name}: skipped | | install {missing} | | |")


if __name__ == "__main__":
    main(sys.argv[1:])
