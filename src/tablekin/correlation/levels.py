"""A column as dense codes, over which ranks and entropies are a matter of counting."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tablekin.correlation.pairs import Floats, Whole

# From this many rows, it pays to clean and sort only the distinct cells of text.
LONG_TEXT = 5_000
# Beyond this many rows, argsort spends its time waiting for memory.
LONG_SORT, CACHED_ROWS = 2_000_000, 32_768


@dataclass(frozen=True, slots=True, eq=False)
class Levels:
    """`codes` number a column's distinct values in order from 1, with 0 for a missing one.

    `counts` has the rows of each code, but 0 for code 0. `gaps` lists the rows with no value.
    """

    codes: Whole
    counts: Whole
    gaps: Whole

    def counts_beside(self, other: "Levels") -> Whole:
        """The counts over the rows where the other column has a value too."""
        if not len(other.gaps):
            return self.counts
        counts: Whole = self.counts - np.bincount(self.codes[other.gaps], minlength=len(self.counts))
        counts[0] = 0
        return counts


def centred_ranks(counts: Whole) -> Floats:
    """Twice each code's average rank, less the mean. Code 0 gets 0, so a missing value adds to no sum."""
    through = np.cumsum(counts, dtype=np.int64)
    ranks: Floats = (2 * through - counts - through[-1]).astype(np.float64)
    ranks[0] = 0
    return ranks


def narrowed(array: Whole) -> Whole:
    return array.astype(np.min_scalar_type(int(array.max(initial=0))), copy=False)


def _rough_order(values: NDArray[Any]) -> Whole:
    """By the leading bits of the values. Sorting those, with the row in the last bits, is far quicker than argsort."""
    keys, row_mask = values.astype(np.float64).view(np.int64), (1 << len(values).bit_length()) - 1
    for start in range(0, len(keys), CACHED_ROWS):
        part = keys[start : start + CACHED_ROWS]
        part ^= (part >> 63) & (2**63 - 1)  # the bits of negative floats run the other way
        part &= ~row_mask
        part |= np.arange(start, start + len(part))
    keys.sort()
    keys &= row_mask
    return keys


def _sorted(values: NDArray[Any]) -> tuple[Whole, NDArray[Any]]:
    """The rows in the order of their values, and the values in that order."""
    order = _rough_order(values) if len(values) > LONG_SORT else np.argsort(values)
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        mended = np.argsort(ordered, kind="stable")  # which is quick on what is nearly sorted
        moved = np.flatnonzero(mended != np.arange(len(mended)))
        order[moved], ordered[moved] = order[mended[moved]], ordered[mended[moved]]
    return order, ordered


def _code_by_sorting(values: NDArray[Any]) -> tuple[Whole, Whole]:
    order, ordered = _sorted(values)
    is_first = np.ones(len(values) + 1, np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:-1])
    del ordered
    codes = np.empty(len(values), np.min_scalar_type(np.count_nonzero(is_first)))
    if is_first.all():
        codes[order] = np.arange(1, len(values) + 1, dtype=codes.dtype)
        return codes, np.ones(len(values), np.uint8)
    codes[order] = np.cumsum(is_first[:-1], dtype=codes.dtype)
    del order
    return codes, narrowed(np.diff(np.flatnonzero(is_first)))


def _code_by_counting(offsets: Whole) -> tuple[Whole, Whole]:
    counts = np.bincount(offsets)
    return narrowed(np.cumsum(counts > 0)).take(offsets), narrowed(counts[counts > 0])


def code_values(column: pl.Series) -> tuple[Whole, Whole]:
    """The codes and counts of numbers, dates or flags."""
    # numpy has no integers of 128 bits.
    column = column.rank("dense") if column.dtype in (pl.Int128, pl.UInt128) else column.to_physical()
    if column.dtype.is_float():
        values = column.to_numpy()
        present = values == values
    else:
        values = column.fill_null(0).to_numpy() if column.has_nulls() else column.to_numpy()
        present = column.is_not_null().to_numpy()
    complete = present.all()
    if not complete:
        values = values[present]
    if values.dtype.kind in "iub" and len(values) and int(values.max()) - int(values.min()) <= len(values):
        codes, counts = _code_by_counting(np.subtract(values, values.min(), dtype=np.intp, casting="unsafe"))
    else:
        codes, counts = _code_by_sorting(values)
    if not complete:
        codes, of_present = np.zeros(len(column), codes.dtype), codes
        codes[present] = of_present
    return codes, np.concatenate([np.zeros(1, counts.dtype), counts])


def _text_codes(cells: pl.Series) -> Whole:
    return narrowed(cells.rank("dense").fill_null(0).to_numpy())


def code_text(column: pl.Series, clean: Callable[[pl.Series], pl.Series]) -> tuple[Whole, Whole]:
    """The codes and counts of text, which `clean` trims and rids of marks for "missing"."""
    if len(column) < LONG_TEXT:
        codes = _text_codes(clean(column))
        counts = np.bincount(codes, minlength=1)
    else:
        if column.dtype == pl.String:
            column = column.cast(pl.Categorical(pl.Categories.random()))
        physical = column.cat.physical()
        cells = physical.to_numpy() if not column.has_nulls() else physical.fill_null(0).to_numpy()
        tally = np.bincount(cells, minlength=1)
        tally[0] -= column.null_count()
        used = np.flatnonzero(tally)
        code_of = np.zeros(len(tally), np.uint32)
        code_of[used] = _text_codes(clean(pl.Series(used).cast(physical.dtype).cat.to(column.dtype)))
        codes, counts = narrowed(code_of).take(cells), np.bincount(code_of, tally).astype(np.int64)
        if column.has_nulls():
            codes *= column.is_not_null().to_numpy()
    counts[0] = 0
    return codes, narrowed(counts)
