"""The normal form of a key: two cells join if, and only if, their normal forms are equal.

It is taken of typed columns, so the spellings of a date or a number are already one value. Letter case, padding and
a closing `.0` make no difference. Nor do the leading zeros of a whole number, since spreadsheets drop them: the county
`01001` is `1001`. The polars and SQL forms give the same text.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from tablekin.index.ragged import Array

if TYPE_CHECKING:
    from sqlglot import exp

PART_SEPARATOR = "\x1f"
_PADDING = " \t\r\n"
_WHOLE = r"^(-?)0*([0-9]+)(?:\.0+)?$"
_ZEROS_TO_DROP = r"^-?0[0-9]|\.0+$"
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MOMENT_ZEROS = r"( 00:00:00)?\.000000$"
_DECIMAL_ZEROS = r"\.0+$|(\.[0-9]*[1-9])0+$"
# Beyond these, floats are written with an exponent, which each engine spells in its own way.
_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-4, 1e16


def padded_numbers(cells: Sequence[str]) -> list[str]:
    """The cells that are whole numbers with zeros that the normal form drops."""
    return list(filter(re.compile(_ZEROS_TO_DROP).search, filter(re.compile(_WHOLE).match, cells)))


def _of_text(cells: pl.Series) -> pl.Series:
    if cells.str.contains("[\u00a0İΣς]").any():
        # The two engines lower a dotted I and a final sigma differently.
        cells = cells.str.replace_many(["\u00a0", "İ", "Σ", "ς"], [" ", "i", "σ", "σ"])
    text = cells.str.to_lowercase().str.strip_chars(_PADDING)
    padded = text.str.contains(_ZEROS_TO_DROP).arg_true()
    if len(padded):
        text = text.scatter(padded, text.gather(padded).str.replace(_WHOLE, "${1}${2}"))
    return text.set(blank, None) if (blank := text == "").any() else text


def _of_floats(numbers: pl.Series) -> pl.Series:
    """Each call into polars costs more than a small column's work, so numpy finds the few odd values."""
    values = numbers.to_numpy()
    size, text = np.abs(values), numbers.cast(pl.String).str.strip_suffix(".0")
    is_plain = (size >= _SMALLEST_PLAIN) & (size < _LARGEST_PLAIN) | (size == 0) & ~np.signbit(values)
    odd = np.flatnonzero(~is_plain & numbers.is_not_null().to_numpy())
    spelled = [None if value != value else repr(value) if value else "0" for value in values[odd].tolist()]
    return text.scatter(odd, pl.Series(spelled, dtype=pl.String)) if spelled else text


def normal_key(column: pl.Series) -> pl.Series:
    """The column as text that is equal where keys match, and null where a key is missing or blank."""
    # Polars takes a name such as `^a.*$` for a pattern.
    return _normal(column.alias("")).alias(column.name)


def _normal(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype.is_float():
        return _of_floats(column if dtype == pl.Float64 else column.cast(pl.String).cast(pl.Float64))
    if dtype.is_decimal():
        return column.cast(pl.String).str.replace(_DECIMAL_ZEROS, "${1}")
    if isinstance(dtype, pl.Datetime):
        moments = column.dt.convert_time_zone("UTC") if dtype.time_zone else column
        return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.6f").str.replace(_MOMENT_ZEROS, "")
    if dtype.is_integer() or dtype in (pl.Date, pl.Boolean):
        return column.cast(pl.String)
    return _of_text(column.cast(pl.String))


def joined_key(parts: Sequence[pl.Series]) -> pl.Series:
    """One key from parts that are in normal form already. It is null if any part is."""
    if len(parts) == 1:
        return parts[0]
    return pl.select(pl.concat_str(list(map(pl.lit, parts)), separator=PART_SEPARATOR).alias(parts[0].name)).to_series()


def hash_keys(normal: pl.Series) -> Array:
    """Of keys in their normal form: equal where they match, and 0 for a missing one. Not stable enough to store."""
    hashes = normal.hash().to_numpy() | np.uint64(1)
    return np.asarray(hashes * normal.is_not_null().to_numpy() if normal.has_nulls() else hashes)


def combined(parts: Sequence[Array]) -> Array:
    """One hash for each row, from those of the parts of its key. It is 0 where all of them are missing."""
    keys = parts[0].copy()
    for part in parts[1:]:
        keys *= _MIXER
        keys += part
    return keys


def _template(dtype: pl.DataType) -> str:
    if dtype.is_float():
        number = "CAST(CAST(:cell AS TEXT) AS DOUBLE)"
        return rf"NULLIF(REGEXP_REPLACE(CAST({number} + 0.0 AS TEXT), '\.0$|^-(nan)$', '\1'), 'nan')"
    if dtype.is_decimal():
        return rf"REGEXP_REPLACE(CAST(:cell AS TEXT), '{_DECIMAL_ZEROS}', '\1')"
    if isinstance(dtype, pl.Datetime):
        moment = "TIMEZONE('UTC', :cell)" if dtype.time_zone else "CAST(:cell AS TIMESTAMP)"
        return f"REGEXP_REPLACE(STRFTIME({moment}, '%Y-%m-%d %H:%M:%S.%f'), '{_MOMENT_ZEROS}', '')"
    if dtype.is_integer() or dtype in (pl.Date, pl.Boolean):
        return "CAST(:cell AS TEXT)"
    lower = "TRANSLATE(LOWER(CAST(:cell AS TEXT)), CHR(160) || CHR(962), ' ' || CHR(963))"
    trimmed = f"TRIM({lower}, ' ' || CHR(9) || CHR(13) || CHR(10))"
    return rf"NULLIF(REGEXP_REPLACE({trimmed}, '{_WHOLE}', '\1\2'), '')"


def normal_key_sql(cell: "exp.Expr", dtype: pl.DataType) -> "exp.Expr":
    """`normal_key` as an expression for DuckDB, over a `cell` that holds values of the polars type `dtype`."""
    from sqlglot import exp, parse_one

    return exp.replace_placeholders(parse_one(_template(dtype), dialect="duckdb"), cell=cell)
