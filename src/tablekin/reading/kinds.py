"""Decide each column's kind and spelling from a survey of all its cells."""

from collections.abc import Iterable, Mapping

import polars as pl

from tablekin.reading.styles import Spelling, Style
from tablekin.reading.survey import Counts, Survey
from tablekin.reading.table import Kind

# The share of cells that must look like identifiers for text to be a code.
CODE_SHARE = 0.9
_STRING, _WHOLE, _FLOAT, _FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
_DAY, _MOMENT = pl.Date(), pl.Datetime("us")


def declared_style(dtype: pl.DataType) -> Style | None:
    """The style of a column whose source already gave it a type; None for text, which must be surveyed."""
    if dtype.is_numeric():
        return Style(Kind.NUMBER, Spelling.DECIMAL_POINT, dtype)
    if isinstance(dtype, pl.Date | pl.Datetime):
        return Style(Kind.DATE, Spelling.DAY_FIRST, dtype)
    return Style(Kind.BOOLEAN, Spelling.TRUTH, dtype) if dtype == pl.Boolean else None


def _values(survey: Survey) -> int:
    return survey.cells - survey.missing_among_values


def _leaning(pairs: Iterable[tuple[bool, bool]]) -> int:
    """How many more columns can only be read the first way than only the second."""
    return sum(first - second for first, second in pairs)


def _number_style(survey: Survey, comma_leaning: int) -> Style:
    by_point, by_comma = survey.point == _values(survey), survey.comma == _values(survey)
    if by_comma and (not by_point or (survey.either_mark and comma_leaning > 0)):
        return Style(Kind.NUMBER, Spelling.DECIMAL_COMMA, _FLOAT if survey.comma_fractions else _WHOLE)
    return Style(Kind.NUMBER, Spelling.DECIMAL_POINT, _FLOAT if survey.point_fractions else _WHOLE)


def _date_style(survey: Survey, day_leaning: int) -> Style:
    by_day, by_month = survey.day_first == _values(survey), survey.month_first == _values(survey)
    dtype = _MOMENT if survey.with_time else _DAY
    if not (by_day and by_month and survey.either_order):
        return Style(Kind.DATE, Spelling.DAY_FIRST if by_day else Spelling.MONTH_FIRST, dtype)
    spelling, order = (Spelling.DAY_FIRST, "day") if day_leaning >= 0 else (Spelling.MONTH_FIRST, "month")
    reason = "as in the table's other dates" if day_leaning else "which is a guess"
    return Style(Kind.DATE, spelling, dtype, f"its dates fit either order and were read {order} first, {reason}")


def _style(survey: Survey, comma_leaning: int, day_leaning: int) -> Style:
    values, present = _values(survey), survey.cells - survey.missing
    if not present:
        return Style(Kind.EMPTY, Spelling.TEXT, _STRING)
    if values and values in (survey.point, survey.comma):
        if survey.zero_padded or (survey.too_long and not survey.point_fractions):
            return Style(Kind.CODE, Spelling.TEXT, _STRING)
        return _number_style(survey, comma_leaning)
    if values and values in (survey.day_first, survey.month_first):
        return _date_style(survey, day_leaning)
    if values and values == survey.truth and survey.truth_letters in (0, values):
        return Style(Kind.BOOLEAN, Spelling.TRUTH, _FLAG)
    if survey.two_capitals == present:
        return Style(Kind.CODE, Spelling.TEXT_WITH_NA, _STRING)
    whole_numbers = survey.point - survey.point_fractions
    is_code = survey.code_like and survey.code_like + whole_numbers >= CODE_SHARE * present
    return Style(Kind.CODE if is_code else Kind.TEXT, Spelling.TEXT, _STRING)


def decide(schema: Mapping[str, pl.DataType], counts: Counts) -> list[Style]:
    """One style for each column of a table. Columns that fit two spellings follow those that fit only one."""
    surveys = [Survey(*row) for row in counts.tolist()]
    comma_leaning = _leaning((s.comma == _values(s), s.point == _values(s)) for s in surveys)
    day_leaning = _leaning((s.day_first == _values(s), s.month_first == _values(s)) for s in surveys)
    styles = []
    for dtype, survey in zip(schema.values(), surveys, strict=True):
        declared = declared_style(dtype)
        if declared and survey.cells == survey.missing:
            declared = Style(Kind.EMPTY, declared.spelling, dtype)
        elif declared and dtype.is_integer() and survey.too_long:
            declared = Style(Kind.CODE, Spelling.TEXT, dtype)
        styles.append(declared or _style(survey, comma_leaning, day_leaning))
    return styles


def notes_on(names: Iterable[str], styles: Iterable[Style]) -> tuple[str, ...]:
    return tuple(f"Column {name!r}: {style.note}." for name, style in zip(names, styles, strict=True) if style.note)
