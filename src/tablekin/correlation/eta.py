"""The correlation ratio on ranks: how far the right column's categories tell the order of the left column."""

import math

import numpy as np

from tablekin.correlation.chance import rank_kurtosis
from tablekin.correlation.columns import Columns
from tablekin.correlation.levels import Levels, centred_ranks
from tablekin.correlation.pairs import Measured, Pairs
from tablekin.correlation.tails import chi_squared_p_value

ROUNDING = 1e-13


def _ratio(ordered: Levels, category: Levels, floor: float) -> tuple[float, int, float, float, float]:
    """The value, shared rows, strength, p-value and luck."""
    counts, sizes = ordered.counts_beside(category), category.counts_beside(ordered)
    ranks, rows, groups = centred_ranks(counts), int(sizes.sum()), int(np.count_nonzero(sizes))
    total = float(ranks * ranks @ counts)
    if not total or groups < 2:
        return math.nan, rows, 0, 1, 1
    sums = np.bincount(category.codes, ranks.take(ordered.codes), len(sizes))[1:]
    share = float(sums * sums @ (1 / np.maximum(sizes[1:], 1))) / total
    share = 1 if share > 1 - ROUNDING else share
    if math.sqrt(share) < floor or groups == rows:
        return math.sqrt(share), rows, 0, 1, 1
    beyond_chance = max(1 - (1 - share) * (rows - 1) / (rows - groups), 0)
    p_value = chi_squared_p_value((rows - 1) * share, groups - 1)  # Kruskal and Wallis's test
    # In a column of mostly one value, the few other rows may each have fallen into a tiny category.
    telling_rows = max(share * rows / rank_kurtosis(counts, ranks), 1)
    return math.sqrt(share), rows, math.sqrt(beyond_chance), p_value, max(p_value, (groups / rows) ** telling_rows)


def measure(columns: Columns, pairs: Pairs, floor: float = 0) -> Measured:
    found = np.empty((len(pairs), 5))
    for tile, results in columns.each_pair(lambda left, right: _ratio(left, right, floor), pairs):
        found[tile] = results
    strong = np.flatnonzero(found[:, 0] >= floor)
    return Measured(found[:, 0].copy(), found[:, 1].astype(np.int64), strong, *found[strong, 2:].T)
