"""What independent columns would show by chance, and which p-values stand out from it."""

import math
from collections.abc import Callable

import numpy as np

from tablekin.correlation.columns import Columns
from tablekin.correlation.levels import centred_ranks
from tablekin.correlation.pairs import Flags, Floats, Measured, Pairs, Whole
from tablekin.correlation.tails import coefficient_p_values, gamma_tails

FALSE_DISCOVERY_RATE = 0.05
# With this many rows for each pair tested, not even two single outliers will meet by luck.
ROWS_BEYOND_LUCK = 1_000
# Beyond this many expected meetings of extreme rows, the t-test holds.
MANY_MEETINGS = 10
EVEN_KURTOSIS = 1.8  # of ranks with no ties
# Levels larger than this are pooled with those within a tenth of their size.
LARGEST_SINGLE_SIZE = 20
# A cell that expects more rows than this follows the chi-squared approximation.
LARGEST_SPARSE_CELL = 15


def discoveries(p_values: Floats, tests: int) -> Flags:
    """Benjamini and Hochberg's procedure. The tests that are not given count as failed."""
    ordered = np.sort(p_values)
    passing = ordered[ordered * tests <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1)]
    return p_values <= (passing[-1] if len(passing) else -1)


def tested_coefficients(
    columns: Columns, pairs: Pairs, value: Floats, rows: Whole, floor: float, kurtosis: Callable[[int], float]
) -> Measured:
    """Add the t-test, and a second test for columns whose variance lies in a few rows.

    Two such columns correlate perfectly whenever those rows happen to meet, which the t-test calls impossible.
    So the coefficient is also taken as a Poisson count of meetings, with the variance and the fourth cumulant
    that shuffling the rows would give it.
    """
    strong = np.flatnonzero(np.abs(value) >= floor)
    size, shared = np.abs(value[strong]), rows[strong].astype(np.int64)
    p_value = coefficient_p_values(size, shared)
    luck, tests = p_value.copy(), max(len(pairs), columns.pairs_planned)
    exposed = np.flatnonzero((p_value <= FALSE_DISCOVERY_RATE) & (shared < ROWS_BEYOND_LUCK * tests))
    chosen, shared = pairs[strong[exposed]], shared[exposed]
    excess = np.zeros(len(columns.names))
    for at in chosen.columns():
        excess[at] = max(kurtosis(at) - 3, 0)
    jump = np.sqrt(np.minimum(excess[chosen.left], shared) * np.minimum(excess[chosen.right], shared)) / shared
    for at in np.flatnonzero(shared * jump * jump * MANY_MEETINGS > 1).tolist():
        expected, pair = 1 / (shared[at] * jump[at] ** 2), exposed[at]
        luck[pair] = max(luck[pair], gamma_tails(expected + size[pair] / jump[at], expected)[0])
    return Measured(value, rows, strong, size, p_value, luck)


def rank_kurtosis(counts: Whole) -> float:
    if counts.max() <= 1:
        return EVEN_KURTOSIS
    squares = centred_ranks(counts) ** 2
    weighted = squares * counts
    return float(counts.sum() * (weighted @ squares) / weighted.sum() ** 2)


def _pooled(sizes: Whole, repeats: Whole) -> tuple[Floats, Floats]:
    large = LARGEST_SINGLE_SIZE
    pool = np.where(sizes <= large, sizes, large + np.ceil(10 * np.log(sizes / large))).astype(np.intp)
    levels, rows = np.bincount(pool, repeats), np.bincount(pool, repeats * sizes)
    return np.rint(rows[levels > 0] / levels[levels > 0]), levels[levels > 0].astype(np.float64)


def expected_information(left: tuple[Whole, Whole], right: tuple[Whole, Whole], rows: int) -> float:
    """The mean mutual information of two columns over all shuffles of their rows (Vinh, Epps and Bailey, 2010).

    Each column is given as the distinct sizes of its levels, and how many levels have each size.
    """
    (left_sizes, left_repeats), (right_sizes, right_repeats) = _pooled(*left), _pooled(*right)
    a, b = np.repeat(left_sizes, len(right_sizes)), np.tile(right_sizes, len(left_sizes))
    mean = a * b / rows
    # Each cell of the contingency table adds the mean of k log(k / mean), where k is hypergeometric.
    added = (1 - a / rows) * (1 - b / rows) * rows / (2 * max(rows - 1, 1))
    added *= 1 + (2 * added - 4 / 3 * (1 - 2 * a / rows) * (1 - 2 * b / rows)) / (2 * mean) * (mean > 1)
    if len(sparse := np.flatnonzero(mean <= LARGEST_SPARSE_CELL)):
        a, b, mean = a[sparse, None], b[sparse, None], mean[sparse, None]
        reach = min(np.minimum(a, b).max(), mean.max() + 6 * math.sqrt(mean.max()) + 8)
        k = np.maximum(a + b - rows, 0) + np.arange(int(reach) + 1)
        odds = np.ones(k.shape)
        odds[:, 1:] = (np.maximum(a - k, 0) * np.maximum(b - k, 0) / ((k + 1) * (rows - a - b + k + 1)))[:, :-1]
        weight = np.cumprod(odds, axis=1)
        added[sparse] = (weight * k * np.log(np.maximum(k, 1) / mean)).sum(axis=1) / weight.sum(axis=1)
    return float(np.outer(left_repeats, right_repeats).ravel() @ added) / rows
