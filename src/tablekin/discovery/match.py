"""Match the columns of two tables, with no index."""

import numpy as np

from tablekin.discovery.alignment import RELATION_SCORES
from tablekin.discovery.rows import Match
from tablekin.discovery.similarity import combine, dot_products, gather_evidence
from tablekin.discovery.steering import steer
from tablekin.index.blas import one_blas_thread
from tablekin.index.profiles import Columns
from tablekin.index.profiling import units
from tablekin.index.ragged import Array
from tablekin.language import vectors
from tablekin.relations.algebra import EQUIVALENT
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.context import compare_tables
from tablekin.relations.judge import Judge

SPARE_CANDIDATES = 5
SIMILARITY, MEANING, WORDS_FOUND = 0.33, 0.47, 0.2
# Text against an empty column, and a column that suits another left column better, are less likely.
EMPTY_PARTNER, RIVALRY = 0.1, 0.12
RELATION_SHARE = 0.1
CERTAIN = 0.9


def _affinity(left: Columns, right: Columns, similarity: Array) -> Array:
    """Two schemas often word one thing differently, so name and values count as one meaning, not side by side."""
    meanings = [vectors.unit(units(side.name_vectors) + units(side.value_vectors)) for side in (left, right)]
    has_words = (left.words.lengths > 0)[:, None]
    words_found = dot_products(left.words, right.words) / (left.words.lengths[:, None] + 1)
    affinity = SIMILARITY * similarity + MEANING * np.maximum(meanings[0] @ meanings[1].T, 0)
    affinity += WORDS_FOUND * np.where(has_words, words_found, similarity)
    affinity -= EMPTY_PARTNER * (has_words & (right.present == 0)) + RIVALRY * (similarity.max(0) - similarity)
    return np.asarray(np.maximum(affinity, 0).round(4))


@one_blas_thread
def match(left: ProfiledTable, right: ProfiledTable, k: int, judge: Judge) -> list[Match]:
    """The k best candidates for each left column, in the order of the left columns."""
    columns = left.profiles.columns, right.profiles.columns
    affinity = _affinity(*columns, combine(gather_evidence(*columns), *columns))
    steer(affinity, left, right.profiles, [right.address], judge.corrections)
    context, matches = compare_tables(left, right), []
    for column, affinities in zip(left.columns, affinity, strict=True):
        candidates = []
        for position in np.argsort(-affinities, kind="stable")[: k + SPARE_CANDIDATES].tolist():
            partner, score = right.columns[position], float(affinities[position])
            found = judge.infer(column, partner, context)
            if found.relation is EQUIVALENT and (column.words == partner.words != () or found.is_implied):
                score = CERTAIN + (1 - CERTAIN) * score
            closeness = RELATION_SCORES[found.relation] / RELATION_SCORES[EQUIVALENT]
            score = (1 - RELATION_SHARE) * score + RELATION_SHARE * closeness
            candidates.append(
                Match(column.name, partner.name, found.relation, round(score, 4), found.steps, found.confidence)
            )
        matches += sorted(candidates, key=lambda candidate: -candidate.score)[:k]
    return matches
