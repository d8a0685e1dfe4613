"""Read the tables of an SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from tablekin.errors import ReadError, UnavailableError
from tablekin.reading import limits
from tablekin.reading.table import Opener, Options, RawTable, unique_names

MAGIC = b"SQLite format 3\0"
_TABLES = r"select name from sqlite_master where type = 'table' and name not like 'sqlite\_%' escape '\' order by 1"
_COLUMNS = "select name, type from pragma_table_xinfo(?) where hidden <> 1 order by cid"
_PASSING_FAULTS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    with path.open("rb") as file:
        header = file.read(20)
    if not header.startswith(MAGIC):
        raise ReadError("it is not an SQLite database")
    if path.stat().st_size % (int.from_bytes(header[16:18]) or 1):
        raise ReadError("it is damaged (it ends in the middle of a page)")
    # Even a reader creates files beside a database in write-ahead mode, unless told that nobody is writing.
    is_at_rest = header[18:19] == b"\2" and not Path(f"{path.resolve()}-wal").exists()
    address = f"{path.absolute().as_uri()}?mode=ro&immutable={int(is_at_rest)}"
    try:
        with closing(sqlite3.connect(address, timeout=2, uri=True, check_same_thread=False)) as connection:
            connection.text_factory = partial(str, encoding="utf-8", errors="replace")
            yield connection
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF in _PASSING_FAULTS:
            raise UnavailableError(str(error)) from error
        raise


def _spelled(cell: object) -> str | None:
    """A column may hold values of any type, whatever it declares."""
    return None if cell is None else cell.hex() if isinstance(cell, bytes) else str(cell)


def _read_table(path: Path, table: str, options: Options) -> RawTable:
    def pieces() -> Iterator[pl.DataFrame]:
        with _connected(path) as connection:
            cursor = connection.execute('select * from "{}"'.format(table.replace('"', '""')))
            names = unique_names([column[0] for column in cursor.description])
            size = limits.piece_rows(len(names))
            while True:
                rows = cursor.fetchmany(size)
                columns = {name: [_spelled(row[at]) for row in rows] for at, name in enumerate(names)}
                yield pl.DataFrame(columns, schema=dict.fromkeys(names, pl.String))
                if len(rows) < size:
                    return

    return replace(RawTable.of_pieces(pieces, options), options=Options(decimal="."))


def tables(path: Path) -> Iterator[tuple[str, Opener]]:
    with _connected(path) as connection:
        names = [name for (name,) in connection.execute(_TABLES)]
    return ((name, partial(_read_table, path, name)) for name in names)


def declared_columns(path: Path) -> dict[str, list[tuple[str, str]]]:
    """Each table's columns with their declared types, which may be blank."""
    with _connected(path) as connection:
        return {name: connection.execute(_COLUMNS, [name]).fetchall() for (name,) in connection.execute(_TABLES)}
