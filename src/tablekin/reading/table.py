"""A table, before and after its columns have kinds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import polars as pl


class Kind(StrEnum):
    """What a column holds. A `code` identifies something: it is kept as written and never averaged."""

    NUMBER = "number"
    DATE = "date"
    TEXT = "text"
    BOOLEAN = "boolean"
    CODE = "code"
    EMPTY = "empty"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, eq=False)
class Table:
    """A typed table. `notes` says what was skipped or guessed while reading it."""

    name: str
    frame: pl.DataFrame
    kinds: dict[str, Kind]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class RawTable:
    """A table as its source gave it: text columns may still turn out to be numbers or dates.

    `head` is the whole table unless `rest` is set, which reads the further pieces of a large one afresh on
    each call.
    """

    name: str
    head: pl.DataFrame
    notes: tuple[str, ...] = ()
    rest: Callable[[], Iterator[pl.DataFrame]] | None = None

    def pieces(self) -> Iterator[pl.DataFrame]:
        yield self.head
        if self.rest:
            yield from self.rest()


def unique_names(headers: Sequence[str | None]) -> list[str]:
    """Name blank headers by position and number repeated ones, never taking a name that is in use."""
    written = [(header or "").strip() for header in headers]
    taken, seen, names = set(written), set(), []
    for position, header in enumerate(written, 1):
        name = header
        if not header or header in seen:
            stem = header or f"column_{position}"
            name, copy = stem, 1
            while name in taken:
                copy += 1
                name = f"{stem}_{copy}"
        seen.add(header)
        taken.add(name)
        names.append(name)
    return names
