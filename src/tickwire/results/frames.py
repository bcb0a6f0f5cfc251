"""The columns of each table of a run, and Polars frames of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from tickwire.stats.flow import FlowRow

if TYPE_CHECKING:
    import polars as pl

    from tickwire.results.results import Rows

SCHEMAS: dict[str, dict[str, type]] = {
    "flows": dict(zip(FlowRow._fields, [str] * 2 + [int] * 6 + [float] * 8, strict=True)),
    "drops": {"place": str, "reason": str, "count": int},
    "scalars": {"component": str, "name": str, "value": float, "unit": str},
    "outages": {"place": str, "start": float, "end": float},
}
SERIES_SCHEMA: dict[str, type] = {"component": str, "name": str, "time": float, "value": float}


def columns_of(rows: Rows, table: str) -> Sequence[Sequence[Any]]:
    if table == "scalars":
        return rows.scalars
    return list(zip(*getattr(rows, table), strict=True)) or [[] for _ in SCHEMAS[table]]


def fields_from(tables: dict[str, Sequence[Sequence[Any]]]) -> dict[str, Any]:
    """Undo `columns_of`: return each table as `Rows` holds it."""
    fields: dict[str, Any] = {
        table: list(zip(*columns, strict=True)) for table, columns in tables.items()
    }
    fields["flows"] = [FlowRow(*row) for row in fields["flows"]]
    fields["scalars"] = tuple(map(list, tables["scalars"]))
    return fields


def frame(table: str, columns: Iterable[Sequence[Any]]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(dict(zip(SCHEMAS[table], columns, strict=True)), SCHEMAS[table])


def lazy(frames: Callable[[], Iterator[pl.DataFrame]], schema: Any) -> pl.LazyFrame:
    """Return the frames as one, of which a query holds only what it asks for."""
    import polars as pl
    from polars.io.plugins import register_io_source

    def source(
        columns: list[str] | None, predicate: pl.Expr | None, limit: int | None, _batch: int | None
    ) -> Iterator[pl.DataFrame]:
        for rows in frames():
            if limit is not None:
                rows = rows.head(limit)
                limit -= len(rows)
            rows = rows if predicate is None else rows.filter(predicate)
            yield rows if columns is None else rows.select(columns)
            if limit == 0:
                return

    return register_io_source(source, schema=pl.Schema(schema))
