"""The paper's appendices: what checking the likeliest pairs first finds, and how strong the likeliest are."""

from collections.abc import Iterator

import numpy as np

from tablekin.correlation.pairs import Flags, Floats
from tablekin.learning.metrics import by_cutoff
from tablekin.learning.study.figures import Figure, Part
from tablekin.learning.study.trials import JACCARD, Outcome

BUDGETS = np.array([0.05, 0.1, 0.25, 0.5, 0.75, 0.9])
TOP_SHARES = np.array([0.01, 0.05, 0.1, 0.25, 0.5, 1])
LARGE_TABLE = 15
PERFECT, TABLES, GAP = "perfect order", "tables", "confidence gap"
LARGE, POOLED, ALL = f"{LARGE_TABLE}+ pairs", f"{LARGE_TABLE}+ pairs, pooled", "all tables"


def gathered(gains: Flags | Floats, scores: Floats, shares: Floats) -> Floats:
    """The gains of each top share of the pairs. Equal scores, and a part of a pair, count as drawn at random."""
    _, given, gained = by_cutoff(gains, scores)
    return np.asarray(np.interp(shares * len(scores), [0, *given], [0, *gained]))


def _case(outcome: Outcome) -> str:
    return f"by {outcome.trial.unit}{', with types' * outcome.trial.types}"


def budget_curves(outcome: Outcome) -> Iterator[Figure]:
    """The share of a table's correlated pairs that a share of its pairs holds, over the tables that have any.

    The best that any order could do comes with Jaccard's curves, as it too is the same for all models.
    """
    trial, by_table = outcome.trial, outcome.test.group_by("file", maintain_order=True).agg("label", "probability")
    tables = [(np.array(labels), np.array(chances)) for _, labels, chances in by_table.iter_rows() if any(labels)]
    wanted = np.array([truth.sum() for truth, _ in tables])
    large = np.array([len(truth) >= LARGE_TABLE for truth, _ in tables])
    orders = {trial.model: tables}
    if trial.model == JACCARD and not trial.types:
        orders[PERFECT] = [(truth, truth.astype(float)) for truth, _ in tables]
    for model, ordered in orders.items():
        found = np.array([gathered(truth, scores, BUDGETS) for truth, scores in ordered]) / wanted[:, None]
        for name, weights in ((LARGE, large), (POOLED, large * wanted), (ALL, np.ones(len(tables)))):
            if weights.any():
                curve = np.average(found, 0, weights)
                values = {f"{budget:.0%}": share for budget, share in zip(BUDGETS, curve, strict=True)}
                for metric, value in (values | {TABLES: np.count_nonzero(weights)}).items():
                    yield Figure(Part.BUDGET, trial.method, model, f"{_case(outcome)}, {name}", metric, float(value))


def confidence_curve(outcome: Outcome) -> Iterator[Figure]:
    """The mean strength of the pairs that the model is surest of, and the paper's Table 6."""
    truth, chances, strengths = (outcome.test[name].to_numpy() for name in ("label", "probability", "strength"))
    means = gathered(strengths, chances, TOP_SHARES) / (TOP_SHARES * len(truth))
    values = {f"top {share:.0%}": mean for share, mean in zip(TOP_SHARES, means, strict=True)}
    if chances.any() and not truth.all():
        values[GAP] = (chances[truth].mean() - chances[~truth].mean()) / chances.mean()
    for metric, value in values.items():
        yield Figure(Part.CONFIDENCE, outcome.trial.method, outcome.trial.model, _case(outcome), metric, float(value))
