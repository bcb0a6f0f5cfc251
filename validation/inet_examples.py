"""Runs the configs of an INET 4.5.4 checkout, and prints what came of them.

    python validation/inet_examples.py INET_FOLDER              the figures, then the count
    python validation/inet_examples.py INET_FOLDER --only tcp   the figures of matching rows

With --omnetpp FOLDER, the count takes in a checkout of OMNeT++ 6 too.
INET's folder may also be given in $INET_ROOT. Without one there is nothing to do.
"""

import argparse
import contextlib
import csv
import io
import os
import statistics
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from tickwire import InputError
from tickwire.results.omnetpp import INET_NAMES
from tickwire.scenario import Scenario
from tickwire.scenario.ini import IniFile
from tickwire.scenario.ned import parse_ned
from tickwire.scenario.problems import each_of
from tickwire.scenario.source import read_text

REFERENCE = Path(__file__).parent.parent / "tests" / "reference" / "inet-examples.csv"
SECONDS, SEEDS = 20, 5
TOLERANCE, TCP_TOLERANCE = 0.02, 0.10


def run_briefly(net, wall_time=None):
    limit = net.sim.time_limit
    with contextlib.redirect_stdout(io.StringIO()):  # what pings print
        return net.run(until=SECONDS if limit is None else min(limit, SECONDS), wall_time=wall_time)


def figures(run, seed):
    """Return the bytes that all applications received, the ping replies, and whether TCP ran."""
    results = run_briefly(run.build(seed))
    totals, models = Counter(), results.rows.models
    for path, name, value, _ in zip(*results.rows.scalars, strict=True):
        statistic = name.partition(":")[0]
        renamed = [INET_NAMES.get(model, {}) for model in models.get(path, ())]
        if ".app[" in path and all(names.get(statistic, statistic) for names in renamed):
            totals[name] += value
    uses_tcp = any("Tcp" in model for names in models.values() for model in names)
    return totals["packet_received:bytes"], totals["ping_rx_seq:count"], uses_tcp


def agrees(ours, low, high, tolerance):
    if low == high:
        return abs(ours - low) <= tolerance * low
    return low - (high - low) <= ours <= high + (high - low)


def compare(inet, row):
    """Return our cells of the table for one row of the reference."""
    settings = {"**.vector-recording": False}
    run = Scenario(inet / row["ini"], row["config"], settings).runs()[0]
    ranges = [
        (float(row[f"{name}_min"]), float(row[f"{name}_max"])) if row[f"{name}_min"] else None
        for name in ("bytes", "pings")
    ]
    is_random = any(bounds and bounds[0] != bounds[1] for bounds in ranges)
    samples = [figures(run, seed) for seed in range(SEEDS if is_random else 1)]
    *means, uses_tcp = (statistics.mean(column) for column in zip(*samples, strict=True))
    cells, tolerance = [], TCP_TOLERANCE if uses_tcp else TOLERANCE
    for ours, bounds in zip(means, ranges, strict=True):
        theirs = " to ".join(f"{bound:,.0f}" for bound in sorted(set(bounds or ())))
        cells += [f"{ours:,.0f}", theirs]
    checks = [agrees(m, *b, tolerance) for m, b in zip(means, ranges, strict=True) if b]
    return [*cells, "DIFFERS" if not all(checks) else "agrees" if checks else "runs"]


def print_figures(inet, only):
    print("| File | Config | Bytes | INET | Pings | INET | |\n|---|---|--:|--:|--:|--:|---|")
    verdicts = Counter()
    with REFERENCE.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["kind"] == "wired" and only in f"{row['ini']} {row['config']}":
                try:
                    cells = compare(inet, row)
                except InputError as error:
                    print(error, file=sys.stderr)
                    cells = ["", "", "", "", "REFUSED"]
                verdicts[cells[-1].lower()] += 1
                name = row["ini"].removesuffix("/omnetpp.ini")
                print(f"| {name} | {row['config']} | {' | '.join(cells)} |", flush=True)
    print(f"\n{', '.join(f'{verdict}: {count}' for verdict, count in verdicts.items())}\n")


def outcomes(path, wall_time):
    """Yield each config of an ini file, with its refusal or None. Any other error is ours."""
    try:
        configs = IniFile(path).runnable_configs()
    except InputError as error:
        yield "", error
        return
    for config in configs:
        try:
            run = Scenario(path, config, {"**.vector-recording": False}).runs()[0]
            run_briefly(run.build(), wall_time)
        except InputError as error:
            yield config, error
        else:
            yield config, None


def print_syntax(checkouts):
    print("| Checkout | NED and ini files | Parsed | Invalid |\n|---|--:|--:|--:|")
    for checkout in checkouts:
        paths, invalid = sorted([*checkout.rglob("*.ned"), *checkout.rglob("*.ini")]), 0
        for path in paths:
            try:
                IniFile(path) if path.suffix == ".ini" else parse_ned(read_text(path), str(path))
            except InputError as error:
                print(error, file=sys.stderr)
                invalid += 1
        print(f"| {checkout.name} | {len(paths):,} | {len(paths) - invalid:,} | {invalid} |")
    print()


def print_count(folders, wall_time, is_verbose):
    print("| Folder | Configs | Run | Refused |\n|---|--:|--:|--:|")
    for folder in folders:
        counts = Counter()
        for path in sorted(folder.rglob("*.ini")):
            for config, refusal in outcomes(path, wall_time):
                counts[refusal is None] += 1
                if is_verbose:
                    reasons = each_of(refusal) if refusal else []
                    print(path, config, *reasons or ["runs"], sep="\n  ", file=sys.stderr)
        name = f"{folder.parent.name}/{folder.name}"
        print(f"| {name} | {counts.total()} | {counts[True]} | {counts[False]} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("inet", nargs="?", type=Path, default=os.environ.get("INET_ROOT"))
    parser.add_argument("--omnetpp", type=Path, help="a checkout of OMNeT++, for its samples")
    parser.add_argument("--only", help="compare only the rows whose file or config has this text")
    parser.add_argument("--count", action="store_true", help="print only the count")
    parser.add_argument("--wall-time", type=float, default=0.2, help="seconds for a counted run")
    parser.add_argument("--verbose", action="store_true", help="list each config and its refusals")
    options = parser.parse_args()
    if options.inet is None:
        print("inet_examples: skipped, as INET_ROOT names no checkout of INET", file=sys.stderr)
        return
    warnings.simplefilter("ignore")
    inet = options.inet.resolve()
    checkouts, folders = [inet], [inet / name for name in ("examples", "showcases", "tutorials")]
    if options.omnetpp:
        checkouts.append(options.omnetpp.resolve())
        folders.append(checkouts[-1] / "samples")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        if not options.count:
            print_figures(inet, options.only or "")
        if options.only is None:
            print_syntax(checkouts)
            print_count(folders, options.wall_time, options.verbose)


if __name__ == "__main__":
    main()
