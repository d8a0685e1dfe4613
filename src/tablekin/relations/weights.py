"""The fitted weights that turn named evidence into a probability for each relation."""

import json
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from pathlib import Path

import numpy as np

from tablekin.index.ragged import Array
from tablekin.relations.algebra import Relation
from tablekin.relations.evidence import Evidence

FILE = Path(__file__).parent / "data" / "weights.json"
RELATIONS = list(Relation)
ALWAYS = "always"
# The share of each relation's prior that is set aside in choosing one, so that rare ones get a chance.
EVENING = 0.35


@dataclass(frozen=True)
class Weights:
    """A multinomial logistic regression. Mirrored evidence has mirrored weights."""

    rows: dict[str, int]
    matrix: Array  # evidence × relations, with a last row of zeros for evidence never seen
    handicaps: list[float]

    @classmethod
    def of(cls, weights: dict[str, list[float]], priors: list[float]) -> "Weights":
        matrix = np.array([*weights.values(), [0] * len(RELATIONS)], np.float64)
        return cls({name: row for row, name in enumerate(weights)}, matrix, [prior**-EVENING for prior in priors])

    def contributions(self, evidence: Evidence) -> Array:
        rows = np.fromiter(map(self.rows.get, evidence, repeat(-1)), np.intp, len(evidence))
        return np.asarray(
            self.matrix.take(rows, axis=0) * np.fromiter(evidence.values(), np.float64, len(rows))[:, None]
        )

    def probabilities(self, evidence: Evidence) -> list[float]:
        # Rounding makes the sums, and so the answer, the same in whichever order the evidence comes.
        odds = np.exp((self.contributions(evidence).sum(0) + self.matrix[self.rows[ALWAYS]]).round(6))
        return list((odds / odds.sum()).tolist())


@cache
def shipped() -> dict[str, Weights]:
    """One set of weights for each `Sight`."""
    stored = json.loads(FILE.read_text(encoding="utf-8"))
    return {sight: Weights.of(weights, stored["priors"]) for sight, weights in stored["weights"].items()}
