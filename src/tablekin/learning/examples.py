"""Measured pairs of columns become labels, and the examples that a predictor learns from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from tablekin.correlation.pairs import Flags, Floats, Pairs
from tablekin.correlation.prediction.schemas import ColumnType, Predictor, Schema
from tablekin.correlation.rows import Method

THRESHOLD, MAX_P_VALUE, MIN_ROWS = 0.9, 0.05, 20
_SIDED = ("column", "type", "position")


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """Some of one table's pairs, and whether each is correlated. For Theil's U that is of left given right."""

    schema: Schema
    pairs: Pairs
    labels: Flags
    family: str


def label(
    pairs: pl.DataFrame, method: Method, threshold: float = THRESHOLD, *, both_ways: bool = False
) -> pl.DataFrame:
    """The pairs that the measure applies to, with its size as `strength` and the paper's verdict as `label`.

    `both_ways` adds the other direction of Theil's U. Split first, or a pair lands on both sides.
    """
    if method is Method.THEIL:
        if both_ways:
            swaps = {f"{name}{a}": f"{name}{b}" for name in _SIDED for a, b in ("12", "21")}
            swaps |= {"theil_1_given_2": "theil_2_given_1", "theil_2_given_1": "theil_1_given_2"}
            pairs = pl.concat([pairs, pairs.rename(swaps).select(pairs.columns)])
        strength, significant = pl.col("theil_1_given_2"), pl.lit(True)
    else:
        strength, significant = pl.col(method.value).abs(), (pl.col(f"{method}_p") <= MAX_P_VALUE).fill_null(False)
    usable = pairs.filter(strength.is_finite(), pl.col("rows") >= MIN_ROWS)
    return usable.with_columns(strength=strength, label=(strength >= threshold) & significant)


def schemas_of(pairs: pl.DataFrame, *, types: bool = True) -> dict[str, Schema]:
    """Each table's schema. Give all the pairs: a name is known even where its labels are held out."""
    sides = (pairs.select("file", **{name: f"{name}{side}" for name in _SIDED}) for side in "12")
    tables: dict[str, dict[int, tuple[str, ColumnType]]] = {}
    for file, name, kind, position in pl.concat(sides).unique(maintain_order=True).iter_rows():
        tables.setdefault(file, {})[position] = name, ColumnType(kind)
    schemas = {}
    for file, columns in tables.items():
        # A column that is in no pair still holds its place.
        names, kinds = zip(*(columns.get(n, ("", ColumnType.TEXT)) for n in range(max(columns) + 1)), strict=True)
        schemas[file] = Schema(file, names, kinds if types else None)
    return schemas


def examples_of(labelled: pl.DataFrame, schemas: Mapping[str, Schema]) -> list[Example]:
    """An example for each table among pairs that `label` gave, in the order of first appearance."""
    tables = labelled.group_by("file", maintain_order=True).agg(
        pl.col("family").first(), "position1", "position2", "label"
    )
    return [
        Example(schemas[file], Pairs(np.array(left), np.array(right)), np.array(labels), family)
        for file, family, left, right, labels in tables.iter_rows()
    ]


def training_examples(
    pairs: pl.DataFrame, schemas: Mapping[str, Schema], method: Method, threshold: float = THRESHOLD
) -> list[Example]:
    return examples_of(label(pairs, method, threshold, both_ways=True), schemas)


def predict(predictor: Predictor, labelled: pl.DataFrame, schemas: Mapping[str, Schema], method: Method) -> Floats:
    """The predictor's answer for each row."""
    rows = labelled.with_row_index().group_by("file", maintain_order=True).agg("index")["index"].to_list()
    found = np.zeros(len(labelled))
    for places, example in zip(rows, examples_of(labelled, schemas), strict=True):
        found[places] = predictor.probabilities(example.schema, example.pairs, method)
    return found
