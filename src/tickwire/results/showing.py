"""The plots and pages that one run and a study both have."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from tickwire.results.plots.canvas import File


class Showing:
    """Matplotlib is imported only when one of these is called. `file` is a PNG, SVG or PDF."""

    def plot_series(
        self: Any,
        name: str = "throughput",
        component: str = "**",
        *,
        window: float | str | None = None,
        file: File = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Plot a series of the matching components against time, with outages shaded.

        "throughput" is what applications receive in each `window`. A study shows the first run of
        each point.
        """
        from tickwire.results.plots import canvas, series

        with canvas.drawing(ax, file) as axes:
            series.draw_series(axes, self, name, component, window)
        return canvas.figure_of(axes)

    def plot_cdf(
        self: Any,
        name: str = "delay",
        component: str = "**",
        *,
        log: str = "",
        file: File = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Plot the distribution of a series' values, by component or by a study's point.

        `log` names the logarithmic axes: "x", "y" or "xy".
        """
        from tickwire.results.plots import canvas, series

        with canvas.drawing(ax, file, log) as axes:
            series.draw_cdf(axes, self, name, component, log)
        return canvas.figure_of(axes)

    def report(self: Any, file: str | os.PathLike[str]) -> None:
        """Write one HTML page with the tables and the usual plots."""
        from tickwire.results.page import write_page

        write_page(self, Path(file))

    def _repr_html_(self: Any) -> str:
        from tickwire.results.page import fragment

        return fragment(self)
