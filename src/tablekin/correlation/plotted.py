"""Read the values of a pair of columns, and boil them down to what a picture can show."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tablekin.correlation.opening import columns_in_memory
from tablekin.correlation.rows import Correlation, Method
from tablekin.errors import NotFoundError
from tablekin.index.ragged import Array
from tablekin.index.values import as_numbers
from tablekin.reading.conversion import typed
from tablekin.reading.table import Kind, RawTable, Table
from tablekin.relations.wording import counted, quoted

READ_ROWS, POINTS, LEVELS = 500_000, 1_000, 10
# Numbers with no more values than this would hide one another as points.
FEW_NUMBERS = 5


@dataclass(frozen=True, slots=True)
class Variable:
    """A category has `levels`; if `others` is above 0, the last stands for that many rare ones."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    others: int = 0


@dataclass(frozen=True, slots=True)
class PairValues:
    """Two columns over the `rows` where both have a value.

    `points` is a sample of those rows: numbers, moments in seconds, or positions among the levels. Two categories
    have `counts` instead, a row for each left level. With one category, `medians` has the other's for each level.
    """

    left: Variable
    right: Variable
    rows: int
    points: tuple[tuple[float, float], ...] = ()
    counts: tuple[tuple[int, ...], ...] = ()
    medians: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()


def varied(rows: Sequence[Correlation], distinct: Mapping[str, int], count: int) -> list[Correlation]:
    """The pairs most worth a picture: strong ones of fresh columns first, and copies and crowded categories last."""

    def is_dull(row: Correlation) -> bool:
        categories = {Method.THEIL: (row.left, row.right), Method.ETA: (row.right,)}.get(row.method, ())
        return bool(row.note) or any(distinct[name] > 2 * LEVELS for name in categories)

    chosen: dict[frozenset[str], Correlation] = {}
    uses = Counter[str]()
    for most_uses, takes_dull in ((1, False), (2, False), (1, True)):
        for row in rows:
            names = frozenset((row.left, row.right))
            is_fresh = names not in chosen and all(uses[name] < most_uses for name in names)
            if len(chosen) < count and is_fresh and (takes_dull or not is_dull(row)):
                chosen[names] = row
                uses.update(names)
    return sorted(chosen.values(), key=lambda row: -(row.strength or 0))


def excerpt(raw: RawTable, names: list[str], most: int) -> tuple[RawTable, bool]:
    """Some columns over at most that many rows, in one piece, and whether there are more rows."""
    pieces, rows = [], 0
    for piece in raw.pieces():
        pieces.append(pl.DataFrame([piece[name] for name in names]))
        if (rows := rows + piece.height) > most:
            break
    kinds = {name: kind for name, kind in (raw.options.kinds or {}).items() if name in names}
    options = replace(raw.options, kinds=kinds)
    return replace(raw, head=pl.concat(pieces).head(most), rest=None, options=options), rows > most


def _variable(column: pl.Series, kind: Kind) -> tuple[Variable, Array]:
    name, column = column.name, column.alias("value")  # polars takes a name such as `^a.*$` for a pattern
    is_ordered = kind in (Kind.NUMBER, Kind.DATE)
    if is_ordered and column.n_unique() > FEW_NUMBERS:
        return Variable(name, kind), as_numbers(column)
    counts = column.value_counts(name="rows")
    ranked = counts.sort("value") if is_ordered else counts.sort("rows", "value", descending=[True, False])
    kept = ranked["value"].head(LEVELS if ranked.height <= LEVELS else LEVELS - 1)
    others = ranked.height - len(kept)
    levels = (*kept.cast(pl.String), *([f"{others:,} others"] if others else []))
    codes = column.replace_strict(kept, range(len(kept)), default=len(kept), return_dtype=pl.Int64)
    return Variable(name, kind, levels, others), codes.to_numpy()


def _sample(x: Array, y: Array) -> Array:
    """The extremes are always among the points, so that the axes span all rows."""
    chosen = np.random.default_rng(0).choice(len(x), min(POINTS, len(x)), replace=False)
    return np.unique(np.append([x.argmin(), x.argmax(), y.argmin(), y.argmax()], chosen[4 * (len(x) > POINTS) :]))


def _with_codes(table: Table) -> Table:
    """Numbers that the measures take as codes, such as a `store_id`, are drawn as categories too."""
    numbers = [column for column in table.frame if table.kinds[column.name] is Kind.NUMBER]
    if not numbers:
        return table
    columns = columns_in_memory(RawTable("", pl.DataFrame(numbers)))
    return replace(table, kinds=table.kinds | dict(zip(columns.names, columns.kinds, strict=True)))


def _of_table(table: Table, left: str, right: str, notes: tuple[str, ...]) -> PairValues:
    frame = table.frame.drop_nulls()
    for name in [column.name for column in frame if column.dtype.is_float()]:
        frame = frame.filter(np.isfinite(frame[name].to_numpy()))
    if frame.is_empty():
        return PairValues(Variable(left, table.kinds[left]), Variable(right, table.kinds[right]), 0, notes=notes)
    if gaps := table.frame.height - frame.height:
        notes += (f"Left out {counted(gaps, 'row')} without both values.",)
    (first, x), (second, y) = (_variable(frame[name], table.kinds[name]) for name in (left, right))
    found = PairValues(first, second, frame.height, notes=notes)
    if first.levels and second.levels:
        counts = np.bincount(x * len(second.levels) + y, minlength=len(first.levels) * len(second.levels))
        return replace(found, counts=tuple(map(tuple, counts.reshape(len(first.levels), -1).tolist())))
    sample = _sample(x, y)
    codes, numbers = (x, y) if first.levels else (y, x)
    medians = (float(np.median(numbers[codes == code])) for code in range(len(first.levels or second.levels)))
    points = zip(x[sample].astype(float).tolist(), y[sample].astype(float).tolist(), strict=True)
    return replace(found, points=tuple(points), medians=tuple(medians))


def pair_values(raw: RawTable, left: str, right: str) -> PairValues:
    names = list(dict.fromkeys((left, right)))
    for name in names:
        if name not in raw.head.columns:
            raise NotFoundError.among(f"There is no column {quoted(str(name))}.", str(name), raw.head.columns)
    part, is_cut = excerpt(raw, names, READ_ROWS)
    return _of_table(_with_codes(typed(part)), left, right, (f"Only the first {READ_ROWS:,} rows were read.",) * is_cut)
