"""Hold a table's columns for the measures: in memory, in a temporary file, or in their own file until needed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import polars as pl

from tablekin.correlation.columns import Columns
from tablekin.correlation.kinds import CATEGORIES, TEXT_TYPES, all_styles, converted, identifies, styles_of_text
from tablekin.correlation.spill import Spill
from tablekin.correlation.wording import some
from tablekin.errors import ReadError
from tablekin.reading.inputs import open_input
from tablekin.reading.kinds import notes_on
from tablekin.reading.labels import ROW_NUMBER_NAMES
from tablekin.reading.sampling import ScanSampler
from tablekin.reading.styles import Style
from tablekin.reading.table import Kind, RawTable
from tablekin.relations.wording import quoted

COLUMNS_HELD = 4
Loader = Callable[[int], pl.Series]


def _is_plain(dtype: pl.DataType) -> bool:
    return dtype.is_float() or dtype.is_integer() or isinstance(dtype, (*TEXT_TYPES, pl.Time))


def open_table(given: Any) -> RawTable:
    """As `open_input`, but the numbers and text of a polars frame are taken as they are, with no pass over them."""
    if not isinstance(given, pl.DataFrame) or not given.width:
        return open_input(given)
    if all(map(_is_plain, given.dtypes)):
        return RawTable("", given)
    opened = ([c] if _is_plain(c.dtype) else open_input(c.to_frame()).head.get_columns() for c in given)
    return RawTable("", pl.DataFrame([column for parts in opened for column in parts]))


def _by_position(raw: RawTable, names: list[str]) -> RawTable:
    """With each column named by its position among `names`, as polars takes a name such as `^a.*$` for a pattern."""
    positions = {name: str(at) for at, name in enumerate(names)}

    def renamed(piece: pl.DataFrame) -> pl.DataFrame:
        piece = piece.clone()
        piece.columns = [positions[name] for name in piece.columns]
        return piece

    kinds = {positions[name]: kind for name, kind in (raw.options.kinds or {}).items() if name in positions}
    return replace(raw.mapped(renamed), options=replace(raw.options, kinds=kinds))


def _described(
    names: list[str], raw: RawTable, of_text: dict[str, Style], load: Loader, height: int, is_sample: bool = False
) -> Columns:
    styles, stated = all_styles(raw, of_text), raw.options.kinds or {}
    kinds, labels = [style.kind for style in styles], []
    for at, (name, style) in enumerate(zip(names, styles, strict=True)):
        is_open = style.kind is Kind.NUMBER and str(at) not in stated
        if is_open and identifies(name, style.dtype, partial(load, at), is_sample):
            kinds[at] = Kind.CODE
            labels.append(quoted(name))
    notes = raw.notes + notes_on(names, styles)
    if labels:
        notes += (f"Taken as codes, not amounts: {some(labels)}.",)
    text_styles = {at: style for at, style in enumerate(styles) if style.kind in CATEGORIES}
    dtypes = [pl.Float64() if style.kind is Kind.EMPTY else style.dtype for style in styles]
    return Columns(names, kinds, height, load, text_styles, notes, dtypes=dtypes)


def columns_in_memory(raw: RawTable, is_sample: bool = False) -> Columns:
    table = _by_position(raw, names := raw.head.columns)
    styles = styles_of_text(table, lambda _: table)
    return _described(names, table, styles, converted(table.head, styles).__getitem__, table.head.height, is_sample)


@contextmanager
def _spilling(table: str) -> Iterator[Spill]:
    import tempfile

    try:
        with tempfile.TemporaryFile() as file:
            yield Spill(file)
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise ReadError(f"Cannot work on {table!r} in a temporary file: {reason}. TMPDIR says where.") from error


def _spilled(raw: RawTable, styles: dict[str, Style], spill: Spill) -> tuple[Loader, int]:
    """How to load a column from disk, and the number of rows."""
    pieces, height = [], 0
    for piece in raw.pieces():
        pieces.append([spill.keep_series(column) for column in converted(piece, styles)])
        height += piece.height
    return lambda at: pl.concat([piece[at].series() for piece in pieces]), height


@contextmanager
def open_columns(raw: RawTable) -> Iterator[Columns]:
    """A table that comes in pieces is copied to a temporary file, from which it is read a column at a time."""
    if raw.rest is None:
        yield columns_in_memory(raw)
        return
    table = _by_position(raw, names := raw.head.columns)
    with _spilling(raw.name) as spill:
        styles = styles_of_text(table, lambda _: table)
        yield replace(_described(names, table, styles, *_spilled(table, styles, spill)), spill=spill)


@contextmanager
def open_on_demand(scan: ScanSampler, sample: RawTable) -> Iterator[Columns]:
    """Each column is read from its file when it is needed. The sample tells the kinds, unless all rows have a say."""
    table = _by_position(sample, names := sample.head.columns)
    styles = styles_of_text(table, lambda unsure: _by_position(scan.read([names[int(at)] for at in unsure]), names))

    @lru_cache(COLUMNS_HELD)
    def load(at: int) -> pl.Series:
        (column,) = converted(_by_position(scan.read([names[at]], in_memory=True), names).head, styles)
        return column

    def telling(at: int) -> pl.Series:
        column = table.head.to_series(at)
        return column if column.dtype.is_integer() and not ROW_NUMBER_NAMES.fullmatch(names[at]) else load(at)

    with _spilling(sample.name) as spill:
        yield replace(_described(names, table, styles, telling, scan.height), load=load, spill=spill)
