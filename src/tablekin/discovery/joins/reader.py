"""Read the key columns of tables. Each distinct cell is parsed once, and its key becomes a number."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from tablekin.discovery.holdings import Holdings
from tablekin.discovery.joins.normal import combined, hash_keys, normal_key
from tablekin.discovery.joins.sides import KeyColumn, Side
from tablekin.errors import ReadError
from tablekin.index.ragged import Array
from tablekin.reading import conversion
from tablekin.reading.dates import parse_dates
from tablekin.reading.styles import MISSING_AMONG_VALUES, Spelling, parse
from tablekin.reading.table import Kind, RawTable

NO_KEY = 0
_EITHER_MARK = r",|\.[0-9]{3}"
_NO_VALUE = frozenset({"", *MISSING_AMONG_VALUES})


@dataclass(frozen=True)
class Cells:
    """A column's distinct cells as `written` and in `normal` form, and the place among them of each row's."""

    written: pl.Series
    normal: pl.Series
    places: Array

    @cached_property
    def keys(self) -> Array:
        """For each row, a 64-bit hash of its normal form."""
        return np.asarray(hash_keys(self.normal)[self.places])

    def cell(self, row: int) -> str:
        return str(self.written[int(self.places[row])])


@dataclass(frozen=True, slots=True)
class Tally:
    """Distinct keys in order, and the rows that each has."""

    keys: Array
    counts: Array

    def counts_of(self, keys: Array) -> Array:
        if not len(self.keys):
            return np.zeros(len(keys), np.intp)
        places = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.asarray(self.counts[places] * (self.keys[places] == keys))


def _distinct(column: pl.Series) -> tuple[pl.Series, Array]:
    """Each cell once, and the place among them of each row's."""
    hashes = column.hash().to_numpy()
    order = np.argsort(hashes)
    is_first = np.append(True, np.diff(hashes[order]) != 0)[: len(order)]
    places = np.empty(len(order), np.uint32)
    places[order] = np.cumsum(is_first) - 1
    return column[order[is_first]], places


def _explains(values: pl.Series, cells: pl.Series) -> bool:
    if values.null_count() == cells.null_count():
        return True
    return all(cell.lower() in _NO_VALUE for cell in cells.filter(values.is_null()).drop_nulls())


def _sure_values(written: pl.Series, kind: Kind) -> pl.Series | None:
    """The values of a column of a known kind, if its cells can be read in one way only. Most can."""
    if written.dtype != pl.String:
        return written
    cells = written.str.strip_chars()
    if kind is Kind.TEXT or (kind is Kind.CODE and "NA" not in cells):
        return parse(cells, Spelling.TEXT)
    readings: Sequence[pl.Series] = ()
    if kind is Kind.DATE:
        readings = parse_dates(cells)
    elif kind is Kind.NUMBER and not cells.str.contains(_EITHER_MARK).any():
        readings = [parse(cells, Spelling.DECIMAL_POINT)]
    fitting = [values for values in readings if _explains(values, cells)]
    return fitting[0] if fitting and fitting[0].equals(fitting[-1]) else None


def _only(raw: RawTable, names: Sequence[str]) -> RawTable:
    return raw.mapped(lambda piece: pl.DataFrame([piece.get_column(name) for name in names]))


def _surveyed_values(raw: RawTable, side: Side, written: Mapping[KeyColumn, pl.Series]) -> dict[KeyColumn, pl.Series]:
    """How a number or a date is spelled is decided together with the table's others."""
    kinds = {column.kind for column in written} & {Kind.NUMBER, Kind.DATE}
    peers = [column.name for column in side.profiled.columns if column.kind in kinds]
    styles = conversion.styles_of(_only(raw, list(dict.fromkeys([*(column.name for column in written), *peers]))))
    return {
        column: conversion.apply(cells.to_frame(), [style]).to_series()
        for (column, cells), style in zip(written.items(), styles, strict=False)
    }


def _read(raw: RawTable, columns: Sequence[KeyColumn]) -> Iterator[Cells]:
    rows = pl.concat(_only(raw, [column.name for column in columns]).pieces())
    # Polars takes a name such as `^a.*$` for a pattern.
    distinct = {column: _distinct(cells.alias("cell")) for column, cells in zip(columns, rows, strict=True)}
    sure = {column: _sure_values(written, column.kind) for column, (written, _) in distinct.items()}
    doubtful = {column: distinct[column][0] for column, values in sure.items() if values is None}
    surveyed = _surveyed_values(raw, columns[0].side, doubtful) if doubtful else {}
    for column, (written, places) in distinct.items():
        values = sure[column]
        yield Cells(written.cast(pl.String), normal_key(surveyed[column] if values is None else values), places)


@dataclass
class KeyReader:
    """Reads each column once, and holds no others. `given` has the tables from outside, as the user gave them.

    Wherever it takes `columns`, they are of one table.
    """

    holdings: Holdings
    given: dict[Side, Any] = field(default_factory=dict)
    _cells: dict[tuple[Side | int, str], Cells] = field(default_factory=dict)
    _tallies: dict[tuple[KeyColumn, ...], Tally] = field(default_factory=dict)

    def cells(self, columns: Sequence[KeyColumn]) -> list[Cells]:
        side = columns[0].side
        table = side if side.number is None else side.number
        if unread := {(table, c.name): c for c in columns if (table, c.name) not in self._cells}:
            self._cells.update(zip(unread, _read(self._open(side), list(unread.values())), strict=True))
        return [self._cells[table, column.name] for column in columns]

    def keys(self, columns: Sequence[KeyColumn]) -> Array:
        """A number for each row's key, or NO_KEY if any part of it is missing."""
        parts = [cells.keys for cells in self.cells(columns)]
        return np.asarray(combined(parts) * np.all(parts, axis=0)) if parts[1:] else parts[0]

    def tally(self, columns: Sequence[KeyColumn]) -> Tally:
        if (key := tuple(columns)) not in self._tallies:
            keys = self.keys(columns)
            self._tallies[key] = Tally(*np.unique(keys[keys != NO_KEY], return_counts=True))
        return self._tallies[key]

    def forget(self) -> None:
        self._cells.clear()
        self._tallies.clear()

    def _open(self, side: Side) -> RawTable:
        raw = self.holdings.open(self.given[side]) if side.number is None else self.holdings.opened(side.number)
        if raw.head.columns != side.names:
            raise ReadError(f"Cannot read {side.name!r}: its columns have changed since it was indexed.")
        return raw
