"""Dates and times in their usual spellings.

Cells that differ only in their digits have one layout, such as `00 jan 0000`. Each layout is understood once, and
then tells where the digits of all its cells are.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

Moments = NDArray[np.datetime64]
Whole = NDArray[np.int32]
# Where a number's digits are in a cell, or the number itself.
Field = slice | int

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {spelling: n for n, name in enumerate(_MONTHS, 1) for spelling in (name, name[:4], name[:3])}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}[.,]? )?"
_PART = rf"\d{{4}}|\d\d?|{'|'.join(_MONTH_NUMBERS)}"
_ORDINAL = r"(?:st|nd|rd|th)?"
_TIME = (
    r"(?:(?:t|,? {1,4}| at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>[0-5]\d)(?:\.(?P<fraction>\d{1,18}))?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<zone_sign>[+-])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_DATE = (
    rf"^{_WEEKDAY}(?P<first>{_PART}){_ORDINAL}(?P<mark>[-/.]|[.,]? )"
    rf"(?P<middle>{_PART}){_ORDINAL}(?:(?P<last_mark>[-/.]|[.,]? )(?P<last>\d{{4}}|\d\d?){_TIME})?$"
)
_LAYOUT_OF = bytes.maketrans(b"123456789", b"0" * 9).lower()
# POSIX's pivot: 68 is 2068 and 69 is 1969.
_FIRST_SHORT_YEAR = 69
_YEARS = range(1000, 3000)
_MICROSECONDS_A_DAY = 86_400_000_000
_NEVER = np.datetime64("NaT", "us")
# So many stay in the processor's cache.
_READ_AT_ONCE = 20_000


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where day and month could change places, `is_ambiguous`, and they are given day first."""

    year: slice
    month: Field
    day: Field
    is_ambiguous: bool
    parts: re.Match[str]

    def field(self, name: str) -> Field:
        return slice(*self.parts.span(name)) if self.parts[name] else 0


def _calendar(parts: re.Match[str]) -> tuple[slice, Field, Field, bool] | None:
    """The year, the month, the day, and whether the last two could change places."""
    first, middle, last = (slice(*parts.span(name)) for name in ("first", "middle", "last"))
    first_month, middle_month = (_MONTH_NUMBERS.get(parts[name]) for name in ("first", "middle"))
    starts_with_year, has_one_mark = parts["first"] == "0000", parts["mark"] == parts["last_mark"]
    if not parts["last"]:
        if first_month and parts["middle"] == "0000":
            return middle, first_month, 1, False
        is_month = starts_with_year and parts["mark"] != "." and (middle_month or parts["middle"] == "00")
        return (first, middle_month or middle, 1, False) if is_month else None
    if starts_with_year and has_one_mark:
        return first, middle_month or middle, last, False
    if parts["last"] == "0" or (first_month and middle_month):
        return None
    if first_month:
        return last, first_month, middle, False
    if middle_month:
        return last, middle_month, first, False
    # 1.2.10 is a version or a section; 01.02.10 is a date.
    is_version = parts["mark"] == "." and parts["last"] == "00" and not parts["first"] == parts["middle"] == "00"
    return (last, middle, first, True) if has_one_mark and parts["mark"] != " " and not is_version else None


@lru_cache(4096)
def _layout(pattern: bytes) -> _Layout | None:
    parts = re.match(_DATE, pattern.decode().rstrip())
    return _Layout(*calendar, parts) if parts and (calendar := _calendar(parts)) else None


def _number(digits: NDArray[np.uint8], field: Field) -> Whole:
    if isinstance(field, int):
        return np.full(len(digits), field, np.int32)
    number = digits[:, field.start].astype(np.int32)
    for place in range(field.start + 1, field.stop):
        number *= 10
        number += digits[:, place]
    return number


def _time_of_day(digits: NDArray[np.uint8], layout: _Layout) -> NDArray[np.timedelta64]:
    """Time since midnight, moved to UTC where a zone is given."""
    hour, minute, second, zone_hour, zone_minute = (
        _number(digits, layout.field(name)) for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    half, sign, fraction = layout.parts.group("half", "zone_sign", "fraction")
    clock = hour % 12 + 12 * (half == "pm") if half else hour
    minutes = clock * 60 + minute - (zone_hour * 60 + zone_minute) * (-1 if sign == "-" else 1)
    microseconds = (minutes * 60 + second) * np.int64(1_000_000)
    if fraction:
        start, places = layout.parts.start("fraction"), min(len(fraction), 7)
        microseconds += (_number(digits, slice(start, start + places)) * 10 ** (7 - places) + 5) // 10
    return np.where((hour <= 24) & (minute < 60), microseconds.view("m8[us]"), np.timedelta64("NaT", "us"))


@cache
def _month_starts() -> Moments:
    return np.arange(f"{_YEARS.start}-01", f"{_YEARS.stop}-02", dtype="M8[M]").astype("M8[us]")


def _moments(year: Whole, month: Whole, day: Whole, time: NDArray[np.timedelta64]) -> Moments:
    starts, months = _month_starts(), (year - _YEARS.start) * 12 + month - 1
    days = starts.take(months, mode="clip") + ((day - 1) * np.int64(_MICROSECONDS_A_DAY)).view("m8[us]")
    is_real = (month >= 1) & (month <= 12) & (day >= 1) & (days < starts.take(months + 1, mode="clip"))
    return np.where(is_real, days + time, _NEVER)


def _alike(patterns: NDArray[np.bytes_]) -> list[NDArray[np.intp] | slice]:
    """The rows of each pattern."""
    if patterns.tobytes() == patterns[:1].tobytes() * len(patterns):
        return [slice(None)]
    hashes = pl.Series(patterns).hash().to_numpy()
    order = np.argsort(hashes)
    return [*np.split(order, np.flatnonzero(np.diff(hashes[order])) + 1)]


def _read(cells: pl.Series) -> tuple[Moments, Moments]:
    """Of cells that all fit the pattern, and so are ASCII."""
    lengths = cells.str.len_bytes().to_numpy()
    width = int(lengths.max())
    text = (cells.str.pad_end(width) if lengths.min() < width else cells).str.join().cast(pl.Binary).item()
    digits = np.frombuffer(text, np.uint8).reshape(-1, width) - np.uint8(ord("0"))
    patterns = np.frombuffer(text.translate(_LAYOUT_OF), f"S{width}")

    year, month, day = np.zeros((3, len(cells)), np.int32)
    time, is_ambiguous = np.zeros(len(cells), "m8[us]"), np.zeros(len(cells), bool)
    for rows in _alike(patterns):
        if layout := _layout(bytes(patterns[rows][0])):
            own = digits[rows]
            years = _number(own, layout.year)
            is_short = layout.year.stop - layout.year.start == 2
            year[rows] = years + 2000 - 100 * (years >= _FIRST_SHORT_YEAR) if is_short else years
            month[rows], day[rows] = _number(own, layout.month), _number(own, layout.day)
            is_ambiguous[rows] = layout.is_ambiguous
            if layout.parts["hour"]:
                time[rows] = _time_of_day(own, layout)
    day_first = _moments(year, month, day, time)
    if not is_ambiguous.any():
        return day_first, day_first
    return day_first, np.where(is_ambiguous, _moments(year, day, month, time), day_first)


def find_dates(cells: pl.Series) -> tuple[NDArray[np.intp], Moments, Moments]:
    """The rows that look like dates, and their moments with `03/04/2023` read day first and month first, or NaT."""
    rows = cells.str.contains(f"(?i-u){_DATE}").arg_true().to_numpy().astype(np.intp)
    day_first, month_first = np.empty((2, len(rows)), "M8[us]")
    for start in range(0, len(rows), _READ_AT_ONCE):
        part = slice(start, start + _READ_AT_ONCE)
        day_first[part], month_first[part] = _read(cells.gather(rows[part]))
    return rows, day_first, month_first


def parse_dates(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells as moments, read day first and month first; null for anything else."""
    rows, *readings = find_dates(cells)
    moments = np.full((2, len(cells)), _NEVER)
    moments[:, rows] = readings
    return pl.Series(moments[0]), pl.Series(moments[1])
