"""Whatever a caller may pass for a table or a lake."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from tablekin.errors import ReadError, UsageError
from tablekin.reading import places
from tablekin.reading.frames import from_frame
from tablekin.reading.sources import Place, Source, one_table, with_options
from tablekin.reading.table import NO_OPTIONS, Kind, Options, RawTable, Table, unique_names


@contextmanager
def reading_from(location: places.Location, source: Source) -> Iterator[None]:
    """Makes a sentence of the bare reason why a source cannot be read."""
    try:
        yield
    except ReadError as error:
        name = source.name if places.is_remote(location) else os.fspath(location)
        raise type(error)(f"Cannot read {name!r}: {str(error).rstrip('.')}.") from error


def _open_location(location: places.Location, sheet: str | None, options: Options) -> RawTable:
    source, part = places.source_at(location, sheet)
    with reading_from(location, source):
        return one_table(source.overridden(options), part)


def open_input(given: Any, sheet: str | None = None, options: Options = NO_OPTIONS) -> RawTable:
    """Open a path or address, a data frame, or a list of column names, which is a table with no rows."""
    if isinstance(given, RawTable):
        return given
    if isinstance(given, Table):
        labels = {name: kind for name, kind in given.kinds.items() if kind in (Kind.TEXT, Kind.CODE)}
        return RawTable(given.name, from_frame(given.frame, "").head, given.notes, options=Options(kinds=labels))
    if isinstance(given, str | os.PathLike):
        return _open_location(given, sheet, options)
    if isinstance(given, list | tuple):
        if not all(isinstance(name, str) for name in given):
            raise UsageError("A list of column names must hold only text.")
        given = pl.DataFrame(schema=dict.fromkeys(unique_names(given), pl.String))
    raw = from_frame(given, "")
    if not raw.head.width:
        raise UsageError("The table has no columns.")
    return with_options(raw, options)


def lake_sources(place: Place, options: Options = NO_OPTIONS) -> list[Source]:
    return [source.overridden(options) for source in places.list_sources(place)]
