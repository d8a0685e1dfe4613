"""The RNLI paper's evaluation, on any labelled pairs."""

from collections.abc import Sequence

import numpy as np

from tablekin.discovery.search import search
from tablekin.discovery.similarity import combine, gather_evidence
from tablekin.learning.pairs import LabelledLake
from tablekin.learning.scores import Score, by_class, score
from tablekin.relations.algebra import INDEPENDENT
from tablekin.relations.columns import Column
from tablekin.relations.findings import Sight
from tablekin.relations.judge import Judge

ALL, RELATED, RETRIEVED = "all pairs", "related against unrelated", "pairs that search retrieves"
RETRIEVED_TABLES = 10


def _similarities(left: Column, right: Column) -> tuple[float, float]:
    """The mean of D3L's five similarities, and search's weighted blend of them."""
    columns = [c.table.profiles.columns.between(c.position, c.position + 1) for c in (left, right)]
    found = gather_evidence(columns[0], columns[1])
    five = found.name + found.values + found.format + found.embedding + found.distribution
    return float(five[0, 0]) / 5, float(combine(found, *columns)[0, 0])


def _best_cut(label: str, truth: list[bool], similarities: Sequence[float]) -> Score:
    """A ranking, cut where it does best on these very labels, which favours it."""
    order = np.argsort(np.negative(similarities), kind="stable")
    f1 = np.cumsum(np.array(truth)[order]) / (sum(truth) + np.arange(1, len(truth) + 1))
    threshold = similarities[order[f1.argmax()]]
    return score(RELATED, label, truth, [similarity >= threshold for similarity in similarities])


def _retrieved(lake: LabelledLake) -> list[bool]:
    """Whether a search for each pair's left table finds its right one."""
    found = {}
    for name in {left.table.name for left, right, _ in lake.pairs if left.table is not right.table}:
        hits = search(lake.snapshot, lake.tables[name], RETRIEVED_TABLES, Judge(), lake.snapshot.numbers[name]).hits
        found[name] = {hit.table for hit in hits}
    return [right.table.name in found.get(left.table.name, ()) for left, right, _ in lake.pairs]


def evaluate(lake: LabelledLake, judge: Judge) -> list[Score]:
    """The paper's Tables 3, 4 and 5 and its Figure 6. A model reads only names, so it has no Figure 6."""
    truth = [label.relation for label in lake.labels]
    answers = [judge.infer(*pair).relation for pair in lake.pairs]
    scores = by_class(ALL, truth, answers)

    related = [relation is not INDEPENDENT for relation in truth]
    means, blends = zip(*(_similarities(left, right) for left, right, _ in lake.pairs), strict=True)
    scores.append(score(RELATED, "relations", related, [answer is not INDEPENDENT for answer in answers]))
    scores += [
        _best_cut("mean of five similarities", related, means),
        _best_cut("weighted similarities", related, blends),
    ]

    retrieved = np.flatnonzero(_retrieved(lake)).tolist()
    scores += by_class(RETRIEVED, [truth[n] for n in retrieved], [answers[n] for n in retrieved])
    for sight in () if judge.model else (Sight.NAMES, Sight.VALUES):
        scores += by_class(sight.value, truth, [judge.infer(*pair, sight).relation for pair in lake.pairs])
    return scores
