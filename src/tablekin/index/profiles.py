"""Profiles of many tables and their columns, held as arrays with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tablekin.index.ragged import Array, Positions, Ragged, bounds_of, spans
from tablekin.reading.table import Kind

KINDS = (Kind.NUMBER, Kind.DATE, Kind.TEXT, Kind.BOOLEAN, Kind.CODE, Kind.EMPTY)
SAMPLE_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Rows:
    """Parallel arrays, plain or ragged."""

    def parts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def take(self, rows: Array) -> Self:
        return type(self)(
            *(part.take(rows) if isinstance(part, Ragged) else part[rows] for part in self.parts().values())
        )

    def between(self, start: int, end: int) -> Self:
        """A run of rows, without copying."""
        parts = self.parts().values()
        return type(self)(
            *(part.between(start, end) if isinstance(part, Ragged) else part[start:end] for part in parts)
        )

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        by_field = zip(*(piece.parts().values() for piece in pieces), strict=True)
        return cls(
            *(Ragged.join(parts) if isinstance(parts[0], Ragged) else np.concatenate(parts) for parts in by_field)
        )


@dataclass(frozen=True)
class Columns(Rows):
    """D3L's five kinds of evidence, and what an explanation quotes. Vectors are quantised to bytes."""

    names: Ragged
    kinds: Array  # positions in KINDS
    is_whole: Array
    present: Array
    distinct: Array
    # 1. The name. Both are empty for a name that means nothing.
    name_words: Ragged
    name_vectors: Array
    # 2. The values: sorted hashes, the smallest ones if there are too many, and the words in them.
    values: Ragged
    words: Ragged
    word_weights: Ragged
    # 3. The format: a histogram of cell shapes.
    shapes: Array
    # 4. What the words in the values mean.
    value_vectors: Array
    # 5. The distribution of numbers and dates.
    quantiles: Array
    # Values as written, the commonest first.
    samples: Ragged
    sample_hashes: Ragged

    @property
    def is_text(self) -> Array:
        """Whether each holds text or codes."""
        return np.isin(self.kinds, [KINDS.index(Kind.TEXT), KINDS.index(Kind.CODE)])


@dataclass(frozen=True)
class Tables(Rows):
    names: Ragged
    rows: Array
    widths: Array
    vectors: Array


@dataclass(frozen=True)
class Profiles:
    """Tables, and their columns in the same order."""

    tables: Tables
    columns: Columns

    def __len__(self) -> int:
        return len(self.tables.widths)

    @cached_property
    def bounds(self) -> Positions:
        return bounds_of(self.tables.widths)

    @cached_property
    def owners(self) -> Positions:
        """The table of each column."""
        return np.repeat(np.arange(len(self)), self.tables.widths)

    def one(self, table: int) -> "Profiles":
        return Profiles(self.tables.between(table, table + 1), self.columns.between(*self.bounds[table : table + 2]))

    def take(self, tables: Array) -> "Profiles":
        columns = spans(self.bounds[tables], self.tables.widths[tables])
        return Profiles(self.tables.take(tables), self.columns.take(columns))

    @classmethod
    def join(cls, pieces: Sequence["Profiles"]) -> "Profiles":
        if len(pieces) == 1:
            return pieces[0]
        return cls(Tables.join([piece.tables for piece in pieces]), Columns.join([piece.columns for piece in pieces]))
