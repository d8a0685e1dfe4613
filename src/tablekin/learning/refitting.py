"""Train a predictor of correlations to keep, and score it on pairs that it never saw."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from tablekin.correlation.prediction import light
from tablekin.correlation.prediction.jaccard import Jaccard
from tablekin.correlation.prediction.schemas import Predictor
from tablekin.correlation.rows import Method
from tablekin.learning.cards import write_card
from tablekin.learning.examples import label, predict, schemas_of
from tablekin.learning.fitting import TooFewPairsError, fit, parts_of
from tablekin.learning.predictors import LIGHT_FILE, TASK
from tablekin.learning.recipe import Recipe
from tablekin.learning.splits import Unit, split
from tablekin.learning.study.figures import Figure, Part, scored
from tablekin.learning.study.trials import JACCARD, JACCARD_CUTOFF, LIGHT, Outcome, Trial


def _learnable(
    pairs: pl.DataFrame, methods: Sequence[Method], recipe: Recipe | None, unit: Unit, seed: int
) -> tuple[list[Method], list[str]]:
    faults = {}
    for method in methods:
        try:
            parts_of(pairs, [method], recipe, unit=unit, seed=seed)
        except TooFewPairsError as error:
            faults[method] = error
    if len(faults) == len(methods):
        raise faults[methods[0]]
    return [method for method in methods if method not in faults], [str(error) for error in faults.values()]


def train(
    pairs: pl.DataFrame,
    output: Path,
    methods: Sequence[Method],
    recipe: Recipe | None,
    *,
    types: bool,
    unit: Unit,
    seed: int,
    against_shipped: bool,
    progress: Callable[[int, int], None],
) -> tuple[list[Figure], list[str]]:
    schemas, (training, test) = schemas_of(pairs, types=types), split(pairs, unit, seed=seed)
    methods, notes = _learnable(training, methods, recipe, unit, seed)
    fitted = fit(training, schemas, methods, recipe, unit=unit, seed=seed, progress=progress)
    if isinstance(fitted, light.LightPredictor):
        # It is quick to fit, so the one to keep learns from the held-out fifth too.
        fit(pairs, schemas, methods, None, unit=unit, seed=seed).save(output / LIGHT_FILE)
        write_card(output, TASK, kind="light")
    else:
        fitted.save(output)

    figures: list[Figure] = []
    for method in methods:
        labelled = label(test, method)
        if not labelled["label"].any():
            notes.append(f"No held-out pair is correlated by {method}, so that has no scores.")
            continue
        models: dict[str, tuple[Predictor, float]] = {
            recipe.encoder if recipe else LIGHT: (fitted, fitted.cutoffs[method]),
            JACCARD: (Jaccard(), JACCARD_CUTOFF),
        }
        if against_shipped:
            models["shipped"] = light.shipped(), light.shipped().cutoffs[method]
        for name, (predictor, cutoff) in models.items():
            answered = labelled.with_columns(probability=predict(predictor, labelled, schemas, method))
            figures += scored(Part.HELD_OUT, f"by {unit}", Outcome(Trial(name, method), answered, cutoff))
    if against_shipped:
        notes.append(
            "The shipped predictor learned from public tables. If yours are among them, its scores flatter it."
        )
    return figures, notes
