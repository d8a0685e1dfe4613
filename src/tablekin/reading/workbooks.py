"""Read the sheets of Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from tablekin.reading import limits
from tablekin.reading.grids import NoTableError, rows_of, table_in
from tablekin.reading.separators import SAMPLE_RECORDS
from tablekin.reading.table import Opener, Options, RawTable

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def _check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in the far corner would exhaust the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_expansion(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    if corner := _DIMENSION.search(sheet.read(4096)):
                        columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                        limits.check_grid(int(corner[2]), columns)


def _grid(book: "ExcelReader", sheet: str) -> pl.DataFrame:
    load = partial(book.load_sheet, sheet, header_row=None, skip_rows=0)
    texts, numbers = pl.DataFrame(load(dtypes="string")), pl.DataFrame(load(dtypes="float"))
    columns = {}
    for position, (text, number) in enumerate(zip(texts, numbers, strict=True)):
        # As text, a number is cut to nine decimals; a date gets a midnight, and a time a day in 1899.
        is_cut = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        exact = number.cast(pl.String).zip_with(is_cut, text)
        columns[str(position)] = exact.str.replace(r"^1899-12-3[01] (\S+)$|^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}${2}")
    return pl.DataFrame(columns)


def _is_cover(raw: RawTable) -> bool:
    """A few lines of text, or a column of prose."""
    if raw.head.width > 1:
        return False
    lines = raw.head.to_series()
    words = lines.str.count_matches(r"\S+").sum() + len(lines.name.split())
    return len(lines) < 2 or (len(lines) < 30 and words > 4 * (len(lines) + 1))


def _read_sheet(book: "ExcelReader", sheet: str, options: Options) -> RawTable:
    grid = _grid(book, sheet)
    raw = table_in([grid].__iter__, rows_of(grid.head(SAMPLE_RECORDS)), options)
    if len(book.sheet_names) > 1 and options.header_row is None and _is_cover(raw):
        raise NoTableError("it holds a few lines of text, not a table")
    return replace(raw, options=Options(decimal="."))


def sheets(path: Path) -> Iterator[tuple[str, Opener]]:
    import fastexcel

    _check_size(path)
    book = fastexcel.read_excel(path.read_bytes())
    return ((sheet, partial(_read_sheet, book, sheet)) for sheet in book.sheet_names)
