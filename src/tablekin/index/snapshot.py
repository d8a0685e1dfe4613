"""One version of the index, as questions see it: its tables are numbered straight through its segments."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tablekin.index.domains import Domains
from tablekin.index.postings import Postings
from tablekin.index.profiles import Profiles
from tablekin.index.ragged import Array, bounds_of, sorted_once
from tablekin.index.segment import Entry
from tablekin.index.sketches import Sketches
from tablekin.index.store import Version

# As floats, these fit the processor's cache.
VECTORS_AT_ONCE = 512


class Snapshot:
    def __init__(self, version: Version, domains: Domains) -> None:
        self._version = version
        self.domains = domains
        filled = [segment for segment in version.segments if segment.profiles]
        self._profiles = [segment.profiles for segment in filled if segment.profiles]
        self._postings = [segment.postings for segment in filled if segment.postings]
        self._filled = filled
        self._starts = bounds_of([len(profiles) for profiles in self._profiles])
        self._first_tables: list[int] = self._starts.tolist()
        self.live: Array = np.concatenate([np.empty(0, bool), *(segment.live_tables for segment in filled)])

    @cached_property
    def names(self) -> list[str]:
        return [name for profiles in self._profiles for name in profiles.tables.names.texts()]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {self.names[table]: table for table in np.flatnonzero(self.live).tolist()}

    def _vector_blocks(self) -> Iterator[Array]:
        for profiles in self._profiles:
            for start in range(0, len(profiles), VECTORS_AT_ONCE):
                yield profiles.tables.vectors[start : start + VECTORS_AT_ONCE].astype(np.float32)

    @cached_property
    def _vector_lengths(self) -> Array:
        return np.concatenate([np.linalg.norm(block, axis=1) for block in self._vector_blocks()])

    def cosines(self, vector: Array) -> Array:
        """Of each table's vector with one that is also in bytes. Their products are exact, in whatever order."""
        wanted = vector.astype(np.float32)
        products = np.concatenate([block @ wanted for block in self._vector_blocks()])
        return np.asarray(products / np.maximum(self._vector_lengths * np.sqrt(wanted @ wanted), 1))

    @cached_property
    def widths(self) -> Array:
        return np.concatenate([profiles.tables.widths for profiles in self._profiles])

    def entries(self) -> Iterator[tuple[Entry, int | None, int | None]]:
        """Every live entry, with its table's rows and columns if it has a profile."""
        for segment in self._version.segments:
            tables = segment.profiles.tables if segment.profiles else None
            sizes = zip(tables.rows.tolist(), tables.widths.tolist(), strict=True) if tables else iter(())
            for entry, is_live in zip(segment.catalog.entries(), segment.live_entries.tolist(), strict=True):
                rows, columns = next(sizes) if entry.reason is None else (None, None)
                if is_live:
                    yield entry, rows, columns

    @cached_property
    def skipped(self) -> int:
        return sum(
            int((segment.live_entries & ~segment.catalog.has_profile).sum()) for segment in self._version.segments
        )

    def place(self, table: int) -> tuple[int, int]:
        """A table's segment, and its row there."""
        segment = bisect_right(self._first_tables, table) - 1
        return segment, table - self._first_tables[segment]

    def one(self, table: int) -> Profiles:
        segment, row = self.place(table)
        return self._profiles[segment].one(row)

    def lists(self) -> list[tuple[Profiles, Postings]]:
        """Each segment's profiles, stale ones too, with their inverted lists."""
        return list(zip(self._profiles, self._postings, strict=True))

    def sketches(self) -> Iterator[tuple[int, Sketches, Postings]]:
        """Each segment's correlation sketches and their inverted lists, after the number of its first table."""
        for segment, start in zip(self._filled, self._first_tables, strict=False):
            if segment.stored_sketches:
                yield start, *segment.stored_sketches

    def sketches_of(self, table: int) -> Sketches:
        segment, row = self.place(table)
        return self._filled[segment].sketches.between(row, row + 1)

    @cached_property
    def unsketched(self) -> int:
        """How many live tables were profiled before there were sketches."""
        return sum(int((s.live_tables & (s.sketches.spellings.lengths == 0)).sum()) for s in self._filled)

    def take(self, tables: Array) -> Profiles:
        """The profiles of tables, whose numbers must ascend."""
        groups = np.split(tables, tables.searchsorted(self._starts[1:-1]))
        parts = zip(self._profiles, groups, self._starts, strict=False)
        return Profiles.join([profiles.take(group - start) for profiles, group, start in parts if len(group)])

    def spread(self, terms: Array) -> Array:
        """How many live columns hold each term. Only a segment with stale tables needs its lists read for that."""
        counts = np.zeros(len(terms), np.intp)
        for segment, profiles, postings in zip(self._filled, self._profiles, self._postings, strict=True):
            if segment.dropped:
                positions, columns = postings.find(terms)
                counts += np.bincount(positions[segment.live_tables[profiles.owners][columns]], minlength=len(terms))
            else:
                counts += postings.lengths(terms)
        return counts

    def tables_with(self, terms: Array) -> tuple[Array, Array]:
        """Each pair of a term (its position in `terms`) and a live table that holds it, once."""
        pairs = [np.empty(0, np.int64)]
        for profiles, postings, start in zip(self._profiles, self._postings, self._starts, strict=False):
            positions, columns = postings.find(terms)
            pairs.append(positions * len(self.live) + profiles.owners[columns] + start)
        positions, tables = np.divmod(sorted_once(pairs), len(self.live))
        return positions[self.live[tables]], tables[self.live[tables]]
