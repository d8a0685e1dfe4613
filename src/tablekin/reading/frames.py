"""Take in tables whose columns already have types: polars, pandas or Arrow frames."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from tablekin.errors import UsageError
from tablekin.reading import limits
from tablekin.reading.kinds import declared_style
from tablekin.reading.table import RawTable, unique_names


def _simple(column: pl.Series) -> pl.Series:
    """A number, date, flag or text column, whatever the type that came in."""
    dtype = column.dtype
    if dtype.is_float():
        return (column.fill_nan(None) if column.is_nan().any() else column).cast(pl.Float64)
    if isinstance(dtype, pl.Decimal):
        # Whole decimals are often ids, which a float would round.
        return column.cast(pl.Float64 if dtype.scale else pl.Int64 if dtype.precision <= 18 else pl.String)
    if dtype == pl.String or declared_style(dtype):
        return column
    if isinstance(dtype, pl.Duration):
        return column.dt.total_seconds(fractional=True)
    if dtype == pl.Binary:
        return column.bin.encode("hex")
    if dtype.is_nested() or dtype == pl.Object:
        spelled = [
            None if cell is None else json.dumps(cell, default=str, ensure_ascii=False) for cell in column.to_list()
        ]
        return pl.Series(column.name, spelled, pl.String)
    return column.cast(pl.String)


def _leaves(column: pl.Series, depth: int = 0) -> Iterator[pl.Series]:
    limits.check_depth(depth)
    if isinstance(column.dtype, pl.Struct) and column.dtype.fields:
        for field in column.struct.unnest():
            yield from _leaves(field.alias(f"{column.name}.{field.name}"), depth + 1)
    else:
        # Polars takes a name such as `^a.*$` for a pattern.
        yield _simple(column.alias("")).alias(column.name)


def simplified(frame: pl.DataFrame) -> pl.DataFrame:
    """Nested fields become columns named by their path, and lists become JSON text."""
    columns = [leaf for column in frame for leaf in _leaves(column)]
    names = unique_names([column.name for column in columns])
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since pandas allows repeated names and mixed cells, and pyarrow may be absent."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for name, (_, column) in zip(unique_names([str(name) for name in frame.columns]), frame.items(), strict=True):
        if getattr(column.dtype, "tz", None):
            column = column.dt.tz_convert(None)
        if type(column.dtype).__module__.startswith("numpy") and column.dtype.kind in "biufMm":
            values = column.to_numpy()
            columns.append(
                pl.Series(name, values.astype(f"{values.dtype.kind}8[us]") if values.dtype.kind in "Mm" else values)
            )
        elif getattr(column.dtype, "storage", None) == "pyarrow" and column.dtype.type is str:
            columns.append(pl.Series(name, column.array.__arrow_array__()))
        else:
            cells = column.astype("string").to_numpy(dtype=object, na_value=None)
            columns.append(pl.Series(name, cells.tolist(), pl.String))
    return pl.DataFrame(columns)


def from_frame(frame: Any, name: str) -> RawTable:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif type(frame).__module__.startswith("pandas") and hasattr(frame, "columns"):
        frame = _from_pandas(frame)
    elif not isinstance(frame, pl.DataFrame):
        if not hasattr(frame, "__arrow_c_stream__") or type(frame).__name__ in ("Series", "ChunkedArray"):
            raise UsageError(f"Expected a path or a polars, pandas or Arrow frame, not {type(frame).__name__}.")
        frame = pl.DataFrame(frame)
    return RawTable(name, simplified(frame))
