"""`tickwire plot`."""

from pathlib import Path
from typing import Annotated

import typer

from tickwire.cli.failures import exit_statuses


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
    from tickwire.cli.plot import Wishes, fulfil

    with exit_statuses():
        fulfil(
            path,
            Wishes(
                metric, against, series, cdf, component, where or [], window, log,
                output, report, topology, config, settings or [],
            ),
        )  # fmt: skip
