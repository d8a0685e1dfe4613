"""Find the footnotes and totals under a table. A total must add up: its label alone proves nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tablekin.reading.numbers import parse_written
from tablekin.reading.shapes import NUMERIC, VALUES, Body, Row, Shape, filled, shape_of
from tablekin.reading.table import Pieces

SUMMED_COLUMNS, MOST_SUBTOTALS = 12, 2000
_NOTE = re.compile(
    r"(?:(?:foot)?notes?|(?:data )?sources?|quelle|fuente|key|legend|n\.?b\.?|(?:last )?updated)(?: ?\d+)?\s*(?::|$)"
    r"|[*†‡©]|# |```|[(\[](?:\d\d?|[a-z])[)\]] |copyright |end of |\(?\d+ (?:rows?|records?)\b"
    r"|(?:report )?(?:generated|exported|printed|downloaded|extracted) (?:on|at|by|from)\b",
    re.IGNORECASE,
)
_TOTAL = r"(?i)\b(?:(?:sub-?)?total(?:s|e|es)?|totaal|sum|summe|gesamt\w*|insgesamt)\b|^(?:all|overall)\b|合计|合計"
Numbers = NDArray[np.float64]


def _is_prose(row: Row) -> bool:
    return sum(len(cell.split()) for cell in row) >= 4


def count_footnotes(tail: Sequence[Row], body: Body) -> int:
    """How many of the last rows are notes or blank."""
    width = max((len(filled(row)) for row in body.rows), default=0)
    first = len(tail)
    for at in reversed(range(1, len(tail))):
        row, cells = tail[at], filled(tail[at])
        if not cells:
            continue
        text = row[cells[0]].strip()
        is_marked = bool(_NOTE.match(text))
        is_numbered = len(cells) == 2 and width > 3 and len(text) <= 3 and _is_prose(row)
        if not (len(cells) == 1 or (len(cells) == 2 < width and is_marked) or is_numbered):
            break
        is_apart = not filled(tail[at - 1]) or is_total(tail[at - 1])
        if width < 2 or is_numbered:
            is_note = is_apart and is_marked
        else:
            is_misplaced = shape_of(text) is Shape.WORD and body.shape(cells[0]) in VALUES
            is_usual = sum(filled(other) == cells for other in body.rows) > len(body.rows) / 2
            is_note = is_marked or (not is_usual and _is_prose(row) and (is_apart or is_misplaced))
            # A heading such as "Definitions", over lines that are notes.
            is_note = is_note or (is_apart and not is_usual and first < len(tail) and shape_of(text) is Shape.WORD)
        if is_note:
            first = at
    return len(tail) - first


def is_total(row: Row) -> bool:
    """Whether a row is labelled as a total and has numbers."""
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
    above: Numbers  # for each column: the sum, and the count of numbers other than 0


def _numbers(column: pl.Series, decimal: str) -> pl.Series:
    return parse_written(column.str.strip_chars(), decimal)


def _candidates(pieces: Pieces, last: int, summed: list[int], labels: list[int], decimal: str) -> Iterator[_Candidate]:
    start, running = 0, np.zeros((2, len(summed)))
    for piece in pieces():
        values = np.column_stack([_numbers(piece.to_series(at), decimal).to_numpy() for at in summed])
        is_candidate = np.arange(start, start + piece.height) == last
        for at in labels:
            labelled = piece.to_series(at).str.contains(_TOTAL).fill_null(False).to_numpy()
            # A word that this many rows have is a category.
            if labelled.sum() <= min(piece.height / 2 + 5, MOST_SUBTOTALS):
                is_candidate |= labelled
        terms = np.nan_to_num(values, posinf=0, neginf=0)
        sums = np.cumsum(np.concatenate([running[None], np.stack([terms, terms != 0], axis=1)]), axis=0)
        for row in np.flatnonzero(is_candidate).tolist():
            yield _Candidate(start + row, tuple(cell or "" for cell in piece.row(row)), values[row], sums[row].copy())
        start, running = start + piece.height, sums[-1]


def _adds_up(values: Numbers, above: Numbers, is_labelled: bool) -> bool:
    sums, terms = above
    stated = np.isfinite(values) & (values != 0)
    # Rounded terms may miss their total a little, but small whole numbers that come close are chance.
    slack = np.minimum(np.abs(values) * 1e-3, terms / 2) if is_labelled else np.abs(values) * 1e-9
    agrees = stated & (np.abs(values - sums) <= slack)
    if is_labelled:
        return bool((agrees & (terms >= 2)).any() and agrees.sum() >= stated.sum() / 3)
    return bool((agrees & (terms >= 3)).any() and agrees.sum() == stated.sum())


def find_totals(pieces: Pieces, last: int, last_row: Row) -> dict[int, Row]:
    """The last row and the labelled rows above it, by number, where they sum the table or a group of its rows."""
    summed = [at for at, cell in enumerate(last_row) if shape_of(cell) in NUMERIC][:SUMMED_COLUMNS]
    labels = [at for at in range(min(len(last_row), 6)) if at not in summed]
    totals: dict[int, Row] = {}
    is_grand = False
    for decimal in ".," if any(re.search("[.,]", last_row[at]) for at in summed) else ".":
        group_start, subtotals = np.zeros((2, len(summed))), np.zeros((2, len(summed)))
        for row in _candidates(pieces, last, summed, labels, decimal):
            above = row.above - subtotals
            is_labelled = row.number < last or is_total(last_row)
            sums_all = _adds_up(row.values, above, is_labelled)
            if row.number <= last and (sums_all or _adds_up(row.values, above - group_start, is_labelled)):
                totals[row.number], group_start = row.cells, above
                own = np.nan_to_num(row.values, posinf=0, neginf=0)
                subtotals = subtotals + np.stack([own, own != 0])
                is_grand = sums_all
        # In a long table, "Total" is often a category like any other: each group has a whole row for it.
        if last in totals and (is_grand or not all(last_row) or "subtotal" in "".join(last_row).lower()):
            return totals
        totals.clear()
    return totals
