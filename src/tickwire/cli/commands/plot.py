"""`tickwire plot`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from tickwire.cli import options
from tickwire.cli.failures import exit_statuses
from tickwire.kernel.errors import InputError
from tickwire.results.files import file_name
from tickwire.results.page import write_page
from tickwire.results.reading import read_results
from tickwire.results.report import report, show, study_report
from tickwire.results.results import Results
from tickwire.results.study import StudyResults
from tickwire.study.model_file import literal, open_file, split_setting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMES = 40
# By option, the kinds of plot that it has a say in.
_APPLIES_TO = {
    "against": ["metric"],
    "component": ["series", "cdf"],
    "window": ["series"],
    "log": ["metric", "cdf"],
    "output": ["metric", "series", "cdf", "topology"],
    "config": ["topology"],
    "settings": ["topology"],
}


class Wishes(NamedTuple):
    metric: str | None
    against: str | None
    series: str | None
    cdf: str | None
    component: str
    where: list[str]
    window: str | None
    log: str
    output: Path | None
    report: Path | None
    topology: Path | None
    config: str | None
    settings: list[str]


def plot(
    path: Annotated[
        Path, typer.Argument(help="Saved results; or an ini or Python file, for its topology.")
    ] = Path("results"),
    metric: Annotated[
        str | None,
        typer.Option("--metric", "-y", metavar="NAME", help="Plot this metric, with error bars."),
    ] = None,
    against: Annotated[
        str | None, typer.Option("--against", "-x", metavar="NAME", help="The metric's x axis.")
    ] = None,
    series: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Plot over time: throughput, queue_length, cwnd..."),
    ] = None,
    cdf: Annotated[
        str | None, typer.Option(metavar="NAME", help="Plot the distribution of a series: delay...")
    ] = None,
    component: Annotated[
        str, typer.Option(metavar="PATTERN", help="The components whose series are plotted.")
    ] = "**",
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Only the runs with this parameter or repetition."),
    ] = None,
    window: Annotated[
        str | None, typer.Option(metavar="TIME", help="The time that throughput is counted in.")
    ] = None,
    log: Annotated[str, typer.Option(metavar="x|y|xy", help="The logarithmic axes.")] = "",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A PNG, SVG or PDF. Default: NAME.png."
        ),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write an HTML page with the tables and usual plots."),
    ] = None,
    topology: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An ini or Python file whose topology the page shows."),
    ] = None,
    config: Annotated[
        str | None, typer.Option("--config", "-c", help="For a topology: the ini file's config.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="For a topology: as for run."),
    ] = None,
) -> None:
    """Plot saved results or a topology. With no option, list what can be plotted."""
    with exit_statuses():
        _fulfil(
            path,
            Wishes(
                metric, against, series, cdf, component, where or [], window, log,
                output, report, topology, config, settings or [],
            ),
        )  # fmt: skip


def _fulfil(path: Path, wishes: Wishes) -> None:
    if path.suffix in (".ini", ".py"):
        if wishes.metric or wishes.series or wishes.cdf or wishes.report or wishes.where:
            hint = "Run it, and name the folder of its results"
            raise InputError(f"{path} has no results, only a topology", hint=hint)
        wishes = wishes._replace(topology=path)
    _check(wishes)
    if wishes.topology and not wishes.report:
        file = wishes.output or Path("topology.png")
        _topology(wishes, file)
        print(f"Saved {file}")
        return
    results = read_results(path)
    if wishes.where:
        values = dict(split_setting(text, "--where") for text in wishes.where)
        results = _study(results).where(**{key: literal(text) for key, text in values.items()})
    figures = [("The topology", _topology(wishes, None))] if wishes.topology else []
    if name := wishes.metric or wishes.series or wishes.cdf:
        stem = file_name(f"{name}-cdf" if wishes.cdf else name)
        chosen = wishes.output or (None if wishes.report else Path(f"{stem}.png"))
        figures.append((name, _draw(results, wishes, chosen)))
        if chosen:
            print(f"Saved {chosen}")
    if wishes.report:
        write_page(results, wishes.report, figures)
        print(f"Saved {wishes.report}")
    elif not figures:
        _list(results)


def _check(wishes: Wishes) -> None:
    kinds = [kind for kind in ("metric", "series", "cdf", "topology") if getattr(wishes, kind)]
    if len(kinds) - bool(wishes.topology and wishes.report) > 1:
        raise InputError(
            f"--{kinds[0]} and --{kinds[1]} are two plots", hint="Ask for one at a time"
        )
    for option, needs in _APPLIES_TO.items():
        if getattr(wishes, option) not in (None, "", "**", []) and not set(needs) & set(kinds):
            flag = option.removesuffix("tings")
            raise InputError(f"--{flag} goes with --{' or --'.join(needs)}")


def _topology(wishes: Wishes, file: Path | None) -> Figure:
    from tickwire.viewer.figure import plot_topology

    assert wishes.topology is not None
    model = open_file(wishes.topology, wishes.config, wishes.settings).job().model
    model.initialize()  # which places what moves
    return plot_topology(model, file=file)


def _draw(results: Results | StudyResults, wishes: Wishes, file: Path | None) -> Figure:
    if wishes.metric:
        return _study(results).plot(wishes.metric, wishes.against, log=wishes.log, file=file)
    if isinstance(results, StudyResults) and len(results) == 1:
        results = results[0]
    if wishes.cdf:
        return results.plot_cdf(wishes.cdf, wishes.component, log=wishes.log, file=file)
    window = options.time_from(wishes.window, "--window")
    return results.plot_series(wishes.series or "", wishes.component, window=window, file=file)


def _study(results: Results | StudyResults) -> StudyResults:
    if isinstance(results, Results):
        hint = "Use --series or --cdf, or make a study with run --vary"
        raise InputError("this is a single run, which has no parameters to choose by", hint=hint)
    return results


def _list(results: Results | StudyResults) -> None:
    from tickwire.results.plots.series import names_of

    if isinstance(results, Results):
        show(report(results))
        choices = {"--series or --cdf": names_of(results)}
    elif results.runs:
        show(study_report(results))
        choices = {
            "--metric": list(dict.fromkeys([*results.figures, *results[0].rows.scalars[1]])),
            "--against or --where": results.parameters,
            "--series or --cdf": names_of(results[0]),
        }
    else:
        raise InputError("the study has no runs")
    print()
    for option, names in choices.items():
        more = ", ..." if len(names) > _MOST_NAMES else ""
        print(f"For {option}: {', '.join(names[:_MOST_NAMES]) or 'nothing'}{more}")
