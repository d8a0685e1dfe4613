"""Tail probabilities. scipy.special has them, but importing it takes longer than correlating a small table."""

import math

import numpy as np

from tablekin.correlation.pairs import Floats, Whole

PRECISION = 1e-15
MOST_TERMS, CHUNK = 400, 16_384


def _log_gamma_step(a: float) -> float:
    """lgamma(a + 1/2) - lgamma(a). For a large `a` that difference would lose its digits."""
    return math.lgamma(a + 0.5) - math.lgamma(a) if a < 500 else math.log(a) / 2 - 1 / (8 * a) + 1 / (192 * a**3)


def _beta_fraction(a: Floats, b: Floats, x: Floats) -> Floats:
    """The continued fraction of the incomplete beta function, by Lentz's method."""
    c, d = np.ones_like(x), 1 / (1 - (a + b) * x / (a + 1))
    fraction, moving = d.copy(), np.ones(len(x), np.bool_)
    for m in range(1, MOST_TERMS):
        middle = a + 2 * m
        for term in (m * (b - m) / (middle - 1), -(a + m) * (a + b + m) / (middle + 1)):
            step = term * x / middle
            c, d = 1 + step / c, 1 / (1 + step * d)
            np.multiply(fraction, c * d, out=fraction, where=moving)
        moving &= np.abs(c * d - 1) > PRECISION
        if not moving.any():
            break
    return fraction


def _coefficient_tail(size: Floats, rows: Whole) -> Floats:
    lengths, which = np.unique(np.maximum(rows, 3), return_inverse=True)
    a = lengths[which] / 2 - 1
    log_beta = math.lgamma(0.5) - np.array([_log_gamma_step(n / 2 - 1) for n in lengths.tolist()])[which]
    with np.errstate(divide="ignore", under="ignore"):
        log_rest = np.where(size < 0.5, np.log1p(-size * size), np.log((1 - size) * (1 + size)))
        front = np.exp(a * log_rest - log_beta) * size
    # The fraction converges quickly only on one side of the mean; the other side follows by symmetry.
    far = size * size > 1.5 / (a + 2.5)
    first, second = np.where(far, a, 0.5), np.where(far, 0.5, a)
    tail = front * _beta_fraction(first, second, np.where(far, (1 - size) * (1 + size), size * size)) / first
    return np.where(rows > 2, np.where(far, tail, 1 - tail), 1.0)


def coefficient_p_values(value: Floats, rows: Whole) -> Floats:
    """The two-sided t-test of correlation coefficients."""
    chunks = (slice(start, start + CHUNK) for start in range(0, len(value), CHUNK))
    return np.concatenate([np.empty(0), *(_coefficient_tail(np.abs(value[at]), rows[at]) for at in chunks)])


def gamma_tails(a: float, x: float) -> tuple[float, float]:
    """The lower and the upper regularised incomplete gamma function."""
    if x <= 0:
        return 0.0, 1.0
    front = math.exp(a * math.log(x) - x - math.lgamma(a))
    if x < a + 1:
        term = total = 1 / a
        while term > total * PRECISION:
            a += 1
            term *= x / a
            total += term
        lower = min(front * total, 1.0)
        return lower, 1 - lower
    b = x + 1 - a
    c, d, fraction = math.inf, 1 / b, 1 / b
    for m in range(1, MOST_TERMS + int(10 * math.sqrt(a))):
        b += 2
        c, d = b + m * (a - m) / c, 1 / (b + m * (a - m) * d)
        fraction *= c * d
        if abs(c * d - 1) < PRECISION:
            break
    return 1 - front * fraction, front * fraction


def chi_squared_p_value(statistic: float, freedom: float) -> float:
    return gamma_tails(freedom / 2, statistic / 2)[1] if freedom > 0 else 1.0
