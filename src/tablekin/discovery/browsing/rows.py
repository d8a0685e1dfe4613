"""The rows that an overview, a description and a lookup answer with."""

from dataclasses import dataclass
from typing import Literal

from tablekin.reading.table import Kind

Scale = Literal["linear", "log"]


@dataclass(frozen=True, slots=True)
class LakeTable:
    """`stack` names the stack that it is in, and `joins` counts the tables that it refers to or that refer to it.

    `notes` says what was guessed while reading it.
    """

    table: str
    rows: int
    columns: int
    stack: str | None
    joins: int
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Skipped:
    table: str
    reason: str


@dataclass(frozen=True, slots=True)
class Stack:
    """Tables with the same column names, or nearly. `columns` are those that all of them have."""

    name: str
    tables: tuple[str, ...]
    columns: tuple[str, ...]
    rows: int


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    """`missing` is a share of the rows.

    Numbers and dates have `low`, `median` and `high` as text, and a `histogram` of shares in bins that are equal on
    its `scale`. The median and the shares come from 64 quantiles. Other kinds have their `common` values.
    """

    column: str
    kind: Kind
    present: int
    missing: float
    distinct: int
    low: str | None
    median: str | None
    high: str | None
    histogram: tuple[float, ...]
    scale: Scale
    common: tuple[str, ...]
    domain: str | None


@dataclass(frozen=True, slots=True)
class Place:
    """Where the text was found: in the table's `name`, a `column`'s name, or a `value`, quoted if the index has it."""

    by: Literal["name", "column", "value"]
    column: str | None = None
    value: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    table: str
    score: float
    rows: int
    columns: int
    places: tuple[Place, ...]


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two columns' values. `shared` counts the distinct ones in common, and is an estimate unless `is_exact`.

    If both hold numbers or both dates, the two histograms have the same bins, from `low` to `high`.
    """

    left: ColumnSummary
    right: ColumnSummary
    shared: int
    is_exact: bool
    both: tuple[str, ...]
    left_only: tuple[str, ...]
    right_only: tuple[str, ...]
    low: str | None = None
    high: str | None = None
