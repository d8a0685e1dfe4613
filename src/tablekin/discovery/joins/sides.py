"""A profiled table and its columns, as the sides of a join."""

from enum import Enum, auto
from functools import cached_property

import numpy as np

from tablekin.discovery.joins import naming
from tablekin.index import hashing
from tablekin.index.profiles import KINDS
from tablekin.index.ragged import Array
from tablekin.reading.table import Kind
from tablekin.relations.columns import Column, ProfiledTable

# A count of distinct values past the profile's limit is an estimate, good to about this much.
ESTIMATE_SLACK = 0.04
FIRST_YEAR, LAST_YEAR = 1700, 2100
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


class Side:
    """`number` is the table's in the lake, or None for one from outside."""

    def __init__(self, profiled: ProfiledTable, number: int | None = None) -> None:
        self.profiled, self.number, self.name, self.rows = profiled, number, profiled.name, profiled.rows
        self.folder = None if number is None else folder_of(self.name)
        self.arrays = profiled.profiles.columns
        self._columns: dict[int, KeyColumn] = {}

    def __getitem__(self, position: int) -> "KeyColumn":
        if position not in self._columns:
            self._columns[position] = KeyColumn(self, self.profiled.columns[position])
        return self._columns[position]

    def column(self, name: str) -> "KeyColumn":
        return self[self.profiled.column(name).position]

    @cached_property
    def keyable(self) -> Array:
        return can_be_key(self.arrays.kinds, self.arrays.quantiles)

    @cached_property
    def uniqueness(self) -> Array:
        return uniqueness(self.arrays.distinct, self.arrays.present, self.arrays.values.lengths)

    @cached_property
    def columns(self) -> list["KeyColumn"]:
        """Those that could be a key, or part of one."""
        return [self[position] for position in np.flatnonzero(self.keyable).tolist()]

    @cached_property
    def title(self) -> tuple[str, ...]:
        return naming.read_title(naming.own_title(self.name))

    @cached_property
    def primary(self) -> "KeyColumn | None":
        """The first of its leading columns that tells the rows apart, and is no mere row number or measure."""
        for position in np.flatnonzero((self.keyable & (self.uniqueness == 1))[:LEADING_COLUMNS]).tolist():
            column = self[position]
            is_measure = column.role is Role.NUMBER and (position > 0 or column.profile.is_commonplace)
            if not is_measure and (column.reading.things or column.named_ownership or column.role is Role.LABEL):
                return column
        return None

    def likeness(self, other: "Side") -> float:
        """The share of column names that two tables have in common. Near 1, they are for stacking, not joining."""
        common = len(self.headers & other.headers)
        return common / (len(self.headers) + len(other.headers) - common)

    @cached_property
    def headers(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.profiled.headers))


class KeyColumn:
    def __init__(self, side: Side, profile: Column) -> None:
        self.side, self.profile = side, profile
        self.name, self.position, self.distinct = profile.name, profile.position, profile.distinct
        self.values = profile.values
        self.uniqueness = float(side.uniqueness[self.position])
        self.low, self.high = float(profile.quantiles[0]), float(profile.quantiles[-1])
        self.is_number = profile.kind is Kind.NUMBER
        self.reading = naming.read_column(self.name)
        self.named_ownership = naming.ownership(self.reading, side.title)
        self.role = self._role()

    def _role(self) -> Role:
        if not self.side.keyable[self.position]:
            return Role.OTHER
        if self.profile.kind is Kind.DATE:
            return Role.PERIOD
        if self.reading.is_identifier or self.profile.kind is Kind.CODE:
            return Role.IDENTIFIER
        if not self.is_number:
            return Role.LABEL
        if self.reading.is_period or FIRST_YEAR <= self.low <= self.high <= LAST_YEAR:
            return Role.PERIOD
        is_own = self.position == 0 and self.named_ownership > 0.5 and self.reading.initials
        return Role.IDENTIFIER if is_own else Role.NUMBER

    @property
    def is_unique(self) -> bool:
        return self.uniqueness == 1

    @property
    def is_cut(self) -> bool:
        """Whether it has more values than its profile keeps."""
        return self.distinct > len(self.values)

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
    def is_prose(self) -> bool:
        arrays = self.side.arrays
        return len(arrays.samples[self.position]) > PROSE_LENGTH * len(arrays.sample_hashes[self.position])

    @cached_property
    def unpadded(self) -> Array:
        """The hashes that its zero-padded sample values would have as numbers. The index hashes them as text."""
        is_code = self.profile.kind is Kind.CODE
        padded = [s for s in self.profile.samples if s[1:] and s[0] == "0" and s.isdecimal()] if is_code else []
        return hashing.hash_numbers(np.array(padded, np.float64)) if padded else self.values[:0]
