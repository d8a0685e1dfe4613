"""Spearman's coefficient. Ranks are taken over the rows that a pair shares, and ties get their average."""

import math

import numpy as np

from tablekin.correlation import products
from tablekin.correlation.chance import EVEN_KURTOSIS, rank_kurtosis, tested_coefficients
from tablekin.correlation.columns import Columns
from tablekin.correlation.levels import Levels, centred_ranks
from tablekin.correlation.pairs import Floats, Measured, Pairs, Whole


def _rank_sums(left: Levels, right: Levels) -> tuple[int, float, float, float]:
    """The shared rows, the sum of the ranks' products, and each side's sum of squares."""
    left_counts, right_counts = left.counts_beside(right), right.counts_beside(left)
    x, y = centred_ranks(left_counts), centred_ranks(right_counts)
    product = x.take(left.codes) @ y.take(right.codes)
    return int(left_counts.sum()), float(product), float(x * x @ left_counts), float(y * y @ right_counts)


def _ranked_pair_by_pair(columns: Columns, pairs: Pairs) -> tuple[Floats, Whole]:
    if not columns.worth_compiling(pairs):
        done = columns.each_pair(_rank_sums, pairs)
    else:
        from tablekin.correlation import compiled

        done = columns.each_pair(compiled.rank_sums, pairs, compiled.widened)
    value, rows = np.empty(len(pairs)), np.empty(len(pairs), np.int64)
    for tile, sums in done:
        rows[tile], product, left_squares, right_squares = np.array(sums).T
        with np.errstate(invalid="ignore"):
            value[tile] = np.clip(product / np.sqrt(left_squares * right_squares), -1, 1)
    return value, rows


def _kurtosis(columns: Columns, at: int) -> float:
    return rank_kurtosis(columns.coded(at, False)[1][:]) if columns.may_have_ties(at) else EVEN_KURTOSIS


def measure(columns: Columns, pairs: Pairs, floor: float = 0) -> Measured:
    complete = np.zeros(len(columns.names), np.bool_)
    for at in pairs.columns():
        complete[at] = columns.is_complete(at)
    # Where neither column has a gap, ranking once is exact, and the rest is Pearson's matrix product.
    once = complete[pairs.left] & complete[pairs.right]
    value, rows = np.full(len(pairs), math.nan), np.zeros(len(pairs), np.int32)
    if not once.all():
        value[~once], rows[~once] = _ranked_pair_by_pair(columns, pairs[~once])
    if once.any():
        dense = pairs if once.all() else pairs[once]
        ranks = columns.each(columns.ranks, dense.columns())
        value[once], rows[once] = products.coefficients(ranks, columns.height, dense)
    if len(delicate := np.flatnonzero(once & np.isnan(value))):
        value[delicate] = _ranked_pair_by_pair(columns, pairs[delicate])[0]
    return tested_coefficients(columns, pairs, value, rows, floor, lambda at: _kurtosis(columns, at))
