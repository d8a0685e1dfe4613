"""A profiled table and its columns, as the sides of a join."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from sys import intern

import numpy as np

from tablekin.discovery.joins import naming
from tablekin.discovery.joins.normal import padded_numbers
from tablekin.index import hashing
from tablekin.index.profiles import KINDS, SAMPLE_SEPARATOR, Columns, Profiles
from tablekin.index.ragged import Array
from tablekin.index.roles import is_year
from tablekin.language import phrases
from tablekin.reading.table import Kind
from tablekin.relations.columns import Column, ProfiledTable

# A count of distinct values past the profile's limit is an estimate, good to about this much.
ESTIMATE_SLACK = 0.04
LEADING_COLUMNS = 4
PROSE_LENGTH = 48
OWN_KEY, NEARLY_UNIQUE = 0.8, 0.95
# Tables with this share of their column names in common are versions or parts of one.
TWINS = 0.6
_NUMBER, _DATE, _TEXT, _CODE = (KINDS.index(kind) for kind in (Kind.NUMBER, Kind.DATE, Kind.TEXT, Kind.CODE))


class Role(Enum):
    IDENTIFIER = auto()
    LABEL = auto()
    PERIOD = auto()
    NUMBER = auto()  # whole numbers that nothing marks as identifiers: counts, ranks, or keys with plain names
    OTHER = auto()


def can_be_key(kinds: Array, quantiles: Array) -> Array:
    """Text, codes, dates and whole numbers, however they are written."""
    is_whole = (kinds == _NUMBER) & (quantiles == np.floor(quantiles)).all(axis=1)
    return np.asarray(is_whole | (kinds == _DATE) | (kinds == _TEXT) | (kinds == _CODE))


def uniqueness(distinct: Array, present: Array, kept: Array) -> Array:
    share = distinct / np.maximum(present, 1)
    return np.where((distinct > kept) & (share > 1 - ESTIMATE_SLACK), 1.0, share)


def folder_of(table_name: str) -> str:
    """Where a table's closest kin are: its workbook or database file, or else its folder."""
    return table_name.rpartition("#")[0] or table_name.rpartition("/")[0]


def padded_samples(columns: Columns, row: int) -> list[str]:
    """The zero-padded numbers among a column's samples. The index hashes them as text."""
    samples = columns.samples.text(row) if columns.kinds[row] == _CODE else ""
    return padded_numbers(samples.split(SAMPLE_SEPARATOR)) if "0" in samples else []


class Side:
    """The table in a `row` of some profiles. `number` is its number in the lake, or None for one from outside.

    Far more tables are weighed than explained, so it reads the arrays in place, and calls `load` only if it must.
    """

    def __init__(self, profiles: Profiles, row: int, load: Callable[[], ProfiledTable], number: int | None) -> None:
        self.number, self._load, self.arrays = number, load, profiles.columns
        self.name, self.rows = profiles.tables.names.text(row), int(profiles.tables.rows[row])
        self.folder = None if number is None else folder_of(self.name)
        self.start, end = profiles.bounds[row : row + 2].tolist()
        self.names = list(map(intern, self.arrays.names.between(self.start, end).texts()))
        self.headers = frozenset(map(intern, map(str.casefold, self.names)))
        self.title = naming.read_table_name(self.name)
        own, values = slice(self.start, end), self.arrays.values.bounds
        self.keyable: list[bool] = can_be_key(self.arrays.kinds[own], self.arrays.quantiles[own]).tolist()
        kept = values[self.start + 1 : end + 1] - values[own]
        self.uniqueness: list[float] = uniqueness(self.arrays.distinct[own], self.arrays.present[own], kept).tolist()
        self._columns: dict[int, KeyColumn] = {}

    @classmethod
    def outside(cls, profiled: ProfiledTable) -> "Side":
        return cls(profiled.profiles, 0, lambda: profiled, None)

    @cached_property
    def profiled(self) -> ProfiledTable:
        return self._load()

    def __getitem__(self, position: int) -> "KeyColumn":
        if position not in self._columns:
            self._columns[position] = KeyColumn(self, position)
        return self._columns[position]

    def column(self, name: str) -> "KeyColumn":
        return self[self.profiled.column(name).position]

    @cached_property
    def columns(self) -> list["KeyColumn"]:
        """Those that could be a key, or part of one."""
        return [self[position] for position, is_keyable in enumerate(self.keyable) if is_keyable]

    @cached_property
    def primary(self) -> "KeyColumn | None":
        """The first of its leading columns that tells the rows apart, and is no mere row number or measure."""
        for position, is_keyable in enumerate(self.keyable[:LEADING_COLUMNS]):
            if not is_keyable or self.uniqueness[position] < 1:
                continue
            column = self[position]
            is_measure = column.role is Role.NUMBER and (position > 0 or naming.is_commonplace(column.name))
            if not is_measure and (column.reading.things or column.named_ownership or column.role is Role.LABEL):
                return column
        return None

    def likeness(self, other: "Side") -> float:
        """The share of column names that two tables have in common. Near 1, they are for stacking, not joining."""
        common = len(self.headers & other.headers)
        return common / (len(self.headers) + len(other.headers) - common)


class KeyColumn:
    """`row` is its place in its side's arrays."""

    def __init__(self, side: Side, position: int) -> None:
        arrays, row = side.arrays, side.start + position
        self.side, self.position, self.row, self.name = side, position, row, side.names[position]
        self.kind, self.uniqueness = KINDS[arrays.kinds[row]], side.uniqueness[position]
        self.distinct, self.present = int(arrays.distinct[row]), int(arrays.present[row])
        self.values = arrays.values[row]
        # Whether it has more values than its profile keeps.
        self.is_cut = self.distinct > len(self.values)
        self.is_number, self.is_unique = self.kind is Kind.NUMBER, self.uniqueness == 1
        self.low, self.high = float(arrays.quantiles[row, 0]), float(arrays.quantiles[row, -1])
        self.reading = naming.read_column(self.name)
        self.named_ownership = naming.ownership(self.reading, side.title)
        self.role = self._role()

    def _role(self) -> Role:
        if not self.side.keyable[self.position]:
            return Role.OTHER
        if self.kind is Kind.DATE:
            return Role.PERIOD
        if self.reading.is_identifier or self.kind is Kind.CODE:
            return Role.IDENTIFIER
        if not self.is_number:
            return Role.LABEL
        if self.reading.is_period or is_year(phrases.meaningful_words(self.name), self.low, self.high):
            return Role.PERIOD
        is_own = self.position == 0 and self.named_ownership > 0.5 and self.reading.initials
        return Role.IDENTIFIER if is_own else Role.NUMBER

    @property
    def profile(self) -> Column:
        return self.side.profiled.columns[self.position]

    @property
    def quantiles(self) -> Array:
        return np.asarray(self.side.arrays.quantiles[self.row])

    @cached_property
    def ownership(self) -> float:
        """How surely it stands for its table's rows, by its name and its place."""
        if self is self.side.primary:
            return max(self.named_ownership, 0.4 if self.position else 0.5)
        return 0.8 * self.named_ownership

    @property
    def is_own_key(self) -> bool:
        return self.is_unique and self.ownership >= OWN_KEY

    @cached_property
    def sampled(self) -> int:
        return len(self.side.arrays.sample_hashes[self.row])

    @cached_property
    def is_prose(self) -> bool:
        return len(self.side.arrays.samples[self.row]) > PROSE_LENGTH * self.sampled

    @cached_property
    def padded(self) -> list[str]:
        return padded_samples(self.side.arrays, self.row)

    @cached_property
    def unpadded(self) -> Array:
        """The sorted hashes that its zero-padded samples would have as numbers."""
        return np.sort(hashing.hash_numbers(np.array(self.padded, np.float64))) if self.padded else self.values[:0]
