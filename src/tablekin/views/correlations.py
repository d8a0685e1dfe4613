"""The result of `correlate`, and its summary."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import polars as pl

from tablekin.correlation.findings import (
    CHANCE,
    FEW_ROWS,
    FEWEST_ROWS,
    RULED_OUT,
    UNDEFINED,
    UNLISTED,
    WEAK,
    Findings,
    ranked,
)
from tablekin.correlation.rows import Correlation, Method, Status
from tablekin.correlation.wording import determination
from tablekin.errors import NotFoundError, UsageError, require_positive
from tablekin.relations.wording import counted, listed
from tablekin.views.results import Results
from tablekin.views.summary import Section

if TYPE_CHECKING:
    from tablekin.views.pictures.markup import Html

SHOWN_PAIRS, SHOWN_TABLES, SHOWN_PAIRS_A_TABLE = 40, 20, 5
_HEADER = ("left", "right", "method", "value", "strength", "p", "rows", "note")
_REASONS = {
    WEAK: "below the threshold",
    RULED_OUT: "ruled out by a sample",
    CHANCE: "that could be chance",
    FEW_ROWS: f"with fewer than {FEWEST_ROWS} rows",
    UNDEFINED: "undefined",
    UNLISTED: "unchecked",
}


class Correlations(Results[Correlation]):
    """Pairs of columns, the strongest first.

    `method` and `threshold` are those that were used. `left_out` counts the measured pairs that are not among
    the rows, and `reasons` divides that count by why. `tables` names the tables that were measured.
    `complete` is False if a budget or Ctrl-C ended the work before every pair was exact.
    """

    def __init__(
        self,
        tables: Sequence[Findings],
        method: Method,
        threshold: float,
        notes: Iterable[str],
        *,
        of_lake: bool,
        complete: bool = True,
    ) -> None:
        rows, reasons = ranked(tables, threshold)
        self.method, self.threshold, self.complete = method, threshold, complete
        self.left_out, self.reasons = reasons.total(), dict(reasons)
        self._tables = {found.table: found for found in tables}
        self.tables = tuple(self._tables)
        nothing = "No correlated columns." if complete else "No correlated columns were found within the budget."
        summarise = (
            partial(_of_lake, nothing, {t.table: t.notes for t in tables}) if of_lake else partial(_of_table, nothing)
        )
        unsettled = sum(len(found.unsettled) for found in tables) if threshold else 0
        account = self._account(
            len(rows) - unsettled, unsettled, f" in {counted(len(tables), 'table')}" if of_lake else ""
        )
        super().__init__(rows, Correlation, summarise, (account, *notes))

    def matrix(self, table: str | None = None) -> pl.DataFrame:
        """The plain value of every measured pair, whatever the threshold; null where there is none.

        Under a budget, it holds estimates as well as exact values.

        It is square, with its rows in the order of its columns. Theil's U is that of the row given the column.
        The result for a lake needs the name of a `table`.
        """
        if table is None and len(self._tables) != 1:
            raise UsageError("A matrix belongs to one table, but this result covers a lake. Name the table.")
        if table is not None and table not in self._tables:
            raise NotFoundError.among(f"No table {table!r} was measured.", table, self._tables)
        names, values = self._tables[next(iter(self._tables)) if table is None else table].matrix()
        return pl.DataFrame([pl.Series(n, column, nan_to_null=True) for n, column in zip(names, values.T, strict=True)])

    def plot(self, table: str | None = None, *, columns: int = 40) -> "Html":
        """The `matrix` as a heat map, with like columns side by side. A notebook draws it; elsewhere it is HTML.

        Of a wider table, the `columns` with the strongest correlations are drawn.
        """
        from tablekin.views.pictures.heatmaps import heat_map

        require_positive("columns", columns)
        return heat_map(self.matrix(table), most=columns)

    def _account(self, kept: int, unsettled: int, where: str) -> str:
        pairs = kept + unsettled + self.left_out
        if not pairs and not self.complete:
            return "No pair was reached."
        if not pairs:
            return f"There is no pair of columns{where} that {self.method} can measure."
        account = f"Kept {kept:,} of {counted(pairs, 'pair')}{where}"
        account += f" (method {self.method}, threshold {self.threshold:g})."
        account += f" Listed {unsettled:,} more that the budget left open." if unsettled else ""
        parts = [f"{self.reasons[reason]:,} {words}" for reason, words in _REASONS.items() if reason in self.reasons]
        return f"{account} Left out {listed(parts)}; a threshold of 0 keeps them." if parts else account


def decimal(value: float | None) -> str:
    if value is None:
        return ""
    # Only a perfect value may look perfect.
    return f"{max(min(value, 0.999), -0.999) if abs(value) < 1 - 1e-11 else value: .3f}"


def _cells(row: Correlation, pairs: int) -> tuple[str, ...]:
    if pairs > 1 and row.note.startswith(determination(row.right, [""])):
        # Each of the pairs has its own method, p-value and rows.
        return row.left, row.right, "", decimal(row.value), decimal(row.strength).strip(), "", "", row.note
    p_value = "" if row.p_value is None else "<1e-99" if row.p_value < 1e-99 else f"{row.p_value:.2g}"
    value, strength, note = decimal(row.value) or row.status.value, decimal(row.strength).strip(), row.note
    if row.status is Status.ESTIMATED:
        interval = f"estimated, {decimal(row.low).strip()} to {decimal(row.high).strip()}"
        value, note = f"~{value.strip()}", f"{interval}; {note}" if note else interval
    rows = "" if row.status is Status.UNCHECKED else f"{row.rows:,}"
    return row.left, row.right, row.method.value, value, strength, p_value, rows, note


def _determines(row: Correlation) -> bool:
    return row.significant and row.note == determination(row.right, [row.left])


def _folded(rows: Sequence[Correlation]) -> Iterator[tuple[Correlation, int]]:
    """Rows to show, and how many each stands for. An id determines many columns, which takes one line to say."""
    determined: dict[str, list[str]] = {}
    for row in filter(_determines, rows):
        determined.setdefault(row.right, []).append(row.left)
    mutual = {
        (row.left, row.right) for row in rows if row.method is Method.THEIL and row.value == 1 and row.significant
    }
    shown = set()
    for row in rows:
        pair, reverse = (row.left, row.right), (row.right, row.left)
        if _determines(row):
            if lefts := determined.pop(row.right, None):
                left = row.left if len(lefts) == 1 else counted(len(lefts), "column")
                yield replace(row, left=left, note=determination(row.right, lefts)), len(lefts)
        elif pair not in mutual or reverse not in mutual:
            yield row, 1
        elif reverse not in shown:
            shown.add(pair)
            yield row, 2


def _section(rows: Sequence[Correlation], most: int | None, heading: str = "", notes: Sequence[str] = ()) -> Section:
    seen = rows if most is None else [row for row in rows if row.status is not Status.UNCHECKED]
    lines = [(row, 1) for row in rows] if most is None else list(islice(_folded(seen), most))
    hidden = len(seen) - sum(count for _, count in lines)
    more = [f"and {counted(hidden, 'more pair')}"] if hidden else []
    if unchecked := len(rows) - len(seen):
        more.append(f"{'and ' if seen else ''}{counted(unchecked, 'unchecked pair')}")
    detail = counted(len(seen), "pair") if heading else ""
    if not lines:
        return Section(heading, remarks=(*more, *notes))
    return Section(heading, detail, _HEADER, tuple(_cells(*line) for line in lines), (*more, *notes))


def _of_table(nothing: str, rows: Sequence[Correlation], full: bool) -> list[Section]:
    return [_section(rows, None if full else SHOWN_PAIRS) if rows else Section(remarks=(nothing,))]


def _of_lake(nothing: str, notes: dict[str, tuple[str, ...]], rows: Sequence[Correlation], full: bool) -> list[Section]:
    tables: dict[str, list[Correlation]] = {}
    for row in rows:
        tables.setdefault(row.table, []).append(row)
    shown = list(tables)[: None if full else SHOWN_TABLES]
    sections = [_section(tables[name], None if full else SHOWN_PAIRS_A_TABLE, name, notes[name]) for name in shown]
    if len(shown) < len(tables):
        sections.append(Section(remarks=(f"and {counted(len(tables) - len(shown), 'more table')}",)))
    return sections or _of_table(nothing, rows, full)
