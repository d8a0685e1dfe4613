"""How long a step will take. The figures are rough, and are scaled by how long the steps so far took."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tablekin.correlation.pairs import Flags, Floats, Pairs
from tablekin.correlation.rows import Method


class Rates(NamedTuple):
    """Seconds for each pair, for each row of a pair, and for each row of a column that is not yet prepared."""

    pair: float
    pair_row: float
    column_row: float


_EXACT = {
    Method.PEARSON: Rates(0.2e-6, 0.15e-9, 4e-9),
    Method.SPEARMAN: Rates(15e-6, 3e-9, 35e-9),
    Method.THEIL: Rates(40e-6, 4e-9, 35e-9),
    Method.ETA: Rates(60e-6, 5e-9, 35e-9),
}
_ESTIMATED = {
    Method.PEARSON: Rates(3e-6, 0.5e-9, 40e-9),
    Method.SPEARMAN: Rates(25e-6, 5e-9, 90e-9),
    Method.THEIL: Rates(100e-6, 20e-9, 90e-9),
    Method.ETA: Rates(300e-6, 60e-9, 90e-9),
}
# For a table that is not yet open.
SECONDS_A_TABLE, SECONDS_A_BYTE, SECONDS_A_PAIR = 0.005, 50e-9, 50e-6


class Price(NamedTuple):
    """Seconds for a pair, and for a column that is not `ready`."""

    pair: float
    column: float
    ready: Flags

    def alone(self, pairs: Pairs) -> Floats:
        costs: Floats = self.pair + self.column * ~self.ready[pairs.left] + self.column * ~self.ready[pairs.right]
        return costs

    def total(self, pairs: Pairs) -> float:
        return self.pair * len(pairs) + self.column * int(np.count_nonzero(~self.ready[pairs.columns()]))

    def shared(self, pairs: Pairs, weights: Floats) -> Floats:
        """A column's cost is shared among these pairs, of which one with a low weight counts for little."""
        uses = sum(np.bincount(side, weights, len(self.ready)) for side in (pairs.left, pairs.right))
        share = self.column * ~self.ready / np.maximum(uses, 1)
        costs: Floats = self.pair + share[pairs.left] + share[pairs.right]
        return costs

    def running_total(self, pairs: Pairs) -> Floats:
        """A column's cost falls on the first pair that needs it."""
        order, first = np.arange(len(pairs)), np.full(len(self.ready), len(pairs))
        np.minimum.at(first, pairs.left, order)
        np.minimum.at(first, pairs.right, order)
        new = np.bincount(first[~self.ready], minlength=len(pairs) + 1)[:-1]
        return np.cumsum(self.pair + self.column * new)


class Pace:
    def __init__(self) -> None:
        self._factors: dict[tuple[Method, bool], float] = defaultdict(lambda: 1.0)

    def price(self, method: Method, is_exact: bool, rows: int, ready: Flags) -> Price:
        rates, factor = (_EXACT if is_exact else _ESTIMATED)[method], self._factors[method, is_exact]
        return Price(factor * (rates.pair + rates.pair_row * rows), factor * rates.column_row * rows, ready)

    def learn(self, method: Method, is_exact: bool, expected: float, taken: float) -> None:
        # A short step is mostly overhead, which says little about a long one.
        self._factors[method, is_exact] *= ((taken + 0.05) / (expected + 0.05)) ** 0.6
