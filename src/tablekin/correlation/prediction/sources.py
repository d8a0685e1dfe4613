"""The schemas of whatever a caller may give to `predict`, found without reading more than the first rows."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tablekin.correlation.given import keeper_of
from tablekin.correlation.prediction.schemas import Schema, column_type
from tablekin.correlation.wording import skipped
from tablekin.errors import NotFoundError, ReadError, UnavailableError, UsageError
from tablekin.reading import conversion, places, scripts
from tablekin.reading.declared import declared_table
from tablekin.reading.failures import explained
from tablekin.reading.glimpses import glimpsed
from tablekin.reading.inputs import lake_sources, open_input, reading_from
from tablekin.reading.postgres import Database, is_database
from tablekin.reading.sources import Source, one_table, tables_of
from tablekin.reading.table import NO_OPTIONS, Kind, Options, RawTable, Table
from tablekin.reading.text import Text
from tablekin.reading.wording import quoted

FIRST_ROWS = 1000
Found = tuple[list[Schema], list[str]]


def schemas_of(given: Any, *, dialect: str | None = None, options: Options = NO_OPTIONS) -> Found:
    """The schemas, and notes on what was left out. `dialect` is that of CREATE TABLE statements."""
    if isinstance(given, str | os.PathLike):
        return _at(given, dialect, options)
    if keeper := keeper_of(given):
        if isinstance(keeper.place, Database):
            return _of_database(keeper.place, None)
        return _of_lake(lake_sources(keeper.place, keeper.options | options))
    return [schema_of(_in_memory(given, options))], []


def _in_memory(given: Any, options: Options) -> RawTable:
    if hasattr(given, "empty_table"):  # an Arrow schema
        given = given.empty_table()
    if isinstance(given, Mapping) or _is_pandas_dtypes(given):
        _require_names([name for name, _ in given.items()])
        return declared_table("", [(name, _spelled(name, declared)) for name, declared in given.items()])
    if isinstance(given, Table):
        return open_input(replace(given, frame=given.frame.head(FIRST_ROWS)))
    if isinstance(given, pl.LazyFrame):
        return open_input(pl.DataFrame(schema=given.collect_schema()), options=options)
    if hasattr(given, "columns") or hasattr(given, "schema") or not isinstance(given, Iterable):
        return open_input(given.head(FIRST_ROWS) if hasattr(given, "head") else given, options=options)
    # Equal input must give equal output, and a set has no order of its own.
    names = sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)
    _require_names(names)
    return declared_table("", [(name, "") for name in names])


def _is_pandas_dtypes(given: Any) -> bool:
    return hasattr(given, "iloc") and given.ndim == 1 and all(hasattr(cell, "kind") for cell in given)


def _require_names(names: list[Any]) -> None:
    if not names:
        raise UsageError("The table has no columns.")
    for name in names:
        if not isinstance(name, str):
            raise UsageError(f"A column's name must be text, not {name!r}.")


def _spelled(name: str, declared: Any) -> str:
    if isinstance(declared, list | tuple | pl.Series):
        raise UsageError(f"The type of {name!r} must be such as int, 'float64' or 'varchar'. For data, give a frame.")
    return "" if declared is None else declared.__name__ if isinstance(declared, type) else str(declared)


def _at(location: places.Location, dialect: str | None, options: Options) -> Found:
    address = os.fspath(location)
    if is_database(location):
        return _of_database(*Database.with_table(address))
    if isinstance(location, str) and scripts.is_script(address) and not os.path.exists(address):  # noqa: PTH110
        return _of_script([address], dialect, "The text")
    if address.lower().endswith((".sql", ".ddl")) and (found := places.local_file(address)) and found[0].is_file():
        return _of_script_file(found[0], dialect, options)
    if places.is_lake(location):
        return _of_lake(lake_sources(places.place_at(location), options))
    source, part = places.source_at(location, None)
    source = glimpsed(source.overridden(options))
    with reading_from(location, source):
        if part is not None:
            return [schema_of(one_table(source, part))], []
        tables = list(tables_of(source))
        if all(isinstance(raw, ReadError) for _, raw in tables) and isinstance(error := tables[0][1], ReadError):
            raise error
    return _of_tables(tables)


def _of_script_file(path: Path, dialect: str | None, options: Options) -> Found:
    try:
        with explained():
            return _of_script(Text(path, options.encoding), dialect, repr(str(path)))
    except ReadError as error:
        raise type(error)(f"Cannot read {str(path)!r}: {error}.") from error


def _of_script(pieces: Iterable[str], dialect: str | None, what: str) -> Found:
    tables, unlisted = scripts.tables_in(pieces, dialect)
    if not tables:
        raise UsageError(f"{what} has no CREATE TABLE statement with a whole list of columns.")
    notes = [f"Skipped {quoted(unlisted)}, for which the script lists no columns."] if unlisted else []
    return [schema_of(raw) for raw in tables], notes


def _of_database(database: Database, wanted: str | None) -> Found:
    try:
        tables = {raw.name: raw for raw in database.declared_tables()}
    except UnavailableError as error:
        raise UnavailableError(f"Cannot list {database.label}: {error}.") from None
    if wanted is not None and wanted not in tables:
        raise NotFoundError.among(f"{database.label} has no table {wanted!r}.", wanted, tables)
    if not tables:
        raise NotFoundError(f"There are no tables in {database.label}.")
    return [schema_of(raw) for name, raw in tables.items() if wanted in (None, name)], []


def _of_lake(sources: Iterable[Source]) -> Found:
    schemas, notes = _of_tables(table for source in sources for table in tables_of(glimpsed(source)))
    if not schemas and not notes:
        raise NotFoundError("There are no tables in the lake.")
    return schemas, notes


def _of_tables(tables: Iterable[tuple[str, RawTable | ReadError]]) -> Found:
    schemas, notes = [], []
    for name, raw in tables:
        if isinstance(raw, ReadError):
            notes.append(skipped(name, raw))
        else:
            schemas.append(schema_of(raw))
    return schemas, notes


def schema_of(raw: RawTable) -> Schema:
    names, dtypes = tuple(raw.head.columns), raw.head.dtypes
    if raw.head.height:
        styles = conversion.styles_of(replace(raw, head=raw.head.head(FIRST_ROWS), rest=None))
        # As in pandas, an empty column holds floats.
        dtypes = [
            pl.Float64() if style.kind is Kind.EMPTY else pl.String() if style.kind is Kind.CODE else style.dtype
            for style in styles
        ]
    elif raw.layout or all(dtype == pl.Null for dtype in dtypes):  # a header with nothing under it, or bare names
        return Schema(raw.name, names)
    return Schema(raw.name, names, tuple(map(column_type, dtypes)))
