"""Boil the cells of many columns down to a bounded summary. Summaries of a table's pieces can be merged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tablekin.index import hashing
from tablekin.index.ragged import Array, bounds_of, ranks_within
from tablekin.index.sketches import SPELLINGS
from tablekin.reading.styles import Spelling, Style, parse

# A column keeps all its distinct values up to this many, and then those with the smallest hashes.
KEPT_VALUES, KEPT_FRACTIONS = 8192, 512
FREQUENT_VALUES = 16
QUANTILES = 64
_SCHEMA = {"column": pl.UInt32, "cell": pl.String, "count": pl.Int64, "number": pl.Float64, "hash": pl.UInt64}


@dataclass(frozen=True, slots=True)
class Digest:
    """For each column: its kept values, and counts and quantiles of all of them.

    `values` is sorted by column and hash. `sketched` marks the smallest hashes, a uniform sample of the
    distinct values; `frequent` marks the commonest values.
    """

    values: pl.DataFrame
    present: Array
    distinct: Array
    measured: Array  # how many values the quantiles stand for
    quantiles: Array  # the minimum, QUANTILES evenly spaced values, and the maximum; NaN for text


def numbers_and_hashes(parsed: pl.Series) -> tuple[Array, Array]:
    """Of values with no gaps. A moment's number is in seconds, and that of text is NaN."""
    if parsed.dtype == pl.Float64:
        numbers = parsed.to_numpy()
        return numbers, hashing.hash_numbers(numbers)
    if parsed.dtype.is_temporal():
        numbers = parsed.dt.epoch("us").to_numpy() / 1e6
        return numbers, hashing.hash_moments(numbers)
    return np.full(len(parsed), np.nan), hashing.hash_cells(parsed.cast(pl.String))


def _values(cells: pl.DataFrame, spelling: Spelling) -> pl.DataFrame:
    parsed = parse(cells["cell"], spelling)
    cells, (numbers, hashes) = cells.filter(parsed.is_not_null()), numbers_and_hashes(parsed.drop_nulls())
    return cells.with_columns(number=numbers, hash=hashes).select(list(_SCHEMA))


def _order_within(owners: Array, keys: Array) -> Array:
    """Sort by owner, then key. The second sort is a radix sort of small integers, and keeps the first's order."""
    by_key = np.argsort(keys)
    small = owners.astype(np.min_scalar_type(owners.max(initial=0)))
    return by_key[np.argsort(small[by_key], kind="stable")]


def _quantiles(owners: Array, numbers: Array, weights: Array, columns: int) -> tuple[Array, Array]:
    finite = np.flatnonzero(np.isfinite(numbers) & (weights > 0))
    order = finite[_order_within(owners[finite], numbers[finite])]
    bounds = bounds_of(np.bincount(owners[order], minlength=columns))
    running = np.concatenate([[0], np.cumsum(weights[order])])
    totals = np.diff(running[bounds])
    shares = np.concatenate([[0], (np.arange(QUANTILES) + 0.5) / QUANTILES, [1]])
    rows = np.searchsorted(running, running[bounds[:-1], None] + totals[:, None] * shares) - 1
    rows = np.where(totals[:, None] > 0, np.clip(rows, bounds[:-1, None], bounds[1:, None] - 1), -1)
    return totals, np.append(numbers[order], np.nan)[rows]


def _reduce(values: pl.DataFrame, limits: Array) -> tuple[pl.DataFrame, Array]:
    """Unite equal values and drop those not kept. Also gives each column's number of distinct values."""
    owners, hashes, counts = (values[name].to_numpy() for name in ("column", "hash", "count"))
    order = _order_within(owners, hashes)
    owners, hashes = owners[order], hashes[order]
    is_first = np.ones(len(order), bool)
    is_first[1:] = (hashes[1:] != hashes[:-1]) | (owners[1:] != owners[:-1])
    firsts = np.flatnonzero(is_first)
    rows, owners, counts = order[firsts], owners[firsts], np.add.reduceat(counts[order], firsts)

    # Where one value has several spellings, the choice must not depend on the order of the cells.
    repeated = np.flatnonzero(~(is_first & np.append(is_first[1:], True)))
    if len(repeated):
        spellings = values[order[repeated]].with_columns(group=np.cumsum(is_first)[repeated] - 1, row=order[repeated])
        usual = spellings.sort("count", "cell", descending=[True, False]).unique("group", keep="first")
        rows[usual["group"].to_numpy()] = usual["row"].to_numpy()

    ranks = ranks_within(owners)
    sketched, frequent = ranks < limits[owners], np.zeros(len(rows), bool)
    repeats = np.flatnonzero(counts > 1)
    repeats = repeats[np.lexsort((-counts[repeats], owners[repeats]))]
    frequent[repeats[ranks_within(owners[repeats]) < FREQUENT_VALUES]] = True
    kept = sketched | frequent
    reduced = values[rows[kept]].with_columns(count=counts[kept], sketched=sketched[kept], frequent=frequent[kept])
    return reduced, np.bincount(owners, minlength=len(limits))


def _limits(styles: Sequence[Style]) -> Array:
    return np.array([KEPT_FRACTIONS if style.dtype.is_float() else KEPT_VALUES for style in styles], np.intp)


def digest(cells: pl.DataFrame, styles: Sequence[Style]) -> Digest:
    """Summarise stacked cells, given the style of each column."""
    spellings = np.array([SPELLINGS.index(style.spelling) for style in styles], np.uint8)
    by_spelling = cells.with_columns(spelling=spellings[cells["column"].to_numpy()]).partition_by("spelling")
    parts = [_values(part, SPELLINGS[part["spelling"][0]]) for part in by_spelling]
    values = pl.concat([pl.DataFrame(schema=_SCHEMA), *parts], rechunk=True)
    owners, numbers, counts = (values[name].to_numpy() for name in ("column", "number", "count"))
    kept, distinct = _reduce(values, _limits(styles))
    present = np.bincount(owners, counts, len(styles)).astype(np.int64)
    return Digest(kept, present, distinct, *_quantiles(owners, numbers, counts, len(styles)))


def merge(digests: Sequence[Digest], styles: Sequence[Style]) -> Digest:
    """The digest of a table from those of its pieces. Distinct counts past the kept values are estimates."""
    limits, columns = _limits(styles), len(styles)
    kept, distinct = _reduce(pl.concat(part.values for part in digests).select(list(_SCHEMA)), limits)
    present = np.sum([part.present for part in digests], axis=0)
    largest = np.zeros(columns, np.uint64)
    np.maximum.at(largest, *(kept.filter("sketched")[name].to_numpy() for name in ("column", "hash")))
    estimate = np.minimum((limits - 1) * 2.0**64 / np.maximum(largest, 1), present)
    overflowed = np.any([part.distinct > limits for part in digests], axis=0)
    distinct = np.where(overflowed, np.maximum(estimate, distinct), distinct).astype(np.int64)

    # Each piece's quantiles stand for its values; its minimum and maximum weigh next to nothing.
    shares = np.array([1e-9, *[1 / QUANTILES] * QUANTILES, 1e-9])
    numbers = np.concatenate([part.quantiles for part in digests], axis=1)
    weights = np.concatenate([part.measured[:, None] * shares for part in digests], axis=1)
    owners = np.repeat(np.arange(columns), numbers.shape[1])
    quantiles = _quantiles(owners, numbers.ravel(), weights.ravel(), columns)[1]
    return Digest(kept, present, distinct, np.sum([part.measured for part in digests], axis=0), quantiles)
