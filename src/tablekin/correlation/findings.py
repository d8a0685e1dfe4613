"""Measure a table's pairs, and keep those that are strong and stand out from chance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from operator import attrgetter
from typing import Any

import numpy as np

from tablekin.correlation.chance import discoveries
from tablekin.correlation.columns import Columns
from tablekin.correlation.kinds import CATEGORIES
from tablekin.correlation.pairs import ROUNDING, Flags, Floats, Measured, Pairs, distinct
from tablekin.correlation.planning import MEASURES, plan
from tablekin.correlation.remarks import NEARLY_PERFECT, Remarks
from tablekin.correlation.rows import Correlation, Method, Status
from tablekin.correlation.wording import some
from tablekin.relations.wording import quoted

FEWEST_ROWS = 10
WEAK, FEW_ROWS, CHANCE, UNDEFINED = "below the threshold", "too few rows", "could be chance", "undefined"
RULED_OUT, UNLISTED = "ruled out by a sample", "unchecked"


@dataclass(frozen=True, eq=False)
class Findings:
    """The `rows` kept for a table and the `luck` of each; `values` has every pair that was measured.

    `unsettled` has the pairs that a budget left open: neither kept nor left out.
    """

    table: str
    names: list[str]
    rows: list[Correlation]
    luck: list[float]
    values: list[tuple[Pairs, Floats]]
    tests: int
    left_out: Counter[str]
    notes: tuple[str, ...]
    unsettled: Sequence[Correlation] = ()

    def __getstate__(self) -> dict[str, Any]:
        """Workers send a lake's rows by the ten thousand, and plain tuples are far quicker to pickle."""
        return vars(self) | {"rows": list(map(attrgetter(*Correlation.__dataclass_fields__), self.rows))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, rows=list(starmap(Correlation, state["rows"])))

    def matrix(self) -> tuple[list[str], Floats]:
        """The measured columns, and the value of each (a row) given each (a column). NaN stands for none."""
        members = sorted({at for pairs, _ in self.values for at in pairs.columns()})
        place = np.zeros(len(self.names), np.intp)
        place[members] = np.arange(len(members))
        matrix = np.full((len(members), len(members)), np.nan)
        for pairs, value in self.values:
            # Theil's U has both directions among its pairs, so the second assignment puts each in its place.
            matrix[place[pairs.right], place[pairs.left]] = value
            matrix[place[pairs.left], place[pairs.right]] = value
        np.fill_diagonal(matrix, np.where(np.isnan(matrix).all(axis=1), np.nan, 1))
        return [self.names[at] for at in members], matrix


def _defined_rows(
    table: str, columns: Columns, remarks: Remarks, method: Method, pairs: Pairs, found: Measured, significant: Flags
) -> Iterator[Correlation]:
    """A row for each of the strong pairs."""
    parts = found.value[found.strong], found.rows[found.strong], found.strength, found.p_value, significant
    names, of_categories = columns.names, method in (Method.THEIL, Method.ETA)
    for (left, right), value, rows, strength, p_value, stands_out in zip(
        pairs[found.strong].listed(), *(part.tolist() for part in parts), strict=True
    ):
        if stands_out:
            note = remarks.kind_of_finding(method, left, right, value) if abs(value) >= NEARLY_PERFECT else ""
        else:
            note = remarks.why_trivial(method, left, right, value, rows) if of_categories else ""
            note = note or (FEW_ROWS if rows < FEWEST_ROWS else CHANCE)
        if rows < columns.height and (infinite := remarks.left_out(method, left, right)):
            note = f"{note}; {infinite}" if note else infinite
        yield Correlation(
            names[left], names[right], method, value, p_value, rows, Status.EXACT, note, strength, stands_out, table
        )


def _undefined_rows(
    table: str, columns: Columns, remarks: Remarks, method: Method, pairs: Pairs, found: Measured
) -> Iterator[Correlation]:
    undefined, names = np.isnan(found.value), columns.names
    for (left, right), rows in zip(pairs[undefined].listed(), found.rows[undefined].tolist(), strict=True):
        why = remarks.why_undefined(method, left, right, rows)
        yield Correlation(
            names[left], names[right], method, None, None, rows, Status.UNDEFINED, why, None, False, table
        )


def _notes(
    columns: Columns, method: Method, planned: dict[Method, Pairs], values: list[tuple[Pairs, Floats]]
) -> Iterator[str]:
    yield from columns.notes
    categories = [name for name, kind in zip(columns.names, columns.kinds, strict=True) if kind in CATEGORIES]
    if categories and method in (Method.PEARSON, Method.SPEARMAN):
        yield f"Text and codes have no order, so {method} leaves out {some([*map(quoted, categories)])}."
    given = {
        at for measure in (Method.THEIL, Method.ETA) if measure in planned for at in distinct(planned[measure].right)
    }
    if ids := [quoted(columns.names[at]) for at in sorted(given) if columns.is_unique(at)]:
        yield f"Unique in every row, so it determines every other column, which means nothing: {some(ids)}."
    suspects = sorted({at for pairs, value in values for at in pairs[np.isnan(value)].columns()})
    if suspects:
        defined = {at for pairs, value in values for at in pairs[np.abs(value) > 0].columns()}
        flaws = {at: columns.flaw(at) for at in suspects if at not in defined}
        for flaw, label in (("is constant", "Constant"), ("has no values", "Empty")):
            if flawed := [columns.names[at] for at in flaws if flaws[at] == flaw]:
                yield f"{label}, so undefined: {some([*map(quoted, flawed)])}."


def find(table: str, columns: Columns, method: Method, threshold: float, column: int | None) -> Findings:
    """With a threshold of 0 every pair is kept, and its row says whether it is significant."""
    planned = plan(columns.kinds, method, column)
    measured = {measure: MEASURES[measure](columns, pairs, floor_of(threshold)) for measure, pairs in planned.items()}
    return judge(table, columns, Remarks(columns), method, threshold, planned, measured)


def floor_of(threshold: float) -> float:
    return max(threshold - ROUNDING, 0)


def judge(
    table: str,
    columns: Columns,
    remarks: Remarks,
    method: Method,
    threshold: float,
    planned: dict[Method, Pairs],
    measured: dict[Method, Measured],
    screened: int = 0,
) -> Findings:
    """`screened` counts the further pairs that were looked at, which raises the bar for chance."""
    left_out: Counter[str] = Counter()
    tests, candidates, floor = screened, [], floor_of(threshold)
    for measure, found in measured.items():
        found = measured[measure] = found.only(found.strength >= floor)
        defined = ~np.isnan(found.value)
        tests += int(np.count_nonzero(defined & (found.rows >= FEWEST_ROWS)))
        left_out[WEAK] += int(np.count_nonzero(defined)) - len(found.strong)
        left_out[UNDEFINED] += int(np.count_nonzero(~defined))
        candidates.append(np.where(found.rows[found.strong] >= FEWEST_ROWS, found.luck, np.inf))
    passed = discoveries(np.concatenate([np.empty(0), *candidates]), max(tests, 1))
    rows: list[Correlation] = []
    luck: list[float] = []
    for (measure, found), tested in zip(measured.items(), candidates, strict=True):
        significant, passed = passed[: len(tested)], passed[len(tested) :]
        if threshold:
            left_out[FEW_ROWS] += int(np.isinf(tested).sum())
            left_out[CHANCE] += int((np.isfinite(tested) & ~significant).sum())
            found, significant = found.only(significant), significant[significant]
        rows += _defined_rows(table, columns, remarks, measure, planned[measure], found, significant)
        luck += np.where(significant, found.luck, np.inf).tolist()
        if not threshold:
            rows += _undefined_rows(table, columns, remarks, measure, planned[measure], found)
            luck += [np.inf] * (len(rows) - len(luck))
    values = [(planned[measure], found.value) for measure, found in measured.items()]
    notes = tuple(_notes(columns, method, planned, values))
    return Findings(table, columns.names, rows, luck, values, tests, +left_out if threshold else Counter(), notes)


def ranked(tables: Sequence[Findings], threshold: float) -> tuple[list[Correlation], Counter[str]]:
    """The rows of all tables, the strongest first, and how many pairs were left out for each reason.

    In a lake, a pair must stand out among the pairs of all tables as well as among those of its own.
    """
    rows = [row for found in tables for row in found.rows]
    left_out = sum((found.left_out for found in tables), Counter[str]())
    if len(tables) > 1:
        luck = np.array([luck for found in tables for luck in found.luck])
        passed = discoveries(luck, max(sum(found.tests for found in tables), 1))
        for at in np.flatnonzero(np.isfinite(luck) & ~passed).tolist():
            rows[at] = replace(rows[at], significant=False, note=CHANCE)
        if threshold:
            left_out += Counter(CHANCE for row in rows if not row.significant)
            rows = [row for row in rows if row.significant]
    rows += [row for found in tables for row in found.unsettled]
    rows.sort(key=lambda row: (row.strength is None, not row.significant, -round(row.strength or 0, 12), -row.rows))
    return rows, left_out
