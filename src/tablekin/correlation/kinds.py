"""Give a table's columns their kinds, looking at no more cells than it takes.

The tables here have their columns named by position, as `opening.py` hands them over.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from tablekin.errors import ReadError
from tablekin.reading import conversion
from tablekin.reading.cells import as_text
from tablekin.reading.kinds import declared_style
from tablekin.reading.labels import CODE_WORDS, PANDAS_INDEX, ROW_NUMBER_NAMES
from tablekin.reading.styles import MISSING_AMONG_VALUES, Spelling, Style
from tablekin.reading.survey import LARGEST_EXACT
from tablekin.reading.table import Kind, RawTable

SAMPLE_ROWS, FEWEST_ROWS_TO_SAMPLE = 32, 5_000
CATEGORIES = (Kind.TEXT, Kind.CODE)
TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
_TIME = Style(Kind.DATE, Spelling.TEXT, pl.Time())
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _as_text(piece: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame([as_text(piece[name]) for name in names])


def _plainly_text(raw: RawTable, names: list[str]) -> dict[str, Style]:
    """The styles of columns whose sample is mostly words, which no further cell could turn into values."""
    rows = np.linspace(0, raw.head.height - 1, SAMPLE_ROWS).astype(np.uint32)
    sample = pl.DataFrame([as_text(raw.head[name].gather(rows)) for name in names])
    styles = {}
    for column, style in zip(sample, conversion.styles_of(replace(raw, head=sample, rest=None)), strict=True):
        cells = [cell.strip() for cell in column.to_list() if cell is not None]
        # Among two-letter codes, it takes every cell to tell whether NA is one of them.
        words = [cell for cell in cells if re.search(r"[^\W\d_]", cell) and not re.fullmatch("[A-Z]{2}", cell)]
        words = [word for word in words if word.lower() not in MISSING_AMONG_VALUES]
        if style.kind in CATEGORIES and 2 * len(words) > len(cells):
            styles[column.name] = style
    return styles


def _as_times(cells: pl.Series) -> pl.Series:
    return as_text(cells).str.to_time("%H:%M:%S%.f", strict=False)


def _times_of_day(text: RawTable, names: list[str]) -> list[str]:
    """Readers give a time of day as text, but it has an order as a date has."""
    names = [name for name in names if re.match(r"\d\d:\d\d:", str(text.head[name].first(ignore_nulls=True)))]
    for piece in text.pieces() if names else ():
        names = [name for name in names if _as_times(piece[name]).null_count() == piece[name].null_count()]
    return names


def styles_of_text(raw: RawTable, read: Callable[[list[str]], RawTable]) -> dict[str, Style]:
    """`read` gives all rows of the columns that the rows at hand leave in doubt."""
    names = [name for name, dtype in raw.head.schema.items() if isinstance(dtype, TEXT_TYPES)]
    styles = _plainly_text(raw, names) if names and raw.head.height >= FEWEST_ROWS_TO_SAMPLE else {}
    if unsure := [name for name in names if name not in styles]:
        text = read(unsure).mapped(lambda piece: _as_text(piece, unsure))
        styles |= zip(unsure, conversion.styles_of(text), strict=True)
        styles |= dict.fromkeys(_times_of_day(text, [n for n in unsure if styles[n].kind in CATEGORIES]), _TIME)
    return styles


def all_styles(raw: RawTable, of_text: dict[str, Style]) -> list[Style]:
    """With those of the columns that came typed. Of these, only times of day have none in the reader."""
    return [of_text.get(name) or declared_style(dtype) or _TIME for name, dtype in raw.head.schema.items()]


def converted(piece: pl.DataFrame, styles: dict[str, Style]) -> list[pl.Series]:
    """Text that spells values becomes those values. Other text is left for when a measure needs it."""
    styles = {name: styles[name] for name in piece.columns if name in styles and styles[name].kind not in CATEGORIES}
    times = {name: _as_times(piece[name]) for name, style in styles.items() if style is _TIME}
    styles = {name: style for name, style in styles.items() if name not in times}
    try:
        values = conversion.apply(_as_text(piece, [*styles]), [*styles.values()])
    except pl.exceptions.InvalidOperationError as error:
        raise ReadError(f"A column's values cannot be read ({str(error).splitlines()[0]}).") from error
    parsed = times | {c.name: c.cast(pl.Float64) if styles[c.name].kind is Kind.EMPTY else c for c in values}
    return [parsed.get(column.name, column) for column in piece.get_columns()]


def identifies(name: str, dtype: pl.DataType, load: Callable[[], pl.Series], is_sample: bool) -> bool:
    """Whether whole numbers are labels: named as such, too long for a float, or the rows' own numbers."""
    words = [word.lower() for word in _WORDS.findall(name)] or [""]
    named = words[0] == "id" or (words[-1] in CODE_WORDS and words[-2:] != ["of", "code"])
    named = named or bool(PANDAS_INDEX.fullmatch(name))
    if not (named or dtype.is_integer()):
        return False
    column = load()
    if not dtype.is_integer():
        # pandas holds whole numbers with gaps as floats.
        return bool(((column == column.floor()) | column.is_nan()).all())
    ends: list[Any] = [column.min() or 0, column.max() or 0]
    if named or max(map(abs, ends)) >= LARGEST_EXACT:
        return True
    if not ROW_NUMBER_NAMES.fullmatch(name):
        return False
    if is_sample:
        return bool(ends[0] >= 0 and column.n_unique() >= 0.99 * len(column))
    return ends[0] in (0, 1) and ends[1] - ends[0] + 1 == len(column) and column.is_sorted()
