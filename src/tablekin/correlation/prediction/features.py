"""Turn a schema into numbers: once for each column, and then for many pairs at a time.

Stored models depend on every feature and on their order. A change here needs a new format in `light.py`.
"""

from collections import Counter
from math import log

import numpy as np

from tablekin.correlation.pairs import Pairs, Whole
from tablekin.correlation.prediction.names import Numbers, read_name
from tablekin.correlation.prediction.schemas import ColumnType, Schema
from tablekin.language.vectors import unit

# A column is read among those this near to it. That is all of the paper's ten, and keeps a wide table's cost linear.
REACH = 9
# How many of the likenesses, from the first, also describe a column's standing among its neighbours.
_STANDINGS = 5
_TEXT = list(ColumnType).index(ColumnType.TEXT)


def _jaccard(shared: Numbers, left: Numbers, right: Numbers) -> Numbers:
    return np.asarray(shared / (left + right - shared), np.float32)


class Encoded:
    """A schema's columns. `traits` describe each, `context` its neighbours; `meaning` and `theme` are their vectors."""

    def __init__(self, schema: Schema) -> None:
        names, width = [read_name(name) for name in schema.names], len(schema.names)
        self.labels = np.array([name.labels for name in names])
        self._sets = np.array([name.sets for name in names])
        self._sizes = np.maximum(np.bitwise_count(self._sets[:, :3]).sum(axis=2, dtype=np.float32), 1)
        self._affixes = np.array([name.affixes for name in names])
        self._lengths = np.array([name.length for name in names], np.float32)
        self._numbers = np.array([name.last_number for name in names])
        self._topics = np.array([name.topics for name in names])
        self._types = np.zeros((width, len(ColumnType)), np.float32)
        if schema.types:
            self._types[:] = [[given is known for known in ColumnType] for given in schema.types]

        near = np.arange(width)[:, None] + np.arange(-REACH, REACH + 1)
        inside = (near >= 0) & (near < width)
        near = near.clip(0, width - 1)
        amounts = inside & (self._types[near, _TEXT] == 0)

        def around(values: Numbers, counted: np.typing.NDArray[np.bool_]) -> Numbers:
            shares = counted / np.maximum(counted.sum(axis=1, keepdims=True), 1)
            return np.asarray((shares.astype(np.float32)[:, None] @ values[near])[:, 0])

        meanings = np.array([name.meanings for name in names])
        self.meaning, self.theme = meanings[:, 0], around(meanings[:, 0], inside)
        uses = Counter(word for name in names for word in set(name.words))
        rare = [np.array([log((width + 1) / uses[w]) for w in name.words]) @ name.word_meanings for name in names]
        distinctive = unit(np.stack([self.meaning - self.theme, np.array(rare, np.float32)], axis=1))
        self._vectors = np.concatenate([meanings, distinctive], axis=1)

        others = amounts & (near != np.arange(width)[:, None])
        likeness = np.zeros((*near.shape, _STANDINGS), np.float32)
        likeness[others] = self._likenesses(np.nonzero(others)[0], near[others])[:_STANDINGS].T
        self._usual = likeness.sum(axis=1) / np.maximum(others.sum(axis=1, keepdims=True), 1)
        self._nearest = likeness.max(axis=1)
        self.wording = np.hstack([np.array([name.traits for name in names]), self._topics])
        own = np.hstack([self.wording, self._usual, self._nearest], dtype=np.float32)
        self.traits = np.column_stack([np.arange(width), self._types, own]).astype(np.float32)
        table = np.tile([width, *self._types[0]], (width, 1))
        self.context = np.hstack([table, around(self._types, inside), around(own, amounts)], dtype=np.float32)

    def _likenesses(self, left: Whole, right: Whole) -> Numbers:
        """A row for each way in which two names can be alike."""
        whole, head, centred, rare = np.einsum("pvd,pvd->vp", self._vectors[left], self._vectors[right])
        left_sets, right_sets = self._sets[left], self._sets[right]
        stems, triples, letters, facets = np.bitwise_count(left_sets[:, :4] & right_sets[:, :4]).sum(2, np.float32).T
        rivals = (left_sets[:, 4] & right_sets[:, 5]).any(axis=1)
        a, b = self._sizes[left].T, self._sizes[right].T
        _, template, shape, *other_labels = ((self.labels[left] == self.labels[right]) & (self.labels[left] > 0)).T
        lengths = self._lengths[left], self._lengths[right]
        shorter, longer = np.minimum(*lengths), np.maximum(*lengths)
        alike = np.logical_and.accumulate(self._affixes[left] == self._affixes[right], axis=2)
        prefix, suffix = np.minimum(alike.sum(axis=2, dtype=np.float32).T, shorter)
        return np.array(
            [
                *(whole, triples / np.sqrt(a[1] * b[1]), _jaccard(stems, a[0], b[0]), template, shape),
                *(head, centred, rare, np.abs(self._topics[left] - self._topics[right]).max(axis=1)),
                *(stems / np.minimum(a[0], b[0]), a[0] + b[0] - 2 * stems, triples / np.minimum(a[1], b[1])),
                *(prefix, suffix, prefix / shorter, suffix / shorter, (prefix + suffix) / longer, longer - shorter),
                *(_jaccard(letters, a[2], b[2]), facets, rivals, *other_labels),
                np.nan_to_num(np.abs(self._numbers[left] - self._numbers[right]), nan=-1),
            ],
            np.float32,
        )

    def compare(self, pairs: Pairs) -> Numbers:
        """A row of features for each pair."""
        left, right = pairs.left.astype(np.intp), pairs.right.astype(np.intp)
        likenesses = self._likenesses(left, right)
        return np.vstack(
            [
                likenesses,
                likenesses[:2] - np.maximum(self._nearest[left, :2], self._nearest[right, :2]).T,
                likenesses[0] - (self._usual[left, 0] + self._usual[right, 0]) / 2,
                (self._types[left] * self._types[right]).sum(axis=1),
                right - left,
            ],
            dtype=np.float32,
        ).T
