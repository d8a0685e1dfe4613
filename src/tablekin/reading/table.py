"""A table, before and after its columns have kinds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from tablekin.reading.enums import PlainEnum
from tablekin.reading.stopping import checkpoint


class Kind(PlainEnum):
    """What a column holds. A `code` identifies something: it is kept as written and never averaged."""

    NUMBER = "number"
    DATE = "date"
    TEXT = "text"
    BOOLEAN = "boolean"
    CODE = "code"
    EMPTY = "empty"


@dataclass(frozen=True, slots=True)
class Options:
    """What a user or a format states about a table. Whatever is None is worked out from the content."""

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # counted from 1, and 0 for none
    decimal: str | None = None
    date_order: str | None = None
    kinds: Mapping[str, Kind] | None = None
    excluded: bool | None = None
    in_memory: bool | None = None  # the caller will hold the whole table, so one reading of it is enough

    def __or__(self, other: "Options") -> "Options":
        stated = {name: value for name in self.__dataclass_fields__ if (value := getattr(other, name)) is not None}
        if self.kinds and other.kinds:
            stated["kinds"] = {**self.kinds, **other.kinds}
        return replace(self, **stated) if stated else self


NO_OPTIONS = Options()


@dataclass(frozen=True, slots=True)
class Layout:
    """Where a table lay in its file or sheet. `width` is the usual number of fields, empty ones included."""

    header_row: int | None
    header_rows: int
    width: int
    separator: str | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """A typed table. `notes` says what was skipped or guessed while reading it."""

    name: str
    frame: pl.DataFrame
    kinds: dict[str, Kind]
    notes: tuple[str, ...] = ()
    layout: Layout | None = None


Pieces = Callable[[], Iterator[pl.DataFrame]]


@dataclass(frozen=True, eq=False)
class RawTable:
    """A table as its source gave it: text columns may still turn out to be numbers or dates.

    `head` is the whole table unless `rest` is set, which reads the further pieces of a large one afresh on
    each call.
    """

    name: str
    head: pl.DataFrame
    notes: tuple[str, ...] = ()
    rest: Pieces | None = None
    options: Options = NO_OPTIONS
    layout: Layout | None = None

    @classmethod
    def of_pieces(cls, read: Pieces, options: Options) -> "RawTable":
        """A nameless table from a function that yields at least one piece, all with the same columns."""
        if options.in_memory:
            return cls("", pl.concat(read()))
        head, *more = islice(read(), 2)
        return cls("", head, rest=(lambda: islice(read(), 1, None)) if more else None)

    def pieces(self) -> Iterator[pl.DataFrame]:
        yield self.head
        for piece in self.rest() if self.rest else ():
            checkpoint()
            yield piece

    def mapped(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "RawTable":
        rest = self.rest
        return replace(self, head=change(self.head), rest=(lambda: map(change, rest())) if rest else None)

    def noting(self, *notes: str) -> "RawTable":
        return replace(self, notes=self.notes + notes) if notes else self


# Reads one table of a file.
Opener = Callable[[Options], RawTable]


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
