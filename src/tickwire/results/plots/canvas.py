"""What all plots share: the figure, its looks, and axes with units."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, LogLocator, MaxNLocator, NullFormatter

from tickwire.kernel.errors import InputError, Place
from tickwire.kernel.files import writing_to
from tickwire.results.prefixes import prefix_for

File = str | os.PathLike[str] | None
FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's, which stay apart for the colour-blind. Markers and dashes do so in print.
COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
MARKERS = "os^DvP*X"
DASHES = ["-", "--", "-.", ":"]
MOST_CURVES = 24
_SIZE = (5.6, 3.4)  # inches
_TITLES = {
    "cwnd": "congestion window",
    "delay_mean": "mean delay",
    "delay_p99": "99th percentile of delay",
    "end_to_end_delay": "delay",
    "fairness": "Jain's fairness index",
    "tcp_rtt": "round-trip time",
}
_UNIT_NAMES = {"bps": "bit/s"}
# Publishers refuse the Type 3 fonts that Matplotlib embeds by default.
_SAVING: Any = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "savefig.dpi": 200,
    "svg.hashsalt": "tickwire",
}


class Plot(Figure):
    """A Matplotlib figure that needs no pyplot, and shows itself in a notebook."""

    def savefig(self, fname: Any, **options: Any) -> None:
        with mpl.rc_context(_SAVING):
            super().savefig(fname, **options)

    def show(self, warn: bool = True) -> None:
        """Open it in a window, and wait until that is closed."""
        import matplotlib.pyplot as plt

        window = plt.figure(figsize=self.get_size_inches()).canvas
        window.figure = self
        self.set_canvas(window)
        plt.show()

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()


class _Scaled(Formatter):
    """Spells ticks in a multiple of their unit; on a linear axis all with as many decimals."""

    def __init__(self, size: float) -> None:
        self._size = size

    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x / self._size + 0.0:,.9g}"

    def format_ticks(self, values: list[float]) -> list[str]:
        sizes = [value / self._size for value in values]
        if len(sizes) > 1 and isinstance(self.axis, Axis) and self.axis.get_scale() == "linear":
            slack = abs(sizes[1] - sizes[0]) / 1000
            for decimals in range(9):
                if all(abs(round(size, decimals) - size) < slack for size in sizes):
                    return [f"{size:z,.{decimals}f}" for size in sizes]
        return [self(value) for value in values]


@contextmanager
def drawing(ax: Axes | None, file: File, log: str = "") -> Iterator[Axes]:
    """Yield the axes to draw on, which are new unless given, and save their figure afterwards."""
    if log not in ("", "x", "y", "xy"):
        raise InputError(f"log names axes, as 'x', 'y' or 'xy', not {log!r}")
    if file is not None:
        check_file(file)
    if ax is None:
        ax = Plot(figsize=_SIZE, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e5e5e5", linewidth=0.6)
    ax.set_axisbelow(True)
    yield ax
    if file is not None:
        with writing_to(Path(file)):
            figure_of(ax).savefig(file)


def check_file(file: str | os.PathLike[str]) -> None:
    if Path(file).suffix.lower()[1:] not in FORMATS:
        hint = f"End its name with .{', .'.join(FORMATS)}"
        raise InputError("this is not a name for a figure", Place(str(file)), hint)


def figure_of(ax: Axes) -> Figure:
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def verbatim(text: object) -> str:
    """Keep Matplotlib from reading a user's text as a formula."""
    return str(text).replace("$", r"\$")


def label_axis(axis: Axis, name: str, unit: str) -> None:
    """Name an axis and its unit, with a prefix that suits the data. The data keep their unit."""
    prefix, size = prefix_for(max(map(abs, axis.get_data_interval())), unit)
    shown = prefix.replace("u", "\N{MICRO SIGN}") + _UNIT_NAMES.get(unit, unit)
    name = _TITLES.get(name, name)
    name = name if ":" in name or "." in name else name.replace("_", " ")
    axis.set_label_text(verbatim(f"{name} ({shown})" if unit else name))
    axis.set_major_formatter(_Scaled(size))
    if isinstance(locator := axis.get_major_locator(), MaxNLocator):
        locator.set_params(steps=[1, 2, 5, 10])
    if axis.get_scale() == "log":
        low, high = axis.get_data_interval()
        axis.set_minor_formatter(NullFormatter())
        if 0 < high < 300 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def check_curves(count: int, most: int = MOST_CURVES) -> None:
    if count > most:
        hint = "Fix some parameters with where() or --where"
        raise InputError(f"{count} curves are too many to tell apart", hint=hint)


def add_legend(
    ax: Axes, entries: Sequence[tuple[Artist, str]], title: str = "", beside: bool = False
) -> None:
    """Put a short legend where there is room, and a long one beside the plot."""
    handles, labels = [entry[0] for entry in entries], [verbatim(entry[1]) for entry in entries]
    options: dict[str, Any] = {"fontsize": 8, "title_fontsize": 8, "title": verbatim(title) or None}
    if beside or len(entries) > 4:
        options |= {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        figure = figure_of(ax)
        if isinstance(figure, Plot):
            figure.set_figwidth(_SIZE[0] + 0.07 * min(60, max(map(len, labels))))
    ax.legend(handles, labels, edgecolor="none", **options)
