"""Precision, recall and F1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tablekin.relations.algebra import NEGATION, OVERLAP, Relation

# The RNLI paper reports these five; the other two are rare.
MAIN_RELATIONS = [relation for relation in Relation if relation not in (NEGATION, OVERLAP)]
MACRO = "macro, five classes"


@dataclass(frozen=True, slots=True)
class Answers:
    relation: Relation
    count: int


@dataclass(frozen=True, slots=True)
class Score:
    """How one `label` fared in one `study`. `answers` is its row of the confusion table, over its `pairs`."""

    study: str
    label: str
    precision: float
    recall: float
    f1: float
    pairs: int
    answers: tuple[Answers, ...] = ()


def score(
    study: str, label: str, truth: Sequence[bool], answers: Sequence[bool], row: tuple[Answers, ...] = ()
) -> Score:
    right, wanted, given = sum(a and b for a, b in zip(truth, answers, strict=True)), sum(truth), sum(answers)
    return Score(
        study, label, right / max(given, 1), right / max(wanted, 1), 2 * right / max(wanted + given, 1), wanted, row
    )


def by_class(study: str, truth: Sequence[Relation], answers: Sequence[Relation]) -> list[Score]:
    """A score for each relation, and last their mean over those of the five main relations that occur."""
    confusion, scores = Counter(zip(truth, answers, strict=True)), []
    for relation in Relation:
        row = tuple(Answers(answer, confusion[relation, answer]) for answer in Relation)
        scores.append(
            score(study, relation.value, [t is relation for t in truth], [a is relation for a in answers], row)
        )
    main = [found for found in scores if found.label in MAIN_RELATIONS and found.pairs]
    means = [fmean([getattr(found, name) for found in main] or [0]) for name in ("precision", "recall", "f1")]
    return [*scores, Score(study, MACRO, means[0], means[1], means[2], len(truth))]
