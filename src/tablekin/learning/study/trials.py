"""One trial of the study: fit a predictor on a part of the pairs, and have it answer for the rest."""

import json
import time
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import polars as pl
from xxhash import xxh3_64_hexdigest

from tablekin.correlation.prediction.jaccard import Jaccard
from tablekin.correlation.prediction.schemas import Predictor
from tablekin.correlation.rows import Method
from tablekin.errors import StoreError
from tablekin.learning.examples import THRESHOLD, label, predict, schemas_of
from tablekin.learning.fitting import TooFewPairsError, fit
from tablekin.learning.recipe import Recipe
from tablekin.learning.splits import Unit, split

JACCARD, LIGHT = "jaccard", "light"
JACCARD_CUTOFF = 0.5
FULL_SHARE = 0.8
FORMAT = 1


@dataclass(frozen=True, slots=True)
class Trial:
    """`model` is `jaccard`, `light` or the name of an encoder."""

    model: str
    method: Method = Method.PEARSON
    unit: Unit = Unit.PAIR
    share: float = FULL_SHARE
    threshold: float = THRESHOLD
    types: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    """`test` holds the labelled test pairs and their `probability`. The times are CPU seconds."""

    trial: Trial
    test: pl.DataFrame
    cutoff: float
    fit_seconds: float = 0
    test_seconds: float = 0
    parameters: int | None = None
    recipe: Recipe | None = None


class Trials:
    """Runs each trial once. Fitting takes long, so outcomes are kept in `folder` for the next study of these pairs."""

    def __init__(self, pairs: pl.DataFrame, seed: int, folder: Path | None = None) -> None:
        self.pairs, self._seed, self._folder = pairs, seed, folder
        self._schemas = {types: schemas_of(pairs, types=types) for types in (False, True)}
        self._data = xxh3_64_hexdigest(pairs.write_csv().encode(), seed)
        kept = sorted(folder.glob(f"{self._data}-*.parquet")) if folder else []
        # The light predictor changes with tablekin, and an encoder does not.
        self._light = f"{self._data}-{LIGHT}-{version('tablekin')}-"
        current = (path for path in kept if path.name.startswith(self._light) or f"-{LIGHT}-" not in path.name)
        self.outcomes = {outcome.trial: outcome for outcome in map(self._load, current)}

    def _test(self, trial: Trial) -> pl.DataFrame:
        return label(split(self.pairs, trial.unit, seed=self._seed)[1], trial.method, trial.threshold)

    def _load(self, path: Path) -> Outcome:
        try:
            facts = json.loads(pl.read_parquet_metadata(path)["tablekin"])
            if facts["format"] > FORMAT:
                raise StoreError(f"{path} was saved by a newer tablekin. Upgrade tablekin to use it.")
            named = facts["trial"]
            trial = Trial(**named | {"method": Method(named["method"]), "unit": Unit(named["unit"])})
            test = self._test(trial).hstack(pl.read_parquet(path))
            return Outcome(trial, test, **facts["outcome"], recipe=facts["recipe"] and Recipe(**facts["recipe"]))
        except (OSError, KeyError, TypeError, ValueError, pl.exceptions.PolarsError) as error:
            raise StoreError(f"{path} is not a whole trial. Delete it to run the trial again.") from error

    def _save(self, outcome: Outcome, folder: Path) -> None:
        recipe, start = (asdict(outcome.recipe), f"{self._data}-") if outcome.recipe else (None, self._light)
        figures = {name: getattr(outcome, name) for name in ("cutoff", "fit_seconds", "test_seconds", "parameters")}
        facts = {"format": FORMAT, "trial": asdict(outcome.trial), "recipe": recipe, "outcome": figures}
        path = folder / f"{start}{xxh3_64_hexdigest(json.dumps(facts['trial']).encode())}.part"
        try:
            outcome.test.select("probability").write_parquet(path, metadata={"tablekin": json.dumps(facts)})
            path.replace(path.with_suffix(".parquet"))
        except OSError as error:
            raise StoreError(f"Cannot keep the trial in {folder}: {error}.") from error

    def run(self, trial: Trial, recipe: Recipe | None = None) -> None:
        test, schemas = self._test(trial), self._schemas[trial.types]
        if not test["label"].any():
            raise TooFewPairsError(f"No pair in the test fifth is correlated by {trial.method}. Give more tables.")
        predictor: Predictor = Jaccard()
        cutoff, parameters, started = JACCARD_CUTOFF, None, time.process_time()
        if trial.model != JACCARD:
            training, _ = split(self.pairs, trial.unit, trial.share, self._seed)
            fitted = fit(
                training, schemas, [trial.method], recipe, unit=trial.unit, threshold=trial.threshold, seed=self._seed
            )
            predictor, cutoff = fitted, fitted.cutoffs[trial.method]
            if hasattr(fitted, "encoder"):
                parameters = fitted.encoder.network.num_parameters()
        fitted_at = time.process_time()
        test = test.with_columns(probability=predict(predictor, test, schemas, trial.method))
        outcome = Outcome(trial, test, cutoff, fitted_at - started, time.process_time() - fitted_at, parameters, recipe)
        self.outcomes[trial] = outcome
        if trial.model != JACCARD and self._folder:
            self._save(outcome, self._folder)
