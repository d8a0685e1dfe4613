"""A lake's domains: sets of values, such as countries, that several columns draw from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import numpy as np
from xxhash import xxh3_64_hexdigest

from tablekin.index import arrayfile
from tablekin.index.domain_names import domain_name
from tablekin.index.postings import Postings, telling
from tablekin.index.profiles import SAMPLE_SEPARATOR, Profiles, Rows
from tablekin.index.ragged import Array, Ragged, ranks_within
from tablekin.index.segment import flatten, unflatten
from tablekin.index.store import Version

# Raise this when the same profiles would give other domains.
REVISION = 2
FILES = "domains-*.tablekin"
# A column is in a domain that holds this share of its values.
MEMBERSHIP = 0.5
# D4 compares domains pair by pair, so it is given no more text columns and values than this.
SAMPLED_COLUMNS, SAMPLED_VALUES = 50_000, 8_000_000
# A lake of more tables keeps its domains until this share of them is new, changed or gone.
SMALL_LAKE, RENEWING_SHARE = 2_000, 0.02
_UNREADABLE = OSError, ValueError, TypeError, KeyError, AttributeError
# Some profiles, of which the tables marked true count.
Part = tuple[Profiles, Array]


@dataclass(frozen=True, slots=True)
class ColumnRef:
    table: str
    column: str


@dataclass(frozen=True, slots=True)
class Domain:
    """`size` counts its terms. `terms` lists those whose text the index keeps, the most widespread first."""

    name: str
    size: int
    terms: tuple[str, ...]
    columns: tuple[ColumnRef, ...]


@dataclass(frozen=True)
class Listing(Rows):
    names: Ragged
    sizes: Array
    terms: Ragged  # joined by SAMPLE_SEPARATOR


def _memberships(values: Ragged, rows: Array, holders: Array, domains: int) -> tuple[Array, Array, Array]:
    """The pairs of a row of values and a domain that holds most of them, with the number that it holds.

    `rows` and `holders` pair a row with a domain once for each term that they share.
    """
    pairs, counts = np.unique(rows.astype(np.intp) * domains + holders, return_counts=True)
    rows, holders = np.divmod(pairs, max(domains, 1))
    is_member = counts >= np.maximum(MEMBERSHIP * values.lengths[rows], 2)
    return rows[is_member], holders[is_member], counts[is_member]


def _best_fits(values: Ragged, rows: Array, holders: Array, sizes: Array) -> tuple[Array, Array]:
    """The rows of values that are in a domain, each with the one that it fits best."""
    rows, domains, counts = _memberships(values, rows, holders, len(sizes))
    order = np.lexsort((-(counts**2) / sizes[domains], rows))
    best = order[ranks_within(rows[order]) == 0]
    return rows[best], domains[best]


def _text_rows(profiles: Profiles, live: Array) -> Array:
    return np.flatnonzero(profiles.columns.is_text & live[profiles.owners])


@dataclass(frozen=True)
class Domains:
    listing: Listing
    postings: Postings  # each term's domains
    parts: Sequence[Part]  # the lake as it is now

    @cached_property
    def names(self) -> list[str]:
        return self.listing.names.texts()

    def of(self, values: Ragged) -> Ragged:
        """For each row of hashed values, the domains that it is in. The row need not be from the lake."""
        rows, domains, _ = _memberships(*self._shared(values), len(self.listing.sizes))
        return Ragged.grouped(domains, rows, len(values))

    def _shared(self, values: Ragged) -> tuple[Ragged, Array, Array]:
        """The telling values, and a row and a domain for each term that they share."""
        values = telling(values)
        positions, holders = self.postings.find(values.items)
        return values, values.owners[positions], holders

    @cached_property
    def _members(self) -> list[tuple[ColumnRef, ...]]:
        """Every text column of the lake is placed, also those that had no part in finding the domains."""
        members: list[list[ColumnRef]] = [[] for _ in self.names]
        for profiles, live in self.parts:
            rows = _text_rows(profiles, live)
            fitting, domains = _best_fits(*self._shared(profiles.columns.values.take(rows)), self.listing.sizes)
            tables = profiles.tables.names.gather(profiles.owners[rows[fitting]]).texts()
            headers = profiles.columns.names.gather(rows[fitting]).texts()
            for domain, table, header in zip(domains.tolist(), tables, headers, strict=True):
                members[domain].append(ColumnRef(table, header))
        return [tuple(sorted(columns, key=lambda column: column.table)) for columns in members]

    def rows(self) -> list[Domain]:
        """The most widely used first."""
        facts = zip(self.names, self.listing.sizes.tolist(), self.listing.terms.texts(), self._members, strict=True)
        domains = (
            Domain(name, size, tuple(terms.split(SAMPLE_SEPARATOR)), columns)
            for name, size, terms, columns in facts
            if len(columns) > 1
        )
        return sorted(domains, key=lambda domain: (-len(domain.columns), -domain.size, domain.name))


@dataclass(frozen=True)
class _TextColumns(Rows):
    tables: Ragged
    names: Ragged
    values: Ragged
    sample_hashes: Ragged
    samples: Ragged

    @classmethod
    def of(cls, profiles: Profiles, rows: Array) -> "_TextColumns":
        columns = profiles.columns
        own = (part.take(rows) for part in (columns.names, columns.values, columns.sample_hashes, columns.samples))
        return cls(profiles.tables.names.gather(profiles.owners[rows]), *own)


def _sample(parts: Sequence[Part]) -> _TextColumns:
    """All text columns or, if they are too many, those that come first by a hash of their table's name and place."""
    rows, lots, sizes = [_text_rows(*part) for part in parts], [], []
    for (profiles, _), own in zip(parts, rows, strict=True):
        tables = profiles.owners[own]
        places = (own - profiles.bounds[tables]).astype(np.uint64)
        lots.append(profiles.tables.names.hashes()[tables] + places * np.uint64(0x9E3779B97F4A7C15))
        sizes.append(profiles.columns.values.lengths[own])
    order = np.argsort(np.concatenate(lots))[:SAMPLED_COLUMNS]
    is_drawn = np.zeros(sum(map(len, rows)), bool)
    is_drawn[order[np.cumsum(np.concatenate(sizes)[order]) <= SAMPLED_VALUES]] = True
    drawn = zip(parts, rows, np.split(is_drawn, np.cumsum(list(map(len, rows)))), strict=False)
    columns = _TextColumns.join([_TextColumns.of(profiles, own[marks]) for (profiles, _), own, marks in drawn])
    # In the order of their tables' names, so that the store's layout never matters.
    return columns.take(np.argsort(np.array(columns.tables.texts(), object), kind="stable"))


def _describe(terms: Array, members: _TextColumns) -> tuple[str, str]:
    """A domain's name, and its terms as they are written."""
    hashes, firsts, spread = np.unique(members.sample_hashes.items, return_index=True, return_counts=True)
    texts, inside = SAMPLE_SEPARATOR.join(members.samples.texts()).split(SAMPLE_SEPARATOR), np.isin(hashes, terms)
    written = [
        text for _, text in sorted(zip((-spread[inside]).tolist(), (texts[n] for n in firsts[inside]), strict=True))
    ]
    return domain_name(members.names.texts(), written), SAMPLE_SEPARATOR.join(written)


def _pack(described: Sequence[tuple[str, str]], terms: Ragged, parts: Sequence[Part]) -> Domains:
    names, written = (Ragged.of_texts(each[field] for each in described) for field in range(2))
    return Domains(Listing(names, terms.lengths, written), Postings.of(terms), parts)


def _tidied(postings: Postings, columns: int, terms: Ragged, finders: Ragged) -> Ragged:
    """One shared word can chain a column of free text to a domain, so a term must be in two of the domain's columns."""
    found, holders = postings.find(terms.items)
    is_own = np.isin(terms.owners[found] * columns + holders, finders.owners * columns + finders.items)
    return terms.where(np.bincount(found.compress(is_own), minlength=len(terms.items)) > 1)


def find_domains(parts: Sequence[Part]) -> Domains:
    if not parts:
        return _pack([], Ragged(np.empty(0, np.uint64), np.zeros(1, np.intp)), parts)
    from tablekin.index.d4.domains import discover  # it imports scipy, which a mere search should not wait for

    columns = _sample(parts)
    values = telling(columns.values)
    postings = Postings.of(values)
    terms = _tidied(postings, len(values), *discover(postings, len(values)))
    found, holders = postings.find(terms.items)
    rows, domains = _best_fits(values, holders, terms.owners[found], terms.lengths)
    members = Ragged.grouped(rows[np.argsort(domains, kind="stable")], np.sort(domains), len(terms))
    kept, sizes = np.flatnonzero(members.lengths > 1).tolist(), terms.lengths
    described = {domain: _describe(terms[domain], columns.take(members[domain])) for domain in kept}
    ranked = sorted(kept, key=lambda n: (-len(members[n]), -sizes[n], described[n][0]))
    return _pack([described[domain] for domain in ranked], terms.take(np.array(ranked, np.intp)), parts)


def _marks(version: Version) -> Array:
    """A number for each table, which changes with its source."""
    marks = [
        (s.catalog.tables.hashes() ^ s.catalog.versions.hashes(REVISION))[s.live_entries & s.catalog.has_profile]
        for s in version.segments
    ]
    return np.concatenate([np.empty(0, np.uint64), *marks])


def _load(path: Path, parts: Sequence[Part]) -> tuple[Domains, Array]:
    """Stored domains, and the marks of the tables that the lake had when they were found."""
    arrayfile.verify(path)
    arrays = arrayfile.read(path)
    listing, postings = unflatten("listing", Listing, arrays), unflatten("postings", Postings, arrays)
    return Domains(listing, postings, parts), arrays["basis"]


def _kept(folder: Path, parts: Sequence[Part], marks: Array) -> tuple[Domains, Array] | None:
    """The domains of an earlier version, if the lake is large and has hardly changed since they were found."""
    for path in folder.glob(FILES) if len(marks) > SMALL_LAKE else ():
        with suppress(*_UNREADABLE):
            domains, basis = _load(path, parts)
            unchanged = len(np.intersect1d(basis, marks, assume_unique=True))
            if unchanged >= (1 - RENEWING_SHARE) * max(len(basis), len(marks)):
                return domains, basis
    return None


def stored_domains(folder: Path, version: Version, renew: bool = False) -> Domains:
    """The domains of one version of the index. They are derived data: a missing or damaged file is made again."""
    state = repr([REVISION, *((segment.file, sorted(segment.dropped)) for segment in version.segments)])
    path = folder / FILES.replace("*", xxh3_64_hexdigest(state.encode()))
    parts = [(s.profiles, s.live_tables) for s in version.segments if s.profiles]
    if not renew:
        with suppress(*_UNREADABLE):
            return _load(path, parts)[0]
    marks = _marks(version)
    domains, basis = (not renew and _kept(folder, parts, marks)) or (find_domains(parts), marks)
    arrays = flatten("listing", domains.listing) | flatten("postings", domains.postings) | {"basis": basis}
    # A store that cannot be written only costs the next reader this work again.
    with suppress(OSError):
        draft = folder / FILES.replace("*", f"draft-{uuid4().hex}")
        arrayfile.write(draft, arrays)
        draft.replace(path)
        for old in set(folder.glob(FILES)) - {path}:
            old.unlink(missing_ok=True)
    return domains
