"""Run one step: fill the empty cells of the rows that match, and add the rows that do not."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from tablekin.discovery.assembly.plan import Step
from tablekin.discovery.joins.normal import PART_SEPARATOR, joined_key, normal_key

# A table by its columns. Users' names stay out of polars' expressions, which read some of them as patterns.
Columns = Mapping[str, pl.Series]


@dataclass(frozen=True, slots=True)
class Merged:
    """`matched` counts the earlier rows that found a partner, and `unused` the table's rows that were left out.

    For each column, `clashes` has the `row` and the `low` and `high` offers wherever not all values agree.
    """

    columns: Columns
    matched: int
    added: int
    unused: int
    unmatched_examples: tuple[str, ...]
    clashes: Mapping[str, pl.DataFrame]


def height_of(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def row_keys(parts: Iterable[pl.Series]) -> pl.Series:
    """Rows that are stacked may lack some values and still be the same, so only a wholly empty key matches nothing."""
    normal = [normal_key(part).fill_null("") for part in parts]
    return joined_key(normal).replace(PART_SEPARATOR * (len(normal) - 1), None).alias("key")


def spelled_key(columns: Columns, on: Iterable[str], row: int) -> str:
    return ", ".join("(missing)" if (cell := columns[name][row]) is None else str(cell) for name in on)


def _offers(own_keys: pl.Series, keys: pl.Series, fills: list[pl.Series]) -> pl.DataFrame:
    """For each of the earlier rows: how many of the table's have its key, and their extreme values."""
    numbered = {str(at): column for at, column in enumerate(fills)}
    extremes = [(pl.col(at).min().alias(f"low{at}"), pl.col(at).max().alias(f"high{at}")) for at in numbered]
    groups = (
        pl.DataFrame({"key": keys, **numbered}).group_by("key").agg(pl.len(), *(e for two in extremes for e in two))
    )
    return own_keys.to_frame().join(groups, on="key", how="left", maintain_order="left")


def _are_new(own_keys: pl.Series, keys: pl.Series, counts_repeats: bool) -> pl.Series:
    """Where whole rows are compared, a row that the table has twice and the result once is new once."""
    counted = keys.to_frame().join(own_keys.value_counts(), on="key", how="left", maintain_order="left")
    turn = pl.int_range(pl.len()).over("key") if counts_repeats else pl.lit(0)
    return counted.select(turn >= pl.col("count").fill_null(0)).to_series()


def _stacked(columns: Columns, rows: Columns) -> Columns:
    count = height_of(rows)
    return {
        name: pl.concat([column, rows[name].alias(column.name)])
        if name in rows
        else column.extend_constant(None, count)
        for name, column in columns.items()
    }


def merge(columns: Columns, part: Columns, step: Step) -> Merged:
    """`part` holds the table's values under the target's names and in its types. No earlier row moves or changes."""
    if not step.on:
        return Merged(_stacked(columns, part), 0, height_of(part), 0, (), {})
    own_keys, keys = (row_keys(side[name] for name in step.on) for side in (columns, part))
    offers = _offers(own_keys, keys, [part[name] for name in step.fills])
    filled, clashes = dict(columns), {}
    for at, name in enumerate(step.fills):
        own, low, high = columns[name], offers[f"low{at}"], offers[f"high{at}"]
        is_single = (low == high).fill_null(True)
        filled[name] = own.zip_with(own.is_not_null() | ~is_single, low)
        rows = (~is_single | (own != low).fill_null(False)).arg_true()
        found = pl.DataFrame({"row": rows, "low": low.gather(rows), "high": high.gather(rows)})
        clashes[name] = found.filter(
            ~is_single.gather(rows) | (normal_key(own.gather(rows)) != normal_key(found["low"]))
        )
    is_new, unmatched = _are_new(own_keys, keys, not step.fills), offers["len"].is_null().arg_true()
    examples = (spelled_key(columns, step.on, row) for row in unmatched.filter(own_keys[unmatched].is_not_null())[:50])
    new = int(is_new.sum())
    return Merged(
        _stacked(filled, {name: column.filter(is_new) for name, column in part.items()}) if step.adds_rows else filled,
        len(own_keys) - len(unmatched),
        new * step.adds_rows,
        new * (not step.adds_rows),
        tuple(dict.fromkeys(examples))[:3],
        clashes,
    )
