"""Find the rows that sum a table up. A total must add up: its label alone proves nothing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tablekin.reading.numbers import parse_written
from tablekin.reading.shapes import NUMERIC, Body, Row, Shape, filled, shape_of
from tablekin.reading.table import Pieces

SUMMED_COLUMNS, MOST_SUBTOTALS, JUDGED_AT_ONCE = 12, 2000, 64
_MEAN = r"(?i)^(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio)\b"
_TOTAL = (
    r"(?i)\b(?:(?:sub-?)?total(?:s|e|es)?|totaal|sum|summe|gesamt\w*|insgesamt)\b|^(?:all|overall)\b|合计|合計|"
    + _MEAN.removeprefix("(?i)")
)
Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]


def is_total(row: Row) -> bool:
    """Whether a row is labelled as a total or a mean, and has numbers."""
    return any(re.search(_TOTAL, cell.strip()) for cell in row if len(cell) < 60) and any(
        shape_of(cell) in NUMERIC for cell in row
    )


def is_unlabelled(row: Row, body: Body) -> bool:
    """Whether a row has only numbers, and leaves blank what every other row names."""
    cells = filled(row)
    if not cells or any(shape_of(row[at]) not in NUMERIC for at in cells):
        return False
    return any(at not in cells and body.is_full(at) and body.shape(at) is not Shape.NUMBER for at in range(len(row)))


@dataclass(frozen=True, slots=True)
class _Candidates:
    """Some rows that may be totals, each with its number in the table."""

    numbers: NDArray[np.intp]
    rows: pl.DataFrame
    values: Numbers
    above: Numbers  # for each column: the sum, the count of numbers other than 0, and that of all numbers

    def __getitem__(self, rows: slice) -> "_Candidates":
        return _Candidates(self.numbers[rows], self.rows[rows], self.values[rows], self.above[rows])

    def cells(self, at: int) -> Row:
        return tuple(cell or "" for cell in self.rows.row(at))


def _numbers(column: pl.Series, decimal: str) -> pl.Series:
    return parse_written(column.str.strip_chars(), decimal)


def _tallied(values: Numbers) -> Numbers:
    terms = np.nan_to_num(values, posinf=0, neginf=0)
    return np.stack([terms, terms != 0, np.isfinite(values)], axis=-2)


def _candidates(pieces: Pieces, last: int, summed: list[int], labels: list[int], decimal: str) -> Iterator[_Candidates]:
    start, running = 0, np.zeros((3, len(summed)))
    for piece in pieces():
        values = np.column_stack([_numbers(piece.to_series(at), decimal).to_numpy() for at in summed])
        is_candidate = np.arange(start, start + piece.height) == last
        for at in labels:
            labelled = piece.to_series(at).str.contains(_TOTAL).fill_null(False).to_numpy()
            # A word that this many rows have is a category.
            if labelled.sum() <= min(piece.height / 2 + 5, MOST_SUBTOTALS):
                is_candidate |= labelled
        sums = np.cumsum(np.concatenate([running[None], _tallied(values)]), axis=0)
        rows = np.flatnonzero(is_candidate[: max(last + 1 - start, 0)])
        yield _Candidates(start + rows, piece[rows], values[rows], sums[rows])
        start, running = start + piece.height, sums[-1]


def _add_up(values: Numbers, above: Numbers, is_labelled: Flags) -> Flags:
    sums, terms, is_labelled = above[:, 0], above[:, 1], is_labelled[:, None]
    stated = np.isfinite(values) & (values != 0)
    # Rounded terms may miss their total a little, but small whole numbers that come close are chance.
    slack = np.where(is_labelled, np.minimum(np.abs(values) * 1e-3, terms / 2), np.abs(values) * 1e-9)
    agrees = stated & (np.abs(values - sums) <= slack)
    are_enough = agrees.sum(axis=1) >= stated.sum(axis=1) / np.where(is_labelled[:, 0], 3, 1)
    return np.asarray((agrees & (terms >= np.where(is_labelled, 2, 3))).any(axis=1) & are_enough)


def _are_means(rows: _Candidates, above: Numbers) -> Flags:
    sums, counts = above[:, 0], above[:, 2]
    is_near = np.abs(rows.values * counts - sums) <= np.abs(sums) * 0.005
    found: Flags = (is_near & (counts >= 2)).sum(axis=1) > np.isfinite(rows.values).sum(axis=1) / 2
    for at in np.flatnonzero(found).tolist():
        found[at] = any(re.search(_MEAN, cell.strip()) for cell in rows.cells(at))
    return found


def _totals(pieces: Iterable[_Candidates], last: int, last_is_labelled: bool) -> Iterator[tuple[int, Row, bool]]:
    """The number and cells of each row that adds up, and whether it sums all rows above it, not only its group."""
    group_start, subtotals = np.zeros((2, 3, 1))
    for piece in pieces:
        start = 0
        while start < len(piece.numbers):
            rows = piece[start : start + JUDGED_AT_ONCE]
            above, is_labelled = rows.above - subtotals, (rows.numbers < last) | last_is_labelled
            sums_all = _add_up(rows.values, above, is_labelled) | _are_means(rows, above)
            found = np.flatnonzero(sums_all | _add_up(rows.values, above - group_start, is_labelled))
            # A total changes what the later ones must add up to.
            for at in found[:1].tolist():
                yield int(rows.numbers[at]), rows.cells(at), bool(sums_all[at])
                group_start, subtotals = above[at], subtotals + _tallied(rows.values[at])
            start += int(found[0]) + 1 if len(found) else JUDGED_AT_ONCE


def find_totals(pieces: Pieces, last: int, last_row: Row) -> dict[int, Row]:
    """The last row and the labelled rows above it, by number, where they sum the table or a group of its rows."""
    summed = [at for at, cell in enumerate(last_row) if shape_of(cell) in NUMERIC][:SUMMED_COLUMNS]
    labels = [at for at in range(min(len(last_row), 6)) if at not in summed]
    is_labelled = is_total(last_row)
    # A total may be a whole number though its terms have decimal commas.
    for decimal in ".," if is_labelled or any(re.search("[.,]", last_row[at]) for at in summed) else ".":
        totals = list(_totals(_candidates(pieces, last, summed, labels, decimal), last, is_labelled))
        number, _, is_grand = totals[-1] if totals else (None, (), False)
        # In a long table, "Total" is often a category like any other: each group has a whole row for it.
        if number == last and (is_grand or not all(last_row) or "subtotal" in "".join(last_row).lower()):
            return {number: cells for number, cells, _ in totals}
    return {}
