"""Measured pairs as a frame or a file."""

from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

import polars as pl

from tablekin.correlation.prediction.schemas import ColumnType
from tablekin.errors import ReadError, UsageError
from tablekin.learning.measuring import MeasuredPair
from tablekin.reading import limits

_NAMES = dict.fromkeys(("file", "family", "column1", "column2", "type1", "type2"), pl.String)
_COUNTS = dict.fromkeys(("position1", "position2", "rows"), pl.Int64)
_MEASURES = ("pearson", "pearson_p", "spearman", "spearman_p", "theil_1_given_2", "theil_2_given_1")
NEEDED = pl.Schema({**_NAMES, **_COUNTS, **dict.fromkeys(_MEASURES, pl.Float64)})
_MAKE_THEM = "`tablekin evaluate pairs LAKE -o FILE` makes measured pairs."


def frame_of(pairs: Sequence[MeasuredPair]) -> pl.DataFrame:
    schema = pl.Schema({**NEEDED, "seconds": pl.Float64()})
    return pl.DataFrame(list(map(attrgetter(*schema), pairs)), schema, orient="row")


def checked(pairs: pl.DataFrame, what: str) -> pl.DataFrame:
    if missing := [name for name in NEEDED if name not in pairs.columns]:
        raise ReadError(f"{what} holds no measured pairs: it has no column {missing[0]!r}. {_MAKE_THEM}")
    try:
        pairs = pairs.select(NEEDED.names()).cast(NEEDED)
    except pl.exceptions.PolarsError as error:
        raise ReadError(f"{what} has a value of the wrong type: {str(error).splitlines()[0]}") from error
    types, positions = pl.col("type1", "type2"), pl.col("position1", "position2")
    faults = {
        "a name, a type, a position or the rows are missing": pl.col(*_NAMES, *_COUNTS).is_null(),
        f"a type is none of {', '.join(ColumnType)}": ~types.is_in([kind.value for kind in ColumnType]),
        f"a position is not from 0 to {limits.COLUMNS:,}": ~positions.is_between(0, limits.COLUMNS),
    }
    for fault, found in faults.items():
        if len(rows := pairs.select(pl.any_horizontal(found).arg_true())):
            raise ReadError(f"{what}, row {rows.item(0, 0) + 1}: {fault}.")
    if pairs.is_empty():
        raise ReadError(f"{what} holds no pairs.")
    return pairs


def read_pairs(path: Path) -> pl.DataFrame:
    """A Parquet file, or else CSV, whose names are taken as written."""
    if not path.exists():
        raise ReadError(f"There is no file or folder {str(path)!r}.")
    try:
        with path.open("rb") as file:
            pairs = pl.read_parquet(file) if path.suffix == ".parquet" else pl.read_csv(file, infer_schema=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        reason = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise ReadError(f"Cannot read measured pairs from {path}: {reason}. {_MAKE_THEM}") from error
    return checked(pairs, str(path))


def require_writable(path: Path) -> None:
    """Before a lake is measured, which takes a while."""
    if path.suffix != ".parquet":
        raise UsageError(f"Measured pairs are saved as Parquet, so {path} must end in .parquet.")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent}.")
    if path.exists():
        raise UsageError(f"{path} exists. Choose a new file for the pairs.")


def write_pairs(pairs: Sequence[MeasuredPair], path: Path) -> None:
    try:
        with path.open("xb") as file:
            frame_of(pairs).write_parquet(file)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
