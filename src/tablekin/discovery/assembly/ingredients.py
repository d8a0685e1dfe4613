"""A table that goes into an assembly, and the one type that several columns can share."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tablekin.discovery.assembly.cells import Cells, hashed
from tablekin.discovery.holdings import Holdings
from tablekin.errors import NotFoundError
from tablekin.reading import places
from tablekin.reading.conversion import styles_of
from tablekin.reading.folders import Folder
from tablekin.reading.kinds import notes_on
from tablekin.reading.styles import Spelling, Style, parse
from tablekin.reading.table import Kind, RawTable

_TEXT = Style(Kind.TEXT, Spelling.TEXT, pl.String())


class Ingredient:
    """A whole table as written. Only the columns that are asked for get their values.

    `path` is set if the table is all of a file on this machine.
    """

    def __init__(self, raw: RawTable, path: Path | None = None) -> None:
        self.path = path
        self.raw = replace(raw, head=pl.concat(raw.pieces()), rest=None)
        self.name, self.height = raw.name, self.raw.head.height
        self.styles = dict(zip(raw.head.columns, styles_of(self.raw), strict=True))
        self._cells: dict[tuple[str, pl.DataType], Cells] = {}

    def require(self, name: str) -> None:
        if name not in self.styles:
            raise NotFoundError.among(f"{self.name or 'The target'!r} has no column {name!r}.", name, self.styles)

    def dtype(self, name: str) -> pl.DataType | None:
        return None if self.styles[name].kind is Kind.EMPTY else self.styles[name].dtype

    def style(self, name: str, dtype: pl.DataType) -> Style:
        """Numbers and dates that go among text stay as they are written."""
        style = self.styles[name]
        return _TEXT if dtype == pl.String and style.dtype != pl.String else style

    def written(self, name: str) -> pl.Series:
        """The column loses its name, since polars takes one such as `^a$` for a pattern."""
        return self.raw.head.get_column(name).alias("cells")

    def _values(self, written: pl.Series, name: str, dtype: pl.DataType) -> pl.Series:
        if written.dtype == pl.String:
            written = parse(written.str.strip_chars(), self.style(name, dtype).spelling)
        return written.cast(dtype)

    def cells(self, name: str, dtype: pl.DataType | None = None) -> Cells:
        """The column's values, in its own type unless another is given."""
        dtype = dtype or self.styles[name].dtype
        if (name, dtype) not in self._cells:
            self._cells[name, dtype] = Cells(self._values(self.written(name), name, dtype))
        return self._cells[name, dtype]

    def prepare(self, names: Iterable[str]) -> None:
        """Parse and hash the columns of one style together, since a call costs more than a small column's work."""
        groups, schema = defaultdict[object, list[str]](list), self.raw.head.schema
        for name in names:
            if (name, (style := self.styles[name]).dtype) not in self._cells:
                groups[schema[name], style.spelling, style.dtype].append(name)
        for group in groups.values():
            dtype, written = self.styles[group[0]].dtype, pl.concat(map(self.written, group), rechunk=True)
            values = self._values(written, group[0], dtype)
            for at, hashes in enumerate(hashed(values).reshape(len(group), self.height)):
                self._cells[group[at], dtype] = Cells(values.slice(at * self.height, self.height), hashes)

    def notes(self, names: Iterable[str]) -> tuple[str, ...]:
        """What was skipped or guessed in reading these columns."""
        used = list(dict.fromkeys(names))
        return self.raw.notes + notes_on(used, (self.styles[name] for name in used))


def ingredient(holdings: Holdings, table: Any) -> Ingredient:
    raw, located = holdings.open(table), None
    if holdings.number(table) is not None:
        located = places.local_file(holdings.place.path / raw.name) if isinstance(holdings.place, Folder) else None
    elif isinstance(table, str | os.PathLike) and not places.is_remote(table):
        located = places.local_file(table)
    return Ingredient(raw, located[0].absolute() if located and not located[1] and located[0].is_file() else None)


def shared_dtype(dtypes: Iterable[pl.DataType | None]) -> pl.DataType:
    """The type that holds values of all these types."""
    found = {dtype for dtype in dtypes if dtype is not None}
    if len(found) == 1:
        return found.pop()
    if found and all(dtype.is_integer() for dtype in found):
        return pl.Int128() if found & {pl.UInt64(), pl.Int128()} else pl.Int64()
    if found and all(dtype.is_numeric() for dtype in found):
        return pl.Float64()
    return pl.Datetime("us") if found and all(dtype.is_temporal() for dtype in found) else pl.String()
