"""Fit either kind of predictor on measured pairs."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import polars as pl

from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method
from tablekin.errors import UsageError
from tablekin.learning.examples import MIN_ROWS, THRESHOLD, Example, label, training_examples
from tablekin.learning.recipe import Recipe
from tablekin.learning.splits import Unit, lots

if TYPE_CHECKING:
    from tablekin.correlation.prediction.light import LightPredictor
    from tablekin.learning.transformer import TransformerPredictor

VALIDATION_SHARE = 0.1
MIN_OF_EACH_CLASS = 10


class TooFewPairsError(UsageError):
    """There is too little to learn from."""


def _examples(
    pairs: pl.DataFrame, schemas: Mapping[str, Schema], methods: Sequence[Method], threshold: float, fewest: int
) -> dict[Method, list[Example]]:
    for method in methods:
        labels = label(pairs, method, threshold, both_ways=True)["label"]
        correlated = int(labels.sum())
        if min(correlated, len(labels) - correlated) < fewest:
            raise TooFewPairsError(
                f"There is too little to learn {method} from: a part of the data has {correlated} correlated and "
                f"{len(labels) - correlated} uncorrelated pairs of {MIN_ROWS} rows or more, and needs {fewest} of "
                "each. Give more tables, or choose another method."
            )
    return {method: training_examples(pairs, schemas, method, threshold) for method in methods}


def fit(
    pairs: pl.DataFrame,
    schemas: Mapping[str, Schema],
    methods: Sequence[Method],
    recipe: Recipe | None,
    *,
    unit: Unit,
    threshold: float = THRESHOLD,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> "LightPredictor | TransformerPredictor":
    """With no recipe, the light predictor. A transformer is validated on a tenth of the `unit`s."""
    if recipe is None:
        from tablekin.learning.boosting import fit_light

        return fit_light(_examples(pairs, schemas, methods, threshold, MIN_OF_EACH_CLASS), seed=seed)
    held = lots(pairs, unit, seed + 1) < VALIDATION_SHARE
    training = _examples(pairs.filter(~held), schemas, methods, threshold, MIN_OF_EACH_CLASS)
    validation = _examples(pairs.filter(held), schemas, methods, threshold, 1)
    from tablekin.learning.transformer import fit_transformer

    types = any(schema.types for schema in schemas.values())
    return fit_transformer(training, validation, recipe, types=types, progress=progress)
