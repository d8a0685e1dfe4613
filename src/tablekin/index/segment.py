"""A segment: some of a lake's sources, with their profiles and inverted lists. It never changes once written."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tablekin.index import arrayfile, hashing
from tablekin.index.postings import Postings
from tablekin.index.profiles import Columns, Profiles, Rows, Tables
from tablekin.index.ragged import Array, Ragged
from tablekin.index.sketches import Sketches

FORMAT = 3
SomeRows = TypeVar("SomeRows", bound=Rows)
_NO_REMARKS: Any = (None,)


@dataclass(frozen=True, slots=True)
class Entry:
    """What came of reading one table of a source. `reason` is None if it has a profile."""

    source: str
    version: str
    table: str
    reason: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Catalog(Rows):
    """Entries as arrays. Those with `has_profile` are in the order of the segment's tables."""

    sources: Ragged
    versions: Ragged
    tables: Ragged
    has_profile: Array
    remarks: Ragged  # the reason and the notes as JSON, or nothing

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Catalog":
        return cls(
            Ragged.of_texts(entry.source for entry in entries),
            Ragged.of_texts(entry.version for entry in entries),
            Ragged.of_texts(entry.table for entry in entries),
            np.array([entry.reason is None for entry in entries], bool),
            Ragged.of_texts(json.dumps([e.reason, *e.notes]) if e.reason or e.notes else "" for e in entries),
        )

    def entries(self) -> list[Entry]:
        texts = zip(*(part.texts() for part in (self.sources, self.versions, self.tables, self.remarks)), strict=True)
        entries = []
        for source, version, table, remarks in texts:
            reason, *notes = json.loads(remarks) if remarks else _NO_REMARKS
            entries.append(Entry(source, version, table, reason, tuple(notes)))
        return entries


@dataclass(frozen=True)
class Batch:
    """Sources that have been read. `profiles` is None if none of them held a table."""

    catalog: Catalog
    profiles: Profiles | None
    sketches: Sketches = field(default_factory=lambda: Sketches.none(0))

    @property
    def size(self) -> int:
        """Roughly its size in bytes."""
        columns = self.profiles.columns if self.profiles else None
        sketched = 20 * len(self.sketches.hashes.items) + self.sketches.means.items.nbytes
        return 0 if columns is None else 20 * len(columns.values.items) + 2000 * len(columns.kinds) + sketched

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        profiles = [batch.profiles for batch in batches if batch.profiles]
        return cls(
            Catalog.join([batch.catalog for batch in batches]),
            Profiles.join(profiles) if profiles else None,
            Sketches.join([batch.sketches for batch in batches]),
        )


def flatten(prefix: str, rows: Rows) -> dict[str, Array]:
    arrays = {}
    for name, part in rows.parts().items():
        if isinstance(part, Ragged):
            arrays[f"{prefix}.{name}.bounds"] = part.bounds
        arrays[f"{prefix}.{name}"] = part.items if isinstance(part, Ragged) else part
    return arrays


def unflatten(prefix: str, kind: type[SomeRows], arrays: Mapping[str, Array]) -> SomeRows:
    keys = [f"{prefix}.{field.name}" for field in fields(kind)]
    return kind(*(Ragged(arrays[k], arrays[f"{k}.bounds"]) if f"{k}.bounds" in arrays else arrays[k] for k in keys))


def write_segment(path: Path, batch: Batch) -> None:
    arrays = {"format": np.array([FORMAT])} | flatten("catalog", batch.catalog)
    if batch.profiles:
        columns = batch.profiles.columns
        arrays |= flatten("tables", batch.profiles.tables) | flatten("columns", columns)
        arrays |= flatten("postings", Postings.of_columns(columns))
        arrays |= flatten("sketches", batch.sketches) | flatten("sketch_postings", batch.sketches.postings())
    arrayfile.write(path, arrays)


@dataclass(frozen=True)
class Segment:
    """An open segment. `dropped` lists the entries whose sources have since changed or gone."""

    file: str
    catalog: Catalog
    profiles: Profiles | None
    stored_postings: Postings | None = None
    dropped: frozenset[int] = frozenset()
    stored_sketches: tuple[Sketches, Postings] | None = None  # format 1 has none

    @classmethod
    def open(cls, path: Path, dropped: frozenset[int] = frozenset()) -> "Segment":
        arrays = arrayfile.read(path)
        catalog = unflatten("catalog", Catalog, arrays)
        if not catalog.has_profile.any():
            return cls(path.name, catalog, None, None, dropped)
        postings = None
        if "format" in arrays:
            postings = unflatten("postings", Postings, arrays)
        else:  # before format 3, the hashes of words had no salt
            for name, seed in (("columns.words", hashing.WORD), ("columns.name_words", hashing.NAME_WORD)):
                arrays[name] = arrays[name] ^ hashing.SALTS[seed]
        profiles = Profiles(unflatten("tables", Tables, arrays), unflatten("columns", Columns, arrays))
        sketches = None
        if "sketches.hashes" in arrays:
            sketches = unflatten("sketches", Sketches, arrays), unflatten("sketch_postings", Postings, arrays)
        return cls(path.name, catalog, profiles, postings, dropped, sketches)

    @cached_property
    def postings(self) -> Postings | None:
        return self.stored_postings or (Postings.of_columns(self.profiles.columns) if self.profiles else None)

    @cached_property
    def sketches(self) -> Sketches:
        return self.stored_sketches[0] if self.stored_sketches else Sketches.none(len(self.live_tables))

    @property
    def size(self) -> int:
        return Batch(self.catalog, self.profiles, self.sketches).size

    @cached_property
    def live_entries(self) -> Array:
        live = np.ones(len(self.catalog.has_profile), bool)
        live[list(self.dropped)] = False
        return live

    @cached_property
    def live_tables(self) -> Array:
        return np.asarray(self.live_entries[self.catalog.has_profile])

    def live(self) -> Batch:
        if not self.dropped:
            return Batch(self.catalog, self.profiles, self.sketches)
        tables = np.flatnonzero(self.live_tables)
        profiles = self.profiles.take(tables) if self.profiles and len(tables) else None
        return Batch(self.catalog.take(np.flatnonzero(self.live_entries)), profiles, self.sketches.take(tables))
