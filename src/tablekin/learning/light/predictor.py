"""Fit the whole light predictor: its networks and trees, then its memory, then its calibration."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy import sparse

from tablekin.correlation.pairs import Flags, Floats
from tablekin.correlation.prediction.features import Encoded
from tablekin.correlation.prediction.forest import Forest
from tablekin.correlation.prediction.light import Calibration, LightPredictor, Model, type_features
from tablekin.correlation.prediction.memory import FREEDOM, HEADER, Memory
from tablekin.correlation.prediction.names import Numbers
from tablekin.correlation.prediction.network import Networks
from tablekin.correlation.prediction.schemas import ColumnType, Schema
from tablekin.correlation.rows import Method
from tablekin.learning.examples import Example
from tablekin.learning.light.design import Design, design_of
from tablekin.learning.light.networks import fit_networks
from tablekin.learning.light.trees import fit_forest
from tablekin.learning.logistic import fit_line, fit_logistic
from tablekin.learning.metrics import best_cutoff
from tablekin.learning.splits import Unit

NETWORKS = 3
HELD_FAMILIES, HELD_PAIRS = 0.25, 0.1
SMALLEST_SHIFT = 0.05


def _fit_memory(design: Design, logits: Floats) -> Memory:
    keys, first, places = np.unique(design.keys.ravel(), return_index=True, return_inverse=True)
    freedom = np.tile(FREEDOM, len(logits))
    inputs = sparse.csr_array((freedom, places, np.arange(0, len(places) + 1, len(FREEDOM))))
    shifts = fit_logistic(inputs, design.labels, logits, design.share) * freedom[first]
    # A header stays however little it shifts, since it says which calibration holds.
    kept = (np.abs(shifts) >= SMALLEST_SHIFT) | (first % len(FREEDOM) == HEADER)
    return Memory(keys[kept], shifts[kept].astype(np.float32))


def _fit_parts(design: Design, rows: Flags, networks: int, seed: int) -> tuple[Networks, Forest, Memory, Floats]:
    """Fit on `rows`, and give the logits of all rows before the memory is added."""
    training = design if rows.all() else design.only(rows)
    fitted_networks, by_networks = fit_networks(training, design, networks, seed)
    forest, by_forest = fit_forest(training, design, seed)
    logits = (by_networks + by_forest) / 2
    return fitted_networks, forest, _fit_memory(training, logits[rows]), logits


def _calibrate(design: Design, unit: Unit, seed: int) -> Calibration:
    """From a first fit without some whole families and some single pairs, which stand for new and known tables."""
    held = design.family_lot < HELD_FAMILIES
    held = (design.pair_lot < HELD_PAIRS) | (held if held.mean() < 0.5 else False)
    *_, memory, logits = _fit_parts(design, ~held, 1, seed)
    recalled, labels, share = memory.recall(design.keys[held]), design.labels[held], design.share[held]
    logits, known = logits[held] + recalled.sum(axis=1), recalled[:, HEADER] != 0
    lines = np.array([fit_line(logits[rows], labels[rows], share[rows]) for rows in (~known, known)])
    like_test = known if unit is Unit.PAIR else ~known
    chances = Calibration(lines, np.array(0.5)).chances(logits, known)[like_test]
    # Calibrated chances stand in for the labels: F1 is flat near its top, so a few labels would move it far.
    return Calibration(lines, np.array(best_cutoff(chances, chances) if len(chances) else 0.5))


def _fit_amounts(schemas: Iterable[Schema]) -> Numbers:
    features, amounts = [], []
    for schema in schemas:
        features.append(type_features(Encoded(schema)))
        amounts += [given is not ColumnType.TEXT for given in schema.types or [None] * len(schema.names)]
    return fit_logistic(np.vstack(features).astype(float), np.array(amounts)).astype(np.float32)


def fit_light(
    examples: Mapping[Method, Sequence[Example]], *, unit: Unit = Unit.FAMILY, seed: int = 0
) -> LightPredictor:
    """`unit` is what will be new to it. The best cut-off is higher for known tables than for new ones."""
    models = {}
    for method, tables in examples.items():
        design = design_of(tables, method, seed)
        networks, forest, memory, _ = _fit_parts(design, np.ones_like(design.labels), NETWORKS, seed)
        models[method] = Model(networks, forest, memory, _calibrate(design, unit, seed))
    schemas = dict.fromkeys(example.schema for tables in examples.values() for example in tables)
    return LightPredictor(models, _fit_amounts(schemas))
