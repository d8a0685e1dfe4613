"""Ask a predictor about as many pairs as there is time for."""

import math
import time

import numpy as np

from tablekin.correlation.levels import narrowed
from tablekin.correlation.pairs import Floats, Pairs
from tablekin.correlation.prediction.schemas import Predictor, Schema
from tablekin.correlation.rows import Method

# A model may be slow, so it gets few pairs at first, and then up to this many times as many as it has answered.
FIRST_PAIRS, GROWTH = 64, 16
# Of the time that is left of a budget, names get no more than this.
SHARE_FOR_NAMES = 0.15


def chances_within(predictor: Predictor, schema: Schema, pairs: Pairs, method: Method, seconds: float) -> Floats:
    """0 for a pair that the time did not reach. Columns that lie close go first, as the likeliest to be related."""
    if seconds == math.inf:
        return predictor.probabilities(schema, pairs, method)
    order = np.argsort(narrowed(np.abs(pairs.left - pairs.right)), kind="stable")
    # The first answer waits for all the names to be read, which says nothing of the pace and is not counted.
    chances, done, size = np.zeros(len(pairs)), 1, FIRST_PAIRS
    chances[order[:done]] = predictor.probabilities(schema, pairs[order[:done]], method)
    deadline = time.monotonic() + seconds
    while done < len(pairs) and (started := time.monotonic()) < deadline:
        batch = order[done : done + size]
        chances[batch] = predictor.probabilities(schema, pairs[batch], method)
        done, now = done + size, time.monotonic()
        affordable = size * (deadline - now) / max(now - started, 1e-9)
        size = int(max(min(affordable, GROWTH * done), FIRST_PAIRS))
    return chances
