"""Pearson's coefficient. Infinite values are left out, as missing ones are."""

import math

import numpy as np

from tablekin.correlation import products, spearman
from tablekin.correlation.chance import FALSE_DISCOVERY_RATE, tested_coefficients
from tablekin.correlation.columns import Columns
from tablekin.correlation.pairs import Floats, Measured, Pairs

# Luck below this passes any test of false discoveries, and needs no second opinion.
NEGLIGIBLE_LUCK = 1e-9


def shared_numbers(columns: Columns, left: int, right: int) -> tuple[Floats, Floats]:
    x, y = columns.numbers(left), columns.numbers(right)
    shared = np.isfinite(x) & np.isfinite(y)
    return (x, y) if shared.all() else (x[shared], y[shared])


def standardised(values: Floats) -> Floats | None:
    """Centred and of length one, whatever their offset and scale; None if they are all the same."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
    if low == high:
        return None
    # Scaling by a power of two, and subtracting one of the values, round nothing away from close values.
    scaled: Floats = np.ldexp(values, -math.frexp(max(-low, high))[1])
    scaled -= scaled[0]
    scaled -= scaled.mean()
    scaled /= math.sqrt(np.einsum("i,i", scaled, scaled))
    return scaled


def _careful_coefficient(columns: Columns, left: int, right: int) -> float:
    x, y = map(standardised, shared_numbers(columns, left, right))
    return math.nan if x is None or y is None else float(np.clip(np.einsum("i,i", x, y), -1, 1))


def _kurtosis(values: Floats) -> float:
    finite = np.isfinite(values)
    values = values if finite.all() else values[finite]
    with np.errstate(all="ignore"):
        squares = np.square(values - values.mean())
        squares /= squares.mean()
        return float(np.nan_to_num(np.einsum("i,i", squares, squares) / len(squares), nan=len(squares)))


def measure(columns: Columns, pairs: Pairs, floor: float = 0) -> Measured:
    value, rows = products.coefficients({at: columns.reader(at) for at in pairs.columns()}, columns.height, pairs)
    delicate = np.flatnonzero(np.isnan(value) & (rows > 1))
    for at, (left, right) in zip(delicate, pairs[delicate].listed(), strict=True):
        if not (columns.flaw(left) or columns.flaw(right)):
            value[at] = _careful_coefficient(columns, left, right)
    found = tested_coefficients(columns, pairs, value, rows, floor, lambda at: _kurtosis(columns.numbers(at)))
    # A value that rests on a few extreme rows is no accident if the ranks of all the rows bear it out.
    doubted = (found.luck > np.maximum(2 * found.p_value, NEGLIGIBLE_LUCK)) & (found.p_value <= FALSE_DISCOVERY_RATE)
    if doubted.any():
        which, ranked = np.flatnonzero(doubted), spearman.measure(columns, pairs[found.strong[doubted]])
        which = which[ranked.strong]
        agrees = ranked.value[ranked.strong] * value[found.strong[which]] > 0
        better = 2 * np.minimum(found.luck[which], np.where(agrees, ranked.luck, 1))
        found.luck[which] = np.maximum(better, found.p_value[which])
    return found
