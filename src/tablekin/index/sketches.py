"""Correlation sketches (Santos et al., 2021): for a key of a table, the amounts' means at its smallest hashes.

All tables keep the same hashes of the keys that they share, so what two sketches have in common is a uniform
sample of their join.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tablekin.index.postings import Postings
from tablekin.index.profiles import Rows
from tablekin.index.ragged import Array, Positions, Ragged, bounds_of
from tablekin.reading.styles import Spelling

SPELLINGS = list(Spelling)
NO_COLUMN = -1


def short(hashes: Array) -> Array:
    """Sketches keep 32 bits of a hash: the middle ones, since the highest are those that it was chosen by."""
    return np.asarray(hashes >> np.uint64(8)).astype(np.uint32)


@dataclass(frozen=True)
class Sketches(Rows):
    """A row for each table. Within a row, its sketches lie end to end."""

    spellings: Ragged  # of each column, so that rows can be read again with no survey
    amounts: Ragged  # the positions of the sketched columns
    keys: Ragged  # for each sketch, two positions; the second may be NO_COLUMN
    sizes: Ragged  # for each sketch, how many keys it holds
    shares: Ragged  # and what share of the table's keys they are
    hashes: Ragged
    means: Ragged  # a run for each amount of each sketch, shifted and scaled to fit 16 bits

    @classmethod
    def none(cls, tables: int) -> "Sketches":
        """For tables that have none. In an index, those are the tables that format 1 profiled."""
        bounds = np.zeros(tables + 1, np.intp)
        types = (np.uint8, np.int32, np.dtype((np.int32, 2)), np.int32, np.float32, np.uint32, np.float16)
        return cls(*(Ragged(np.empty(0, dtype), bounds) for dtype in types))

    def postings(self) -> Postings:
        """For each hash, its positions in `hashes`."""
        return Postings.of(Ragged(self.hashes.items, np.arange(len(self.hashes.items) + 1)))

    @cached_property
    def owners(self) -> Positions:
        """The table of each sketch."""
        return self.sizes.owners

    @cached_property
    def hash_bounds(self) -> Positions:
        return bounds_of(self.sizes.items)

    @cached_property
    def mean_bounds(self) -> Positions:
        return bounds_of(self.sizes.items * self.amounts.lengths[self.owners])
