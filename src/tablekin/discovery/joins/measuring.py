"""Count exactly what a join does, and find examples of the keys that it misses or respells."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tablekin.discovery.joins.reader import Cells, KeyReader, Tally
from tablekin.discovery.joins.rows import Status
from tablekin.discovery.joins.scoring import Figures
from tablekin.discovery.joins.sides import KeyColumn
from tablekin.reading.table import Kind
from tablekin.relations.wording import counted, listed, quoted

EXAMPLES, INSPECTED = 3, 200
Pairs = Sequence[tuple[KeyColumn, KeyColumn]]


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
    own, other = (cells.normal.is_not_null() for cells in (left, right))
    is_novel = own & ~left.written.is_in(right.written.filter(other).implode())
    if not left.normal.filter(is_novel).is_in(right.normal.implode()).any():
        return []
    novel, partners = (pl.DataFrame({"key": cells.normal, "written": cells.written}) for cells in (left, right))
    differing = novel.filter(is_novel).join(partners, "key").sort("key", "written", "written_right")
    pairs = differing.head(INSPECTED).select("written", "written_right").rows()
    ways = listed(dict.fromkeys(_difference(cell, partner, kind) for cell, partner in pairs))
    example = " and ".join(f'"{cell[:28]}"' for cell in pairs[0])
    return [f"{counted(differing['key'].n_unique(), 'value')} matched only by ignoring {ways}, as in {example}"]


def respellings(reader: KeyReader, pairs: Pairs) -> list[str]:
    lefts, rights = zip(*pairs, strict=True)
    return [
        f"in {quoted(column.name)}, " * (len(pairs) > 1) + remark
        for column, left, right in zip(lefts, reader.cells(lefts), reader.cells(rights), strict=True)
        for remark in _respelled(left, right, column.kind)
    ]


def unmatched(reader: KeyReader, pairs: Pairs) -> tuple[str, ...]:
    """The commonest keys that have no partner, as they are written."""
    lefts, rights = zip(*pairs, strict=True)
    keys, own = reader.keys(lefts), reader.tally(lefts)
    is_missed = reader.tally(rights).counts_of(own.keys) == 0
    counts, rows = Tally(own.keys[is_missed], own.counts[is_missed]).counts_of(keys), list[int]()
    while len(rows) < EXAMPLES and counts.any():
        rows.append(int(counts.argmax()))
        counts[keys == keys[rows[-1]]] = 0
    return tuple(" + ".join(cells.cell(row).strip() for cells in reader.cells(lefts)) for row in rows)


def measure(reader: KeyReader, pairs: Pairs) -> Figures:
    """Missing keys match nothing."""
    own, other = (reader.tally(columns) for columns in zip(*pairs, strict=True))
    partners = other.counts_of(own.keys)
    return Figures(
        int(np.count_nonzero(partners)),
        len(own.keys),
        len(other.keys),
        len(own.keys) / max(int(own.counts.sum()), 1),
        len(other.keys) / max(int(other.counts.sum()), 1),
        int(own.counts @ partners),
        int(own.counts[partners > 0].sum()),
        Status.EXACT,
    )
