"""Equivalence classes of terms, their robust signatures, and the trimming of those for a column."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tablekin.index.d4 import drops
from tablekin.index.postings import Postings
from tablekin.index.ragged import (
    Array,
    Ragged,
    bounds_of,
    ranks_within,
    run_bounds,
    runs_of_work,
    sort_with_order,
    spans,
)
from tablekin.index.runner import in_threads

# The work is quadratic in a column's classes and in a signature's length, so both are capped.
CLASSES_A_COLUMN, SIGNATURE_LENGTH = 100, 40
# Runs of this many pairs stay in the processor's cache, and are shared among threads.
PAIRS_AT_ONCE = 200_000


def incidence(rows: Array, columns: Array, shape: tuple[int, int], weights: Array | None = None) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)) if weights is None else weights, (rows, columns)), shape)


def entries(matrix: sparse.csr_array) -> tuple[Array, Array]:
    """The row and the column of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices.astype(np.intp)


@dataclass(frozen=True)
class Classes:
    """Terms that occur in exactly the same columns form a class."""

    terms: Ragged
    in_columns: sparse.csr_array  # classes × columns

    @property
    def weights(self) -> Array:
        return self.terms.lengths


def find_classes(postings: Postings, columns: int) -> Classes:
    holders = postings.columns
    # The sum of a random number for each column identifies a set of columns.
    marks = np.random.default_rng(0).integers(0, 2**64, columns, np.uint64)
    sums, grouped = sort_with_order(np.add.reduceat(marks.take(holders.items), holders.bounds[:-1]))
    members = Ragged(postings.terms[grouped], run_bounds(sums))
    lists = holders.gather(grouped[members.bounds[:-1]])
    return Classes(members, incidence(lists.owners, lists.items, (len(members), columns)))


@dataclass(frozen=True)
class Signatures:
    """Blocks of classes that keep company with a class. Those of class `e` are rows `bounds[e]` to `bounds[e + 1]`."""

    blocks: sparse.csr_array  # blocks × classes
    bounds: Array
    weights: Array
    holders: sparse.csr_array  # classes × blocks, with the weight of each class
    sizes: Array  # the weight of each block

    def trimmed(self, by_column: sparse.csr_array) -> tuple[Array, Array]:
        """Centrist trimming: for each class in each column, the blocks that fit that column best.

        Gives the entry of `by_column` and the block of each survivor, in the order of the entries.
        """
        columns, members = entries(by_column)
        counts = self.bounds[members + 1] - self.bounds[members]
        blocks, pairs = spans(self.bounds[members], counts), np.repeat(np.arange(len(members)), counts)
        if not len(blocks):
            return blocks, blocks
        overlaps = by_column @ self.holders
        overlaps.sort_indices()
        order, units = drops.descending(pairs, overlaps[columns[pairs], blocks] / self.sizes[blocks])
        kept = order.compress(drops.above_first_drop(pairs[order], units))
        return pairs[kept], blocks[kept]


def _robust_blocks(owners: Array, members: Array, scores: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The liberal robust signatures of some classes: the owner and size of each block, and all members."""
    order, units = drops.descending(owners, scores)
    owners, members = owners[order], members[order]
    starts = drops.block_starts(owners, units)
    block_owners, sizes = owners[starts], np.add.reduceat(weights[members], starts)
    largest = np.zeros(owners[-1] + 1, sizes.dtype)
    np.maximum.at(largest, block_owners, sizes)
    is_largest = sizes == largest[block_owners]
    before_largest = (drops.earlier_in_list(block_owners, is_largest) == 0) & ~is_largest
    kept = before_largest | (np.diff(block_owners, prepend=-1) != 0)
    lengths = np.diff(starts, append=len(owners)) * kept
    lengths = np.clip(SIGNATURE_LENGTH - drops.earlier_in_list(block_owners, lengths), 0, lengths)
    return block_owners[lengths > 0], lengths[lengths > 0], members[spans(starts, lengths)]


def find_signatures(classes: Classes) -> Signatures:
    weights, count = classes.weights, len(classes.terms)
    members, columns = entries(classes.in_columns)
    spread = np.bincount(members, minlength=count)
    order = np.lexsort((-weights[members] * spread[members], columns))
    order = order[ranks_within(columns[order]) < CLASSES_A_COLUMN]
    capped = incidence(members[order], columns[order], classes.in_columns.shape)
    spread, transposed = np.diff(capped.indptr), capped.T.tocsr()

    def blocks_of(run: slice) -> tuple[Array, Array, Array]:
        shared = capped[run] @ transposed
        owners, others = entries(shared)
        owners += run.start
        jaccard, apart = shared.data / (spread[owners] + spread[others] - shared.data), np.flatnonzero(owners != others)
        if not len(apart):
            return owners[:0], owners[:0], owners[:0]
        return _robust_blocks(owners[apart], others[apart], jaccard[apart], weights)

    parts = in_threads(blocks_of, runs_of_work(capped @ np.diff(transposed.indptr), PAIRS_AT_ONCE))
    block_owners, lengths, block_members = map(np.concatenate, zip(*parts, strict=True))
    blocks = sparse.csr_array((np.ones(len(block_members)), block_members, bounds_of(lengths)), (len(lengths), count))
    bounds, weights = bounds_of(np.bincount(block_owners, minlength=count)), weights.astype(np.float64)
    return Signatures(blocks, bounds, weights, blocks.multiply(weights).T.tocsr(), blocks @ weights)
