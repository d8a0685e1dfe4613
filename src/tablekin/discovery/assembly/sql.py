"""A plan as one query for DuckDB, which gives the same table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

import polars as pl
from sqlglot import exp

from tablekin.discovery.assembly.cells import Columns
from tablekin.discovery.assembly.ingredients import Ingredient
from tablekin.discovery.assembly.plan import Step
from tablekin.discovery.assembly.reads import (
    BeyondDuckDBError,
    cast,
    distinct_names,
    filled,
    path_literal,
    relation_of,
    value_of,
)
from tablekin.discovery.assembly.running import Recipe, dtypes_of_part, part_of
from tablekin.discovery.joins.normal import PART_SEPARATOR, normal_key_sql

WRITTEN_CELLS = 5000
_OWN_NAMES = ("_step", "_row", "_key", "_turn")


@dataclass(frozen=True, slots=True)
class Script:
    """`copies` are the Parquet files that the query reads in place of some sources; `notes` say which and why."""

    text: str
    copies: Mapping[Path, pl.DataFrame]
    notes: tuple[str, ...]


def _texts(column: pl.Series) -> list[str | None]:
    return column.cast(pl.String).to_list()


@dataclass
class _Writer:
    dtypes: Mapping[str, pl.DataType]
    folder: Path
    tables: list[tuple[str, exp.Query]] = field(default_factory=list)
    copies: dict[Path, pl.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.names = distinct_names(self.dtypes, _OWN_NAMES)

    def column(self, name: str, table: str | None = None) -> exp.Expr:
        return exp.column(self.names[name], table)

    def named(self, name: str, query: exp.Query) -> exp.Select:
        self.tables.append((name, query))
        return exp.select("*").from_(name)

    def _copied(self, number: int, step: Step, part: Columns, reason: str) -> tuple[exp.Expr, dict[str, exp.Expr]]:
        """A small source is written into the query, so that it still runs as it is."""
        frame = pl.DataFrame([cells.values.alias(f"c{at}") for at, cells in enumerate(part.values())])
        values = {name: cast(exp.column(c.name), c.dtype) for name, c in zip(part, frame, strict=True)}
        cause = f"DuckDB cannot read {step.table!r} as tablekin does: {reason}."
        rows = list(zip(*map(_texts, frame), strict=True)) if frame.height * frame.width <= WRITTEN_CELLS else []
        if rows and not any("\0" in cell for row in rows for cell in row if cell):
            self.notes.append(f"{cause} Its values are written into the query.")
            return exp.values(rows, "written", frame.columns), values
        self.copies[path := self.folder / f"source_{number}.parquet"] = frame
        self.notes.append(f"{cause} The query reads the copy {str(path)!r}, which --sql and write_sql() save.")
        return filled("READ_PARQUET(:path, hive_partitioning = FALSE)", path=path_literal(path.as_posix())), values

    def source(self, number: int, table: Ingredient, step: Step) -> exp.Select:
        """The table's values under the target's names."""
        try:
            relation, own = relation_of(table), distinct_names(table.styles)
            values = {
                name: value_of(table, step.columns[name], exp.column(own[step.columns[name]], "file"), dtype)
                for name, dtype in dtypes_of_part(table, step, self.dtypes).items()
            }
            relation = relation if isinstance(relation, exp.Subquery) else exp.Table(this=relation)
            relation.set("alias", exp.TableAlias(this=exp.to_identifier("file")))
        except BeyondDuckDBError as error:
            relation, values = self._copied(number, step, part_of(table, step, self.dtypes), str(error))
        if step.adds_rows:
            values = {name: values.get(name) or cast(exp.null(), dtype) for name, dtype in self.dtypes.items()}
        columns = (exp.Alias(this=value, alias=self.names[name].copy()) for name, value in values.items())
        query = exp.select(f"{number} AS _step", "ROW_NUMBER() OVER () AS _row", *columns).from_(relation)
        return self.named(f"source_{number}", query)

    def _key(self, on: tuple[str, ...], dtypes: Mapping[str, pl.DataType]) -> exp.Expr:
        """Equal where `normal.combined` is."""
        parts = [normal_key_sql(self.column(name), dtypes[name]) for name in on]
        if len(parts) == 1:
            return parts[0].as_("_key")
        separator = filled("CHR(:code)", code=ord(PART_SEPARATOR))
        texts = (filled("COALESCE(:part, '')", part=part) for part in parts)
        key = exp.Anonymous(this="CONCAT_WS", expressions=[separator, *texts])
        return filled("NULLIF(:key, REPEAT(:mark, :count))", key=key, mark=separator, count=len(on) - 1).as_("_key")

    def merged(self, number: int, earlier: exp.Query, table: Ingredient, step: Step) -> list[exp.Query]:
        """The earlier rows with their empty cells filled, and then the new rows."""
        own, offered = f"earlier_{number}", f"offered_{number}"
        self.named(f"rows_{number - 1}", earlier)
        source = self.source(number, table, step)
        self.named(own, exp.select("*", self._key(step.on, self.dtypes)).from_(f"rows_{number - 1}"))
        self.named(offered, source.select(self._key(step.on, dtypes_of_part(table, step, self.dtypes))))
        # One row for each key, so that the join cannot multiply rows. A disputed value fills nothing.
        agreed = (
            filled("CASE WHEN MIN(:cell) = MAX(:cell) THEN MIN(:cell) END", cell=self.column(name)).as_(
                self.names[name]
            )
            for name in step.fills
        )
        columns = (
            exp.func("COALESCE", self.column(name, "a"), self.column(name, "b")).as_(self.names[name])
            if name in step.fills
            else self.column(name, "a")
            for name in self.names
        )
        kept = exp.select("a._step", "a._row", *columns).from_(f"{own} AS a")
        if step.fills:
            offers = exp.select("_key", *agreed).from_(offered).group_by("_key").subquery("b")
            kept = kept.join(offers, on="a._key = b._key", join_type="left")
        if not step.adds_rows:
            return [kept]
        count = f"(SELECT COUNT(*) FROM {own} AS a WHERE a._key = b._key)"
        turns = f"(SELECT *, ROW_NUMBER() OVER (PARTITION BY _key ORDER BY _row) AS _turn FROM {offered})"
        new = exp.select("_step", "_row", *map(self.column, self.names)).from_(
            f"{offered if step.fills else turns} AS b"
        )
        return [kept, new.where(f"{count} = 0" if step.fills else f"_turn > {count}")]

    def empty(self) -> exp.Query:
        nulls = (cast(exp.null(), dtype).as_(self.names[name]) for name, dtype in self.dtypes.items())
        return exp.select("0 AS _step", "0 AS _row", *nulls).where("FALSE")

    def stacked(self, parts: list[exp.Query]) -> exp.Query:
        return reduce(lambda one, other: exp.union(one, other, distinct=False, copy=False), parts or [self.empty()])


def script_of(recipe: Recipe, folder: Path) -> Script:
    """`folder` is where the query looks for copies of the sources that DuckDB cannot read."""
    writer, parts = _Writer(recipe.dtypes(), folder), list[exp.Query]()
    for number, (table, step) in enumerate(recipe.parts(), int(recipe.target is None)):
        if step.on:
            parts = writer.merged(number, writer.stacked(parts), table, step)
        else:
            parts.append(writer.source(number, table, step))
    writer.named("assembled", writer.stacked(parts))
    columns = (
        writer.column(name)
        if own.name == name
        else exp.alias_(writer.column(name), name.replace("\0", " "), quoted=True)
        for name, own in writer.names.items()
    )
    query = exp.select(*columns).from_("assembled").order_by("assembled._step", "assembled._row")
    for name, table_query in writer.tables:
        query = query.with_(name, table_query, materialized=name.startswith("earlier") or None, copy=False)
    comments = "".join(f"-- {note}\n" for note in writer.notes)
    return Script(f"{comments}{query.sql('duckdb', pretty=True, copy=False)};\n", writer.copies, tuple(writer.notes))
