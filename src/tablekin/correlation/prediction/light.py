"""The light predictor: small networks, boosted trees and a memory of names, run by numpy alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from tablekin.correlation.pairs import Flags, Floats, Pairs
from tablekin.correlation.prediction.features import Encoded
from tablekin.correlation.prediction.forest import Forest
from tablekin.correlation.prediction.memory import HEADER, Memory, keys_of
from tablekin.correlation.prediction.names import Numbers
from tablekin.correlation.prediction.network import Networks
from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method
from tablekin.errors import StoreError, UsageError
from tablekin.index.blas import one_blas_thread
from tablekin.reading.stopping import checkpoint

FORMAT = 1
SHIPPED = Path(__file__).parent / "data" / "light.npz"
# The scratch arrays of this many pairs stay in the processor's cache.
PAIRS_AT_ONCE = 512

# One table is often asked about for several measures in a row.
encode = lru_cache(4)(Encoded)


def chance(logits: Any) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -logits, dtype=float)))


def oriented(pairs: Pairs, method: Method) -> Pairs:
    """A measure with no direction is learned and asked with the earlier column on the left."""
    if method is Method.THEIL:
        return pairs
    return Pairs(np.minimum(pairs.left, pairs.right), np.maximum(pairs.left, pairs.right))


def type_features(columns: Encoded) -> Numbers:
    return np.hstack([columns.meaning, np.log1p(columns.wording), np.ones_like(columns.meaning[:, :1])])


@dataclass(frozen=True, eq=False)
class Calibration:
    """A slope and an intercept for logits: in the first row for a new header, in the second for a known one."""

    lines: Floats
    cutoff: Floats

    def chances(self, logits: Floats, known: Flags) -> Floats:
        slope, intercept = self.lines[known.astype(np.intp)].T
        return chance(slope * logits + intercept)


@dataclass(frozen=True, eq=False)
class Model:
    """What is learned for one measure."""

    networks: Networks
    forest: Forest
    memory: Memory
    calibration: Calibration

    def _answers(self, columns: Encoded, pairs: Pairs) -> Iterator[Floats]:
        for_networks, for_forest = self.networks.prepare(columns), self.forest.prepare(columns)
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            checkpoint()
            some = Pairs(pairs.left[start : start + PAIRS_AT_ONCE], pairs.right[start : start + PAIRS_AT_ONCE])
            compared, recalled = columns.compare(some), self.memory.recall(keys_of(columns, some))
            logits = self.networks.logits(for_networks, some, compared)
            logits += self.forest.logits(for_forest, some, compared, len(self.networks.centre) - compared.shape[1])
            yield self.calibration.chances(logits / 2 + recalled.sum(axis=1, dtype=float), recalled[:, HEADER] != 0)

    @one_blas_thread
    def probabilities(self, columns: Encoded, pairs: Pairs) -> Floats:
        return np.concatenate([np.empty(0), *self._answers(columns, pairs)])


@dataclass(frozen=True, eq=False)
class LightPredictor:
    """`amount_weights` tell from a name whether its column holds numbers."""

    models: Mapping[Method, Model]
    amount_weights: Numbers

    @property
    def cutoffs(self) -> dict[Method, float]:
        """The probability from which calling a pair correlated promises the best F1 on pairs held out of training."""
        return {method: float(model.calibration.cutoff) for method, model in self.models.items()}

    def probabilities(self, schema: Schema, pairs: Pairs, method: Method) -> Floats:
        if method not in self.models:
            raise UsageError(f"The model was trained for {' and '.join(self.models)}, not for {method}.")
        return self.models[method].probabilities(encode(schema), oriented(pairs, method))

    def amount_chances(self, schema: Schema) -> Floats:
        """For each name, the chance that its column holds numbers."""
        return chance(type_features(encode(schema)) @ self.amount_weights)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            f"{method}.{part}.{field.name}": getattr(held, field.name)
            for method, model in self.models.items()
            for part, held in vars(model).items()
            for field in fields(held)
        }
        np.savez(path, format=FORMAT, amount_weights=self.amount_weights, **arrays)

    @classmethod
    def load(cls, path: Path) -> "LightPredictor":
        try:
            with path.open("rb") as file, np.load(file) as stored:
                if stored["format"] > FORMAT:
                    raise StoreError(f"{path} was saved by a newer tablekin. Upgrade tablekin to use it.")
                methods = [method for method in Method if f"{method}.memory.keys" in stored]
                return cls({method: _stored_model(stored, method) for method in methods}, stored["amount_weights"])
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise StoreError(f"{path} is not a whole predictor. Train it again.") from error


def _stored_model(stored: Mapping[str, Any], method: Method) -> Model:
    def part(name: str, kind: Any) -> Any:
        return kind(*(stored[f"{method}.{name}.{field.name}"] for field in fields(kind)))

    return Model(*(part(field.name, field.type) for field in fields(Model)))


@cache
def shipped() -> LightPredictor:
    return LightPredictor.load(SHIPPED)
