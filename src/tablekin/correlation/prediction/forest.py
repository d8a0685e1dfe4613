"""Boosted trees, asked without walking them, by the bit masks of QuickScorer (Lucchese et al., 2015).

A test that fails rules out the leaves to its left, and the answer is the first leaf that is left. Masks can be
joined in any order, so a column's tests are made once, and not once for each of its pairs.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction.features import Encoded
from tablekin.correlation.prediction.names import Numbers

Masks = NDArray[np.uint32]
MOST_LEAVES = 32
ALL_LEAVES = 2**MOST_LEAVES - 1


@dataclass(frozen=True, eq=False)
class Forest:
    """For each test its `tree`, `feature`, `threshold` and the leaves `left_open` above it; each tree's `leaves`.

    The features are those of the left column, its context, the right column and the pair.
    """

    tree: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: NDArray[np.float64]
    left_open: Masks
    leaves: Numbers

    @cached_property
    def _tables(self) -> dict[int, tuple[NDArray[np.float64], Masks]]:
        """For each feature, its thresholds, and every tree's mask for a value above none, one, two... of them."""
        tables = {}
        for feature in set(self.feature.tolist()):
            tests = np.flatnonzero(self.feature == feature)
            thresholds, rank = np.unique(self.threshold[tests], return_inverse=True)
            masks = np.full((len(thresholds) + 1, len(self.leaves)), ALL_LEAVES, np.uint32)
            np.bitwise_and.at(masks, (rank + 1, self.tree[tests]), self.left_open[tests])
            tables[feature] = thresholds, np.bitwise_and.accumulate(masks)
        return tables

    def _masks(self, features: Numbers, start: int) -> Masks:
        masks = np.full((len(features), len(self.leaves)), ALL_LEAVES, np.uint32)
        for feature, values in enumerate(features.T, start):
            if feature in self._tables:
                thresholds, table = self._tables[feature]
                masks &= table.take(thresholds.searchsorted(values), axis=0)
        return masks

    def prepare(self, columns: Encoded) -> tuple[Masks, Masks]:
        of_left = np.hstack([columns.traits, columns.context])
        return self._masks(of_left, 0), self._masks(columns.traits, of_left.shape[1])

    def logits(self, prepared: tuple[Masks, Masks], pairs: Pairs, compared: Numbers, start: int) -> Numbers:
        """`start` is the number of the first feature of a pair."""
        masks = self._masks(compared, start) & prepared[0][pairs.left] & prepared[1][pairs.right]
        first_open = np.bitwise_count(~masks & (masks - 1))
        return np.asarray(self.leaves.take(first_open + np.arange(0, self.leaves.size, MOST_LEAVES)).sum(axis=1))
