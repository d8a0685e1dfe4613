"""Columns with the hashes of their cells' normal forms, by which rows are matched and values compared."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import polars as pl

from tablekin.discovery.joins.normal import hash_keys, normal_key
from tablekin.index.ragged import Array

_NO_HASHES = np.empty(0, np.uint64)


def hashed(values: pl.Series) -> Array:
    """Equal where keys match, and 0 for an empty cell."""
    return hash_keys(normal_key(values))


class Cells:
    """A column's `values`. The hashes of its first cells may be `known`, so that a growing column hashes each once."""

    def __init__(self, values: pl.Series, known: Array = _NO_HASHES) -> None:
        self.values, self._known, self.dtype = values, known, values.dtype
        self.height, self.filled = len(values), len(values) - values.null_count()

    @property
    def hashes(self) -> Array:
        if len(self._known) < self.height:
            self._known = np.append(self._known, hashed(self.values.slice(len(self._known))))
        return self._known

    def cast(self, dtype: pl.DataType) -> "Cells":
        return self if dtype == self.dtype else Cells(self.values.cast(dtype))

    def take(self, rows: Array) -> "Cells":
        """The rows must ascend."""
        if len(rows) == self.height:
            return self
        return Cells(self.values.gather(rows), self._known[rows[rows < len(self._known)]])

    def above(self, other: "Cells") -> "Cells":
        known = np.append(self._known, other._known) if len(self._known) == self.height else self._known
        return Cells(self.values.clone().append(other.values), known)

    def above_gaps(self, count: int) -> "Cells":
        return self.above(Cells(self.values.clear(count), np.zeros(count, np.uint64)))


# A table by its columns. Users' names stay out of polars' expressions, which read some of them as patterns.
Columns = Mapping[str, Cells]


def height_of(columns: Columns) -> int:
    return next(iter(columns.values())).height


def count_distinct(keys: Array) -> int:
    """Empty keys do not count."""
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1]) + ordered[:1].any())


class Directory:
    """The keys of a table's rows, ready to be looked up. A key stands for the first row that has it."""

    def __init__(self, keys: Array) -> None:
        self.keys, order = keys, np.argsort(keys)
        ordered = keys[order]
        starts = np.flatnonzero(ordered != np.append(np.uint64(0), ordered[:-1]))
        self._distinct, self._firsts = ordered[starts], np.minimum.reduceat(order, starts)
        self.distinct, self.is_unique = len(starts), len(starts) == len(keys)

    def find(self, keys: Array) -> tuple[Array, Array]:
        """The positions of the keys that are here, and the row of each."""
        # Most keys are often not here at all, which a bitmap shows far faster than a search.
        bits = self.distinct.bit_length() + 4
        shift, maybe = np.uint64(64 - bits), np.zeros(1 << bits, bool)
        maybe[(self._distinct >> shift).view(np.int64)] = True
        asked = np.flatnonzero(maybe[(keys >> shift).view(np.int64)])
        # A search in order is several times faster than one that jumps about.
        order, places = np.argsort(keys[asked]), np.empty(len(asked), np.intp)
        places[order] = self._distinct.searchsorted(keys[asked[order]]).clip(max=self.distinct - 1)
        is_found = self._distinct[places] == keys[asked]
        return asked[is_found], self._firsts[places[is_found]]

    @cached_property
    def groups(self) -> Array:
        """For each row, the first with its key. A row with no key stands alone."""
        groups = np.arange(len(self.keys))
        if not self.is_unique:
            rows, firsts = self.find(self.keys)
            groups[rows] = firsts
        return groups
