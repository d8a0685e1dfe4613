"""Find the table in a grid of text, such as a file's records or a sheet's cells."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tablekin.errors import ReadError
from tablekin.reading.footnotes import count_footnotes
from tablekin.reading.headers import Header, find_header
from tablekin.reading.shapes import Body, Row, filled
from tablekin.reading.table import Layout, Options, Pieces, RawTable, unique_names
from tablekin.reading.totals import find_totals, is_total, is_unlabelled
from tablekin.reading.wording import left_out

TAIL_ROWS = 60


class NoTableError(ReadError):
    """A file or sheet is readable, but holds no table."""


@dataclass(frozen=True, slots=True)
class _Extent:
    """What one pass over the rows under the header finds."""

    height: int
    columns: list[int]  # those with a name or a value
    tail: pl.DataFrame
    repeated_headers: int


def rows_of(grid: pl.DataFrame) -> list[Row]:
    return [[cell or "" for cell in row] for row in grid.iter_rows()]


def _may_be_blank(column: pl.Series) -> bool:
    return column.has_nulls() or str(column.min()) < "!"


def _without_blank_rows(grid: pl.DataFrame) -> pl.DataFrame:
    rows = None
    for column in grid:
        cells = column if rows is None else column.gather(rows)
        if not _may_be_blank(cells):
            return grid
        blank = (cells.str.strip_chars().fill_null("") == "").arg_true()
        rows = blank if rows is None else rows.gather(blank)
    return grid if rows is None else _without(grid, rows.to_list())


def _without(grid: pl.DataFrame, rows: Sequence[int]) -> pl.DataFrame:
    if not rows:
        return grid
    kept = np.ones(grid.height, bool)
    kept[list(rows)] = False
    return grid.filter(kept)


def _repeats_of(header: Row, grid: pl.DataFrame) -> list[int]:
    """Files that were printed in pages, or pasted together, have their header again further down."""
    named = [at for at in filled(header) if at < grid.width]
    if len(named) < 2 or not (same := grid.to_series(named[-1]) == header[named[-1]]).any():
        return []
    for at in named[:-1]:
        same &= grid.to_series(at).str.strip_prefix("\ufeff") == header[at]
    return same.arg_true().to_list()


def _below(grids: Pieces, rows: int) -> Iterator[pl.DataFrame]:
    for grid in grids():
        yield grid.slice(rows)
        rows = max(rows - grid.height, 0)


def _measure(body: Pieces, names: Row, written: Row) -> _Extent:
    columns, height, repeats, ends = set(filled(names)), 0, 0, list[pl.DataFrame]()
    for grid in body():
        unnamed = (at for at in range(grid.width) if at not in columns)
        columns |= {at for at in unnamed if (grid.to_series(at).drop_nulls().str.strip_chars() != "").any()}
        height, repeats = height + grid.height, repeats + len(_repeats_of(written, grid))
        ends = [*ends[-1:], grid]
    tail = ends[0] if len(ends) == 1 else pl.concat(ends, how="diagonal")
    return _Extent(height, sorted(columns), tail, repeats)


def _widened(grid: pl.DataFrame, width: int) -> pl.DataFrame:
    missing = [pl.lit(None, pl.String).alias(str(at)) for at in range(grid.width, width)]
    return grid.with_columns(missing) if missing else grid


def _footer(body: Pieces, extent: _Extent, sample: Body) -> tuple[int, dict[int, Row], list[str]]:
    """The number of rows above the footnotes, the totals among them, and notes on both."""
    grid = extent.tail
    if not grid.height:
        return 0, {}, []
    last_row: Row = [cell or "" for cell in grid.row(-1)]
    end, notes = extent.height, []
    if len(filled(last_row)) <= 2:
        if not filled(last_row):
            used = grid.select(pl.any_horizontal(pl.all().str.strip_chars() != "").arg_true().max()).item() or 0
            end, grid = end - grid.height + used + 1, grid.head(used + 1)
        tail = rows_of(grid.tail(TAIL_ROWS))
        count = count_footnotes(tail, sample)
        if count:
            notes.append(left_out([row for row in tail[-count:] if filled(row)], "of notes below the table"))
        while count < len(tail) - 1 and not filled(tail[-count - 1]):
            count += 1
        end, last_row = end - count, tail[-count - 1]
    is_labelled = is_total(last_row)
    if not (is_labelled or is_unlabelled(last_row, Body(sample.rows[:-1]))):
        return end, {}, notes
    totals = find_totals(lambda: (_widened(piece, len(last_row)) for piece in body()), end - 1, last_row)
    if totals:
        notes.insert(0, left_out(list(totals.values()), "of totals"))
    elif is_labelled and last_row[filled(last_row)[0]].strip(" :").lower() in ("total", "totals", "grand total"):
        notes.insert(0, "The last row is called a total, but is not the sum of all the rows above it, so it was kept.")
    return end, totals, notes


def _layout(header: Header, records: Sequence[Row]) -> Layout:
    widths = Counter(map(len, filter(None, records[header.start :]))).most_common(1)
    height = header.end - header.start
    return Layout(header.start + 1 if height else None, height, widths[0][0] if widths else 0)


def table_in(grids: Pieces, records: Sequence[Row], options: Options) -> RawTable:
    """`records` are the first rows of the grid. Its pieces may differ in width."""
    if options.in_memory:
        grids = list(grids()).__iter__
    if (options.header_row or 0) > len(records):
        records = rows_of(next(grids()).head((options.header_row or 0) + 1))
    header = find_header(records, options.header_row)
    written = records[header.start] if header.end > header.start else ()

    def body() -> Iterator[pl.DataFrame]:
        return _below(grids, header.end)

    extent = _measure(body, header.names, written)
    if not extent.columns:
        raise NoTableError("it is empty")
    end, totals, notes = _footer(body, extent, Body(records[header.end : header.end + 40]))
    if extent.repeated_headers:
        notes.append(left_out([written] * extent.repeated_headers, "repeating the header"))
    named = len(header.names)
    if named and extent.columns[-1] >= named:
        notes.append("Some rows have more fields than the header, and the extra ones got columns of their own.")
    names = unique_names([header.names[at] if at < named else "" for at in extent.columns])

    def pieces() -> Iterator[pl.DataFrame]:
        start = 0
        for grid in body():
            piece = grid if start + grid.height <= end else grid.head(max(end - start, 0))
            dropped = [row - start for row in totals if 0 <= row - start < piece.height]
            piece = _without(piece, dropped + (_repeats_of(written, piece) if extent.repeated_headers else []))
            piece = _widened(piece, extent.columns[-1] + 1)
            piece = _without_blank_rows(piece if piece.width == len(names) else piece[:, extent.columns])
            piece.columns = names
            yield piece
            start += grid.height

    raw = RawTable.of_pieces(pieces, options)
    return replace(raw, notes=(*header.notes, *notes), layout=_layout(header, records))
