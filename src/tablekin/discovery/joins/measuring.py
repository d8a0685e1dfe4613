"""Read the key columns of tables, and count exactly what a join does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from tablekin.discovery.holdings import Holdings
from tablekin.discovery.joins.normal import joined_key, normal_key
from tablekin.discovery.joins.rows import Status
from tablekin.discovery.joins.scoring import Figures
from tablekin.discovery.joins.sides import KeyColumn, Side
from tablekin.errors import ReadError
from tablekin.reading import conversion
from tablekin.reading.table import Kind
from tablekin.relations.wording import counted, listed, quoted

EXAMPLES, INSPECTED = 3, 200
Pairs = Sequence[tuple[KeyColumn, KeyColumn]]


@dataclass(frozen=True)
class Cells:
    written: pl.Series
    normal: pl.Series

    @cached_property
    def spellings(self) -> pl.DataFrame:
        return pl.DataFrame({"key": self.normal, "written": self.written}).drop_nulls().unique()


@dataclass
class KeyReader:
    """Reads each column once, and holds no others. `given` has the tables from outside, as the user gave them."""

    holdings: Holdings
    given: dict[Side, Any] = field(default_factory=dict)
    _cells: dict[tuple[Side | int, str], Cells] = field(default_factory=dict)
    _tallies: dict[tuple[KeyColumn, ...], pl.DataFrame] = field(default_factory=dict)

    def cells(self, columns: Sequence[KeyColumn]) -> list[Cells]:
        """Of columns of one table."""
        side = columns[0].side
        table = side if side.number is None else side.number
        if unread := [column for column in columns if (table, column.name) not in self._cells]:
            self._cells.update({(table, name): cells for name, cells in self._read(side, unread).items()})
        return [self._cells[table, column.name] for column in columns]

    def key(self, columns: Sequence[KeyColumn]) -> pl.Series:
        return joined_key([cells.normal for cells in self.cells(columns)]).alias("key")

    def tally(self, columns: Sequence[KeyColumn]) -> pl.DataFrame:
        """Each `key`, with its `count` and its first `row`."""
        if (key := tuple(columns)) not in self._tallies:
            groups = self.key(columns).to_frame().with_row_index("row").drop_nulls().group_by("key")
            self._tallies[key] = groups.agg(pl.len().cast(pl.Int64).alias("count"), pl.col("row").min())
        return self._tallies[key]

    def forget(self) -> None:
        self._cells.clear()
        self._tallies.clear()

    def _read(self, side: Side, columns: Sequence[KeyColumn]) -> dict[str, Cells]:
        raw = self.holdings.open(self.given[side]) if side.number is None else self.holdings.opened(side.number)
        if raw.head.columns != side.profiled.headers:
            raise ReadError(f"Cannot read {side.name!r}: its columns have changed since it was indexed.")
        # How a number or a date is spelled is decided together with the table's others.
        kinds = {column.profile.kind for column in columns} & {Kind.NUMBER, Kind.DATE}
        names = list(dict.fromkeys(column.name for column in columns))
        read = names + [c.name for c in side.profiled.columns if c.kind in kinds and c.name not in names]
        raw = raw.mapped(lambda piece: pl.DataFrame([piece.get_column(name) for name in read]))
        written = pl.concat(piece[:, : len(names)] for piece in raw.pieces())
        typed = conversion.apply(written, conversion.styles_of(raw)[: len(names)])
        return {c.name: Cells(cells.cast(pl.String), normal_key(c)) for cells, c in zip(written, typed, strict=True)}


def _difference(left: str, right: str, kind: Kind) -> str:
    left, right = (cell.replace("\u00a0", " ").strip() for cell in (left, right))
    if left == right:
        return "padding"
    if left.casefold() == right.casefold():
        return "letter case"
    if left.lstrip("0") == right.lstrip("0"):
        return "leading zeros"
    return "the spelling of dates" if kind is Kind.DATE else "the spelling of numbers"


def _respelled(left: Cells, right: Cells, kind: Kind) -> list[str]:
    """Says which values a plain comparison of the cells would not have matched."""
    novel = left.spellings.join(right.spellings, "written", how="anti").join(right.spellings, "key")
    if novel.is_empty():
        return []
    differing = novel.sort("key", "written", "written_right")
    pairs = differing.head(INSPECTED).select("written", "written_right").rows()
    ways = listed(dict.fromkeys(_difference(cell, partner, kind) for cell, partner in pairs))
    example = " and ".join(f'"{cell[:28]}"' for cell in pairs[0])
    return [f"{counted(differing['key'].n_unique(), 'value')} matched only by ignoring {ways}, as in {example}"]


def respellings(reader: KeyReader, pairs: Pairs) -> list[str]:
    lefts, rights = zip(*pairs, strict=True)
    return [
        f"in {quoted(column.name)}, " * (len(pairs) > 1) + remark
        for column, left, right in zip(lefts, reader.cells(lefts), reader.cells(rights), strict=True)
        for remark in _respelled(left, right, column.profile.kind)
    ]


def unmatched(reader: KeyReader, pairs: Pairs) -> tuple[str, ...]:
    """The commonest keys that have no partner, as they are written."""
    lefts, rights = zip(*pairs, strict=True)
    missed = reader.tally(lefts).join(reader.tally(rights), "key", how="anti")
    rows = missed.sort("count", "row", descending=[True, False])["row"].head(EXAMPLES)
    return tuple(" + ".join(cells.written[row].strip() for cells in reader.cells(lefts)) for row in rows)


def measure(reader: KeyReader, pairs: Pairs) -> Figures:
    """Missing keys match nothing."""
    own, other = (reader.tally(columns) for columns in zip(*pairs, strict=True))
    matched = own.join(other, "key")
    return Figures(
        matched.height,
        own.height,
        other.height,
        own.height / max(int(own["count"].sum()), 1),
        other.height / max(int(other["count"].sum()), 1),
        int((matched["count"] * matched["count_right"]).sum()),
        int(matched["count"].sum()),
        Status.EXACT,
    )
