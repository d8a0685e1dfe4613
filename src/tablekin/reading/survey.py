"""Count, for each column, the cells that each spelling could explain. Counts of pieces add up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tablekin.reading.cells import Positions, Tally
from tablekin.reading.dates import Moments, find_dates
from tablekin.reading.numbers import find_decorated
from tablekin.reading.styles import MISSING, MISSING_AMONG_VALUES, TRUTH, Spelling

# Beyond this a float cannot hold every whole number.
LARGEST_EXACT = 2.0**53
_LONGEST_MARK = max(len(mark.encode()) for mark in MISSING_AMONG_VALUES)


class Survey(NamedTuple):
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


Counts = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
# Each cell's number in some spellings, or NaN. That of a moment is in seconds.
Readings = dict[Spelling, Floats]
# Some of the cells, in order, and for fields of `Survey` which of those count.
Flagged = tuple[Positions, dict[str, Flags]]
_CODE = r"^[A-Za-z_./#:-]*[0-9][0-9A-Za-z_./#:-]*$|^[A-Z0-9]{2,4} [0-9][A-Z]{2}$"
_BEYOND_WHOLE = r"(?:[0-9][^0-9]?){16}|[0-9][eE][-+0-9]"


def _matching(cells: pl.Series, pattern: str, among: Flags | None = None) -> Flags:
    if among is None:
        return cells.str.contains(pattern).to_numpy()
    found = among.copy()
    if len(rows := np.flatnonzero(among)):
        found[rows] = _matching(cells.gather(rows), pattern)
    return found


def _flags_of_plain_numbers(cells: pl.Series, numbers: Floats) -> dict[str, Flags]:
    """Most cells are these, so the text is searched only where the number leaves a doubt."""
    size, has_point = np.abs(numbers), cells.str.contains(".", literal=True).to_numpy()
    is_large = size >= LARGEST_EXACT
    beyond_whole = has_point | (size != np.floor(size)) | is_large
    with np.errstate(invalid="ignore", over="ignore"):
        has_three_decimals = np.abs(size * 1000 - np.rint(size * 1000)) < 1e-6
    could_be_thousands = _matching(cells, r"\.[0-9]{3}$", has_point & has_three_decimals & (size >= 1) & (size < 1000))
    too_long = _matching(cells, "^[-+]?[0-9]+$", ~has_point & is_large)
    may_be_padded = cells.str.starts_with("0").to_numpy() | (size >= 1e9) | cells.str.starts_with("+0").to_numpy()
    return {
        "numbers": (everything := np.ones(len(size), bool)),
        "point": everything,
        "comma": ~has_point | could_be_thousands,
        "point_fractions": beyond_whole & ~too_long,
        "comma_fractions": beyond_whole & ~has_point,
        "either_mark": could_be_thousands,
        "zero_padded": _matching(cells, r"^(?:0.|\+[0-9]{11})", ~has_point & may_be_padded),
        "too_long": too_long,
    }


def _decorated(cells: pl.Series, decimal: str) -> Floats:
    rows, found = find_decorated(cells, decimal)
    numbers = np.full(len(cells), np.nan)
    numbers[rows.to_numpy()] = found.to_numpy()
    return numbers


def _flags_of_decorated_numbers(cells: pl.Series, point: Floats, comma: Floats) -> dict[str, Flags]:
    by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
    either_mark = by_point & by_comma & (point != comma)
    return {
        "numbers": by_point | by_comma,
        "point": by_point,
        "comma": by_comma,
        "point_fractions": _matching(cells, rf"\.|{_BEYOND_WHOLE}", by_point),
        "comma_fractions": _matching(cells, f",|{_BEYOND_WHOLE}", by_comma),
        "either_mark": either_mark,
        "dollars": _matching(cells, "[$£]", either_mark),
    }


def _starts_month(moments: Moments) -> Flags:
    return np.asarray(moments.astype("M8[D]") == moments.astype("M8[M]"))


def _flags_of_dates(cells: pl.Series, day_first: Moments, month_first: Moments) -> dict[str, Flags]:
    by_day, by_month = ~np.isnat(day_first), ~np.isnat(month_first)
    return {
        "dates": by_day | by_month,
        "day_first": by_day,
        "month_first": by_month,
        "either_order": by_day & by_month & (day_first != month_first),
        "day_first_starts": _starts_month(day_first),
        "month_first_starts": _starts_month(month_first),
        "with_time": _matching(cells, ":"),
    }


def _flags_of_short_words(cells: pl.Series) -> dict[str, Flags]:
    lower, is_not_na = cells.str.to_lowercase(), (cells != "NA").to_numpy()
    is_truth, is_code = lower.is_in(list(TRUTH)).to_numpy(), _matching(cells, "^[A-Z]{2,3}$") & is_not_na
    lengths = cells.str.len_bytes().to_numpy()
    return {
        "missing": cells.is_in(MISSING).to_numpy(),
        "missing_among_values": lower.is_in(MISSING_AMONG_VALUES).to_numpy(),
        "truth": is_truth,
        "truth_letters": is_truth & (lengths == 1),
        "code_like": is_code,
        "two_capitals": is_code & (lengths == 2),
    }


def _flagged_with_digits(cells: pl.Series, rows: Positions, readings: Readings) -> Iterator[Flagged]:
    own = cells.gather(rows)
    point, comma = _decorated(own, "."), _decorated(own, ",")
    readings[Spelling.DECIMAL_POINT][rows] = point
    yield rows, _flags_of_decorated_numbers(own, point, comma) | {"code_like": _matching(own, _CODE)}
    dated, day_first, month_first = find_dates(own)
    if len(dated):
        for spelling, moments in ((Spelling.DAY_FIRST, day_first), (Spelling.MONTH_FIRST, month_first)):
            readings[spelling] = np.full(len(cells), np.nan)
            readings[spelling][rows[dated]] = np.where(np.isnat(moments), np.nan, moments.view(np.int64) / 1e6)
        yield rows[dated], _flags_of_dates(own.gather(dated), day_first, month_first)


def _flagged(cells: pl.Series, readings: Readings) -> Iterator[Flagged]:
    """Each sort of cell is asked only what it could answer. The numbers found on the way go into `readings`."""
    numbers = readings[Spelling.DECIMAL_POINT] = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    lengths, is_plain = cells.str.len_bytes().fill_null(0).to_numpy(), ~np.isnan(numbers)
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain & (lengths > 0))
    flags = _flags_of_plain_numbers(cells.gather(plain), numbers[plain])
    yield plain, flags | {"cells": flags["numbers"]}
    if not len(others):
        return
    yield others, {"cells": np.ones(len(others), bool)}
    own = cells.gather(others)
    has_digit = _matching(own, "[0-9]") & (own != "#DIV/0!").to_numpy()
    if has_digit.any():
        yield from _flagged_with_digits(cells, others[has_digit], readings)
    words = others[~has_digit & (lengths[others] <= _LONGEST_MARK)]
    yield words, _flags_of_short_words(cells.gather(words))


def count(tally: Tally) -> tuple[Counts, Readings]:
    """A row for each column, with an entry for each field of `Survey`; and what need not be parsed again."""
    counts, readings = np.zeros((tally.width, len(Survey._fields)), np.int64), Readings()
    for rows, flags in _flagged(tally.cells, readings):
        starts, weights = rows.searchsorted(tally.bounds), tally.counts[rows]
        present = np.flatnonzero(np.diff(starts))
        for name, flag in flags.items():
            if flag.any():
                counts[present, Survey._fields.index(name)] += np.add.reduceat(weights * flag, starts[present])
    return counts, readings
