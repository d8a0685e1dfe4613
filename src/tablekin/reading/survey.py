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
Flags = NDArray[np.bool_]


def _flags_of_plain_numbers(cells: pl.Series, numbers: pl.Series) -> dict[str, Flags]:
    """Most cells are these, so the text is searched only where the number leaves a doubt."""
    size, has_point = np.abs(numbers.to_numpy()), cells.str.contains(".", literal=True).to_numpy()
    whole = ~has_point & (size == np.floor(size)) & np.isfinite(size)

    def where(doubtful: Flags, pattern: str) -> Flags:
        if doubtful.any():
            doubtful[doubtful] = cells.filter(doubtful).str.contains(pattern).to_numpy()
        return doubtful

    with np.errstate(invalid="ignore", over="ignore"):
        has_three_decimals = np.abs(size * 1000 - np.rint(size * 1000)) < 1e-6
    could_be_thousands = where(has_point & has_three_decimals & (size >= 1) & (size < 1000), r"\.[0-9]{3}$")
    too_long = where(~has_point & (size >= LARGEST_EXACT), "^[-+]?[0-9]+$")
    return {
        "numbers": (everything := np.ones(len(size), bool)),
        "point": everything,
        "comma": ~has_point | could_be_thousands,
        "point_fractions": (~whole | (size >= LARGEST_EXACT)) & ~too_long,
        "comma_fractions": ~has_point & (~whole | (size >= LARGEST_EXACT)),
        "either_mark": could_be_thousands,
        "zero_padded": where(~has_point, r"^(?:0.|\+[0-9]{11})"),
        "too_long": too_long,
    }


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
        point_fractions=pl.col("point").is_not_null() & cell.str.contains(r"\.|(?:[0-9][^0-9]?){16}|[0-9][eE][-+0-9]"),
        comma_fractions=pl.col("comma").is_not_null() & cell.str.contains(r",|(?:[0-9][^0-9]?){16}|[0-9][eE][-+0-9]"),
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


def _arrays(flags: pl.DataFrame) -> dict[str, Flags]:
    return {flag.name: flag.fill_null(False).to_numpy() for flag in flags if flag.any()}


def count(cells: pl.DataFrame, columns: int) -> Counts:
    """Survey cells in the order that `stack` gives: one row for each column, one entry for each field of `Survey`."""
    counts = np.zeros((columns, len(FIELDS)), np.int64)
    counts[:, 0] = np.bincount(cells["column"].to_numpy(), cells["count"].to_numpy(), columns)
    numbers = parse_plain(cells["cell"])
    plain, others = cells.filter(numbers.is_not_null()), cells.filter(numbers.is_null())
    parts = [(plain, _flags_of_plain_numbers(plain["cell"], numbers.drop_nulls()))]
    if others.height:
        has_digit = others["cell"].str.contains("[0-9]") & (others["cell"] != "#DIV/0!")
        with_digits = others.filter(has_digit)
        words = others.filter(~has_digit & (others["cell"].str.len_bytes() <= _LONGEST_MARK))
        parts.append((with_digits, _arrays(_flags_of_cells_with_digits(with_digits["cell"]))))
        parts.append((words, _arrays(_flags_of_short_words(words["cell"]))))
    for part, flags in parts:
        # Stacked cells are in the order of their columns, so each column's are one run.
        owners, weights = part["column"].to_numpy(), part["count"].to_numpy()
        starts = np.searchsorted(owners, np.arange(columns + 1, dtype=owners.dtype))
        present = np.flatnonzero(np.diff(starts))
        for name, flag in flags.items():
            counts[present, FIELDS.index(name)] += np.add.reduceat(weights * flag, starts[present])
    return counts
