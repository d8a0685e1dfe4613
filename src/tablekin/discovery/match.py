"""Match the columns of two tables, with no index."""

import numpy as np

from tablekin.discovery.alignment import score_pair
from tablekin.discovery.rows import Match
from tablekin.discovery.similarity import combine, gather_evidence
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.context import compare_tables
from tablekin.relations.inference import infer

SPARE_CANDIDATES = 5


def match(left: ProfiledTable, right: ProfiledTable, k: int) -> list[Match]:
    """The k best candidates for each left column, in the order of the left columns."""
    columns = left.profiles.columns, right.profiles.columns
    context, matches = compare_tables(left, right), []
    for column, similarities in zip(left.columns, combine(gather_evidence(*columns), *columns), strict=True):
        candidates = []
        for position in np.argsort(-similarities, kind="stable")[: k + SPARE_CANDIDATES].tolist():
            found = infer(column, right.columns[position], context)
            score = score_pair(float(similarities[position]), found)
            candidates.append(Match(column.name, right.headers[position], found.relation, score, found.steps))
        matches += sorted(candidates, key=lambda candidate: -candidate.score)[:k]
    return matches
