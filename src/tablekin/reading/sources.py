"""A source is what a lake lists and an index keeps a version of: a file, a folder of parts, a database's table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import polars as pl

from tablekin.errors import NotFoundError, ReadError, UnavailableError
from tablekin.reading import limits
from tablekin.reading.failures import explained
from tablekin.reading.grids import NoTableError
from tablekin.reading.packing import Scratch
from tablekin.reading.settings import Rules, options_for
from tablekin.reading.table import NO_OPTIONS, Opener, Options, RawTable
from tablekin.reading.wording import quoted


class Place(Protocol):
    """A folder, a bucket or a database. It travels to worker processes, so it holds no connection."""

    @property
    def label(self) -> str:
        """Its address, without any secret."""

    def identity(self) -> str:
        """It changes when another disk, or none, is mounted at the same address."""

    def sources(self) -> list["Source"]: ...

    def openers(self, source: "Source", scratch: Scratch) -> Iterator[tuple[str, Opener]]: ...


@dataclass(frozen=True, slots=True)
class Source:
    """Its `version` changes whenever its content may have. One with a `fault` could not even be listed."""

    name: str
    place: Place
    key: str  # its path within the place
    size: int = 0
    version: str = ""
    parts: tuple[str, ...] = ()  # the files of a folder that is one table
    rules: Rules = ()
    fault: str | None = None

    def overridden(self, options: Options) -> "Source":
        return self if options == NO_OPTIONS else replace(self, rules=(*self.rules, ("*", options)))


def _checked(piece: pl.DataFrame) -> pl.DataFrame:
    limits.check(piece.width, limits.COLUMNS, "columns")
    if piece.estimated_size() > limits.CELL_BYTES:
        for column in piece.select(pl.col(pl.String).str.len_bytes().max()):
            limits.check(column.item() or 0, limits.CELL_BYTES, "bytes in a cell")
    return piece


def with_options(raw: RawTable, options: Options) -> RawTable:
    """A column whose kind is stated is read from its text, whatever type it came with."""
    raw = replace(raw, options=raw.options | options)
    if not options.kinds:
        return raw
    stated = [name for name in raw.head.columns if name in options.kinds]
    raw = raw.mapped(lambda piece: piece.with_columns(piece[name].cast(pl.String) for name in stated))
    unknown = [name for name in options.kinds if name not in stated]
    return raw.noting(f"A kind is stated for {quoted(unknown)}, but it has no such column.") if unknown else raw


def _opened(source: Source, part: str, opener: Opener, scratch: Scratch) -> RawTable:
    options = options_for(part, source.rules)
    with explained():
        raw = with_options(opener(options).mapped(_checked), options)
    if not raw.head.width:
        raise NoTableError("it has no columns")

    def rest(_kept: Scratch = scratch) -> Iterator[pl.DataFrame]:
        with explained():
            yield from raw.rest() if raw.rest else ()

    return replace(raw, name=_name(source, part), rest=rest if raw.rest else None)


def _name(source: Source, part: str) -> str:
    return f"{source.name}#{part}" if part else source.name


def _openers(source: Source, scratch: Scratch) -> Iterator[tuple[str, Opener]]:
    if source.fault:
        raise UnavailableError(source.fault)
    with explained():
        yield from source.place.openers(source, scratch)


def tables_of(source: Source) -> Iterator[tuple[str, RawTable | ReadError]]:
    """Each table by its name, or the bare reason why it cannot be read. There is always at least one."""
    scratch, tableless, found = Scratch(), [], False
    held: RawTable | None = None  # the last table carries the note on sheets that held none
    try:
        for part, opener in _openers(source, scratch):
            if options_for(part, source.rules).excluded:
                continue
            try:
                raw = _opened(source, part, opener, scratch)
            except ReadError as error:
                if part and isinstance(error, NoTableError):
                    tableless.append(part)
                    continue
                yield _name(source, part), error
            else:
                if held:
                    yield held.name, held
                held = raw
            found = True
        if not found:
            raise NoTableError("it holds no tables")
    except ReadError as error:
        yield source.name, error
    if held:
        note = f"Elsewhere in its file, no table was found in {quoted(tableless)}."
        yield held.name, held.noting(note) if tableless else held


def one_table(source: Source, wanted: str | None) -> RawTable:
    """The table with the given name within the source, or else its first."""
    scratch, parts, chosen = Scratch(), [], None
    for part, opener in _openers(source, scratch):
        if part == wanted:
            return _opened(source, part, opener, scratch)
        if wanted is None and chosen is None:
            try:
                chosen = _opened(source, part, opener, scratch)
            except NoTableError:
                if not part:
                    raise
        elif part:
            parts.append(part)
    if wanted is not None:
        raise NotFoundError.among(f"{source.name!r} has no sheet or table {wanted!r}.", wanted, parts)
    if chosen is None:
        raise NoTableError("it holds no tables")
    if parts:
        return chosen.noting(f"This is the first table of its file, which also has {quoted(parts)}; name one after #.")
    return chosen
