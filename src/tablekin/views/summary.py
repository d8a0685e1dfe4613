"""What a reader sees of a result, before it is text or HTML."""

from dataclasses import dataclass

from tablekin.relations.algebra import Relation

Cell = str | Relation


@dataclass(frozen=True, slots=True)
class Section:
    """A heading over a small table, whose last column may be long. Any part may be missing.

    A table that `folds` is shown as several where it is too wide, each starting with its first column.
    """

    heading: str = ""
    detail: str = ""
    header: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    remarks: tuple[str, ...] = ()
    folds: bool = False


def spelled(cell: Cell) -> str:
    return f"{cell.symbol} {cell.value}" if isinstance(cell, Relation) else cell
