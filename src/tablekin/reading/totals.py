"""Find the rows that sum a table up. A total must add up: its label alone proves nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tablekin.reading.numbers import parse_written
from tablekin.reading.shapes import NUMERIC, Body, Row, Shape, filled, shape_of
from tablekin.reading.table import Pieces

SUMMED_COLUMNS, MOST_SUBTOTALS = 12, 2000
_MEAN = r"(?i)^(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio)\b"
_TOTAL = (
    r"(?i)\b(?:(?:sub-?)?total(?:s|e|es)?|totaal|sum|summe|gesamt\w*|insgesamt)\b|^(?:all|overall)\b|合计|合計|"
    + _MEAN.removeprefix("(?i)")
)
Numbers = NDArray[np.float64]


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
class _Candidate:
    number: int
    cells: tuple[str, ...]
    values: Numbers
    above: Numbers  # for each column: the sum, the count of numbers other than 0, and that of all numbers


def _numbers(column: pl.Series, decimal: str) -> pl.Series:
    return parse_written(column.str.strip_chars(), decimal)


def _tallied(values: Numbers) -> Numbers:
    terms = np.nan_to_num(values, posinf=0, neginf=0)
    return np.stack([terms, terms != 0, np.isfinite(values)], axis=-2)


def _candidates(pieces: Pieces, last: int, summed: list[int], labels: list[int], decimal: str) -> Iterator[_Candidate]:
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
        for row in np.flatnonzero(is_candidate).tolist():
            yield _Candidate(start + row, tuple(cell or "" for cell in piece.row(row)), values[row], sums[row].copy())
        start, running = start + piece.height, sums[-1]


def _adds_up(values: Numbers, above: Numbers, is_labelled: bool) -> bool:
    sums, terms, _ = above
    stated = np.isfinite(values) & (values != 0)
    # Rounded terms may miss their total a little, but small whole numbers that come close are chance.
    slack = np.minimum(np.abs(values) * 1e-3, terms / 2) if is_labelled else np.abs(values) * 1e-9
    agrees = stated & (np.abs(values - sums) <= slack)
    if is_labelled:
        return bool((agrees & (terms >= 2)).any() and agrees.sum() >= stated.sum() / 3)
    return bool((agrees & (terms >= 3)).any() and agrees.sum() == stated.sum())


def _is_mean(row: _Candidate, above: Numbers) -> bool:
    sums, _, counts = above
    stated = np.isfinite(row.values)
    is_near = np.abs(row.values * counts - sums) <= np.abs(sums) * 0.005
    is_labelled = any(re.search(_MEAN, cell.strip()) for cell in row.cells)
    return is_labelled and bool((is_near & (counts >= 2)).sum() > stated.sum() / 2)


def find_totals(pieces: Pieces, last: int, last_row: Row) -> dict[int, Row]:
    """The last row and the labelled rows above it, by number, where they sum the table or a group of its rows."""
    summed = [at for at, cell in enumerate(last_row) if shape_of(cell) in NUMERIC][:SUMMED_COLUMNS]
    labels = [at for at in range(min(len(last_row), 6)) if at not in summed]
    totals: dict[int, Row] = {}
    is_grand = False
    # A total may be a whole number though its terms have decimal commas.
    for decimal in ".," if is_total(last_row) or any(re.search("[.,]", last_row[at]) for at in summed) else ".":
        group_start, subtotals = np.zeros((3, len(summed))), np.zeros((3, len(summed)))
        for row in _candidates(pieces, last, summed, labels, decimal):
            above = row.above - subtotals
            is_labelled = row.number < last or is_total(last_row)
            sums_all = _adds_up(row.values, above, is_labelled) or _is_mean(row, above)
            if row.number <= last and (sums_all or _adds_up(row.values, above - group_start, is_labelled)):
                totals[row.number], group_start = row.cells, above
                subtotals = subtotals + _tallied(row.values)
                is_grand = sums_all
        # In a long table, "Total" is often a category like any other: each group has a whole row for it.
        if last in totals and (is_grand or not all(last_row) or "subtotal" in "".join(last_row).lower()):
            return totals
        totals.clear()
    return totals
