"""Theil's U: the share of the left column's entropy that knowing the right one removes."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from tablekin.correlation.chance import expected_information
from tablekin.correlation.columns import Columns
from tablekin.correlation.levels import Levels
from tablekin.correlation.pairs import ROUNDING, Measured, Pairs, Whole
from tablekin.correlation.tails import chi_squared_p_value

# A contingency table with more cells than this for each row is counted by sorting instead.
CELLS_A_ROW = 1
# A few groups larger than this are quicker to sort than to tally.
LARGEST_TALLY = 4096


class _Sizes(NamedTuple):
    """The distinct sizes of some groups of rows, and how many groups have each."""

    sizes: Whole
    repeats: Whole

    def groups(self) -> int:
        return int(self.repeats.sum())

    def entropy(self, rows: int) -> float:
        return float((self.sizes * self.repeats) @ np.log1p((rows - self.sizes) / self.sizes)) / rows

    def log_orders(self) -> float:
        """The logarithm of the number of ways to order the rows within their groups."""
        return sum(
            n * math.lgamma(size + 1) for size, n in zip(self.sizes.tolist(), self.repeats.tolist(), strict=True)
        )


class _Both(NamedTuple):
    rows: int
    value: tuple[float, float]  # U(left given right), and the reverse
    strength: tuple[float, float] = (0, 0)
    p_value: float = 1


def sizes_of(counts: Whole, singles: int = 0) -> _Sizes:
    if not singles and counts.max() > LARGEST_TALLY + len(counts):
        sizes, repeats = np.unique(counts[counts > 0], return_counts=True)
        return _Sizes(sizes.astype(np.int64), repeats)
    repeats = np.bincount(counts, minlength=2)
    repeats[0], repeats[1] = 0, repeats[1] + singles
    sizes = repeats.nonzero()[0]
    return _Sizes(sizes, repeats[sizes])


def _joint_sizes(left: Levels, right: Levels, rows: int) -> _Sizes:
    width = len(right.counts)
    cells = len(left.counts) * width
    keys = np.multiply(left.codes, width, dtype=np.min_scalar_type(max(cells, 256)), casting="unsafe")
    keys += right.codes
    if cells <= CELLS_A_ROW * len(keys):
        table = np.zeros(cells, np.int64)
        np.add.at(table, keys, 1)  # unlike bincount, this makes no wider copy of the keys
        return sizes_of(table.reshape(-1, width)[1:, 1:].ravel())
    keys[left.gaps], keys[right.gaps] = 0, 0
    keys.sort()
    shared = keys[len(keys) - rows :]
    # Most cells of a sparse table hold one row, so only the runs of repeats are measured.
    repeated = np.zeros(rows + 1, np.bool_)
    np.equal(shared[1:], shared[:-1], out=repeated[1:-1])
    edges = np.flatnonzero(repeated[1:] != repeated[:-1])
    runs = edges[1::2] - edges[::2] + 1
    return sizes_of(runs, singles=rows - int(runs.sum()))


def _p_value(information: float, expected: float, sides: list[_Sizes], joint: _Sizes, rows: int) -> float:
    """The G-test, with the statistic's own mean for its degrees of freedom, which suits sparse tables too.

    It is never below the chance of the very table that was seen, which is what counts when levels are rare.
    """
    freedom = max(2 * rows * expected, sides[0].groups() + sides[1].groups() - 3)
    log_seen = sides[0].log_orders() + sides[1].log_orders() - joint.log_orders() - math.lgamma(rows + 1)
    return max(chi_squared_p_value(2 * rows * information, freedom), math.exp(min(log_seen, 0)))


def _both_ways(left: Levels, right: Levels, floor: float) -> _Both:
    left_counts = left.counts_beside(right)
    if not (rows := int(left_counts.sum())):
        return _Both(0, (math.nan, math.nan))
    sides, joint = [sizes_of(left_counts), sizes_of(right.counts_beside(left))], _joint_sizes(left, right, rows)
    groups, entropies = [side.groups() for side in sides], [side.entropy(rows) for side in sides]
    if joint.groups() in groups:  # one column determines the other, and rounding must not hide that
        information = entropies[0 if joint.groups() == groups[1] else 1]
    else:
        information = max(sum(entropies) - joint.entropy(rows), 0)
    if joint.groups() == groups[0] == groups[1]:
        entropies = [information, information]
    forward, backward = (min(information / entropy, 1) if entropy else math.nan for entropy in entropies)
    if not (forward >= floor or backward >= floor) or min(groups) == 1 or max(groups) == rows:
        return _Both(rows, (forward, backward))
    expected = expected_information(sides[0], sides[1], rows)
    one, other = (max(information - expected, 0) / max(entropy - expected, ROUNDING) for entropy in entropies)
    p_value = _p_value(information, expected, sides, joint, rows)
    return _Both(rows, (forward, backward), (min(one, 1), min(other, 1)), p_value)


def measure(columns: Columns, pairs: Pairs, floor: float = 0) -> Measured:
    """U(left given right). A pair that is asked for in both directions is counted once."""
    width = len(columns.names)
    keys = np.minimum(pairs.left, pairs.right).astype(np.int64) * width + np.maximum(pairs.left, pairs.right)
    keys, which = np.unique(keys, return_inverse=True)
    unordered, found = Pairs(*np.divmod(keys, width)), np.empty((len(keys), 6))
    for tile, results in columns.each_pair(partial(_both_ways, floor=floor), unordered):
        found[tile] = [(*both.value, *both.strength, both.p_value, both.rows) for both in results]
    one_to_one = np.flatnonzero((found[:, :2] == 1).all(axis=1))
    for at, (left, right) in zip(one_to_one, unordered[one_to_one].listed(), strict=True):
        # Any two ids are one to one, but that they hold the very same values is a finding.
        if columns.are_copies(left, right):
            sizes = sizes_of(columns.levels(left).counts_beside(columns.levels(right)))
            found[at, 2:5] = 1, 1, math.exp(sizes.log_orders() - math.lgamma(found[at, 5] + 1))
    backward = (pairs.left > pairs.right).astype(np.intp)
    value = found[which, backward]
    strong = np.flatnonzero(value >= floor)
    strength, p_value = found[which[strong], 2 + backward[strong]], found[which[strong], 4]
    return Measured(value, found[which, 5].astype(np.int64), strong, strength, p_value, p_value)
