"""Dates and times in their usual spellings."""

import polars as pl

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {spelling: n for n, name in enumerate(_MONTHS, 1) for spelling in (name, name[:3], name[:4])}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? )?"
_ORDINAL = r"(?:st|nd|rd|th)?"
_TIME = (
    r"(?:(?:t|,? +| at )(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>[0-5]\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?<zone_sign>[+-])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?)?"
)
_DATE = (
    rf"^{_WEEKDAY}(?<first>\d{{4}}|\d\d?|[a-z]{{3,9}}){_ORDINAL}(?<mark>[-/.]|[.,]? )"
    rf"(?<middle>\d{{4}}|\d\d?|[a-z]{{3,9}}){_ORDINAL}(?:(?<last_mark>[-/.]|[.,]? )(?<last>\d{{4}}|\d\d?){_TIME})?$"
).replace(r"\d", "[0-9]")
_MAYBE_DATE = r"^[0-9A-Za-z]{1,9}[-/., ].*[0-9]"
# POSIX's pivot: 68 is 2068 and 69 is 1969.
_FIRST_SHORT_YEAR = 69
_ISO_FORMATS = {10: "%Y-%m-%d", 19: "%Y-%m-%d %H:%M:%S"}


def _whole(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False)


def _calendar_date(day_first: bool) -> pl.Expr:
    """The date's digits as one number, such as 20230403, or null where the parts make no date."""
    first, middle, last = pl.col("first_number"), pl.col("middle_number"), pl.col("last_number")
    first_month, middle_month = pl.col("first_month"), pl.col("middle_month")
    long = {name: pl.col(name).str.len_bytes() == 4 for name in ("first", "middle", "last")}
    two_digits = pl.col("last").str.len_bytes() == 2
    year = pl.when(long["last"]).then(last).when(two_digits).then(last + 2000 - (last >= _FIRST_SHORT_YEAR) * 100)
    day, month = (first, middle) if day_first else (middle, first)
    one_mark = pl.col("mark") == pl.col("last_mark")
    # 1.2.10 is a version or a section; 01.02.10 is a date.
    padded = pl.col("first").str.len_bytes() + pl.col("middle").str.len_bytes() == 4
    numeric = one_mark & (pl.col("mark") != " ") & (long["last"] | padded | (pl.col("mark") != "."))

    def spell(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
        return pl.when(month <= 12, day <= 31).then(year * 10_000 + month * 100 + day)

    return (
        pl.when(last.is_null() & long["middle"])
        .then(spell(middle, first_month, pl.lit(1)))
        .when(last.is_null() & long["first"] & (pl.col("mark") != "."))
        .then(
            spell(first, middle_month.fill_null(pl.when(pl.col("middle").str.len_bytes() == 2).then(middle)), pl.lit(1))
        )
        .when(first_month.is_not_null())
        .then(spell(year, first_month, middle))
        .when(long["first"] & one_mark)
        .then(spell(first, middle_month.fill_null(middle), last))
        .when(middle_month.is_not_null())
        .then(spell(year, middle_month, first))
        .when(numeric)
        .then(spell(year, month, day))
    )


def _time_of_day() -> pl.Expr:
    """Time since midnight, moved to UTC where a zone is given."""
    hour, minute = _whole("hour").fill_null(0), _whole("minute").fill_null(0)
    clock = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + (pl.col("half") == "pm") * 12)
    offset = _whole("zone_hour").fill_null(0) * 60 + _whole("zone_minute").fill_null(0)
    minutes = clock * 60 + minute - pl.when(pl.col("zone_sign") == "-").then(-offset).otherwise(offset)
    microseconds = (pl.col("second").cast(pl.Float64).fill_null(0) * 1e6).round().cast(pl.Int64)
    return pl.when((hour <= 24) & (minute < 60)).then((minutes * 60_000_000 + microseconds).cast(pl.Duration("us")))


_NUMBERS = {"time": _time_of_day()} | {f"{part}_number": _whole(part) for part in ("first", "middle", "last")}
_NUMBERS |= {
    f"{part}_month": pl.col(part).replace_strict(_MONTH_NUMBERS, default=None, return_dtype=pl.Int64)
    for part in ("first", "middle")
}
_DAYS = {"day_first": _calendar_date(True), "month_first": _calendar_date(False)}
_DAY = pl.col(*_DAYS).cast(pl.String).str.zfill(8).str.to_datetime("%Y%m%d", time_unit="us", strict=False)


def parse_dates(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells as moments, with `03/04/2023` read day first and month first; null for anything else."""
    lengths = cells.str.len_bytes()
    iso = pl.repeat(None, len(cells), dtype=pl.Datetime("us"), eager=True)
    # Most dates are ISO 8601, which polars parses twenty times faster than the general pattern does.
    looks_iso = cells.str.contains(r"^[12][0-9]{3}-[0-9]{2}-")
    for length, spelling in _ISO_FORMATS.items():
        rows = (looks_iso & (lengths == length)).arg_true()
        if len(rows):
            spaced = cells.gather(rows).str.replace("T", " ", literal=True)
            iso = iso.scatter(rows, spaced.str.to_datetime(spelling, time_unit="us", strict=False))
    rows = (iso.is_null() & lengths.is_between(6, 48) & cells.str.contains(_MAYBE_DATE)).arg_true()
    lower = cells.gather(rows).str.to_lowercase()
    fits = lower.str.contains(_DATE)
    if not fits.any():
        return iso, iso
    # Many columns hold the same days, and each is parsed once.
    lower = lower.filter(fits)
    distinct = lower.unique().sort()
    parts = distinct.str.extract_groups(_DATE).struct.unnest()
    moments = parts.with_columns(**_NUMBERS).select("time", **_DAYS).select(_DAY + pl.col("time"))
    moments = moments.select(pl.when(pl.all().dt.year().is_between(1000, 2999)).then(pl.all()))
    moments = moments[distinct.search_sorted(lower)]
    day_first, month_first = (iso.clone().scatter(rows.filter(fits), read) for read in moments)
    return day_first, month_first
