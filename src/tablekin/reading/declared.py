"""A table that is known by its columns' names and declared types alone."""

import re
from collections.abc import Sequence

import polars as pl

from tablekin.reading.table import RawTable, unique_names

# As SQL's dialects, numpy, pandas, polars, Arrow and Python spell them.
_TYPES = (
    (r"bool(ean)?|bit(\(1\))?|tinyint\(1\)|logical", pl.Boolean),
    (r"u?(tiny|small|medium|big|huge|long)?(int(eger)?|serial)\d*(\(\d+\))?|long|short|year(\(4\))?", pl.Int64),
    (r"(big)?(numeric|decimal|dec|number)\d*\((precision=)?[\d*]+(,(scale=)?0)?\)", pl.Int64),
    (r"(binary_|half)?(float|double)\d*(precision)?(\(.*\))?|real|(small)?money", pl.Float64),
    (r"(big)?(numeric|decimal|dec|number)\d*(\(.*\))?", pl.Float64),
)
Declared = Sequence[tuple[str, str]]


def _dtype_named(declared: str) -> pl.DataType:
    name = re.sub(r"\s|unsigned|signed|zerofill|\[pyarrow\]", "", declared.lower())
    return next((dtype() for pattern, dtype in _TYPES if re.fullmatch(pattern, name)), pl.String())


def declared_table(name: str, columns: Declared) -> RawTable:
    """It has no rows. A column whose type is blank gets the null type."""
    dtypes = [_dtype_named(declared) if declared else pl.Null() for _, declared in columns]
    names = unique_names([column for column, _ in columns])
    return RawTable(name, pl.DataFrame(schema=dict(zip(names, dtypes, strict=True))))
