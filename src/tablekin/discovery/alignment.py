"""Pair the columns of two tables one to one, the most similar first."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tablekin.index.ragged import Array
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
RESEMBLING_SIMILARITY = 0.33


@dataclass(frozen=True, slots=True)
class Aligned:
    left: int
    right: int
    score: float
    inference: Inference


def best_partners(similarity: Array, bounds: Array) -> Array:
    """For each row and each table (a run of columns), the similarity with its partner in a greedy pairing.

    All tables are paired at once: in each round, rows and columns that are each other's best choice pair off.
    """
    rows, tables = similarity.shape[0], len(bounds) - 1
    owners = np.repeat(np.arange(tables), np.diff(bounds))
    partners = np.zeros((rows, tables), np.float32)
    remaining, columns = similarity.copy(), np.arange(similarity.shape[1])
    while len(columns):
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        row_best = np.maximum.reduceat(remaining, starts, axis=1)
        choices, best = remaining.argmax(0), remaining.max(0)
        mutual = np.flatnonzero(
            (best > 0) & (best == row_best[choices, starts.searchsorted(np.arange(len(best)), "right") - 1])
        )
        mutual = mutual[np.unique(choices[mutual] * tables + owners[mutual], return_index=True)[1]]
        partners[choices[mutual], owners[mutual]] = best[mutual]
        best[mutual] = 0
        columns = np.flatnonzero(best)
        owners = owners[columns]
        remaining = remaining[:, columns] * (partners == 0)[:, owners]
    return partners


def score_pair(similarity: float, inference: Inference) -> float:
    if inference.is_implied and inference.relation is Relation.EQUIVALENT:
        similarity = IMPLIED_SIMILARITY + (1 - IMPLIED_SIMILARITY) * similarity
    return round(RELATION_SCORES[inference.relation] + SIMILARITY_SHARE * similarity, 4)


def closest_pair(left: ProfiledTable, right: ProfiledTable, similarity: Array, judge: Judge) -> list[Aligned]:
    """For tables with no related columns: the pair that makes them resemble each other, if any does."""
    rows, columns = np.nonzero(similarity >= RESEMBLING_SIMILARITY)
    for position in np.argsort(-similarity[rows, columns], kind="stable").tolist():
        row, column = int(rows[position]), int(columns[position])
        if not left.columns[row].is_commonplace and not right.columns[column].is_commonplace:
            inference = judge.infer(left.columns[row], right.columns[column], compare_tables(left, right))
            return [Aligned(row, column, score_pair(float(similarity[row, column]), inference), inference)]
    return []


def align(
    left: ProfiledTable, right: ProfiledTable, similarity: Array, containment: Array, judge: Judge
) -> list[Aligned]:
    """The related pairs, in the order of the left columns. Twins pair off first, so that few others are tried."""
    context = cache(lambda: compare_tables(left, right))
    choices = np.argsort(-similarity, axis=1, kind="stable")[:, :TRIED_PARTNERS]
    rows, ranks = np.nonzero(np.take_along_axis(similarity, choices, axis=1) >= TRIED_SIMILARITY)
    columns = choices[rows, ranks]
    order = np.lexsort((np.abs(rows - columns), -similarity[rows, columns]))
    rows, columns = rows[order], columns[order]
    options = zip(
        rows.tolist(),
        columns.tolist(),
        similarity[rows, columns].tolist(),
        containment[rows, columns].tolist(),
        strict=True,
    )

    aligned: dict[int, Aligned] = {}
    taken: set[int] = set()
    waiting = []
    for row, column, similar, contained in options:
        pair = left.columns[row], right.columns[column]
        if row in aligned or column in taken or (contained < TRIED_CONTAINMENT and judge.names_rule_out(*pair)):
            continue
        inference = judge.infer(*pair, context())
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
