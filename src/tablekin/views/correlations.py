"""The result of `correlate`, and its summary."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import polars as pl

from tablekin.correlation.findings import CHANCE, FEW_ROWS, FEWEST_ROWS, UNDEFINED, WEAK, Findings, ranked
from tablekin.correlation.remarks import determination
from tablekin.correlation.rows import Correlation, Method
from tablekin.errors import NotFoundError, UsageError
from tablekin.relations.wording import counted, listed
from tablekin.views.results import Results
from tablekin.views.summary import Section

SHOWN_PAIRS, SHOWN_TABLES, SHOWN_PAIRS_A_TABLE = 40, 20, 5
_HEADER = ("left", "right", "method", "value", "strength", "p", "rows", "note")
_REASONS = {
    WEAK: "below the threshold",
    CHANCE: "that could be chance",
    FEW_ROWS: f"with fewer than {FEWEST_ROWS} rows",
    UNDEFINED: "undefined",
}


class Correlations(Results[Correlation]):
    """Pairs of columns, the strongest first.

    `method` and `threshold` are those that were used. `left_out` counts the measured pairs that are not among
    the rows, and `reasons` divides that count by why. `tables` names the tables that were measured.
    """

    def __init__(
        self, tables: Sequence[Findings], method: Method, threshold: float, notes: Iterable[str], *, of_lake: bool
    ) -> None:
        rows, reasons = ranked(tables, threshold)
        self.method, self.threshold = method, threshold
        self.left_out, self.reasons = reasons.total(), dict(reasons)
        self._tables = {found.table: found for found in tables}
        self.tables = tuple(self._tables)
        summarise = partial(_of_lake, {t.table: t.notes for t in tables}) if of_lake else _of_table
        account = self._account(len(rows), f" in {counted(len(tables), 'table')}" if of_lake else "")
        super().__init__(rows, Correlation, summarise, (account, *notes))

    def matrix(self, table: str | None = None) -> pl.DataFrame:
        """The plain value of every measured pair, whatever the threshold; null where there is none.

        It is square, with its rows in the order of its columns. Theil's U is that of the row given the column.
        The result for a lake needs the name of a `table`.
        """
        if table is None and len(self._tables) != 1:
            raise UsageError("A matrix belongs to one table, but this result covers a lake. Name the table.")
        if table is not None and table not in self._tables:
            raise NotFoundError.among(f"No table {table!r} was measured.", table, self._tables)
        names, values = self._tables[next(iter(self._tables)) if table is None else table].matrix()
        return pl.DataFrame([pl.Series(n, column, nan_to_null=True) for n, column in zip(names, values.T, strict=True)])

    def _account(self, kept: int, where: str) -> str:
        if not kept + self.left_out:
            return f"There is no pair of columns{where} that {self.method} can measure."
        account = f"Kept {kept:,} of {counted(kept + self.left_out, 'pair')}{where}"
        account += f" (method {self.method}, threshold {self.threshold:g})."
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
    value, strength = decimal(row.value) or row.status.value, decimal(row.strength).strip()
    return row.left, row.right, row.method.value, value, strength, p_value, f"{row.rows:,}", row.note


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
    lines = [(row, 1) for row in rows] if most is None else list(islice(_folded(rows), most))
    hidden = len(rows) - sum(count for _, count in lines)
    more = [f"and {counted(hidden, 'more pair')}"] if hidden else []
    detail = counted(len(rows), "pair") if heading else ""
    return Section(heading, detail, _HEADER, tuple(_cells(*line) for line in lines), (*more, *notes))


def _of_table(rows: Sequence[Correlation], full: bool) -> list[Section]:
    return [_section(rows, None if full else SHOWN_PAIRS) if rows else Section(remarks=("No correlated columns.",))]


def _of_lake(notes: dict[str, tuple[str, ...]], rows: Sequence[Correlation], full: bool) -> list[Section]:
    tables: dict[str, list[Correlation]] = {}
    for row in rows:
        tables.setdefault(row.table, []).append(row)
    shown = list(tables)[: None if full else SHOWN_TABLES]
    sections = [_section(tables[name], None if full else SHOWN_PAIRS_A_TABLE, name, notes[name]) for name in shown]
    if len(shown) < len(tables):
        sections.append(Section(remarks=(f"and {counted(len(tables) - len(shown), 'more table')}",)))
    return sections or _of_table(rows, full)
