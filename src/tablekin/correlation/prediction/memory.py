"""What training taught about particular names: it counts where a header or a pair of names comes again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction.features import Encoded
from tablekin.correlation.prediction.names import Numbers

Keys = NDArray[np.uint32]
# How far each of `keys_of` may move an answer, relative to the others.
FREEDOM = np.array([1, 2, 2, 2, 0.5, 0.5], np.float32)
HEADER = 0
_ODD = np.uint64(0x9E3779B97F4A7C15)


def keys_of(columns: Encoded, pairs: Pairs) -> Keys:
    """For each pair: the header, the two names together, each name in this header, and each name anywhere."""
    names = columns.labels[:, 0]
    left, right = names[pairs.left], names[pairs.right]
    header = np.full_like(left, xxh3_64_intdigest(names.astype("<u8").tobytes()))
    parts = (header, 1), (left, right), (header, left), (header + 2, right), (left, 3), (right, 4)
    return (np.column_stack([(first * _ODD + second) * _ODD for first, second in parts]) >> 32).astype(np.uint32)


@dataclass(frozen=True, eq=False)
class Memory:
    """Sorted hashes, and what each adds to a logit."""

    keys: Keys
    shifts: Numbers

    def recall(self, keys: Keys) -> Numbers:
        """The shift for each key, and 0 for an unknown one."""
        at = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.shifts[at], np.float32(0))
