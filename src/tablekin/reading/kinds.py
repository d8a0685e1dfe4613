"""Decide each column's kind and spelling from a survey of all its cells."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import polars as pl

from tablekin.reading.styles import Spelling, Style
from tablekin.reading.survey import Counts, Survey
from tablekin.reading.table import NO_OPTIONS, Kind, Options
from tablekin.reading.wording import quoted

# The share of cells that must look like identifiers for text to be a code.
CODE_SHARE = 0.9
NEAR_MISS_SHARE = 0.9
# Of numbers rounded to three decimals, one in ten has fewer; this many in a row rules that out.
GROUPED_CELLS = 40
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


def _points_group(surveys: list[Survey]) -> int:
    """1 if points must mark thousands: what writes `731` with no decimals would not give all else exactly three."""
    dotted = [survey for survey in surveys if survey.point_fractions and survey.point == _values(survey)]
    always_three = all(survey.point_fractions == survey.either_mark for survey in dotted)
    has_whole = any(survey.point - survey.point_fractions > 1 for survey in dotted)
    return int(always_three and has_whole and sum(survey.either_mark for survey in dotted) >= GROUPED_CELLS)


def _number_style(survey: Survey, comma_leaning: int, stated: str | None) -> Style:
    """The decimal mark that explains most cells. Where both do, the table's other numbers decide."""
    ambiguous = survey.point == survey.comma and survey.either_mark
    # Dollars hardly ever have three decimals, so $55,084 is whole even among decimal commas.
    are_whole_dollars = survey.dollars and not survey.point_fractions
    leans_to_comma = stated == "," if stated else comma_leaning > 0 and not are_whole_dollars
    if survey.comma > survey.point or (ambiguous and leans_to_comma):
        return Style(Kind.NUMBER, Spelling.DECIMAL_COMMA, _FLOAT if survey.comma_fractions else _WHOLE)
    note = None
    if ambiguous and not (stated or comma_leaning or survey.dollars):
        mark = "point was read as a decimal mark" if survey.point_fractions else "comma was read as a thousands mark"
        note = f"its numbers fit either decimal mark, and the {mark}, which is a guess"
    dtype = _FLOAT if survey.point_fractions or survey.too_long else _WHOLE
    return Style(Kind.NUMBER, Spelling.DECIMAL_POINT, dtype, note)


def _date_style(survey: Survey, day_leaning: int, stated: str | None) -> Style:
    reason = None
    if survey.day_first != survey.month_first or not survey.either_order:
        by_day = survey.day_first >= survey.month_first
    elif stated:
        by_day = stated == "day-first"
    elif day_leaning:
        by_day, reason = day_leaning > 0, "as in the table's other dates"
    elif not survey.with_time and survey.day_first in (survey.day_first_starts, survey.month_first_starts):
        by_day, reason = survey.day_first_starts == survey.day_first, "a guess that makes each the first of a month"
    else:
        by_day, reason = True, "which is a guess"
    note = reason and f"its dates fit either order and were read {'day' if by_day else 'month'} first, {reason}"
    spelling = Spelling.DAY_FIRST if by_day else Spelling.MONTH_FIRST
    return Style(Kind.DATE, spelling, _MOMENT if survey.with_time else _DAY, note)


def _value_style(kind: Kind, survey: Survey, leanings: tuple[int, int], options: Options) -> Style:
    """The style of numbers, dates or flags, with a note on the cells that it turns into missing values."""
    if kind is Kind.NUMBER:
        style, read = _number_style(survey, leanings[0], options.decimal), max(survey.point, survey.comma)
    elif kind is Kind.DATE:
        style, read = _date_style(survey, leanings[1], options.date_order), max(survey.day_first, survey.month_first)
    else:
        style, read = Style(Kind.BOOLEAN, Spelling.TRUTH, _FLAG), survey.truth
    lost = survey.cells - survey.missing - read
    if lost <= 0:
        return style
    note = f"{lost:,} of its cells held a mark or word in place of a value, and became missing"
    return replace(style, note=f"{style.note}; {note}" if style.note else note)


def _near_miss(survey: Survey) -> str | None:
    """Why a column that is mostly numbers or dates was kept as written."""
    values = _values(survey)
    for plural, count, conflict in (
        ("numbers", survey.numbers, "decimal points and decimal commas"),
        ("dates", survey.dates, "day-first and month-first dates"),
    ):
        if count == values > 0:
            return f"it was kept as written, since it seems to mix {conflict}"
        if count >= NEAR_MISS_SHARE * values > 0:
            return f"it was kept as written, since only {count:,} of its {values:,} values are {plural}"
    return None


def _style(survey: Survey, leanings: tuple[int, int], options: Options) -> Style:
    values, present = _values(survey), survey.cells - survey.missing
    if not present:
        return Style(Kind.EMPTY, Spelling.TEXT, _STRING)
    if values and values in (survey.point, survey.comma):
        if survey.zero_padded or (survey.too_long and not survey.point_fractions):
            return Style(Kind.CODE, Spelling.TEXT, _STRING)
        return _value_style(Kind.NUMBER, survey, leanings, options)
    if values and values in (survey.day_first, survey.month_first):
        return _value_style(Kind.DATE, survey, leanings, options)
    if values and values == survey.truth and survey.truth_letters in (0, values):
        return _value_style(Kind.BOOLEAN, survey, leanings, options)
    if survey.two_capitals >= CODE_SHARE * present:
        return Style(Kind.CODE, Spelling.TEXT_WITH_NA, _STRING)
    whole_numbers = survey.point - survey.point_fractions
    is_code = survey.code_like and survey.code_like + whole_numbers >= CODE_SHARE * present
    return Style(Kind.CODE if is_code else Kind.TEXT, Spelling.TEXT, _STRING, _near_miss(survey))


def _stated_style(kind: Kind, survey: Survey, leanings: tuple[int, int], options: Options) -> Style:
    if kind in (Kind.TEXT, Kind.CODE):
        return Style(kind, Spelling.TEXT_WITH_NA if kind is Kind.CODE else Spelling.TEXT, _STRING)
    return _value_style(kind, survey, leanings, options)


def decide(schema: Mapping[str, pl.DataType], counts: Counts, options: Options = NO_OPTIONS) -> list[Style]:
    """One style for each column of a table. Columns that fit two spellings follow those that fit only one."""
    surveys = list(map(Survey._make, counts.tolist()))
    written = [(s, _values(s)) for s, dtype in zip(surveys, schema.values(), strict=True) if dtype == _STRING]
    leanings = (
        _leaning((s.comma == values, s.point == values) for s, values in written)
        or _points_group([s for s, _ in written]),
        _leaning((s.day_first == values, s.month_first == values) for s, values in written),
    )
    styles = []
    for (name, dtype), survey in zip(schema.items(), surveys, strict=True):
        style = None if dtype == _STRING else declared_style(dtype)
        if style and survey.cells == survey.missing:
            style = Style(Kind.EMPTY, style.spelling, dtype)
        elif style and dtype.is_integer() and survey.too_long:
            style = Style(Kind.CODE, Spelling.TEXT, dtype)
        elif options.kinds and name in options.kinds:
            style = _stated_style(options.kinds[name], survey, leanings, options)
        styles.append(style or _style(survey, leanings, options))
    return styles


def notes_on(names: Iterable[str], styles: Iterable[Style]) -> tuple[str, ...]:
    """Columns with the same note share it."""
    columns: dict[str, list[str]] = {}
    for name, style in zip(names, styles, strict=True):
        if style.note:
            columns.setdefault(style.note, []).append(name)
    return tuple(
        f"Column {quoted(named)}: {note}." if len(named) == 1 else f"Each of the columns {quoted(named)}: {note}."
        for note, named in columns.items()
    )
