"""A lake that is a PostgreSQL database. Every transaction is read-only."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

import polars as pl
from xxhash import xxh3_64_hexdigest

from tablekin.errors import UnavailableError, UsageError
from tablekin.reading import limits
from tablekin.reading.declared import declared_table
from tablekin.reading.delimited import parse_grid
from tablekin.reading.failures import extra, first_line
from tablekin.reading.packing import Scratch
from tablekin.reading.sources import Source
from tablekin.reading.table import Opener, Options, RawTable, unique_names

# The server's counters of changed rows lag by seconds, so a table up to this size is scanned for changes.
SCANNED_BYTES = 64_000_000
_ADDRESS = re.compile(r"[\w+]+://(?:([^:@/?]*)(?::[^@/]*)?@)?((?:\[[^]@]*\]|[^@/?:]*)(?::\d*)?(?:/[^@?]*)?)(?:\?(.*))?")
_SESSION = """
    set datestyle = 'ISO'; set timezone = 'UTC'; set extra_float_digits = 3; set lock_timeout = '5s'
"""
_TABLES = """
    select n.nspname, c.relname, coalesce(p.size, 0)::bigint, p.files, p.changes,
        array(select (attname, atttypid)::text from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum)
    from pg_class c join pg_namespace n on n.oid = c.relnamespace, lateral (
        select sum(pg_relation_size(part)) size, array_agg(pg_relation_filenode(part) order by part) files,
            sum(pg_stat_get_tuples_inserted(part) + pg_stat_get_tuples_updated(part)
                + pg_stat_get_tuples_deleted(part)) changes
        from (select c.oid part union select relid from pg_partition_tree(c.oid)) parts
    ) p
    where c.relkind in ('r', 'p', 'm') and not c.relispartition and c.relispopulated
        and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
    order by 1, 2
"""
_COLUMNS = """
    select n.nspname, c.relname, array_agg(a.attname::text order by a.attnum), array_agg(
        case t.typtype when 'd' then format_type(t.typbasetype, t.typtypmod) else format_type(t.oid, a.atttypmod) end
        order by a.attnum)
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
        join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
        join pg_type t on t.oid = a.atttypid
    where c.relkind in ('r', 'p', 'm', 'v', 'f') and not c.relispartition
        and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
    group by 1, 2 order by 1, 2
"""


def is_database(address: object) -> bool:
    return isinstance(address, str) and bool(re.match(r"postgres(ql)?(\+\w+)?://", address, re.IGNORECASE))


def table_name(schema: str, table: str) -> str:
    parts = [table] if schema == "public" else [schema, table]
    return ".".join(f'"{part}"' if "." in part else part for part in parts)


@dataclass(frozen=True)
class Database:
    label: str
    address: str = field(repr=False)

    @classmethod
    def at(cls, address: str) -> "Database":
        parts = _ADDRESS.fullmatch(address)
        if not parts:
            raise UsageError(
                "Write a database as postgresql://USER@HOST:PORT/NAME, with any @ or / in a password percent-encoded."
            )
        user, server, query = parts.groups("")
        named = urlencode([pair for pair in parse_qsl(query) if pair[0] in ("host", "port", "dbname", "service")])
        label = f"postgresql://{user and f'{user}@'}{server}{named and f'?{named}'}"
        return cls(label, f"postgresql://{address.partition('://')[2]}")

    @classmethod
    def with_table(cls, address: str) -> tuple["Database", str | None]:
        """An address may name one table after a `#`."""
        server, mark, table = address.rpartition("#")
        return (cls.at(server), table) if mark and "@" not in table else (cls.at(address), None)

    def identity(self) -> str:
        return ""

    @contextmanager
    def connected(self) -> Iterator[Any]:
        psycopg = extra("psycopg", "postgres")
        try:
            stated = psycopg.conninfo.conninfo_to_dict(self.address)
        except psycopg.Error:
            # The driver's message would quote the address.
            raise UsageError(f"The address of {self.label} is not valid; percent-encode any % or space.") from None
        try:
            with psycopg.connect(**{"connect_timeout": 10} | stated | {"client_encoding": "utf8"}) as connection:
                connection.read_only = True
                connection.execute(_SESSION)
                yield connection
        except psycopg.Error as error:
            raise UnavailableError(first_line(error)) from None

    def sources(self) -> list[Source]:
        psycopg = extra("psycopg", "postgres")
        sources = []
        with self.connected() as connection:
            for schema, table, size, files, changes, columns in connection.execute(_TABLES).fetchall():
                source = Source(table_name(schema, table), self, f"{schema}\0{table}", size)
                try:
                    if size <= SCANNED_BYTES:
                        scan = psycopg.sql.SQL("select count(*), sum(xmin::text::bigint) from {}")
                        # Rolling back frees the table's lock; a server has room for only so many.
                        with connection.transaction(force_rollback=True):
                            changes = connection.execute(scan.format(psycopg.sql.Identifier(schema, table))).fetchone()
                except (psycopg.errors.InsufficientPrivilege, psycopg.errors.LockNotAvailable) as error:
                    source = replace(source, fault=first_line(error))
                sources.append(replace(source, version=xxh3_64_hexdigest(repr((files, changes, columns)).encode())))
        return sources

    def declared_tables(self) -> list[RawTable]:
        """Every table and view, from the catalogue alone, which takes no privilege and no lock on them."""
        with self.connected() as connection:
            return [
                declared_table(table_name(schema, table), list(zip(names, types, strict=True)))
                for schema, table, names, types in connection.execute(_COLUMNS)
            ]

    def _pieces(self, key: str) -> Iterator[pl.DataFrame]:
        sql = extra("psycopg.sql", "postgres")
        rows = sql.SQL("select * from {}").format(sql.Identifier(*key.split("\0")))
        with self.connected() as connection, connection.cursor() as cursor:
            names = unique_names([column.name for column in cursor.execute(rows + sql.SQL(" limit 0")).description])

            def piece(data: bytearray) -> pl.DataFrame:
                grid = parse_grid(bytes(data), ",", len(names))
                grid.columns = names
                return grid

            data = bytearray()
            with cursor.copy(sql.SQL("copy ({}) to stdout (format csv)").format(rows)) as copy:
                for row in copy:
                    if len(data) >= limits.PIECE_BYTES:
                        yield piece(data)
                        data.clear()
                    data += row
            yield piece(data)

    def _read(self, key: str, options: Options) -> RawTable:
        return replace(RawTable.of_pieces(partial(self._pieces, key), options), options=Options(decimal="."))

    def openers(self, source: Source, scratch: Scratch) -> Iterator[tuple[str, Opener]]:
        yield "", partial(self._read, source.key)
