"""What the search for references knows of every column of a lake, as arrays, to sift many pairs at once."""

from collections.abc import Iterator

import numpy as np

from tablekin.discovery.candidates import leading
from tablekin.discovery.joins.lookup import Lookup
from tablekin.discovery.joins.naming import GENERIC_TERMS
from tablekin.discovery.joins.sides import NEARLY_UNIQUE, can_be_key, padded_samples
from tablekin.index.postings import telling
from tablekin.index.profiles import KINDS, Columns
from tablekin.index.ragged import Array, Ragged, bounds_of
from tablekin.reading.stopping import checkpoint
from tablekin.reading.table import Kind

# The smallest hashes are a uniform sample. Some are looked up to find keys, and more are tried against those found.
PROBED_VALUES, TRIED_VALUES = 12, 24
# A key that holds half of a column's values shows fewer of those tried about once in 7,000 times.
FEWEST_HELD = 4
FILLED = 0.8
# A key's values each set one bit of a row with this many bytes for each: a Bloom filter.
FILTER_BYTES = 4


def _blank(lengths: Array, dtype: type) -> Ragged:
    return Ragged(np.zeros(lengths.sum(), dtype), bounds_of(lengths))


def _bits(values: Ragged, starts: Array, sizes: Array) -> Array:
    """Where each row's values fall in a filter. A sample's highest bits are all zero, so lower ones are used."""
    fractions = (values.items >> np.uint64(1)).astype(np.uint32)
    return np.asarray(np.repeat(8 * starts, values.lengths) + (fractions * np.repeat(8 * sizes, values.lengths) >> 32))


class Survey:
    """Wherever `columns` and `keys` are taken, they are the two sides of some pairs, by their numbers in the lake."""

    def __init__(self, lookup: Lookup) -> None:
        self.lookup, self.width, owners = lookup, len(lookup.owners), lookup.owners
        self.can_refer = lookup.snapshot.live[owners] & (lookup.distinct > 0)
        self._low, self._high = np.empty((2, self.width))
        for part, rows in lookup.runs():
            self.can_refer[rows] &= can_be_key(part.kinds, part.quantiles)
            self._low[rows], self._high[rows] = part.quantiles[:, [0, -1]].T
        present = lookup.each(lambda part: part.present)
        is_filled = present >= FILLED * np.maximum.reduceat(present, lookup.bounds[:-1])[owners]
        self.is_key = self.can_refer & is_filled & (lookup.uniqueness >= NEARLY_UNIQUE)
        # Where a term has too many keys, early columns and then large ones are kept.
        order = np.lexsort((lookup.ranks[owners], -lookup.distinct, self.positions(np.arange(self.width))))
        self.precedence = np.argsort(order)

        kept = lookup.each(lambda part: part.values.lengths)
        self._samples = _blank(np.minimum(kept, TRIED_VALUES) * self.can_refer, np.uint64)
        self._filters = _blank(kept * FILTER_BYTES * self.is_key, np.uint8)
        # A filter knows nothing of the hashes beyond the last that its key's profile keeps.
        self._last = np.full(self.width, np.iinfo(np.uint64).max)
        self._is_padded, self._is_listed = np.zeros((2, self.width), bool)
        for part, rows in lookup.runs():
            checkpoint()
            self._note_values(part, rows)

    def _note_values(self, part: Columns, rows: slice) -> None:
        sample = leading(part.values, TRIED_VALUES * self.can_refer[rows])
        self._samples.between(rows.start, rows.stop).items[:] = sample.items
        self._is_listed[rows] = telling(leading(sample, PROBED_VALUES)).lengths > 0

        filters = self._filters.between(rows.start, rows.stop)
        marks = np.zeros(8 * len(filters.items), bool)
        marks[_bits(leading(part.values, filters.lengths), filters.bounds[:-1], filters.lengths)] = True
        filters.items[:] = np.packbits(marks, bitorder="little")
        cut = np.flatnonzero(self.is_key[rows] & self.lookup.is_cut[rows])
        self._last[rows.start + cut] = part.values.items[part.values.bounds[cut + 1] - 1]

        for row in np.flatnonzero(part.kinds == KINDS.index(Kind.CODE)).tolist():
            self._is_padded[rows.start + row] = bool(padded_samples(part, row))

    def positions(self, columns: Array) -> Array:
        """Within their tables."""
        return np.asarray(columns - self.lookup.bounds[self.lookup.owners[columns]])

    def probes(self, columns: Array) -> Ragged:
        """The values by which to look for their keys."""
        return telling(leading(self._samples.gather(columns), PROBED_VALUES))

    def words(self, columns: Array) -> Ragged:
        """The words of their names by which to look for their keys."""
        words = self.lookup.name_words.gather(columns)
        return words.where(~np.isin(words.items, GENERIC_TERMS))

    def key_values(self) -> Iterator[tuple[Array, Array]]:
        """Each telling value of each key, and that key, a run of columns at a time."""
        for part, rows in self.lookup.runs():
            keys = np.flatnonzero(self.is_key[rows])
            values = telling(part.values.gather(keys))
            yield values.items, np.repeat(keys + rows.start, values.lengths)

    def fitting(self, columns: Array, keys: Array) -> Array:
        """Whether half of a column's values could be in a key of another table."""
        distinct, owners = self.lookup.distinct, self.lookup.owners
        apart = (self._low[columns] > self._high[keys]) | (self._high[columns] < self._low[keys])
        return np.asarray(~apart & (distinct[columns] <= 2 * distinct[keys]) & (owners[columns] != owners[keys]))

    def enclosed(self, columns: Array, keys: Array) -> Array:
        """Whether a column lies within a key's range. Text has none, and counts only if no list could find it."""
        within = (self._low[columns] >= self._low[keys]) & (self._high[columns] <= self._high[keys])
        is_unlisted = np.isnan(self._low[columns]) & ~self._is_listed[columns]
        return np.asarray((within | is_unlisted) & (self.lookup.distinct[columns] <= self.lookup.distinct[keys]))

    def may_hold(self, columns: Array, keys: Array, share: Array | float) -> Array:
        """Whether a key may hold a `share`, half or more, of a column's values. Padded codes hide their matches."""
        sample, starts = self._samples.gather(columns), self._filters.bounds[keys]
        bits = _bits(sample, starts, self._filters.bounds[keys + 1] - starts)
        is_set = (self._filters.items[bits >> 3] >> (bits & 7).astype(np.uint8)) & 1
        is_missing = (is_set == 0) & (sample.items <= np.repeat(self._last[keys], sample.lengths))
        missing = np.diff(bounds_of(is_missing)[sample.bounds])
        is_refuted = (missing > self.lookup.distinct[columns] * (1 - share)) | (missing > TRIED_VALUES - FEWEST_HELD)
        return np.asarray(~is_refuted | self._is_padded[columns] | self._is_padded[keys])
