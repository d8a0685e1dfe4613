"""A small network over a pair's features and its names' vectors."""

from dataclasses import dataclass

import numpy as np

from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction.features import Encoded
from tablekin.correlation.prediction.names import Numbers

MOST_DEVIATIONS = 4


def squashed(features: Numbers) -> Numbers:
    return np.asarray(np.sign(features) * np.log1p(np.abs(features)))


def standardised(features: Numbers, centre: Numbers, spread: Numbers) -> Numbers:
    return np.asarray(((squashed(features) - centre) / spread).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS))


@dataclass(frozen=True, eq=False)
class Networks:
    """Several networks, side by side along the first axis of each layer; their answers are averaged.

    The first layer's inputs are the features of the left column, its context, the right column and the pair; then
    the projected vectors of the left name, its theme and the right name; then the product and the distance of the
    names' projections. Each layer's last row is its bias.
    """

    centre: Numbers
    spread: Numbers
    projection: Numbers
    first: Numbers
    second: Numbers
    last: Numbers

    def _standardised(self, features: Numbers, start: int) -> Numbers:
        part = slice(start, start + features.shape[1])
        return standardised(features, self.centre[part], self.spread[part])

    def _weighed(self, inputs: Numbers, start: int) -> Numbers:
        return inputs @ self.first[:, start : start + inputs.shape[-1]]

    def prepare(self, columns: Encoded) -> tuple[Numbers, Numbers, Numbers]:
        """What each column adds to the first layer as the left one and as the right one, and its projection."""
        meaning, theme = (_layer(vectors, self.projection) for vectors in (columns.meaning, columns.theme))
        of_left, features, size = np.hstack([columns.traits, columns.context]), len(self.centre), meaning.shape[-1]
        as_left = self._weighed(self._standardised(of_left, 0), 0) + self.first[:, -1:]
        as_left += self._weighed(np.concatenate([meaning, theme], axis=-1), features)
        as_right = self._weighed(self._standardised(columns.traits, of_left.shape[1]), of_left.shape[1])
        return as_left, as_right + self._weighed(meaning, features + 2 * size), meaning

    def logits(self, prepared: tuple[Numbers, Numbers, Numbers], pairs: Pairs, compared: Numbers) -> Numbers:
        as_left, as_right, meaning = prepared
        left, right, start = meaning[:, pairs.left], meaning[:, pairs.right], len(self.centre) - compared.shape[1]
        hidden = self._weighed(self._standardised(compared, start), start)
        hidden += self._weighed(np.concatenate([left * right, np.abs(left - right)], -1), -2 * left.shape[-1] - 1)
        hidden += as_left[:, pairs.left]
        hidden += as_right[:, pairs.right]
        hidden = _layer(np.maximum(hidden, 0, out=hidden), self.second)
        return np.asarray(_layer(np.maximum(hidden, 0, out=hidden), self.last)[..., 0].mean(axis=0))


def _layer(inputs: Numbers, weights: Numbers) -> Numbers:
    return inputs @ weights[:, :-1] + weights[:, -1:]
