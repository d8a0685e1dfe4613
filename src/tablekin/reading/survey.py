"""Count, for each column, the cells that each spelling could explain. Counts of pieces add up."""

from dataclasses import dataclass, fields

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tablekin.reading.dates import parse_dates
from tablekin.reading.numbers import parse_plain, parse_written
from tablekin.reading.styles import MISSING, MISSING_AMONG_VALUES, TRUTH

# Beyond this a float cannot hold every whole number.
LARGEST_EXACT = 2.0**53
_LONGEST_MARK = max(len(mark.encode()) for mark in MISSING_AMONG_VALUES)


@dataclass(frozen=True, slots=True)
class Survey:
    """Counts of a column's non-blank cells."""

    cells: int
    missing: int  # marks that mean "missing" anywhere
    missing_among_values: int
    numbers: int  # with either mark
    point: int  # numbers, with a decimal point
    comma: int  # numbers, with a decimal comma
    point_fractions: int
    comma_fractions: int
    either_mark: int  # numbers both ways, but different ones: 1,250
    dollars: int  # and pounds, which are written with a decimal point
    zero_padded: int  # or with the plus of a telephone number
    too_long: int  # whole numbers that a float would round
    dates: int  # in either order
    day_first: int
    month_first: int
    either_order: int  # dates both ways, but different ones: 03/04/2023
    day_first_starts: int  # the first of a month, when read day first
    month_first_starts: int
    with_time: int
    truth: int
    truth_letters: int
    code_like: int
    two_capitals: int


FIELDS = [field.name for field in fields(Survey)]
Counts = NDArray[np.int64]


def _flags_of_plain_numbers(cells: pl.DataFrame) -> pl.DataFrame:
    cell, size = pl.col("cell"), pl.col("plain").abs()
    point = cell.str.find(".", literal=True)
    whole = point.is_null() & (size == size.floor()) & size.is_finite()
    could_be_thousands = ((cell.str.len_bytes() - point == 4) & size.is_between(1, 999.999)).fill_null(False)
    is_telephone = (size >= 1e10) & cell.str.starts_with("+")
    return cells.select(
        numbers=pl.lit(True),
        point=pl.lit(True),
        comma=point.is_null() | could_be_thousands,
        point_fractions=~whole,
        either_mark=could_be_thousands,
        zero_padded=point.is_null() & ((cell.str.starts_with("0") & (cell != "0")) | is_telephone),
        too_long=whole & (size >= LARGEST_EXACT) & (cell.str.len_bytes() > 15),
    )


def _flags_of_cells_with_digits(cells: pl.Series) -> pl.DataFrame:
    day_first, month_first = parse_dates(cells)
    read = pl.DataFrame(
        {"cell": cells, "day_first": day_first, "month_first": month_first}
        | {"point": parse_written(cells, "."), "comma": parse_written(cells, ",")}
    )
    cell = pl.col("cell")
    return read.select(
        pl.col("point", "comma", "day_first", "month_first").is_not_null(),
        numbers=pl.col("point").is_not_null() | pl.col("comma").is_not_null(),
        dates=pl.col("day_first").is_not_null() | pl.col("month_first").is_not_null(),
        point_fractions=pl.col("point").is_not_null() & cell.str.contains(r"\.|[0-9]{16}|[0-9][eE][-+0-9]"),
        comma_fractions=pl.col("comma").is_not_null() & cell.str.contains(r",|[0-9]{16}|[0-9][eE][-+0-9]"),
        either_mark=pl.col("point") != pl.col("comma"),
        dollars=(pl.col("point") != pl.col("comma")) & cell.str.contains("[$£]"),
        either_order=pl.col("day_first") != pl.col("month_first"),
        day_first_starts=pl.col("day_first").dt.day() == 1,
        month_first_starts=pl.col("month_first").dt.day() == 1,
        with_time=cell.str.contains(":", literal=True),
        code_like=cell.str.contains(r"^[A-Za-z_./#:-]*[0-9][0-9A-Za-z_./#:-]*$|^[A-Z0-9]{2,4} [0-9][A-Z]{2}$"),
    )


def _flags_of_short_words(cells: pl.Series) -> pl.DataFrame:
    cell, lower = pl.col("cell"), pl.col("lower")
    return pl.DataFrame({"cell": cells, "lower": cells.str.to_lowercase()}).select(
        missing=cell.is_in(MISSING),
        missing_among_values=lower.is_in(MISSING_AMONG_VALUES),
        truth=lower.is_in(list(TRUTH)),
        truth_letters=lower.is_in([word for word in TRUTH if len(word) == 1]),
        code_like=cell.str.contains("^[A-Z]{2,3}$") & (cell != "NA"),
        two_capitals=cell.str.contains("^[A-Z]{2}$") & (cell != "NA"),
    )


def count(cells: pl.DataFrame, columns: int) -> Counts:
    """Survey stacked cells: one row for each column, one entry for each field of `Survey`."""
    counts = np.zeros((columns, len(FIELDS)), np.int64)
    counts[:, 0] = np.bincount(cells["column"].to_numpy(), cells["count"].to_numpy(), columns)
    cells = cells.with_columns(plain=parse_plain(cells["cell"]))
    is_plain = cells["plain"].is_not_null()
    plain, others = cells.filter(is_plain), cells.filter(~is_plain)
    has_digit = others["cell"].str.contains("[0-9]") & (others["cell"] != "#DIV/0!")
    with_digits = others.filter(has_digit)
    words = others.filter(~has_digit & (others["cell"].str.len_bytes() <= _LONGEST_MARK))
    for part, flags in (
        (plain, _flags_of_plain_numbers(plain)),
        (with_digits, _flags_of_cells_with_digits(with_digits["cell"])),
        (words, _flags_of_short_words(words["cell"])),
    ):
        owners, weights = part["column"].to_numpy().astype(np.intp), part["count"].to_numpy().astype(np.float64)
        for flag in flags:
            if flag.any():
                rows = flag.arg_true().to_numpy()
                counts[:, FIELDS.index(flag.name)] += np.bincount(owners[rows], weights[rows], columns).astype(np.int64)
    return counts
