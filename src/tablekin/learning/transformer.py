"""The correlation paper's predictor: a transformer that reads two column names, and perhaps their types."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from tablekin.correlation.pairs import Flags, Floats, Pairs
from tablekin.correlation.prediction.light import chance
from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method
from tablekin.errors import UsageError
from tablekin.language import splitting
from tablekin.learning import finetuning
from tablekin.learning.encoder import Encoder, TextPair
from tablekin.learning.examples import Example
from tablekin.learning.logistic import fit_line
from tablekin.learning.metrics import average_precision, best_cutoff
from tablekin.learning.predictors import TASK
from tablekin.learning.recipe import Recipe

BATCH = 32
Examples = Mapping[Method, Sequence[Example]]


@dataclass(frozen=True, slots=True)
class _Wording:
    """How a pair is put to the network. One that learns several measures is told which is meant."""

    types: bool
    several: bool

    def texts(self, schema: Schema, pairs: Pairs, method: Method) -> list[TextPair]:
        names = [" ".join(splitting.words(name)) or name for name in schema.names]
        if self.types and schema.types:
            names = [f"{name} {kind}" for name, kind in zip(names, schema.types, strict=True)]
        prefix = f"{method}: " if self.several else ""
        # A symmetric measure must not depend on the order of asking, so the later column always comes first.
        ordered = pairs.listed() if method is Method.THEIL else [(max(pair), min(pair)) for pair in pairs.listed()]
        return [(prefix + names[left], names[right]) for left, right in ordered]

    def labelled(self, examples: Sequence[Example], method: Method) -> tuple[list[TextPair], Flags]:
        texts = [text for example in examples for text in self.texts(example.schema, example.pairs, method)]
        return texts, np.concatenate([example.labels for example in examples])


def _log_odds(encoder: Encoder, texts: Sequence[TextPair]) -> Floats:
    logs = np.log(np.maximum(encoder.probabilities(texts).astype(float), np.finfo(np.float32).tiny))
    return np.asarray(logs[:, 1] - logs[:, 0])


def _calibration(truth: Flags, odds: Floats) -> tuple[float, float]:
    """Platt's slope and shift. His softened targets keep them finite when the classes separate."""
    positives, negatives = truth.sum(), (~truth).sum()
    target = np.where(truth, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    slope, shift = fit_line(odds, target, prior=0)
    return float(slope), float(shift)


@dataclass(frozen=True)
class TransformerPredictor:
    encoder: Encoder
    types: bool
    calibrations: Mapping[Method, tuple[float, float]]
    cutoffs: Mapping[Method, float]

    @classmethod
    def load(cls, folder: Path, card: Mapping[str, Any]) -> "TransformerPredictor":
        measures = {Method(name): found for name, found in card["measures"].items()}
        return cls(
            Encoder.open(str(folder)),
            card["types"],
            {method: (found["slope"], found["shift"]) for method, found in measures.items()},
            {method: found["cutoff"] for method, found in measures.items()},
        )

    def save(self, folder: Path) -> None:
        measures = {
            method: {"slope": slope, "shift": shift, "cutoff": self.cutoffs[method]}
            for method, (slope, shift) in self.calibrations.items()
        }
        self.encoder.save(folder, TASK, kind="transformer", types=self.types, measures=measures)

    def probabilities(self, schema: Schema, pairs: Pairs, method: Method) -> Floats:
        if method not in self.calibrations:
            raise UsageError(f"This model was trained for {' and '.join(self.calibrations)}, not for {method}.")
        if not len(pairs):
            return np.zeros(0)
        texts = _Wording(self.types, len(self.calibrations) > 1).texts(schema, pairs, method)
        slope, shift = self.calibrations[method]
        return chance(slope * _log_odds(self.encoder, texts) + shift)


def fit_transformer(
    training: Examples, validation: Examples, recipe: Recipe, *, types: bool, progress: Callable[[int, int], None]
) -> TransformerPredictor:
    """`validation` chooses the epoch and the cut-offs, and undoes the bias that weighting the classes gives."""
    wording, shown = _Wording(types, len(training) > 1), []
    for method, examples in training.items():
        texts, labels = wording.labelled(examples, method)
        shown += [[(text, int(label))] for text, label in zip(texts, labels, strict=True)]
    held = {method: wording.labelled(examples, method) for method, examples in validation.items()}
    encoder = finetuning.fine_tune(
        recipe,
        ["uncorrelated", "correlated"],
        shown,
        lambda candidate: fmean(
            average_precision(truth, _log_odds(candidate, asked)) for asked, truth in held.values()
        ),
        batch=BATCH,
        progress=progress,
    )
    calibrations, cutoffs = {}, {}
    for method, (texts, truth) in held.items():
        odds = _log_odds(encoder, texts)
        slope, shift = calibrations[method] = _calibration(truth, odds)
        cutoffs[method] = best_cutoff(truth, chance(slope * odds + shift))
    return TransformerPredictor(encoder, types, calibrations, cutoffs)
