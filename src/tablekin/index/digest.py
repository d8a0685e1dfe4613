"""Boil the cells of many columns down to a bounded summary. Summaries of a table's pieces can be merged."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from tablekin.index.ragged import Array, bounds_of, ranks_within
from tablekin.index.values import ABSENT, Values
from tablekin.reading.styles import Style

# A column keeps all its distinct values up to this many, and then those with the smallest hashes.
KEPT_VALUES, KEPT_FRACTIONS = 8192, 512
FREQUENT_VALUES = 16
QUANTILES = 64


@dataclass(frozen=True, slots=True)
class Kept:
    """Distinct values, sorted by the column that owns them and then by hash, each with its usual spelling.

    `sketched` marks the smallest hashes, a uniform sample of the distinct values; `frequent` marks the commonest.
    """

    owners: Array
    hashes: Array
    counts: Array
    cells: pl.Series
    sketched: Array
    frequent: Array


@dataclass(frozen=True, slots=True)
class Digest:
    """For each column: its kept values, and counts and quantiles of all of them."""

    values: Kept
    present: Array
    distinct: Array
    measured: Array  # how many values the quantiles stand for
    quantiles: Array  # the minimum, QUANTILES evenly spaced values, and the maximum; NaN for text


def _sorted_within(rows: Array, keys: Array, bounds: Array) -> Array:
    """The rows, with each run between two bounds sorted by key. Many short sorts are quicker than one long one."""
    keys, order = keys[rows], np.empty_like(rows)
    for start, end in pairwise(bounds.tolist()):
        if start < end:
            rows[start:end].take(keys[start:end].argsort(), out=order[start:end], mode="clip")
    return order


def _quantiles(numbers: Array, weights: Array, bounds: Array) -> tuple[Array, Array]:
    """Each column's total weight and quantiles. Its numbers start at its `bounds`."""
    finite = np.flatnonzero(np.isfinite(numbers) & (weights > 0))
    bounds = finite.searchsorted(bounds)
    order = _sorted_within(finite, numbers, bounds)
    running = np.concatenate([[0], np.cumsum(weights[order])])
    totals = np.diff(running[bounds])
    shares = np.concatenate([[0], (np.arange(QUANTILES) + 0.5) / QUANTILES, [1]])
    quantiles, filled = np.full((len(totals), len(shares)), np.nan), np.flatnonzero(totals > 0)
    starts, ends = bounds[filled, None], bounds[filled + 1, None]
    rows = running.astype(np.float64).searchsorted(running[starts] + totals[filled, None] * shares) - 1
    quantiles[filled] = numbers[order[np.clip(rows, starts, ends - 1)]]
    return totals, quantiles


def _usual_spellings(order: Array, is_first: Array, counts: Array, cells: pl.Series) -> Array:
    """A row for each run of equal values. Where it has several, the choice must not depend on their order."""
    rows = order.compress(is_first)
    repeated = np.flatnonzero(~(is_first & np.append(is_first[1:], True)))
    if len(repeated):
        own, runs = order[repeated], np.flatnonzero(is_first).searchsorted(repeated, "right") - 1
        best = np.lexsort((cells.gather(own).rank("min").to_numpy(), -counts[own], runs))
        best = best[np.diff(runs, prepend=-1) != 0]
        rows[runs[best]] = own[best]
    return rows


def _most_frequent(counts: Array, bounds: Array) -> Array:
    """Of the values that repeat, each column's commonest; of equally common ones, the first."""
    repeats = np.flatnonzero(counts > 1)
    bounds = repeats.searchsorted(bounds)
    order = _sorted_within(repeats, np.arange(len(counts)) - counts * len(counts), bounds)
    frequent = np.zeros(len(counts), bool)
    frequent[order[ranks_within(np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))) < FREQUENT_VALUES]] = True
    return frequent


def _reduce(hashes: Array, counts: Array, cells: pl.Series, bounds: Array, limits: Array) -> tuple[Kept, Array, Array]:
    """Unite equal values and drop those not kept. Also gives each column's numbers of values and of distinct ones."""
    present = np.flatnonzero(hashes != ABSENT)
    bounds = present.searchsorted(bounds)
    order = _sorted_within(present, hashes, bounds)
    hashes, is_first = hashes[order], np.ones(len(order) + 1, bool)
    is_first[1:-1] = hashes[1:] != hashes[:-1]
    is_first[bounds] = True
    firsts, running = np.flatnonzero(is_first), bounds_of(counts[order])
    rows, totals = _usual_spellings(order, is_first[:-1], counts, cells), np.diff(running[bounds])
    counts, bounds = np.diff(running[firsts]), firsts.searchsorted(bounds)

    distinct, frequent = np.diff(bounds), _most_frequent(counts, bounds)
    sketched = np.arange(len(rows)) < np.repeat(bounds[:-1] + limits, distinct)
    kept = np.flatnonzero(sketched | frequent)
    owners = np.repeat(np.arange(len(limits)), np.diff(kept.searchsorted(bounds)))
    own = hashes[firsts[kept]], counts[kept], cells.gather(rows[kept]), sketched[kept], frequent[kept]
    return Kept(owners, *own), totals, distinct


def _limits(styles: Sequence[Style]) -> Array:
    return np.array([KEPT_FRACTIONS if style.dtype.is_float() else KEPT_VALUES for style in styles], np.intp)


def digest(values: Values, styles: Sequence[Style]) -> Digest:
    tally = values.tally
    reduced = _reduce(values.hashes, tally.counts, tally.cells, tally.bounds, _limits(styles))
    return Digest(*reduced, *_quantiles(values.numbers, tally.counts, tally.bounds))


def merge(digests: Sequence[Digest], styles: Sequence[Style]) -> Digest:
    """The digest of a table from those of its pieces. Distinct counts past the kept values are estimates."""
    limits, columns, parts = _limits(styles), len(styles), [part.values for part in digests]
    owners, hashes, counts = map(np.concatenate, zip(*((p.owners, p.hashes, p.counts) for p in parts), strict=True))
    order, bounds = np.argsort(owners, kind="stable"), bounds_of(np.bincount(owners, minlength=columns))
    cells = pl.concat(part.cells for part in parts).gather(order)
    kept, _, distinct = _reduce(hashes[order], counts[order], cells, bounds, limits)
    present = np.sum([part.present for part in digests], axis=0)
    largest = np.zeros(columns, np.uint64)
    np.maximum.at(largest, kept.owners[kept.sketched], kept.hashes[kept.sketched])
    estimate = np.minimum((limits - 1) * 2.0**64 / np.maximum(largest, 1), present)
    overflowed = np.any([part.distinct > limits for part in digests], axis=0)
    distinct = np.where(overflowed, np.maximum(estimate, distinct), distinct).astype(np.int64)

    # Each piece's quantiles stand for its values; its minimum and maximum weigh next to nothing.
    shares = np.array([1e-9, *[1 / QUANTILES] * QUANTILES, 1e-9])
    numbers = np.concatenate([part.quantiles for part in digests], axis=1)
    weights = np.concatenate([part.measured[:, None] * shares for part in digests], axis=1)
    quantiles = _quantiles(numbers.ravel(), weights.ravel(), np.arange(columns + 1) * numbers.shape[1])[1]
    return Digest(kept, present, distinct, np.sum([part.measured for part in digests], axis=0), quantiles)
