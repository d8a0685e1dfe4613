"""Give a table's columns their kinds, looking at no more cells than it takes."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import polars as pl

from tablekin.correlation.columns import Columns
from tablekin.correlation.remarks import some
from tablekin.correlation.spill import Spill
from tablekin.errors import ReadError
from tablekin.reading import conversion
from tablekin.reading.inputs import open_input
from tablekin.reading.labels import CODE_WORDS, ROW_NUMBER_NAMES
from tablekin.reading.sampling import ScanSampler
from tablekin.reading.styles import MISSING_AMONG_VALUES, Spelling, Style
from tablekin.reading.survey import LARGEST_EXACT
from tablekin.reading.table import Kind, RawTable
from tablekin.relations.wording import quoted

SAMPLE_ROWS, FEWEST_ROWS_TO_SAMPLE = 32, 5_000
COLUMNS_HELD = 4
_TEXT_TYPES = (pl.String, pl.Categorical, pl.Enum)
_TIME = Style(Kind.DATE, Spelling.TEXT, pl.Time())
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _is_plain(dtype: pl.DataType) -> bool:
    return dtype.is_float() or dtype.is_integer() or isinstance(dtype, (*_TEXT_TYPES, pl.Time))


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


def _text_only(raw: RawTable, names: list[str]) -> RawTable:
    return raw.mapped(lambda piece: _as_text(piece, names))


def _as_times(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.to_time("%H:%M:%S%.f", strict=False)


def _times_of_day(text: RawTable, names: list[str]) -> list[str]:
    """Readers give a time of day as text, but it has an order as a date has."""
    names = [name for name in names if re.match(r"\d\d:\d\d:", str(text.head[name].first(ignore_nulls=True)))]
    for piece in text.pieces() if names else ():
        names = [name for name in names if _as_times(piece[name]).null_count() == piece[name].null_count()]
    return names


def _styles_of_text(raw: RawTable, read: Callable[[list[str]], RawTable]) -> dict[str, Style]:
    """`read` gives all rows of the columns that the rows at hand leave in doubt."""
    names = [name for name, dtype in raw.head.schema.items() if isinstance(dtype, _TEXT_TYPES)]
    styles = _plainly_text(raw, names) if names and raw.head.height >= FEWEST_ROWS_TO_SAMPLE else {}
    if unsure := [name for name in names if name not in styles]:
        text = _text_only(read(unsure), unsure)
        styles |= zip(unsure, conversion.styles_of(text), strict=True)
        styles |= dict.fromkeys(_times_of_day(text, [name for name in unsure if name not in _of_values(styles)]), _TIME)
    return styles


def _of_values(styles: dict[str, Style]) -> dict[str, Style]:
    return {name: style for name, style in styles.items() if style.kind not in (Kind.TEXT, Kind.CODE)}


def _declared_kind(dtype: pl.DataType) -> Kind:
    return Kind.BOOLEAN if dtype == pl.Boolean else Kind.DATE if dtype.is_temporal() else Kind.NUMBER


def _identifies(name: str, dtype: pl.DataType, load: Callable[[], pl.Series], is_sample: bool) -> bool:
    """Whether whole numbers are labels: named as such, too long for a float, or the rows' own numbers."""
    words = [word.lower() for word in _WORDS.findall(name)] or [""]
    named = words[0] == "id" or (words[-1] in CODE_WORDS and words[-2:] != ["of", "code"])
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


def _converted(piece: pl.DataFrame, styles: dict[str, Style]) -> list[pl.Series]:
    """Text that spells values becomes those values. Other text is left for when a measure needs it."""
    times = {name: _as_times(piece[name]) for name, style in styles.items() if style is _TIME}
    styles = {name: style for name, style in styles.items() if name not in times}
    try:
        converted = conversion.apply(_as_text(piece, [*styles]), [*styles.values()])
    except pl.exceptions.InvalidOperationError as error:
        raise ReadError(f"A column's values cannot be read ({str(error).splitlines()[0]}).") from error
    parsed = times | {c.name: c.cast(pl.Float64) if styles[c.name].kind is Kind.EMPTY else c for c in converted}
    # They are known by position from here on, and polars takes a name such as `^a.*$` for a pattern.
    return [parsed.get(column.name, column).alias(str(at)) for at, column in enumerate(piece.get_columns())]


def _spilled(raw: RawTable, styles: dict[str, Style], spill: Spill) -> tuple[Callable[[int], pl.Series], int]:
    """How to load a column from disk, and the number of rows."""
    pieces, height = [], 0
    for piece in raw.pieces():
        pieces.append([spill.keep_series(column) for column in _converted(piece, styles)])
        height += piece.height
    return lambda at: pl.concat([piece[at].series() for piece in pieces]), height


def _described(
    raw: RawTable, styles: dict[str, Style], load: Callable[[int], pl.Series], height: int, is_sample: bool = False
) -> Columns:
    schema, names, of_values = raw.head.schema, raw.head.columns, _of_values(styles)
    kinds, labels, whole_numbers = [], [], set()
    for at, name in enumerate(names):
        kind, dtype = (s.kind, s.dtype) if (s := styles.get(name)) else (_declared_kind(schema[name]), schema[name])
        if kind is Kind.NUMBER and _identifies(name, dtype, partial(load, at), is_sample):
            kind = Kind.CODE
            labels.append(quoted(name))
        kinds.append(kind)
        if dtype.is_integer():
            whole_numbers.add(at)
    notes = [f"Column {name!r}: {style.note}." for name, style in styles.items() if style.note]
    if labels:
        notes.append(f"Taken as codes, not amounts: {some(labels)}.")
    text_styles = {at: styles[name] for at, name in enumerate(names) if name in styles and name not in of_values}
    return Columns(
        names, kinds, height, load, text_styles, (*raw.notes, *notes), whole_numbers=frozenset(whole_numbers)
    )


def columns_in_memory(raw: RawTable, is_sample: bool = False) -> Columns:
    styles = _styles_of_text(raw, lambda _: raw)
    return _described(raw, styles, _converted(raw.head, _of_values(styles)).__getitem__, raw.head.height, is_sample)


@contextmanager
def _spilling(table: str) -> Iterator[Spill]:
    import tempfile

    try:
        with tempfile.TemporaryFile() as file:
            yield Spill(file)
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise ReadError(f"Cannot work on {table!r} in a temporary file: {reason}. TMPDIR says where.") from error


@contextmanager
def open_columns(raw: RawTable) -> Iterator[Columns]:
    """A table that comes in pieces is copied to a temporary file, from which it is read a column at a time."""
    if raw.rest is None:
        yield columns_in_memory(raw)
        return
    with _spilling(raw.name) as spill:
        styles = _styles_of_text(raw, lambda _: raw)
        yield replace(_described(raw, styles, *_spilled(raw, _of_values(styles), spill)), spill=spill)


@contextmanager
def open_on_demand(scan: ScanSampler, sample: RawTable) -> Iterator[Columns]:
    """Each column is read from its file when it is needed. The sample tells the kinds, unless all rows have a say."""
    styles, names = _styles_of_text(sample, scan.read), sample.head.columns
    of_values = _of_values(styles)

    @lru_cache(COLUMNS_HELD)
    def load(at: int) -> pl.Series:
        name = names[at]
        return _converted(scan.read([name], in_memory=True).head, {name: of_values[name]} if name in of_values else {})[
            0
        ]

    def telling(at: int) -> pl.Series:
        column = sample.head.to_series(at)
        return column if column.dtype.is_integer() and not ROW_NUMBER_NAMES.fullmatch(names[at]) else load(at)

    with _spilling(sample.name) as spill:
        yield replace(_described(sample, styles, telling, scan.height), load=load, spill=spill)
