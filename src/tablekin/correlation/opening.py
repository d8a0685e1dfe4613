"""Give a table's columns their kinds, looking at no more cells than it takes."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from tablekin.correlation.columns import Columns
from tablekin.correlation.remarks import some
from tablekin.correlation.spill import Spill
from tablekin.errors import ReadError
from tablekin.reading import conversion
from tablekin.reading.inputs import open_input
from tablekin.reading.styles import MISSING_AMONG_VALUES, Style
from tablekin.reading.table import Kind, RawTable
from tablekin.relations.wording import quoted

SAMPLE_ROWS, FEWEST_ROWS_TO_SAMPLE = 32, 5_000
LARGEST_EXACT = 2**53
_TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CODE_WORDS = {"id", "ids", "uid", "uuid", "guid", "key", "code", "zip", "zipcode", "postcode", "fips", "geoid"}
_CODE_WORDS |= {"isbn", "sku", "ssn", "identifier", "objectid", "rowid", "userid", "unitid"}
_ROW_NUMBER_NAMES = re.compile(r"column_1|unnamed: 0|index|row|rownames|\.\.\.1|#|", re.IGNORECASE)


def _is_plain(dtype: pl.DataType) -> bool:
    return dtype.is_float() or dtype.is_integer() or isinstance(dtype, _TEXT_TYPES)


def open_table(given: Any) -> RawTable:
    """As `open_input`, but the numbers and text of a polars frame are taken as they are, with no pass over them."""
    if not isinstance(given, pl.DataFrame) or not given.width:
        return open_input(given)
    if all(map(_is_plain, given.dtypes)):
        return RawTable("", given)
    opened = ([c] if _is_plain(c.dtype) else open_input(c.to_frame()).head.get_columns() for c in given)
    return RawTable("", pl.DataFrame([column for parts in opened for column in parts]))


def _as_text(piece: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame([piece[name].cast(pl.String) for name in names])


def _plainly_text(raw: RawTable, names: list[str]) -> dict[str, Style]:
    """The styles of columns whose sample is mostly words, which no further cell could turn into values."""
    rows = np.linspace(0, raw.head.height - 1, SAMPLE_ROWS).astype(np.uint32)
    sample = _as_text(pl.DataFrame([raw.head[name].gather(rows) for name in names]), names)
    styles = {}
    for column, style in zip(sample, conversion.styles_of(replace(raw, head=sample, rest=None)), strict=True):
        cells = [cell.strip() for cell in column.to_list() if cell is not None]
        # Among two-letter codes, it takes every cell to tell whether NA is one of them.
        words = [cell for cell in cells if re.search(r"[^\W\d_]", cell) and not re.fullmatch("[A-Z]{2}", cell)]
        words = [word for word in words if word.lower() not in MISSING_AMONG_VALUES]
        if style.kind in (Kind.TEXT, Kind.CODE) and 2 * len(words) > len(cells):
            styles[column.name] = style
    return styles


def _styles_of_text(raw: RawTable, names: list[str]) -> dict[str, Style]:
    styles = _plainly_text(raw, names) if names and raw.head.height >= FEWEST_ROWS_TO_SAMPLE else {}
    if unsure := [name for name in names if name not in styles]:
        rest = raw.rest
        further = (lambda: (_as_text(piece, unsure) for piece in rest())) if rest else None
        surveyed = conversion.styles_of(replace(raw, head=_as_text(raw.head, unsure), rest=further))
        styles |= zip(unsure, surveyed, strict=True)
    return styles


def _declared_kind(dtype: pl.DataType) -> Kind:
    return Kind.BOOLEAN if dtype == pl.Boolean else Kind.DATE if dtype.is_temporal() else Kind.NUMBER


def _identifies(name: str, dtype: pl.DataType, load: Callable[[], pl.Series]) -> bool:
    """Whether whole numbers are labels: named as such, too long for a float, or the rows' own numbers."""
    words = [word.lower() for word in _WORDS.findall(name)] or [""]
    named = words[0] == "id" or (words[-1] in _CODE_WORDS and words[-2:] != ["of", "code"])
    if not (named or dtype.is_integer()):
        return False
    column = load()
    if not dtype.is_integer():
        # pandas holds whole numbers with gaps as floats.
        return bool(((column == column.floor()) | column.is_nan()).all())
    ends: list[Any] = [column.min() or 0, column.max() or 0]
    if named or max(map(abs, ends)) >= LARGEST_EXACT:
        return True
    is_counter = ends[0] in (0, 1) and ends[1] - ends[0] + 1 == len(column) and column.is_sorted()
    return is_counter and bool(_ROW_NUMBER_NAMES.fullmatch(name))


def _converted(piece: pl.DataFrame, styles: dict[str, Style]) -> list[pl.Series]:
    """Text that spells values becomes those values. Other text is left for when a measure needs it."""
    try:
        converted = conversion.apply(_as_text(piece, [*styles]), [*styles.values()])
    except pl.exceptions.InvalidOperationError as error:
        raise ReadError(f"A column's values cannot be read ({str(error).splitlines()[0]}).") from error
    parsed = {c.name: c.cast(pl.Float64) if styles[c.name].kind is Kind.EMPTY else c for c in converted}
    return [parsed.get(column.name, column) for column in piece.get_columns()]


def _spilled(raw: RawTable, styles: dict[str, Style], spill: Spill) -> tuple[Callable[[int], pl.Series], int]:
    """How to load a column from disk, and the number of rows."""
    pieces, height = [], 0
    for piece in raw.pieces():
        pieces.append([spill.keep_series(column) for column in _converted(piece, styles)])
        height += piece.height
    return lambda at: pl.concat([piece[at].series() for piece in pieces]), height


def _columns(raw: RawTable, spill: Spill | None) -> Columns:
    schema, names = raw.head.schema, raw.head.columns
    styles = _styles_of_text(raw, [name for name in names if isinstance(schema[name], _TEXT_TYPES)])
    of_values = {name: style for name, style in styles.items() if style.kind not in (Kind.TEXT, Kind.CODE)}
    load: Callable[[int], pl.Series]
    if spill:
        load, height = _spilled(raw, of_values, spill)
    else:
        load, height = _converted(raw.head, of_values).__getitem__, raw.head.height
    kinds, labels = [], []
    for at, name in enumerate(names):
        kind, dtype = (s.kind, s.dtype) if (s := styles.get(name)) else (_declared_kind(schema[name]), schema[name])
        if kind is Kind.NUMBER and _identifies(name, dtype, partial(load, at)):
            kind = Kind.CODE
            labels.append(quoted(name))
        kinds.append(kind)
    notes = [f"Column {name!r}: {style.note}." for name, style in styles.items() if style.note]
    if labels:
        notes.append(f"Taken as codes, not amounts: {some(labels)}.")
    text_styles = {at: styles[name] for at, name in enumerate(names) if name in styles and name not in of_values}
    return Columns(names, kinds, height, load, text_styles, (*raw.notes, *notes), spill)


@contextmanager
def open_columns(raw: RawTable) -> Iterator[Columns]:
    """A table that comes in pieces is copied to a temporary file, from which it is read a column at a time."""
    if raw.rest is None:
        yield _columns(raw, None)
        return
    import tempfile

    try:
        with tempfile.TemporaryFile() as file:
            yield _columns(raw, Spill(file))
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise ReadError(f"Cannot work on {raw.name!r} in a temporary file: {reason}. TMPDIR says where.") from error
