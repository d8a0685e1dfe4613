"""Give the columns of a raw table their kinds and values."""

import numpy as np
import polars as pl

from tablekin.reading import kinds, limits, survey
from tablekin.reading.cells import tally
from tablekin.reading.styles import Style, parse
from tablekin.reading.table import RawTable, Table


def _telling_cells(column: pl.Series) -> pl.Series:
    """All cells of a text column. Of a typed one only its extremes matter: is it empty, is it too long?"""
    if column.dtype == pl.String:
        return column
    column = column.alias("")  # polars takes a name such as `^a.*$` for a pattern
    return column.gather([row for row in (column.arg_min(), column.arg_max()) if row is not None])


def _counts(piece: pl.DataFrame) -> survey.Counts:
    """A few tall columns at a time, which bounds the memory."""
    columns, step = [_telling_cells(column) for column in piece], limits.piece_rows(piece.height)
    groups = (columns[start : start + step] for start in range(0, max(len(columns), 1), step))
    return np.concatenate([survey.count(tally(group, merge_numbers=False))[0] for group in groups])


def styles_of(raw: RawTable) -> list[Style]:
    """Decide the styles from all cells, holding one piece of the table at a time."""
    counts = [_counts(piece) for piece in raw.pieces()]
    return kinds.decide(raw.head.schema, sum(counts[1:], counts[0]), raw.options)


def apply(piece: pl.DataFrame, styles: list[Style]) -> pl.DataFrame:
    return pl.DataFrame(
        [
            parse(column.alias("").str.strip_chars(), style.spelling).cast(style.dtype).alias(column.name)
            if column.dtype == pl.String
            else column
            for column, style in zip(piece, styles, strict=True)
        ]
    )


def typed(raw: RawTable) -> Table:
    whole = RawTable(raw.name, pl.concat(raw.pieces()), options=raw.options)
    styles, names = styles_of(whole), raw.head.columns
    column_kinds = {name: style.kind for name, style in zip(names, styles, strict=True)}
    notes = raw.notes + kinds.notes_on(names, styles)
    return Table(raw.name, apply(whole.head, styles), column_kinds, notes, raw.layout)
