"""The chance that a pair is a finding: first by the names, then in the light of the results so far."""

import math
from collections.abc import Callable

import numpy as np

from tablekin.correlation.budget.ledger import Ledger
from tablekin.correlation.pairs import Flags, Floats, Pairs
from tablekin.correlation.planning import plan
from tablekin.correlation.prediction.schemas import PREDICTED_METHODS, Predictor, Schema
from tablekin.correlation.prediction.timely import chances_within
from tablekin.correlation.rows import Method
from tablekin.reading.table import Kind

# How many expected findings it takes before results count for as much as names, in a column and in a table.
COLUMN_PATIENCE, TABLE_PATIENCE = 0.7, 1.5
# The odds that a goes with c, where a goes with b: if b goes with c, and if it does not.
BY_A_CHAIN, AGAINST_A_CHAIN = 30, 0.1
LEAST_CHANCE, USUAL_CHANCE = 1e-4, 0.1
# Chains are not followed through more columns than this, and a table is judged by no more of its names.
MOST_LINKED, MOST_GLANCED = 600, 30


def by_names(predictor: Predictor, schema: Schema, pairs: Pairs, method: Method, seconds: float = math.inf) -> Floats:
    predicted = method if method in PREDICTED_METHODS else Method.THEIL
    return np.clip(chances_within(predictor, schema, pairs, predicted, seconds), LEAST_CHANCE, 1 - LEAST_CHANCE)


def at_a_glance(predictor: Callable[[], Predictor] | None, table: str, names: list[str], method: Method) -> Floats:
    """The chances of a table's pairs, before the kinds of its columns are known. With no predictor, all are alike."""
    method = Method.PEARSON if method is Method.AUTO else method
    names = [name for name in dict.fromkeys(map(str.strip, names)) if name and not name.startswith("Unnamed: ")]
    names = names[:MOST_GLANCED]
    if predictor is None:
        return np.full(len(names) * (len(names) - 1) // 2, USUAL_CHANCE)
    pairs = plan([Kind.NUMBER] * len(names), Method.THEIL if method is Method.ETA else method, None)
    return np.concatenate(
        [np.empty(0), *(by_names(predictor(), Schema(table, tuple(names)), each, method) for each in pairs.values())]
    )


def _chains(ledger: Ledger, strong: Flags, weak: Flags, width: int) -> Floats:
    pairs, factor = ledger.pairs, np.ones(len(ledger.pairs))
    linked = pairs[strong].columns() if strong.any() else []
    if not linked or len(linked) > MOST_LINKED or ledger.method is Method.ETA:
        return factor
    links, gaps = np.zeros((2, width, width), np.float32)
    for matrix, chosen in ((links, pairs[strong]), (gaps, pairs[weak])):
        matrix[chosen.left, chosen.right] = 1
        if ledger.method is not Method.THEIL:
            matrix[chosen.right, chosen.left] = 1
    joined = links[:, linked] @ links[linked]
    # If c determined a, it would determine all that a does; and so would whatever determines c.
    parted = links[linked].T @ gaps[linked] + gaps[:, linked] @ links[:, linked].T
    factor[joined[pairs.left, pairs.right] > 0] *= BY_A_CHAIN
    factor[parted[pairs.left, pairs.right] > 0] *= AGAINST_A_CHAIN
    return factor


def updated(ledger: Ledger, width: int) -> Floats:
    """Columns and tables that beat their names' promise are likely to go on doing so."""
    strong, weak = ledger.outcomes()
    pairs, expected = ledger.pairs, np.where(strong | weak, ledger.prior, 0)
    of_table = (strong.sum() + TABLE_PATIENCE) / (expected.sum() + TABLE_PATIENCE)
    odds = ledger.prior / (1 - ledger.prior) * of_table * _chains(ledger, strong, weak, width)
    sides = pairs.left, pairs.right
    found, promised = ([np.bincount(side, each, width) for side in sides] for each in (strong, expected * of_table))
    if ledger.method in (Method.PEARSON, Method.SPEARMAN):
        found, promised = [found[0] + found[1]] * 2, [promised[0] + promised[1]] * 2
    for side, hits, hoped in zip(sides, found, promised, strict=True):
        odds *= ((hits + COLUMN_PATIENCE) / (hoped + COLUMN_PATIENCE))[side]
    chance: Floats = odds / (1 + odds)
    return chance
