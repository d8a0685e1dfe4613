"""Fit either kind of predictor on measured pairs."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import polars as pl

from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method
from tablekin.errors import UsageError
from tablekin.learning.examples import MIN_ROWS, THRESHOLD, label, training_examples
from tablekin.learning.recipe import Recipe
from tablekin.learning.splits import Unit, lots

if TYPE_CHECKING:
    from tablekin.correlation.prediction.light import LightPredictor
    from tablekin.learning.transformer import TransformerPredictor

VALIDATION_SHARE = 0.1
MIN_OF_EACH_CLASS = 10


class TooFewPairsError(UsageError):
    """There is too little to learn from."""


def _require_both_classes(pairs: pl.DataFrame, method: Method, threshold: float, fewest: int, purpose: str) -> None:
    labels = label(pairs, method, threshold, both_ways=True)["label"]
    correlated = int(labels.sum())
    if min(correlated, len(labels) - correlated) < fewest:
        raise TooFewPairsError(
            f"There is too little to learn {method} from: {purpose} has {correlated} correlated and "
            f"{len(labels) - correlated} uncorrelated pairs of {MIN_ROWS} rows or more, and needs {fewest} of each. "
            "Give more tables."
        )


def parts_of(
    pairs: pl.DataFrame,
    methods: Sequence[Method],
    recipe: Recipe | None,
    *,
    unit: Unit,
    threshold: float = THRESHOLD,
    seed: int,
) -> list[pl.DataFrame]:
    """The pairs to train on, and for a transformer the tenth of the `unit`s to validate it on."""
    parts = [pairs]
    if recipe:
        held = lots(pairs, unit, seed + 1) < VALIDATION_SHARE
        parts = [pairs.filter(~held), pairs.filter(held)]
    for part, fewest, purpose in zip(parts, (MIN_OF_EACH_CLASS, 1), ("training", "validation"), strict=False):
        for method in methods:
            _require_both_classes(part, method, threshold, fewest, purpose)
    return parts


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
    """With no recipe, the light predictor. The cut-offs are chosen for a new `unit`."""
    training, *validation = (
        {method: training_examples(part, schemas, method, threshold) for method in methods}
        for part in parts_of(pairs, methods, recipe, unit=unit, threshold=threshold, seed=seed)
    )
    if recipe is None:
        from tablekin.learning.light.predictor import fit_light

        return fit_light(training, unit=unit, seed=seed)
    from tablekin.learning.transformer import fit_transformer

    types = any(schema.types for schema in schemas.values())
    return fit_transformer(training, validation[0], recipe, types=types, progress=progress)
