"""The call that finds correlated columns: wiring only."""

import os
from collections.abc import Iterator
from numbers import Real
from typing import Any, Protocol, runtime_checkable

from tablekin.correlation.findings import Findings, find
from tablekin.correlation.opening import open_columns, open_table
from tablekin.correlation.planning import CATEGORIES
from tablekin.correlation.rows import Method
from tablekin.errors import NotFoundError, ReadError, UsageError
from tablekin.reading import places
from tablekin.reading.inputs import lake_sources, open_input
from tablekin.reading.settings import checked_options
from tablekin.reading.sources import Source, tables_of
from tablekin.reading.table import Options, RawTable
from tablekin.relations.wording import counted
from tablekin.views.correlations import Correlations
from tablekin.views.progress import progress_bar


@runtime_checkable
class _Lake(Protocol):
    """A `Lake`, without the cost of importing all that it needs."""

    def _sources(self) -> list[Source]: ...


def correlate(
    data: Any, method: str = "auto", threshold: float = 0.5, column: str | None = None, *, encoding: str | None = None
) -> Correlations:
    """The pairs of columns that move together, the strongest first.

    `data` is a file, a polars, pandas or Arrow frame, or a lake or folder, whose tables are taken one by one.
    `method` is `pearson`, `spearman`, `theil`, `eta` or `auto`, which picks by the columns' kinds. A pair is kept
    if its strength reaches `threshold` and it stands out from chance; `threshold=0` keeps every pair.
    With `column`, only the pairs that hold that column are measured.
    """
    if not isinstance(method, str) or method not in list(Method):
        raise UsageError(f"method must be one of {', '.join(Method)}, not {method!r}.")
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise UsageError(f"threshold must be a number from 0 to 1, not {threshold!r}.")
    if not isinstance(column, str | None):
        raise UsageError(f"column must be a column's name, not {column!r}.")
    chosen, threshold = Method(method), float(threshold)
    options = checked_options({"encoding": encoding})
    if (sources := _sources_of(data, options)) is not None:
        tables, notes = _of_lake(sources, chosen, threshold, column)
        return Correlations(tables, chosen, threshold, notes, of_lake=True)
    found = _of_table(
        open_table(open_input(data, options=options) if _is_location(data) else data), chosen, threshold, column
    )
    return Correlations([found], chosen, threshold, found.notes, of_lake=False)


def _is_location(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def _sources_of(data: Any, options: Options) -> list[Source] | None:
    """The sources of a lake, or None for one table."""
    if isinstance(data, _Lake):
        return [source.overridden(options) for source in data._sources()]
    if _is_location(data) and places.is_lake(data):
        return lake_sources(places.place_at(data), options)
    return None


def _tables_of(sources: list[Source]) -> Iterator[tuple[str, RawTable | ReadError]]:
    with progress_bar("Correlating") as advance:
        for done, source in enumerate(sources):
            advance(done, len(sources))
            yield from tables_of(source)


def _of_table(raw: RawTable, method: Method, threshold: float, column: str | None) -> Findings:
    if column is not None and column not in raw.head.columns:
        raise NotFoundError.among(f"There is no column {column!r}.", column, raw.head.columns)
    with open_columns(raw) as columns:
        at = None if column is None else columns.names.index(column)
        if at is not None and columns.kinds[at] in CATEGORIES and method in (Method.PEARSON, Method.SPEARMAN):
            raise UsageError(
                f"{column!r} is a {columns.kinds[at]} column, which {method} cannot measure. Use auto or theil."
            )
        return find(raw.name, columns, method, threshold, at)


def _of_lake(
    sources: list[Source], method: Method, threshold: float, column: str | None
) -> tuple[list[Findings], list[str]]:
    tables, notes, lacking = [], [], 0
    seen: dict[str, None] = {}
    for name, raw in _tables_of(sources):
        try:
            if isinstance(raw, ReadError):
                raise raw
            seen |= dict.fromkeys(raw.head.columns)
            if column is None or column in raw.head.columns:
                tables.append(_of_table(raw, method, threshold, column))
            else:
                lacking += 1
        except (ReadError, UsageError) as error:
            notes.append(f"Skipped {name}: {str(error).rstrip('.')}.")
    if not seen and not notes:
        raise NotFoundError("There are no tables in the lake.")
    if column is not None and column not in seen:
        raise NotFoundError.among(f"No table has a column {column!r}.", column, seen)
    if lacking:
        notes.append(f"Skipped {counted(lacking, 'table')} with no column {column!r}.")
    return tables, notes
