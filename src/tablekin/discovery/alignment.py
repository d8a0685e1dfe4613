"""Pair the columns of two tables one to one, the most similar first."""

from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np

from tablekin.index.ragged import Array, runs_of_work
from tablekin.relations.algebra import Relation
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.context import compare_tables
from tablekin.relations.findings import Inference
from tablekin.relations.judge import Judge

# What its relation adds to a pair's score. Similarity makes up the rest.
RELATION_SCORES = {
    Relation.EQUIVALENT: 0.4,
    Relation.NARROWER: 0.27,
    Relation.BROADER: 0.27,
    Relation.NEGATION: 0.1,
    Relation.ALTERNATIVE: 0.1,
    Relation.OVERLAP: 0.1,
    Relation.INDEPENDENT: 0.0,
}
SIMILARITY_SHARE = 0.6
# `Employability Rank` has a better claim than `Ranking` to the `Rank` of a table about employability.
IMPLIED_SIMILARITY = 0.95
TRIED_PARTNERS, TRIED_SIMILARITY, TRIED_CONTAINMENT = 3, 0.35, 0.25
# Very wide tables have thousands of pairs that look alike. A right column is tried with this many left ones, and the
# less similar pairs are given up after this many in a row have proved unrelated.
TRIED_SUITORS, PATIENCE = 8, 100
PAIRS_AT_ONCE = 1_000_000
RESEMBLING_SIMILARITY = 0.33


@dataclass(frozen=True, slots=True)
class Aligned:
    left: int
    right: int
    score: float
    inference: Inference


def _pair_off(similarity: Array, bounds: Array, floor: float) -> Array:
    """In each round, each free column bids for the best row that it can win from that row's partner, which is then
    free again. This is the suitor algorithm, which ends as a greedy pairing does but serves many tables at once.
    """
    rows, tables = similarity.shape[0], len(bounds) - 1
    owners, by_column = np.repeat(np.arange(tables), np.diff(bounds)), np.ascontiguousarray(similarity.T)
    partners, holders = np.full((tables, rows), floor, np.float32), np.full((tables, rows), -1)
    free = np.arange(len(owners))
    while len(free):
        winnable = by_column[free]
        winnable *= winnable > partners[owners[free]]
        choices = winnable.argmax(1)
        bids = winnable[np.arange(len(free)), choices]
        order = np.argsort(-bids, kind="stable")[: np.count_nonzero(bids)]
        free, choices, bids = free[order], choices[order], bids[order]
        winners = np.unique(owners[free] * rows + choices, return_index=True)[1]
        won = owners[free[winners]], choices[winners]
        partners[won] = bids[winners]
        free[winners], holders[won] = holders[won], free[winners]
        free = np.sort(free[free >= 0])
    return partners.T


def best_partners(similarity: Array, bounds: Array, floor: float = 0) -> Array:
    """For each row and each table (a run of columns), the similarity with its partner in a greedy pairing.

    Only pairs above the `floor` count, and a row without a partner gets that.
    """
    parts = (bounds[run.start : run.stop + 1] for run in runs_of_work(np.diff(bounds) * len(similarity), PAIRS_AT_ONCE))
    return np.hstack([_pair_off(similarity[:, part[0] : part[-1]], part - part[0], floor) for part in parts])


def score_pair(similarity: float, inference: Inference) -> float:
    if inference.is_implied and inference.relation is Relation.EQUIVALENT:
        similarity = IMPLIED_SIMILARITY + (1 - IMPLIED_SIMILARITY) * similarity
    return round(RELATION_SCORES[inference.relation] + SIMILARITY_SHARE * similarity, 4)


def closest_pair(left: ProfiledTable, right: ProfiledTable, similarity: Array, judge: Judge) -> list[Aligned]:
    """For tables with no related columns: the pair that makes them resemble each other, if any does."""
    telling = similarity * np.array([[not column.is_commonplace] for column in left.columns])
    best = telling.max(0)
    for column in np.argsort(-best, kind="stable")[: np.count_nonzero(best >= RESEMBLING_SIMILARITY)].tolist():
        if not right.columns[column].is_commonplace:
            row = int(telling[:, column].argmax())
            inference = judge.infer(left.columns[row], right.columns[column], compare_tables(left, right))
            return [Aligned(row, column, score_pair(float(best[column]), inference), inference)]
    return []


def _likely_pairs(similarity: Array) -> tuple[Array, Array]:
    """The rows and columns of each row's closest partners, the most similar first."""
    remaining, every, found = similarity.copy(), np.arange(len(similarity)), []
    for _ in range(TRIED_PARTNERS):
        choices = remaining.argmax(1)
        found.append(np.where(remaining[every, choices] >= TRIED_SIMILARITY, choices, -1))
        remaining[every, choices] = 0
    choices = np.stack(found, axis=1)
    rows, columns = np.nonzero(choices >= 0)[0], choices[choices >= 0]
    order = np.lexsort((np.abs(rows - columns), -similarity[rows, columns]))
    return rows[order], columns[order]


def align(
    left: ProfiledTable, right: ProfiledTable, similarity: Array, shares_values: Array, judge: Judge
) -> list[Aligned]:
    """The related pairs, in the order of the left columns. Twins pair off first, so that few others are tried."""
    context = cache(lambda: compare_tables(left, right))
    pairs = _likely_pairs(similarity)
    options = zip(*(part.tolist() for part in (*pairs, similarity[pairs], shares_values[pairs])), strict=True)

    aligned: dict[int, Aligned] = {}
    taken: set[int] = set()
    suitors: Counter[int] = Counter()
    waiting, misses = [], 0
    for row, column, similar, is_shared in options:
        if misses == PATIENCE:
            break
        if row in aligned or column in taken or suitors[column] == TRIED_SUITORS:
            continue
        suitors[column] += 1
        misses += 1
        pair = left.columns[row], right.columns[column]
        if not is_shared and judge.names_rule_out(*pair):
            continue
        inference = judge.infer(*pair, context())
        if inference.relation is not Relation.INDEPENDENT:
            misses = 0
        option = Aligned(row, column, score_pair(similar, inference), inference)
        is_twin = inference.relation is Relation.EQUIVALENT and pair[0].words == pair[1].words
        if is_twin or (similar == 1 and judge.corrected(*pair)):
            aligned[row] = option
            taken.add(column)
        elif inference.relation is not Relation.INDEPENDENT:
            waiting.append(option)
    for option in sorted(waiting, key=lambda option: -option.score):
        if option.left not in aligned and option.right not in taken:
            aligned[option.left] = option
            taken.add(option.right)
    return [aligned[row] for row in sorted(aligned)]
