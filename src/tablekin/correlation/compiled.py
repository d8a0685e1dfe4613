"""The loops that rank each pair's shared rows, for large tables. Importing this imports numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from tablekin.correlation.levels import Levels
from tablekin.correlation.pairs import Floats, Whole

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(nogil=True, fastmath={"reassoc"}, cache=True)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return cast(Function, numba.njit(nogil=True, fastmath={"reassoc"})(function))


@_compile
def _ranks_without(codes: Whole, counts: Whole, dropped: Whole, rows: int) -> Whole:
    """`centred_ranks` of the counts that remain."""
    ranks = counts.copy()
    for row in dropped:
        ranks[codes[row]] -= 1
    ranks[0], below = 0, -rows
    for code in range(len(ranks)):
        count = ranks[code]
        ranks[code] = below + count
        below += 2 * count
    ranks[0] = 0
    return ranks


@_compile
def _sums(
    left: Whole, left_counts: Whole, left_gaps: Whole, right: Whole, right_counts: Whole, right_gaps: Whole
) -> tuple[int, float, float, float]:
    rows = len(left) - len(left_gaps)
    for row in right_gaps:
        rows -= left[row] != 0
    left_ranks = _ranks_without(left, left_counts, right_gaps, rows)
    right_ranks = _ranks_without(right, right_counts, left_gaps, rows)
    product = left_squares = right_squares = 0.0
    for row in range(len(left)):
        shared = (left[row] != 0) & (right[row] != 0)
        x, y = float(left_ranks[left[row]]) * shared, float(right_ranks[right[row]]) * shared
        product += x * y
        left_squares += x * x
        right_squares += y * y
    return rows, product, left_squares, right_squares


@_compile
def _sums_by_category(
    codes: Whole, counts: Whole, category: Whole, category_gaps: Whole, categories: int, rows: int
) -> tuple[Floats, float]:
    ranks, sums, squares = _ranks_without(codes, counts, category_gaps, rows), np.zeros(categories), 0.0
    for row in range(len(codes)):
        rank = float(ranks[codes[row]]) * (category[row] != 0)
        sums[category[row]] += rank
        squares += rank * rank
    return sums, squares


def widened(levels: Levels) -> Levels:
    """One type for all codes, so that the loops are compiled once."""
    return Levels(np.require(levels.codes, np.uint32, "W"), levels.counts, levels.gaps)


def rank_sums(left: Levels, right: Levels) -> tuple[int, float, float, float]:
    return _sums(left.codes, left.counts, left.gaps, right.codes, right.counts, right.gaps)


def group_sums(ordered: Levels, category: Levels, rows: int) -> tuple[Floats, float]:
    return _sums_by_category(ordered.codes, ordered.counts, category.codes, category.gaps, len(category.counts), rows)
