"""How a column's cells are written, and how cells written that way become values."""

from dataclasses import dataclass
from enum import Enum, auto

import polars as pl

from tablekin.reading.dates import parse_dates
from tablekin.reading.numbers import parse_written
from tablekin.reading.table import Kind

# These mean "missing" in any column.
MISSING = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N", "<NA>", "NaT"]
MISSING += ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
# These, in any letter case, mean "missing" among numbers, dates and flags, but are ordinary words in text.
MISSING_AMONG_VALUES = sorted(
    {mark.lower() for mark in MISSING}
    | {"-", "--", "---", "–", "—", ".", "..", "...", "…", "?", "??", "*", "**", ":", "none", "nil", "missing"}
    | {"n.a.", "n.a", "n/d", "n.d.", "(na)", "(x)", "(null)", "[x]", "[c]", "[z]", "unknown", "tbd", "tbc"}
    | {"no data", "not available", "not applicable", "not reported", "suppressed", "$-", "£-", "$ -", "£ -"}
)
TRUTH = {"true": True, "yes": True, "t": True, "y": True, "false": False, "no": False, "f": False, "n": False}


class Spelling(Enum):
    TEXT = auto()
    TEXT_WITH_NA = auto()  # among two-letter codes, NA is Namibia or North America
    DECIMAL_POINT = auto()
    DECIMAL_COMMA = auto()
    DAY_FIRST = auto()
    MONTH_FIRST = auto()
    TRUTH = auto()


@dataclass(frozen=True, slots=True)
class Style:
    """A column's kind and spelling. `dtype` is the type of its values; `note` says what was guessed."""

    kind: Kind
    spelling: Spelling
    dtype: pl.DataType
    note: str | None = None


def parse(cells: pl.Series, spelling: Spelling) -> pl.Series:
    """Trimmed cells as text, floats, moments or flags; null where a cell is a mark for "missing"."""
    match spelling:
        case Spelling.TEXT | Spelling.TEXT_WITH_NA:
            marks = [mark for mark in MISSING if mark != "NA" or spelling is Spelling.TEXT]
            return cells.set(cells.is_in(["", *marks]), None)
        case Spelling.DECIMAL_POINT:
            return parse_written(cells, ".")
        case Spelling.DECIMAL_COMMA:
            return parse_written(cells, ",")
        case Spelling.DAY_FIRST | Spelling.MONTH_FIRST:
            return parse_dates(cells)[spelling is Spelling.MONTH_FIRST]
        case Spelling.TRUTH:
            return cells.str.to_lowercase().replace_strict(TRUTH, default=None, return_dtype=pl.Boolean)
