"""What PostgreSQL's catalogue says of the tables, their columns and the statistics that they have."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tablekin.correlation.advice.session import cursor_until
from tablekin.errors import NotFoundError, UsageError
from tablekin.reading.postgres import table_name

OLDEST_SERVER = 13
DEPENDENCIES, NDISTINCT, MCV = "dependencies", "ndistinct", "mcv"
_KINDS = {"f": DEPENDENCIES, "d": NDISTINCT, "m": MCV}
_UNFIT = {"v": "a view has no statistics of its own", "f": "a foreign table cannot be sampled"}
# Statistics need a type that can be sorted. Nothing here locks a table.
_TABLES = """
    with recursive sortable(type) as (
        select opcintype from pg_opclass o join pg_am m on m.oid = opcmethod where opcdefault and amname = 'btree'
    ), fit(type) as (
        select type from sortable
        union select oid from pg_type where typtype in ('e', 'r', 'm')
        union select castsource from pg_cast join sortable on casttarget = type
            where castmethod = 'b' and castcontext = 'i'
        union select oid from pg_type join fit on typbasetype = type
    )
    select c.oid::bigint, n.nspname, c.relname, c.relkind::text, c.relispopulated,
        greatest(c.reltuples::bigint, pg_stat_get_live_tuples(c.oid)), pg_has_role(c.relowner, 'usage'),
        array(select inhparent::bigint from pg_inherits where inhrelid = c.oid),
        (select json_agg(json_build_array(
            attname, format_type(atttypid, atttypmod),
            has_schema_privilege(n.oid, 'usage') and has_column_privilege(c.oid, attnum, 'select'),
            atttypid in (select type from fit) and attstattarget is distinct from 0 and attgenerated <> 'v'
        ) order by attnum) from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped),
        (select json_agg(json_build_array(
            array(select attname from pg_attribute where attrelid = c.oid and attnum = any(stxkeys)), stxkind
        )) from pg_statistic_ext where stxrelid = c.oid)
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'm', 'v', 'f') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
    order by 2, 3
"""
_SERVER = """
    select current_setting('default_statistics_target')::int, array(select stxname::text from pg_statistic_ext)
"""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    is_readable: bool
    takes_statistics: bool


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """`stated_rows` may be stale, or 0 for a table that was never analysed. `unfit` says why it is passed over."""

    oid: int
    schema: str
    relation: str
    stated_rows: int
    is_owned: bool
    columns: tuple[Column, ...]
    statistics: tuple[tuple[frozenset[str], frozenset[str]], ...]  # the columns and kinds of each object
    unfit: str = ""

    @property
    def name(self) -> str:
        return table_name(self.schema, self.relation)

    def kinds_on(self, left: str, right: str) -> set[str]:
        """The kinds of statistics that cover two columns, alone or among others."""
        return {kind for columns, kinds in self.statistics if {left, right} <= columns for kind in kinds}


@dataclass(frozen=True, slots=True)
class Catalogue:
    """`target` is the length of the server's lists of common values, and `taken` the names of its statistics."""

    tables: list[Table]
    target: int
    taken: frozenset[str]


def _table(row: Sequence[Any]) -> Table:
    oid, schema, relation, kind, is_filled, rows, is_owned, _, columns, statistics = row
    listed = tuple(Column(*column) for column in columns or ())
    objects = tuple((frozenset(on), frozenset(_KINDS.get(k, "") for k in kinds)) for on, kinds in statistics or ())
    unfit = _UNFIT.get(kind, "" if is_filled else "it has not been refreshed yet")
    if not unfit and listed and not any(column.is_readable for column in listed):
        unfit = "you may not read it"
    return Table(oid, schema, relation, rows, is_owned, listed, objects, unfit)


def _chosen(rows: list[Any], wanted: Sequence[str]) -> list[Any]:
    """The tables that were named, with their partitions and children at any depth."""
    names = {f"{row[1]}.{row[2]}": row[0] for row in rows} | {table_name(row[1], row[2]): row[0] for row in rows}
    for name in wanted:
        if name not in names:
            raise NotFoundError.among(f"There is no table {name!r}.", name, (table_name(*row[1:3]) for row in rows))
    chosen = {names[name] for name in wanted}
    while children := {row[0] for row in rows if chosen.intersection(row[7])} - chosen:
        chosen |= children
    return [row for row in rows if row[0] in chosen]


def read_catalogue(connection: Any, wanted: Sequence[str] | None, deadline: float) -> Catalogue:
    """The planner estimates each partition by its own statistics, so partitions stand in for their parent."""
    if (version := connection.info.server_version // 10_000) < OLDEST_SERVER:
        raise UsageError(f"Advice needs PostgreSQL {OLDEST_SERVER} or later, but this server runs {version}.")
    with cursor_until(connection, deadline) as cursor:
        target, taken = cursor.execute(_SERVER).fetchone()
        rows = cursor.execute(_TABLES).fetchall()
    rows = rows if wanted is None else _chosen(rows, wanted)
    return Catalogue([_table(row) for row in rows if row[3] != "p"], target, frozenset(taken))
