"""Writes the benchmarks' rows as the Markdown tables of README.md and docs/performance.md."""

from harness import Comparison, Figure, Headline

TIMES = "\N{MULTIPLICATION SIGN}"


def number(value, digits=3):
    value = float(f"{value:.{digits}g}")
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value:,g}"


def times(ratio):
    return number(ratio, 2) + TIMES


def verdict(target, is_missed):
    return f"{target}, missed" if is_missed else target


def comparison_cells(row):
    def shown(sample):
        if row.unit is None:
            return f"{number(sample.seconds)} s"
        return f"{number(sample.rate)} {row.unit}/s"

    target = "" if row.target is None else verdict(times(row.target), row.ratio < row.target)
    peer = f"{row.peer} {shown(row.theirs)}"
    return row.workload, shown(row.ours), peer, times(row.ratio), target


def figure_cells(row):
    target = ""
    if row.at_least is not None:
        target = verdict(f"at least {number(row.at_least)}", row.value < row.at_least)
    elif row.at_most is not None:
        target = verdict(f"at most {number(row.at_most)}", row.value > row.at_most)
    return row.workload, f"{number(row.value)} {row.unit}", target


def table(heading, rule, rows):
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, *rows)]
    return "\n".join([lines[0], rule, *lines[1:]])


def fair_comparisons(rows):
    return [row for row in rows if isinstance(row, Comparison) and row.is_fair]


def headlines(rows):
    def cells():
        for headline in Headline:
            if under := [row for row in fair_comparisons(rows) if row.headline is headline]:
                ratios = [row.ratio for row in under]
                ends = dict.fromkeys([times(min(ratios)), times(max(ratios))])
                yield headline.value, under[0].peer, " to ".join(ends)

    return table(["Workloads", "Peer", "tickwire's speed"], "|---|---|--:|", cells())


def comparisons(rows):
    heading = ["Workload", "tickwire", "Peer", "Ratio", "Target"]
    return table(heading, "|---|--:|--:|--:|---|", map(comparison_cells, fair_comparisons(rows)))


def figures(rows, is_main):
    chosen = [row for row in rows if isinstance(row, Figure) and row.is_main == is_main]
    return table(["Workload", "tickwire", "Target"], "|---|--:|---|", map(figure_cells, chosen))
