"""The summary of an evaluation."""

from collections.abc import Sequence
from itertools import groupby

from tablekin.learning.scores import Score
from tablekin.relations.algebra import Relation
from tablekin.views.summary import Section


def of_scores(scores: Sequence[Score], full: bool) -> list[Section]:
    """A section for each study. Beside each relation's scores stands what its pairs were answered as."""
    sections = []
    for study, group in groupby(scores, lambda score: score.study):
        members = list(group)
        symbols = tuple(relation.symbol for relation in Relation) if members[0].answers else ()
        rows = tuple(
            (
                Relation(score.label) if score.answers else score.label,
                *(f"{figure:.3f}" for figure in (score.precision, score.recall, score.f1)),
                str(score.pairs),
                *([str(answer.count) for answer in score.answers] or [""] * len(symbols)),
            )
            for score in members
        )
        sections.append(Section(study, header=("", "precision", "recall", "F1", "pairs", *symbols), rows=rows))
    return sections
