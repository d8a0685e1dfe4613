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
    codes: NDArray[np.uint32]  # for each row of each column, end to end: its place in `cells`

    @property
    def width(self) -> int:
        return len(self.bounds) - 1

    def for_cells(self, of_columns: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(of_columns, np.diff(self.bounds))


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
    return as_text(column[:: len(column) // 200]).cast(pl.Float64, strict=False).n_unique() > 100


def _tally_block(columns: list[pl.Series], merge_numbers: bool, first_code: int) -> Tally:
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
    firsts, codes = np.flatnonzero(is_first), np.empty(len(cells), np.uint32)
    codes[order] = np.cumsum(is_first[:-1], dtype=np.uint32) + np.uint32(first_code) - np.uint32(1)
    distinct = cells.gather(order.take(firsts[:-1]).astype(np.uint32)).str.strip_chars()
    return Tally(distinct, np.diff(firsts), first_code + firsts.searchsorted(bounds), codes)


def tally(columns: Sequence[pl.Series], merge_numbers: bool = True) -> Tally:
    """Without `merge_numbers`, tall columns of varied numbers stay as they are: they are quicker to parse."""
    blocks: list[Tally] = []
    for block in _blocks(columns):
        blocks.append(_tally_block(block, merge_numbers, blocks[-1].bounds[-1] if blocks else 0))
    return Tally(
        pl.concat([block.cells for block in blocks], rechunk=True),
        np.concatenate([block.counts for block in blocks]),
        np.concatenate([[0], *(block.bounds[1:] for block in blocks)]),
        np.concatenate([block.codes for block in blocks]),
    )
