"""A lake's columns, numbered straight through its segments, and the ways to look them up."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from tablekin.discovery.holdings import Holdings
from tablekin.discovery.joins.naming import own_title
from tablekin.discovery.joins.rows import Reference
from tablekin.discovery.joins.sides import KeyColumn, Side, folder_of, uniqueness
from tablekin.index import hashing
from tablekin.index.postings import Postings
from tablekin.index.profiles import Columns, Profiles
from tablekin.index.ragged import Array, Ragged, bounds_of
from tablekin.index.snapshot import Snapshot
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.corrections import Corrections

KEPT_TABLES, VALUES_AT_ONCE = 4096, 250_000
# A folder of up to this many tables is taken for one database or one release.
CLOSE_FOLDER = 60
_ZEROS = str.maketrans("123456789", "0" * 9)
_TITLE_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


@lru_cache(KEPT_TABLES)
def title_words(text: str) -> set[str]:
    """A rough reading, quick enough for every title of a lake."""
    return {re.sub(r"(?:ie|e)?s$|[ey]$", "", word.lower()).rstrip("s") for word in _TITLE_WORD.findall(text)} - {""}


def _short_title_words(table_name: str) -> set[str]:
    words = title_words(own_title(table_name))
    return words if len(words) <= 3 else set()


def layouts(profiles: Profiles) -> Array:
    """A number for each table, from its width and the length of its header. Those with the same columns share it."""
    return np.asarray(np.diff(profiles.columns.names.bounds[profiles.bounds]) * 4096 + profiles.tables.widths)


class KeptReferences(NamedTuple):
    corrections: Corrections
    least: float
    found: list[Reference]


class Lookup:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._segments = snapshot.lists()
        widths = snapshot.widths if self._segments else np.empty(0, np.intp)
        self.bounds = bounds_of(widths)
        self.owners = np.repeat(np.arange(len(widths), dtype=np.int32), widths)
        self._starts = bounds_of([len(profiles.columns.kinds) for profiles, _ in self._segments])
        self.side: Callable[[int], Side] = lru_cache(KEPT_TABLES)(self.new_side)
        self.references: KeptReferences | None = None

    def new_side(self, table: int) -> Side:
        segment, row = self.snapshot.place(table)
        profiles, domains = self._segments[segment][0], self.snapshot.domains
        return Side(profiles, row, lambda: ProfiledTable(profiles.one(row), domains), table)

    def place(self, column: int) -> tuple[int, int]:
        """A column's table, and its position there."""
        table = self.owners.item(column)
        return table, column - self.bounds.item(table)

    def column(self, number: int) -> KeyColumn:
        table, position = self.place(number)
        return self.side(table)[position]

    def segments(self) -> Iterator[Columns]:
        return (profiles.columns for profiles, _ in self._segments)

    def each(self, fact: Callable[[Columns], Array]) -> Array:
        """A fact about every column."""
        return np.concatenate([fact(part) for part in self.segments()])

    @cached_property
    def distinct(self) -> Array:
        return self.each(lambda part: part.distinct)

    @cached_property
    def uniqueness(self) -> Array:
        return self.each(lambda part: uniqueness(part.distinct, part.present, part.values.lengths))

    @cached_property
    def is_cut(self) -> Array:
        return self.each(lambda part: part.distinct > part.values.lengths)

    @cached_property
    def name_words(self) -> Ragged:
        return Ragged.join([part.name_words for part in self.segments()])

    def runs(self) -> Iterator[tuple[Columns, slice]]:
        """All columns with their numbers, in runs short enough that a copy of their values stays small."""
        for part, first in zip(self.segments(), self._starts.tolist(), strict=False):
            sizes = part.values.bounds + part.quantiles.shape[1] * np.arange(len(part.kinds) + 1)
            cuts = {*sizes.searchsorted(range(0, sizes[-1], VALUES_AT_ONCE)).tolist(), len(part.kinds)}
            for start, end in pairwise(sorted(cuts)):
                yield part.between(start, end), slice(first + start, first + end)

    def find(self, terms: Array) -> tuple[Array, Array]:
        """Each pair of a term (its position in `terms`) and a live column that holds it."""
        found = [postings.find(terms) for _, postings in self._segments]
        nothing = np.empty(0, np.intp)
        positions = np.concatenate([nothing, *(part[0] for part in found)])
        columns = np.concatenate([nothing, *(part[1] + at for part, at in zip(found, self._starts, strict=False))])
        is_live = self.snapshot.live[self.owners[columns]]
        return positions[is_live], columns[is_live]

    def gather(self, columns: Array, facts: Callable[[Columns, Array], Array]) -> Array:
        """The `facts` of some columns, of which there is at least one. They are given a segment and rows of it."""
        distinct, places = np.unique(columns, return_inverse=True)
        groups = zip(
            self.segments(), np.split(distinct, distinct.searchsorted(self._starts[1:-1])), self._starts, strict=False
        )
        return np.asarray(
            np.concatenate([facts(part, rows - start) for part, rows, start in groups if len(rows)])[places]
        )

    @cached_property
    def layouts(self) -> Array:
        return np.concatenate([layouts(profiles) for profiles, _ in self._segments])

    @cached_property
    def commonplace_texts(self) -> Postings:
        """The letters and small numbers among text, which the stored lists leave out. Few questions need them."""
        parts = []
        for columns in self.segments():
            values = columns.values
            parts.append(values.where(np.repeat(columns.is_text, values.lengths) & ~hashing.is_telling(values.items)))
        values = Ragged.join(parts)
        return Postings.of(values.where(self.snapshot.live[self.owners[values.owners]]))

    @cached_property
    def ranks(self) -> Array:
        """Each table's place in the order of names. It breaks ties, so that the store's layout never matters."""
        names = self.snapshot.names
        return np.argsort(np.array(sorted(range(len(names)), key=names.__getitem__), np.intp))

    @cached_property
    def folders(self) -> Mapping[str, list[int]]:
        folders = defaultdict(list)
        for name, table in self.snapshot.numbers.items():
            folders[folder_of(name)].append(table)
        return folders

    def small_folders(self) -> Iterator[list[int]]:
        """The tables of each folder that is taken for one database."""
        return (tables for tables in self.folders.values() if 1 < len(tables) <= CLOSE_FOLDER)

    def neighbours(self, side: Side) -> list[int]:
        """The tables of its folder if that is small. A table from outside is at home in the whole of a small lake."""
        tables = self.snapshot.numbers.values() if side.folder is None else self.folders[side.folder]
        return list(tables) if len(tables) <= CLOSE_FOLDER else []

    def are_close(self, left: Side, right: Side) -> bool:
        if left.folder is None or right.folder is None:
            return len(self.snapshot.numbers) <= CLOSE_FOLDER
        return left.folder == right.folder and len(self.folders[left.folder]) <= CLOSE_FOLDER

    @cached_property
    def titled(self) -> Mapping[str, list[int]]:
        """The tables with each word in a short title."""
        titled, words_of, order = defaultdict(list), cache(_short_title_words), np.argsort(self.ranks)
        names = self.snapshot.names
        for table in order[self.snapshot.live[order]].tolist():
            # A large lake's files often differ only in a folder, a date or a number, so each pattern is read once.
            name = names[table]
            for word in words_of((name if "#" in name else name.rpartition("/")[2]).translate(_ZEROS)):
                titled[word].append(table)
        return titled


_LOOKUPS: WeakKeyDictionary[Snapshot, Lookup] = WeakKeyDictionary()


def lookup_of(holdings: Holdings) -> Lookup:
    """One for each version of the index, gone with it."""
    if holdings.snapshot not in _LOOKUPS:
        _LOOKUPS[holdings.snapshot] = Lookup(proxy(holdings.snapshot))
    return _LOOKUPS[holdings.snapshot]


def side_of(holdings: Holdings, table: Any) -> tuple[Side, tuple[str, ...]]:
    """A table as a user gives it, with notes on how it was read."""
    number = holdings.number(table)
    if number is not None and holdings.snapshot.names[number] == str(table):
        return lookup_of(holdings).side(number), ()
    profiled, notes = holdings.profile(table)
    return Side.outside(profiled) if number is None else lookup_of(holdings).side(number), notes
