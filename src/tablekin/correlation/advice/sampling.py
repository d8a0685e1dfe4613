"""Draw a table's rows at random, through TABLESAMPLE. Only hashes of the values leave the server."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from tablekin.correlation.advice.catalogue import Column, Table
from tablekin.correlation.advice.session import RefusedError, cursor_until
from tablekin.correlation.advice.statements import identifier, qualified
from tablekin.reading.delimited import parse_grid

COUNTED_PAGES = 300
# A table is read whole if it has no more than this many times the pages, or rows, that a sample would take.
WHOLE_SCAN = 2
# Thinning by chance leaves some pages with no row, so it aims at more than the one that is kept.
THINNED_TO = 3
# ANALYZE passes over wider values too.
WIDEST_VALUE = 1024


@dataclass(frozen=True, slots=True)
class Size:
    pages: int
    rows: int


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """A column of `hashes` for each that was asked for, drawn from a table of about `table_rows`."""

    hashes: pl.DataFrame
    table_rows: int


def _drawn(table: Table, method: str, share: float) -> str:
    return f"only {qualified(table)} tablesample {method} ({100 * share:.9f}) repeatable (0)"


def size_of(connection: Any, table: Table, deadline: float) -> Size:
    """Counted afresh on some pages, since the catalogue's figure is stale or missing until ANALYZE has run."""
    with cursor_until(connection, deadline) as cursor:
        query = "select pg_relation_size(%s::oid::regclass) / current_setting('block_size')::int"
        (pages,) = cursor.execute(query, [table.oid]).fetchone()
    if pages is None:
        raise RefusedError("it has been dropped")
    share = min(COUNTED_PAGES / max(pages, 1), 1)
    with cursor_until(connection, deadline) as cursor:
        (counted,) = cursor.execute(f"select count(*) from {_drawn(table, 'system', share)}").fetchone()
    return Size(pages, round(counted / share))


def _hashed(column: Column) -> str:
    name = identifier(column.name)
    return f'case when pg_column_size({name}) <= {WIDEST_VALUE} then hashtext({name}::text collate "C") end'


def _fetched(connection: Any, cells: Sequence[str], source: str, deadline: float) -> pl.DataFrame:
    data = bytearray()
    query = f"copy (select {', '.join(cells)} from {source}) to stdout (format csv)"
    with cursor_until(connection, deadline) as cursor, cursor.copy(query) as copy:
        for row in copy:
            data += row
    return parse_grid(bytes(data), ",", len(cells)).cast(pl.Int64)


def draw(connection: Any, table: Table, columns: Sequence[Column], size: Size, rows: int, deadline: float) -> Sample:
    """About `rows` rows, for the cost of reading about as many pages."""
    cells = [_hashed(column) for column in columns]
    if size.pages <= WHOLE_SCAN * rows:
        share = 1 if size.rows <= WHOLE_SCAN * rows else rows / size.rows
        hashes = _fetched(connection, cells, _drawn(table, "bernoulli", share), deadline)
        return Sample(hashes, round(hashes.height / share))
    # Rows that were written together are alike, so whole pages would show links that the table does not have.
    # One row is kept from each page, by a hash of its address.
    share, thinning = rows / size.pages, min(THINNED_TO * size.pages / size.rows, 1)
    lot = "(hashtid(ctid) & 1048575)"
    source = f"{_drawn(table, 'system', share)} where {lot} < {thinning * 2**20:.0f}"
    hashes = _fetched(connection, [*cells, "(ctid::text::point)[0]::bigint", lot], source, deadline)
    page, drawn_lot = hashes.columns[-2:]
    kept = hashes.sort(page, drawn_lot).unique(page, keep="first", maintain_order=True).drop(page, drawn_lot)
    return Sample(kept, round(hashes.height / share / thinning))
