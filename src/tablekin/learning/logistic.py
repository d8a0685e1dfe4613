"""Logistic regression, which calibrates both kinds of predictor and fits parts of the light one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import optimize

from tablekin.correlation.pairs import Flags, Floats
from tablekin.correlation.prediction.light import chance

LEAST_SLOPE = 0.01


def fit_logistic(
    inputs: Any,
    targets: Flags | Floats,
    offset: Any = 0,
    share: Any = 1,
    *,
    prior: float = 1,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
) -> Floats:
    """The weights whose logits are added to `offset`. Each row counts for its `share`.

    `prior` is the precision of a normal prior that draws each weight to 0.
    """

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = offset + inputs @ weights
        misfit = np.sum(share * (np.logaddexp(0, logits) - logits * targets)) + prior * weights @ weights / 2
        return misfit, inputs.T @ (share * (chance(logits) - targets)) + prior * weights

    start = np.zeros(inputs.shape[1])
    return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 100}).x


def fit_line(logits: Floats, targets: Flags | Floats, share: Any = 1, *, prior: float = 1) -> Floats:
    """The slope and intercept that calibrate logits. The prior is on the diagonal, and the order is always kept."""
    inputs, diagonal = np.column_stack([logits, np.ones_like(logits)]), np.array([1.0, 0])
    bounds = (LEAST_SLOPE - 1, None), (None, None)
    return np.asarray(diagonal + fit_logistic(inputs, targets, logits, share, prior=prior, bounds=bounds))
