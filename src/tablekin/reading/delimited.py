"""Read delimited text."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

import polars as pl

from tablekin.errors import ReadError
from tablekin.reading import limits, quoting
from tablekin.reading.grids import table_in
from tablekin.reading.separators import NO_SEPARATOR, Dialect, find_dialect, squeezed, without_declaration
from tablekin.reading.table import Options, RawTable
from tablekin.reading.text import Text

# Up to here, the records that were split to find the separator make a frame faster than polars can start.
SMALL_CELLS = 1500
_STRING = pl.String()


def _whole_records(pieces: Iterable[str], separator: str) -> Iterator[str]:
    """Move the cuts between pieces out of quoted fields."""
    pieces = iter(pieces)
    text = next(pieces)
    for following in pieces:
        end = quoting.end_of_records(text, separator)
        if len(text) - end > limits.CELL_BYTES:
            end = len(text)  # no cell is this long, so the quote was a stray one
        if end:
            yield text[:end]
        text = text[end:] + following
    if text:
        yield text


def parse_grid(data: bytes, separator: str, width: int) -> pl.DataFrame:
    """Records in standard quotes as rows of text."""
    limits.check(width, limits.COLUMNS, "columns")
    if len(data) * width > limits.GRID_CELLS:
        limits.check_grid(data.count(b"\n"), width)
    schema = dict.fromkeys(map(str, range(width)), _STRING)
    # Polars takes a leading "x^" for compressed data, and counts the columns on the first line.
    first_line = separator.encode() * (width - 1) + b"\n"
    return pl.read_csv(first_line + data, has_header=False, separator=separator, schema=schema).slice(1)


def _small_grid(records: list[list[str]]) -> pl.DataFrame:
    columns = enumerate(zip_longest(*records))
    return pl.DataFrame([pl.Series(str(at), [cell or None for cell in cells], _STRING) for at, cells in columns])


def _grid(text: str, dialect: Dialect) -> pl.DataFrame:
    """Every record as a row of text, as wide as the widest."""
    text = squeezed(text) if dialect.separator == " " else text
    separator, data = dialect.separator, text.encode()
    width = max(map(len, dialect.records)) or 1
    if dialect.quote == '"' and quoting.is_standard(data, separator):
        if dialect.is_whole and len(dialect.records) * width < SMALL_CELLS:
            return _small_grid(dialect.records)
        # A row wider than the first ones is refused, and is rare enough to pay for a second reading.
        with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):
            return parse_grid(data, separator, width)
    text = quoting.standardised(text, separator, dialect.quote)
    records = csv.reader(io.StringIO(text.replace("\r", " ")), delimiter=separator)
    return parse_grid(text.encode(), separator, max(map(len, records)) or 1)


def _refuse_documents(text: str, dialect: Dialect, path: Path) -> None:
    if not text or text.isspace():
        raise ReadError("it is empty")
    start = text[:200].lstrip().lower()
    if start.startswith(("<!doctype html", "<html", "<?xml", "%pdf-")):
        raise ReadError("it holds a web page or a document, not delimited text")
    if start.startswith("version https://git-lfs"):
        raise ReadError("it is a Git LFS pointer; fetch the data with `git lfs pull`")
    if path.suffix.lower() == ".txt" and dialect.separator in (NO_SEPARATOR, ","):
        records = list(filter(None, dialect.records))
        widths = {len(record) for record in records[len(records) // 2 :]}
        is_even = dialect.separator == "," and len(records) > 4 and len(widths) == 1
        if not is_even and sum(cell.count(" ") for row in records for cell in row) > 4 * sum(map(len, records)):
            raise ReadError("it holds prose, not a table")


def read_delimited(path: Path, options: Options) -> RawTable:
    source = Text(path, options.encoding)
    pieces = iter(source)
    text, declared = without_declaration(next(pieces))
    dialect = find_dialect(text, options.separator or declared)
    _refuse_documents(text, dialect, path)
    held = [text] if next(pieces, None) is None else None
    dialect = replace(dialect, is_whole=dialect.is_whole and bool(held))

    def grids() -> Iterator[pl.DataFrame]:
        texts = iter(held or source)
        texts = chain([without_declaration(next(texts))[0]], texts)
        return (_grid(piece, dialect) for piece in _whole_records(texts, dialect.separator))

    raw = table_in(grids, dialect.records, replace(options, in_memory=True) if held else options)
    separator = None if dialect.separator == NO_SEPARATOR else dialect.separator
    return replace(raw, notes=source.notes + raw.notes, layout=raw.layout and replace(raw.layout, separator=separator))
