"""The examples of many tables as one set of arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from xxhash import xxh3_64_intdigest

from tablekin.correlation.pairs import Flags, Floats, Pairs, Whole
from tablekin.correlation.prediction.features import Encoded
from tablekin.correlation.prediction.light import oriented
from tablekin.correlation.prediction.memory import Keys, keys_of
from tablekin.correlation.prediction.names import Numbers
from tablekin.correlation.rows import Method
from tablekin.learning.examples import Example


@dataclass(frozen=True, eq=False)
class Design:
    """A row for each pair. Its `columns` point into `meanings` and `themes`, which have a row for each column.

    A table with types is there twice, with them and without, so that the model answers either way; `share` is
    a half for each copy. Both copies of a pair, and both its directions, draw the same lots.
    """

    features: Numbers
    columns: Pairs
    meanings: Numbers
    themes: Numbers
    keys: Keys
    labels: Flags
    share: Numbers
    family_lot: Floats
    pair_lot: Floats

    def only(self, rows: Flags | Whole) -> "Design":
        by_pair = (name for name in vars(self) if name not in ("meanings", "themes"))
        return replace(self, **{name: getattr(self, name)[rows] for name in by_pair})


def design_of(examples: Sequence[Example], method: Method, seed: int) -> Design:
    chance, parts, before = np.random.default_rng(seed), [], 0
    for example in examples:
        pairs, count = oriented(example.pairs, method), len(example.pairs)
        width = len(example.schema.names)
        family_lot = np.full(count, xxh3_64_intdigest(example.family.encode(), seed) / 2**64)
        unordered = oriented(pairs, Method.PEARSON)
        _, which = np.unique(unordered.left.astype(np.int64) * width + unordered.right, return_inverse=True)
        pair_lot = chance.random(count)[which]
        schemas = dict.fromkeys([example.schema, replace(example.schema, types=None)])
        for columns in map(Encoded, schemas):
            left, right = pairs.left.astype(np.intp), pairs.right.astype(np.intp)
            features = [columns.traits[left], columns.context[left], columns.traits[right], columns.compare(pairs)]
            vectors = columns.meaning.copy(), columns.theme
            facts = keys_of(columns, pairs), example.labels, np.full(count, 1 / len(schemas), np.float32)
            parts.append((np.hstack(features), left + before, right + before, *vectors, *facts, family_lot, pair_lot))
            before += width
    all_features, lefts, rights, *rest = map(np.concatenate, zip(*parts, strict=True))
    return Design(all_features, Pairs(lefts, rights), *rest)
