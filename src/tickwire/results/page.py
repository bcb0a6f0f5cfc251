"""Results as HTML: for a notebook, and as one page with its plots inside."""

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table

from tickwire.kernel.files import writing_to
from tickwire.results.journal import DESCRIPTION
from tickwire.results.metrics import UnitsError
from tickwire.results.report import failure_text, report, study_report
from tickwire.results.results import Results
from tickwire.results.stored import read_description
from tickwire.results.study import StudyResults

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2rem; font-size: 1.2rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: 1rem 0; }
th, td { padding: 0.2rem 0.7rem; border-bottom: 1px solid #e5e5e5; }
th { border-bottom-color: #222; }
figure { display: inline-block; vertical-align: top; margin: 0 1rem 1.5rem 0; }
figure img { height: 17.5rem; max-width: 100%; object-fit: contain; }
figcaption { color: #666; font-size: 0.85rem; }
pre { background: #f6f6f6; padding: 1rem; white-space: pre-wrap; overflow-wrap: anywhere; }
"""
_USUAL_SERIES = ("throughput", "queue_length", "cwnd")
_MOST_SERIES = 6


def fragment(results: Results | StudyResults) -> str:
    """Return the tables that a terminal shows."""
    if isinstance(results, Results):
        return _html(report(results))
    failures = f"<pre>{escape(failure_text(results.failures))}</pre>" if results.failures else ""
    return _html(study_report(results)) + failures


def _html(part: RenderableType) -> str:
    if isinstance(part, Group):
        return "".join(map(_html, part.renderables))
    if not isinstance(part, Table):
        return "".join(f"<p>{escape(line)}</p>" for line in str(part).splitlines())
    sides = [column.justify for column in part.columns]

    def row(tag: str, cells: Iterable[object]) -> str:
        pairs = zip(sides, map(str, cells), strict=True)
        texts = (f'<{tag} style="text-align:{side}">{escape(text)}</{tag}>' for side, text in pairs)
        return f"<tr>{''.join(texts)}</tr>"

    head = row("th", (column.header for column in part.columns))
    body = (row("td", cells) for cells in zip(*(c.cells for c in part.columns), strict=True))
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def write_page(
    results: Results | StudyResults, file: Path, more: Sequence[tuple[str, Figure]] = ()
) -> None:
    """Write the tables, `more` figures with their captions, and the usual plots."""
    text = _page(results, results.name if isinstance(results, StudyResults) else file.stem, more)
    with writing_to(file):
        file.write_text(text, encoding="utf-8")


def _page(results: Results | StudyResults, title: str, more: Sequence[tuple[str, Figure]]) -> str:
    if isinstance(results, StudyResults) and len(results) == 1 and not results.failures:
        results = results[0]
    plots = _run_plots(results) if isinstance(results, Results) else _study_plots(results)
    figures = "".join(_figure(caption, figure) for caption, figure in [*more, *plots])
    about = "" if isinstance(results, Results) else _about(results)
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>\n"
        f"{fragment(results)}\n{figures and '<h2>Plots</h2>'}{figures}\n{about}</html>\n"
    )


def _run_plots(results: Results, of: str = "") -> Iterator[tuple[str, Figure]]:
    from tickwire.results.plots.series import names_of

    recorded = names_of(results)
    usual = [name for name in _USUAL_SERIES if name in recorded]
    for name in usual or recorded[:_MOST_SERIES]:
        with suppress(UnitsError):  # nobody asked for this plot, so it must not cost the page
            yield f"{name} over time{of}", results.plot_series(name)
    if "delay" in recorded and not of:
        yield "The distribution of delay", results.plot_cdf()


def _study_plots(study: StudyResults) -> Iterator[tuple[str, Figure]]:
    from tickwire.results.plots.canvas import MOST_CURVES
    from tickwire.results.plots.metric import curve_count
    from tickwire.results.plots.series import names_of

    if not study.runs:
        return
    if study.varied and curve_count(study) <= MOST_CURVES:
        for metric in study.main_figures:
            yield f"{metric}: means with 95% confidence intervals", study.plot(metric)
    if "delay" in names_of(study[0]) and len(set(map(study.point, study.runs))) <= MOST_CURVES:
        yield "The distribution of delay, over all repetitions", study.plot_cdf()
    yield from _run_plots(study[0], f" in {study.runs[0].name}")


def _figure(caption: str, figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
    image = f'<img src="{source}" alt="{escape(caption)}">'
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


def _about(study: StudyResults) -> str:
    if study.folder is None or not (study.folder / DESCRIPTION).exists():
        return ""
    about = read_description(study.folder / DESCRIPTION)
    lines = "\n".join(
        f"{key}: {about[key]}" for key in ("command", "started", "tickwire", "python")
    )
    return f"<h2>How it was made</h2><pre>{escape(lines)}</pre>"
