"""The rows that describe an assembled table."""

from dataclasses import dataclass

from tablekin.relations.algebra import Relation

TARGET = "the target"


@dataclass(frozen=True, slots=True)
class Origin:
    """A source's `column`, how it relates to the target's, and the number of `cells` that it gave."""

    table: str
    column: str
    relation: Relation
    cells: int
    steps: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AssembledColumn:
    """`filled` cells have a value, `given` of them in the target itself. `coverage` is their share of all rows."""

    column: str
    coverage: float
    filled: int
    given: int
    conflicts: int
    sources: tuple[Origin, ...]


@dataclass(frozen=True, slots=True)
class StepReport:
    """What a step did. Of the `rows` before it, `matched` found a partner; `unmatched` has some keys that did not.

    `added` of the table's rows were added, and `unused` neither matched nor were added.
    """

    table: str
    on: tuple[str, ...]
    rows: int
    matched: int
    added: int
    unused: int
    unmatched: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Conflict:
    """A cell for which `table` offered something else than what was `kept`. `row` counts from 0.

    Where a table offers several values for one key, `offered` has the lowest and the highest, and it fills nothing.
    """

    row: int
    key: str
    column: str
    kept: str | None
    kept_from: str | None
    offered: tuple[str, ...]
    table: str
