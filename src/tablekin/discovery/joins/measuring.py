"""Read the key columns of tables, and count exactly what a join does."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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


@dataclass(frozen=True, slots=True)
class Cells:
    written: pl.Series
    normal: pl.Series


@dataclass
class KeyReader:
    """Reads each column once, and holds no others. `given` has the tables from outside, as the user gave them."""

    holdings: Holdings
    given: dict[Side, Any] = field(default_factory=dict)
    _cells: dict[tuple[Side | int, str], Cells] = field(default_factory=dict)

    def cells(self, columns: Sequence[KeyColumn]) -> list[Cells]:
        """Of columns of one table."""
        side = columns[0].side
        table = side if side.number is None else side.number
        if unread := [column for column in columns if (table, column.name) not in self._cells]:
            self._cells.update({(table, name): cells for name, cells in self._read(side, unread).items()})
        return [self._cells[table, column.name] for column in columns]

    def key(self, columns: Sequence[KeyColumn]) -> pl.Series:
        return joined_key([cells.normal for cells in self.cells(columns)]).alias("key")

    def forget(self) -> None:
        self._cells.clear()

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


def _spellings(cells: Cells) -> pl.DataFrame:
    return pl.DataFrame({"key": cells.normal, "written": cells.written}).drop_nulls().unique()


def _respelled(left: Cells, right: Cells, kind: Kind) -> list[str]:
    """Says which values a plain comparison of the cells would not have matched."""
    own, other = _spellings(left), _spellings(right)
    differing = own.join(other, "written", how="anti").join(other.group_by("key").min(), "key").sort("key", "written")
    if differing.is_empty():
        return []
    pairs = differing.head(INSPECTED).select("written", "written_right").rows()
    ways = listed(dict.fromkeys(_difference(cell, partner, kind) for cell, partner in pairs))
    example = " and ".join(f'"{cell[:28]}"' for cell in pairs[0])
    return [f"{counted(differing['key'].n_unique(), 'value')} matched only by ignoring {ways}, as in {example}"]


def _tally(key: pl.Series) -> pl.DataFrame:
    numbered = key.to_frame().with_row_index("row").drop_nulls()
    return numbered.group_by("key").agg(pl.len().cast(pl.Int64).alias("count"), pl.col("row").min())


def measure(reader: KeyReader, pairs: Sequence[tuple[KeyColumn, KeyColumn]], explain: bool = True) -> Figures:
    """Missing keys match nothing. Without `explain`, there are no examples and no remarks."""
    lefts, rights = zip(*pairs, strict=True)
    own, other = _tally(reader.key(lefts)), _tally(reader.key(rights))
    both = own.join(other, "key", how="left")
    matched = both.drop_nulls("count_right")
    unmatched, remarks = [], []
    if explain:
        missed = both.filter(pl.col("count_right").is_null()).top_k(
            EXAMPLES, by=["count", "row"], reverse=[False, True]
        )
        rows = missed.sort("count", "row", descending=[True, False])["row"]
        unmatched = [" + ".join(cells.written[row].strip() for cells in reader.cells(lefts)) for row in rows]
        for column, left, right in zip(lefts, reader.cells(lefts), reader.cells(rights), strict=True):
            prefix = f"in {quoted(column.name)}, " * (len(pairs) > 1)
            remarks += [prefix + remark for remark in _respelled(left, right, column.profile.kind)]
    return Figures(
        matched.height,
        own.height,
        other.height,
        own.height / max(int(own["count"].sum()), 1),
        other.height / max(int(other["count"].sum()), 1),
        int((matched["count"] * matched["count_right"]).sum()),
        int(matched["count"].sum()),
        Status.EXACT,
        tuple(unmatched),
        tuple(remarks),
    )
