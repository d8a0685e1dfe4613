"""How good a predictor's probabilities are."""

from math import sqrt

import numpy as np

from tablekin.correlation.pairs import Flags, Floats

CALIBRATION_BINS = 10


def by_cutoff(truth: Flags | Floats, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """Each distinct score from the highest down, with how many pairs reach it, and how many of those are true."""
    cutoffs, group = np.unique(-scores, return_inverse=True)
    return -cutoffs, np.bincount(group).cumsum(dtype=float), np.bincount(group, truth).cumsum()


def best_cutoff(truth: Flags | Floats, scores: Floats) -> float:
    """The lowest score to call correlated, for the best F1."""
    cutoffs, given, right = by_cutoff(truth, scores)
    return float(cutoffs[(right / (given + truth.sum())).argmax()])


def average_precision(truth: Flags, scores: Floats) -> float:
    _, given, right = by_cutoff(truth, scores)
    return float(np.diff(right, prepend=0) @ (right / given) / max(truth.sum(), 1))


def calibration_error(truth: Flags, probabilities: Floats) -> float:
    """The gap between the stated and the observed chance, averaged over bins of equal width by their sizes."""
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth))


def matthews(truth: Flags, answers: Flags) -> float:
    count, wanted, given, right = len(truth), int(truth.sum()), int(answers.sum()), int((truth & answers).sum())
    return (count * right - wanted * given) / (sqrt(wanted * given * (count - wanted) * (count - given)) or 1)
