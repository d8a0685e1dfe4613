"""The cells of many columns as one long frame, so that each step costs one call however many columns there are."""

from collections.abc import Sequence

import numpy as np
import polars as pl


def as_text(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.String else column.cast(pl.String)


def stack(columns: Sequence[pl.Series]) -> pl.DataFrame:
    """One row for each distinct non-blank `cell` of each `column` (its position), trimmed, with its `count`.

    Cells that differ only in their padding stay separate rows.
    """
    tallies = [as_text(column).alias("cell").value_counts() for column in columns]
    if not tallies:
        return pl.DataFrame(schema={"cell": pl.String, "count": pl.Int64, "column": pl.UInt32})
    positions = np.repeat(np.arange(len(tallies), dtype=np.uint32), [tally.height for tally in tallies])
    return (
        pl.concat(tallies, rechunk=True)
        .with_columns(pl.col("cell").str.strip_chars(), pl.col("count").cast(pl.Int64), column=positions)
        .filter(pl.col("cell") != "")
    )
