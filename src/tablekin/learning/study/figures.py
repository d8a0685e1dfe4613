"""The study's answer: a long list of named numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from tablekin.correlation.rows import Method
from tablekin.learning.metrics import average_precision, calibration_error, matthews
from tablekin.learning.scores import score
from tablekin.learning.study.trials import JACCARD, Outcome
from tablekin.reading.enums import PlainEnum

FIVE = ("F1", "precision", "recall", "accuracy", "MCC")
PAIRS, CORRELATED, FIT_SECONDS, PARAMETERS = "pairs", "correlated", "fit seconds", "parameters"


class Part(PlainEnum):
    HELD_OUT = "held-out fifth"
    MODELS = "models"
    SPLITS = "splits"
    SHARES = "training share"
    THRESHOLDS = "thresholds"
    TYPES_GIVEN = "types as input"
    CHARACTERS = "name length in characters"
    TOKENS = "name length in tokens"
    WORDS = "ratio of English words"
    TYPES = "column types"
    CONFIDENCE = "strength against confidence"
    BUDGET = "found against budget"
    HYPOTHESES = "hypotheses"


@dataclass(frozen=True, slots=True)
class Figure:
    """The `value` of one `metric`, for a `model` of a `method` in one `case` of a `part` of the study.

    For a hypothesis, `case` is its claim, `metric` the verdict, `value` the gain that decided it and `note` the
    evidence.
    """

    part: Part
    method: Method
    model: str
    case: str
    metric: str
    value: float | None
    note: str = ""


def metrics_of(test: pl.DataFrame, cutoff: float, *, calibrated: bool = True) -> dict[str, float]:
    truth, chances = test["label"].to_numpy(), test["probability"].to_numpy()
    answers = chances >= cutoff
    found = score("", "", truth.tolist(), answers.tolist())
    five = found.f1, found.precision, found.recall, float((truth == answers).mean()), matthews(truth, answers)
    return {
        **dict(zip(FIVE, five, strict=True)),
        "AP": average_precision(truth, chances),
        **({"calibration error": calibration_error(truth, chances)} if calibrated else {}),
        PAIRS: len(truth),
        CORRELATED: found.pairs,
    }


def scored(part: Part, case: str, outcome: Outcome, test: pl.DataFrame | None = None) -> Iterator[Figure]:
    """Over the outcome's test pairs, or over some of them."""
    trial = outcome.trial
    metrics = metrics_of(outcome.test if test is None else test, outcome.cutoff, calibrated=trial.model != JACCARD)
    if part is Part.MODELS:
        metrics[FIT_SECONDS] = outcome.fit_seconds
        metrics |= {PARAMETERS: outcome.parameters} if outcome.parameters else {}
    return (Figure(part, trial.method, trial.model, case, name, float(value)) for name, value in metrics.items())
