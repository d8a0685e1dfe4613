"""Rank a table's pairs of columns by how likely their names say that they are correlated."""

from dataclasses import dataclass

import numpy as np

from tablekin.correlation.pairs import Pairs
from tablekin.correlation.planning import plan
from tablekin.correlation.prediction import light
from tablekin.correlation.prediction.schemas import ColumnType, Predictor, Schema
from tablekin.correlation.rows import Method
from tablekin.reading.table import Kind


@dataclass(frozen=True, slots=True)
class Prediction:
    """The `probability` that `method` would measure 0.9 or more in size. No value was looked at.

    For Theil's U it is that of left given right: that `right` all but determines `left`.
    """

    left: str
    right: str
    probability: float
    method: Method
    table: str


def unmeasurable(schema: Schema, method: Method) -> list[str]:
    """The columns that are known to hold no numbers, where the method needs numbers."""
    if method is Method.THEIL or not schema.types:
        return []
    return [name for name, given in zip(schema.names, schema.types, strict=True) if given is ColumnType.TEXT]


def pairs_of(schema: Schema, method: Method, column: str | None) -> Pairs:
    kinds = [Kind.TEXT if given is ColumnType.TEXT else Kind.NUMBER for given in schema.types or schema.names]
    planned = plan(kinds, method, None if column is None else schema.names.index(column))
    return planned.get(method, Pairs(np.empty(0, np.int32), np.empty(0, np.int32)))


def predictions(predictor: Predictor, schema: Schema, pairs: Pairs, method: Method, least: float) -> list[Prediction]:
    chances = predictor.probabilities(schema, pairs, method)
    if method is not Method.THEIL and not schema.types:
        # Predictors learn these measures from numbers alone, and these columns may well hold text.
        amounts = light.shipped().amount_chances(schema)
        chances = chances * np.minimum(amounts[pairs.left], amounts[pairs.right])
    order = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= least)]
    return [
        Prediction(schema.names[left], schema.names[right], chance, method, schema.table)
        for (left, right), chance in zip(pairs[order].listed(), chances[order].tolist(), strict=True)
    ]
