"""The cells of many columns as one long frame, so that each step costs one call however many columns there are."""

from collections.abc import Sequence

import numpy as np
import polars as pl

TALL = 5000


def as_text(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.String else column.cast(pl.String)


def _tally(column: pl.Series, merge_numbers: bool) -> pl.DataFrame:
    cells = as_text(column).alias("cell")
    if not merge_numbers and len(cells) > TALL:
        sample = cells.gather_every(len(cells) // 200).drop_nulls()
        if sample.cast(pl.Float64, strict=False).n_unique() > 100:
            return cells.to_frame().with_columns(count=pl.lit(1, pl.get_index_type()))
    return cells.value_counts()


def stack(columns: Sequence[pl.Series], merge_numbers: bool = True) -> pl.DataFrame:
    """One row for each distinct non-blank `cell` of each `column` (its position), trimmed, with its `count`.

    Cells that differ only in their padding stay separate rows. Without `merge_numbers`, so do the equal cells of a
    tall column of varied numbers, which are quicker to parse than to compare.
    """
    tallies = [_tally(column, merge_numbers) for column in columns]
    if not tallies:
        return pl.DataFrame(schema={"cell": pl.String, "count": pl.Int64, "column": pl.UInt32})
    positions = np.repeat(np.arange(len(tallies), dtype=np.uint32), [tally.height for tally in tallies])
    return (
        pl.concat(tallies, rechunk=True)
        .with_columns(pl.col("cell").str.strip_chars(), pl.col("count").cast(pl.Int64), column=positions)
        .filter(pl.col("cell") != "")
    )
