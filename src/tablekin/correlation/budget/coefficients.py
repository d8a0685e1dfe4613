"""Intervals for Pearson's and Spearman's coefficients."""

from itertools import pairwise

import numpy as np

from tablekin.correlation.budget.estimates import SURE, USUAL, Estimate, Sample, jackknife_error
from tablekin.correlation.levels import centred_ranks
from tablekin.correlation.pairs import Floats, Pairs, distinct
from tablekin.correlation.pearson import standardised
from tablekin.correlation.planning import MEASURES
from tablekin.correlation.rows import Method

# Rows divided by kurtosis is how many rows carry a column's variance. With fewer, a sample tells nothing.
FEWEST_TELLING_ROWS = 30
# Beyond this kurtosis, a column's variance rests on values more extreme than any that a sample holds.
HEAVY_TAILS = 25
TILE_CELLS, WIDEST_TILE = 8_000_000, 64
NEARLY_ONE = 1 - 1e-12


def _scores(sample: Sample, at: int, method: Method) -> tuple[Floats, Floats, float]:
    """Values or ranks of length one with 0 for a gap, where they are present, and their kurtosis."""
    if method is Method.SPEARMAN:
        codes, counts = (kept[:] for kept in sample.columns.coded(at))
        values, present = centred_ranks(counts).take(codes), codes > 0
    else:
        values = sample.columns.numbers(at)
        present = np.isfinite(values)
    scores = np.zeros(len(values))
    if (scaled := standardised(values[present])) is None:
        return scores, present.astype(np.float64), np.inf
    scores[present] = scaled
    return scores, present.astype(np.float64), float(len(scaled) * np.square(np.square(scaled)).sum())


def _spread_of_tile(sample: Sample, pairs: Pairs, method: Method) -> tuple[Floats, Floats]:
    """Each pair's standard error on Fisher's scale, and the larger kurtosis of its columns."""
    sides = distinct(pairs.left), distinct(pairs.right)
    scored = {at: _scores(sample, at, method) for at in pairs.columns()}
    x, has_x, y, has_y = (np.array([scored[at][part] for at in side]) for side in sides for part in (0, 1))
    cells = np.searchsorted(sides[0], pairs.left), np.searchsorted(sides[1], pairs.right)
    sums = np.empty((6, sample.groups, len(pairs)))
    for group, (start, stop) in enumerate(pairwise(sample.bounds())):
        a, has_a, b, has_b = (array[:, start:stop] for array in (x, has_x, y, has_y))
        factors = (has_a, has_b), (a, has_b), (has_a, b), (a * a, has_b), (has_a, b * b), (a, b)
        sums[:, group] = [(left @ right.T)[cells] for left, right in factors]
    rows, sum_x, sum_y, squares_x, squares_y, products = sums.sum(axis=1, keepdims=True) - sums
    spreads = (squares_x - sum_x**2 / rows) * (squares_y - sum_y**2 / rows)
    without = np.clip((products - sum_x * sum_y / rows) / np.sqrt(spreads), -NEARLY_ONE, NEARLY_ONE)
    kurtosis = np.array([max(scored[left][2], scored[right][2]) for left, right in pairs.listed()])
    return jackknife_error(np.arctanh(without)), kurtosis


def estimate(sample: Sample, pairs: Pairs, method: Method) -> Estimate:
    measured = MEASURES[method](sample.columns, pairs, np.inf)  # no pair needs a test
    value, error, kurtosis = measured.value, np.empty(len(pairs)), np.empty(len(pairs))
    with np.errstate(all="ignore"):
        for tile in pairs.tiles(max(min(TILE_CELLS // (2 * sample.columns.height), WIDEST_TILE), 1)):
            error[tile], kurtosis[tile] = _spread_of_tile(sample, pairs[tile], method)
        telling = measured.rows / kurtosis
        is_told = (telling >= FEWEST_TELLING_ROWS) & np.isfinite(error) & np.isfinite(value)
        if method is Method.PEARSON:
            is_told &= kurtosis <= HEAVY_TAILS
        else:
            error *= 1.1  # the ranks were held fixed, though they too vary from sample to sample
        centre = np.arctanh(np.clip(value, -NEARLY_ONE, NEARLY_ONE))

        def interval(errors: float) -> tuple[Floats, Floats]:
            # A few rows unlike all that were drawn would not show in the spread.
            reach, unseen = sample.reach(errors) * error, errors**2 / telling + sample.missed(errors)
            low, high = np.tanh(centre - reach) - unseen, np.tanh(centre + reach) + unseen
            return np.where(is_told, low, np.nan).clip(-1, 1), np.where(is_told, high, np.nan).clip(-1, 1)

        (low, high), (lowest, highest) = interval(USUAL), interval(SURE)
    least = np.where(is_told, np.maximum(np.maximum(lowest, -highest), 0), 0)
    most = np.where(is_told, np.maximum(highest, -lowest), 1)
    told = np.where(is_told, value, np.nan)
    return Estimate(told, low, high, np.abs(told), least, most, measured.rows, np.square(value))
