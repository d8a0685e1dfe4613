"""The calls that train and evaluate."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tablekin.judging import PathLike, make_judge
from tablekin.learning.evaluation import evaluate
from tablekin.learning.labels import read_labels
from tablekin.learning.pairs import profile_pairs
from tablekin.learning.recipe import Recipe
from tablekin.learning.scores import Score
from tablekin.views import learning
from tablekin.views.progress import progress_bar
from tablekin.views.results import Results

if TYPE_CHECKING:
    from tablekin.lake import Lake


def _paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    return [Path(path).expanduser() for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def evaluate_relations(
    labels: PathLike | Sequence[PathLike],
    lake: "PathLike | Lake | None" = None,
    *,
    rules: str = "default",
    model: PathLike | None = None,
) -> Results[Score]:
    """Score the inferred relations against labelled pairs, in the four ways that the RNLI paper does.

    The labels' tables are read from the folder `lake`, by default that of the first file of labels.
    """
    paths = _paths(labels)
    labelled = read_labels(paths)
    folder = (
        paths[0].parent
        if lake is None
        else Path(lake if isinstance(lake, str | os.PathLike) else lake.location).expanduser()
    )
    judge, profiled = make_judge(rules, model), profile_pairs(labelled, folder)
    return Results(evaluate(profiled, judge), Score, learning.of_scores, profiled.notes)


def train_relations(
    labels: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    encoder: PathLike = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: int = 6,
    learning_rate: float = 1e-4,
    seed: int = 0,
) -> Results[Score]:
    """Fine-tune an encoder, by hub name or folder, on labelled pairs, and save it in the new folder `output`.

    Labels are CSV files or corrections files. Gives the scores on the fifth of them that was held out.
    """
    recipe = Recipe(os.fspath(encoder), epochs, learning_rate, seed)
    labelled = read_labels(_paths(labels))
    from tablekin.learning.classifier import train

    with progress_bar("Training") as progress:
        scores = train(labelled, Path(output).expanduser(), recipe, progress)
    return Results(scores, Score, learning.of_scores, [f"Saved the model in {os.fspath(output)}."])
