"""A lake's domains: sets of values, such as countries, that several columns draw from."""

import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from pathlib import Path
from uuid import uuid4

import numpy as np
from xxhash import xxh3_64_hexdigest

from tablekin.index import arrayfile
from tablekin.index.postings import Postings, telling
from tablekin.index.profiles import KINDS, SAMPLE_SEPARATOR, Profiles, Rows
from tablekin.index.ragged import Array, Ragged, ranks_within
from tablekin.index.segment import flatten, unflatten
from tablekin.index.store import Version
from tablekin.language import glossary, phrases
from tablekin.reading.table import Kind

# Raise this when the same profiles would give other domains.
REVISION = 1
FILES = "domains-*.tablekin"
# A column is in a domain that holds this share of its values.
MEMBERSHIP = 0.5
NAMING_SHARE = 0.25
_TEXT_KINDS = [KINDS.index(Kind.TEXT), KINDS.index(Kind.CODE)]
_VAGUE_NAMES = glossary.DEPENDENT | {"entity"}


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
    columns: Ragged  # JSON


def _memberships(postings: Postings, values: Ragged, domains: int) -> tuple[Array, Array, Array]:
    """The pairs of a row of values and a domain that holds most of them, with the number that it holds."""
    positions, holders = postings.find(values.items)
    pairs, counts = np.unique(values.owners[positions] * domains + holders, return_counts=True)
    rows, holders = np.divmod(pairs, max(domains, 1))
    is_member = counts >= np.maximum(MEMBERSHIP * values.lengths[rows], 2)
    return rows[is_member], holders[is_member], counts[is_member]


@dataclass(frozen=True)
class Domains:
    listing: Listing
    postings: Postings  # each term's domains

    @cached_property
    def names(self) -> list[str]:
        return self.listing.names.texts()

    def of(self, values: Ragged) -> Ragged:
        """For each row of hashed values, the domains that it is in. The row need not be from the lake."""
        rows, domains, _ = _memberships(self.postings, telling(values), len(self.listing.sizes))
        return Ragged.grouped(domains, rows, len(values))

    def rows(self) -> list[Domain]:
        listing = self.listing
        return [
            Domain(name, size, tuple(terms.split(SAMPLE_SEPARATOR)), tuple(starmap(ColumnRef, json.loads(columns))))
            for name, size, terms, columns in zip(
                self.names, listing.sizes.tolist(), listing.terms.texts(), listing.columns.texts(), strict=True
            )
        ]


def _name(headers: Sequence[str], terms: Sequence[str]) -> str:
    """What most of its columns are called, if that is short and says something; otherwise its first terms."""
    votes: Counter[str] = Counter()
    for header, count in Counter(headers).items():
        words = phrases.meaningful_words(header)
        if (
            any(len(word) > 2 and word.isalpha() for word in words)
            and len(words) <= 4
            and not phrases.parse(header).keys <= _VAGUE_NAMES
        ):
            # `team1` and `team2` of one table are one vote.
            spelled = " ".join(word for word in words if not word.isdigit() and word != "name") or words[0]
            votes[spelled] = max(votes[spelled], count)
    name = min(votes, key=lambda name: (-votes[name], len(name), name), default=None)
    if name and votes[name] >= max(NAMING_SHARE * votes.total(), 1 + (len(headers) > 3)):
        return name
    return " / ".join(textwrap.shorten(term, 24, placeholder="…") for term in terms[:3])


@dataclass(frozen=True)
class _TextColumns(Rows):
    tables: Ragged
    names: Ragged
    values: Ragged
    sample_hashes: Ragged
    samples: Ragged

    @classmethod
    def of(cls, profiles: Profiles, live: Array) -> "_TextColumns":
        columns = profiles.columns
        rows = np.flatnonzero(np.isin(columns.kinds, _TEXT_KINDS) & live[profiles.owners])
        own = (part.take(rows) for part in (columns.names, columns.values, columns.sample_hashes, columns.samples))
        return cls(profiles.tables.names.gather(profiles.owners[rows]), *own)


def _describe(terms: Array, members: _TextColumns) -> Domain:
    hashes, firsts, spread = np.unique(members.sample_hashes.items, return_index=True, return_counts=True)
    texts, inside = SAMPLE_SEPARATOR.join(members.samples.texts()).split(SAMPLE_SEPARATOR), np.isin(hashes, terms)
    written = [
        text for _, text in sorted(zip((-spread[inside]).tolist(), (texts[n] for n in firsts[inside]), strict=True))
    ]
    headers = members.names.texts()
    return Domain(
        _name(headers, written), len(terms), tuple(written), tuple(map(ColumnRef, members.tables.texts(), headers))
    )


def _pack(domains: Sequence[Domain], terms: Ragged) -> Domains:
    listing = Listing(
        Ragged.of_texts(domain.name for domain in domains),
        terms.lengths,
        Ragged.of_texts(SAMPLE_SEPARATOR.join(domain.terms) for domain in domains),
        Ragged.of_texts(json.dumps([(ref.table, ref.column) for ref in domain.columns]) for domain in domains),
    )
    return Domains(listing, Postings.of(terms))


def _assign(values: Ragged, terms: Ragged, finders: Ragged) -> tuple[Ragged, Array, Array]:
    """Tidy D4's domains, and give each column the one that it fits best: the terms, and pairs of column and domain.

    One shared word can chain a column of free text to a domain, so a term must be in two of the domain's columns.
    """
    found, holders = Postings.of(values).find(terms.items)
    is_own = np.isin(terms.owners[found] * len(values) + holders, finders.owners * len(values) + finders.items)
    terms = terms.where(np.bincount(found[is_own], minlength=len(terms.items)) > 1)
    rows, domains, counts = _memberships(Postings.of(terms), values, len(terms))
    order = np.lexsort((-(counts**2) / terms.lengths[domains], rows))
    best = order[ranks_within(rows[order]) == 0]
    return terms, rows[best], domains[best]


def find_domains(parts: Sequence[tuple[Profiles, Array]]) -> Domains:
    """Discover the domains of some profiles, of which the tables marked true count."""
    if not parts:
        return _pack([], Ragged(np.empty(0, np.uint64), np.zeros(1, np.intp)))
    from tablekin.index.d4.domains import discover  # it imports scipy, which a mere search should not wait for

    columns = _TextColumns.join([_TextColumns.of(*part) for part in parts])
    # In the order of their tables' names, so that the store's layout never matters.
    columns = columns.take(np.argsort(np.array(columns.tables.texts(), object), kind="stable"))
    values = telling(columns.values)
    terms, rows, domains = _assign(values, *discover(values))
    members = Ragged.grouped(rows[np.argsort(domains, kind="stable")], np.sort(domains), len(terms))
    kept = np.flatnonzero(members.lengths > 1).tolist()
    described = {domain: _describe(terms[domain], columns.take(members[domain])) for domain in kept}
    ranked = sorted(kept, key=lambda n: (-len(members[n]), -described[n].size, described[n].name))
    return _pack([described[domain] for domain in ranked], terms.take(np.array(ranked, np.intp)))


def stored_domains(folder: Path, version: Version) -> Domains:
    """The domains of one version of the index. They are derived data: a missing or damaged file is made again."""
    state = repr([REVISION, *((segment.file, sorted(segment.dropped)) for segment in version.segments)])
    path = folder / FILES.replace("*", xxh3_64_hexdigest(state.encode()))
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        arrayfile.verify(path)
        arrays = arrayfile.read(path)
        return Domains(unflatten("listing", Listing, arrays), unflatten("postings", Postings, arrays))
    domains = find_domains([(s.profiles, s.live_tables) for s in version.segments if s.profiles])
    # A store that cannot be written only costs the next reader this work again.
    with suppress(OSError):
        for old in folder.glob(FILES):
            old.unlink(missing_ok=True)
        draft = folder / FILES.replace("*", f"draft-{uuid4().hex}")
        arrayfile.write(draft, flatten("listing", domains.listing) | flatten("postings", domains.postings))
        draft.replace(path)
    return domains
