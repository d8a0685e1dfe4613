"""The correlation ratio on ranks: how far the right column's categories tell the order of the left column."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from tablekin.correlation.chance import rank_kurtosis
from tablekin.correlation.columns import Columns
from tablekin.correlation.levels import Levels, centred_ranks
from tablekin.correlation.pairs import ROUNDING, Floats, Measured, Pairs
from tablekin.correlation.tails import chi_squared_p_value


def _group_sums(ordered: Levels, category: Levels, rows: int) -> tuple[Floats, float]:
    """The sum of the ranks in each category, and the ranks' sum of squares."""
    counts = ordered.counts_beside(category)
    ranks = centred_ranks(counts)
    sums = np.bincount(category.codes, ranks.take(ordered.codes), len(category.counts))
    return sums.astype(np.float64, copy=False), float(ranks * ranks @ counts)


def _ratio(
    ordered: Levels, category: Levels, floor: float, group_sums: Callable[[Levels, Levels, int], tuple[Floats, float]]
) -> tuple[float, int, float, float, float]:
    """The value, shared rows, strength, p-value and luck."""
    sizes = category.counts_beside(ordered)
    rows, groups = int(sizes.sum()), int(np.count_nonzero(sizes))
    sums, total = group_sums(ordered, category, rows)
    if not total or groups < 2:
        return math.nan, rows, 0, 1, 1
    share = float(sums[1:] ** 2 @ (1 / np.maximum(sizes[1:], 1))) / total
    share = 1 if share > 1 - ROUNDING else share
    if math.sqrt(share) < floor or groups == rows:
        return math.sqrt(share), rows, 0, 1, 1
    beyond_chance = max(1 - (1 - share) * (rows - 1) / (rows - groups), 0)
    p_value = chi_squared_p_value((rows - 1) * share, groups - 1)  # Kruskal and Wallis's test
    # In a column of mostly one value, the few other rows may each have fallen into a tiny category.
    telling_rows = max(share * rows / rank_kurtosis(ordered.counts_beside(category)), 1)
    return math.sqrt(share), rows, math.sqrt(beyond_chance), p_value, max(p_value, (groups / rows) ** telling_rows)


def measure(columns: Columns, pairs: Pairs, floor: float = 0) -> Measured:
    if columns.worth_compiling(pairs):
        from tablekin.correlation import compiled

        done = columns.each_pair(partial(_ratio, floor=floor, group_sums=compiled.group_sums), pairs, compiled.widened)
    else:
        done = columns.each_pair(partial(_ratio, floor=floor, group_sums=_group_sums), pairs)
    found = np.empty((len(pairs), 5))
    for tile, results in done:
        found[tile] = results
    strong = np.flatnonzero(found[:, 0] >= floor)
    return Measured(found[:, 0].copy(), found[:, 1].astype(np.int64), strong, *found[strong, 2:].T)
