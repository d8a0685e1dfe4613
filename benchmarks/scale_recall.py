"""The answers of a search that takes no shortcut: it compares every table of the lake, column by column."""

from collections.abc import Sequence
from unittest.mock import patch

import numpy as np

from tablekin.discovery import candidates, ranking, search
from tablekin.index.snapshot import Snapshot
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.judge import Judge

# A table's score is lifted by its six nearest neighbours. They are sought among this many of the best.
TABLES_AT_ONCE, FINALISTS = 500, 1000


def exhaustive(snapshot: Snapshot, names: Sequence[str], k: int = 10) -> list[list[str]]:
    """The top `k` for each of the named tables."""
    targets = [ProfiledTable(snapshot.one(snapshot.numbers[name]), snapshot.domains) for name in names]
    with patch.object(candidates, "READ_ENTRIES", np.inf):
        rarities = [candidates.shortlist(snapshot, target.profiles)[1] for target in targets]
    live, judge = np.flatnonzero(snapshot.live), Judge()
    scores = np.full((len(names), len(snapshot.live)), -1.0)
    with patch.object(ranking, "NEIGHBOURS", TABLES_AT_ONCE):
        for numbers in np.split(live, range(TABLES_AT_ONCE, len(live), TABLES_AT_ONCE)):
            tables = snapshot.take(numbers)
            for own, target, rarity in zip(scores, targets, rarities, strict=True):
                own[numbers] = search.weigh(target, tables, rarity, judge).scores
    answers = []
    for own, target, rarity in zip(scores, targets, rarities, strict=True):
        own[snapshot.numbers[target.name]] = -1
        numbers = np.sort(np.argsort(-own, kind="stable")[: min(FINALISTS, len(live) - 1)])
        weighed = search.weigh(target, snapshot.take(numbers), rarity, judge)
        hits = search.explain_best(snapshot, target, weighed, [False] * len(numbers), k, judge).hits
        answers.append([hit.table for hit in hits])
    return answers
