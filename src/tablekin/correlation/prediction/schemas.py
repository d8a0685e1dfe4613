"""What is known of a table before any of its rows is read, and what a predictor is."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import polars as pl

from tablekin.correlation.pairs import Floats, Pairs
from tablekin.correlation.rows import Method

PREDICTED_METHODS = (Method.PEARSON, Method.SPEARMAN, Method.THEIL)


class ColumnType(StrEnum):
    """The paper's four types, named as pandas names them. Dates and codes count as text."""

    INTEGER = "int64"
    FLOAT = "float64"
    BOOLEAN = "bool"
    TEXT = "object"


def column_type(dtype: pl.DataType) -> ColumnType:
    if dtype == pl.Boolean:
        return ColumnType.BOOLEAN
    if dtype.is_integer():
        return ColumnType.INTEGER
    # A column with no stated type, such as a computed one, may well hold numbers.
    return ColumnType.FLOAT if dtype.is_float() or dtype == pl.Null else ColumnType.TEXT


@dataclass(frozen=True, slots=True)
class Schema:
    """`types` has one for each column, or is None where only the names are known."""

    table: str
    names: tuple[str, ...]
    types: tuple[ColumnType, ...] | None = None


class Predictor(Protocol):
    def probabilities(self, schema: Schema, pairs: Pairs, method: Method) -> Floats:
        """For each pair, the chance that the measure's size is 0.9 or more. Theil's U is of left given right."""
