"""The distinct cells of many columns as one series, so that each step costs one call however many there are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Positions = NDArray[np.intp]
# The arrays for this many cells stay in the processor's cache.
BLOCK_CELLS = 50_000
TALL = 5000


@dataclass(frozen=True, eq=False)
class Tally:
    """The distinct `cells` of each column, trimmed, with their `counts`. Those of a column start at its `bounds`.

    Blank cells are among them. A cell may be listed twice, as when its copies differ in their padding.
    """

    cells: pl.Series
    counts: Positions
    bounds: Positions
    rows: list[NDArray[np.uint32]]  # for each column, its rows in the order of its cells

    def for_cells(self, of_columns: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(of_columns, np.diff(self.bounds))

    def for_rows(self, of_cells: NDArray[Any], column: int) -> NDArray[Any]:
        own, rows = slice(*self.bounds[column : column + 2]), self.rows[column]
        values = np.empty(len(rows), of_cells.dtype)
        values[rows] = np.repeat(of_cells[own], self.counts[own])
        return values


def as_text(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.String else column.cast(pl.String)


def stacked(columns: Sequence[pl.Series]) -> pl.Series:
    cells = pl.Series(dtype=pl.String)
    for column in columns:
        cells.append(as_text(column))
    return cells


def _blocks(columns: Sequence[pl.Series]) -> Iterator[list[pl.Series]]:
    block: list[pl.Series] = []
    size = 0
    for column in columns:
        if size > BLOCK_CELLS:
            yield block
            block, size = [], 0
        block.append(column)
        size += len(column)
    yield block


def _holds_varied_numbers(column: pl.Series) -> bool:
    if len(column) <= TALL:
        return False
    return as_text(column.gather_every(len(column) // 200)).cast(pl.Float64, strict=False).n_unique() > 100


def _tally_block(columns: list[pl.Series], merge_numbers: bool) -> Tally:
    cells, bounds = stacked(columns).rechunk(), [0, *accumulate(map(len, columns))]
    # Polars' own hash serves to find equal cells, though it is not stable enough to store.
    hashes = cells.hash().to_numpy()
    # With the row in its low bits, a plain sort brings equal hashes together: twice as fast as `value_counts`.
    low_bits = np.uint64(2 ** len(cells).bit_length() - 1)
    keys = hashes & ~low_bits | np.arange(len(cells), dtype=np.uint64)
    for column, (start, end) in zip(columns, pairwise(bounds), strict=True):
        if merge_numbers or not _holds_varied_numbers(column):
            keys[start:end].sort()
    order = (keys & low_bits).view(np.intp)
    hashes, is_first = hashes.take(order), np.ones(len(cells) + 1, bool)
    np.not_equal(hashes[1:], hashes[:-1], out=is_first[1:-1])
    is_first[bounds] = True
    firsts, rows = np.flatnonzero(is_first), order.astype(np.uint32)
    own_rows = [rows[start:end] - start for start, end in pairwise(bounds)]
    return Tally(cells.gather(rows.take(firsts[:-1])), np.diff(firsts), firsts.searchsorted(bounds), own_rows)


def tally(columns: Sequence[pl.Series], merge_numbers: bool = True) -> Tally:
    """Without `merge_numbers`, tall columns of varied numbers stay as they are: they are quicker to parse."""
    blocks = [_tally_block(block, merge_numbers) for block in _blocks(columns)]
    return Tally(
        pl.concat([block.cells for block in blocks]).str.strip_chars().rechunk(),
        np.concatenate([block.counts for block in blocks]),
        np.cumsum(np.concatenate([[0], *(np.diff(block.bounds) for block in blocks)])),
        [rows for block in blocks for rows in block.rows],
    )
