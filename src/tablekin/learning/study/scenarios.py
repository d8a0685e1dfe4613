"""The paper's sections 5, 6 and 8 and its Figure 12: one thing about a trial is varied at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from tablekin.learning.splits import Unit
from tablekin.learning.study.figures import Figure, Part, scored
from tablekin.learning.study.trials import FULL_SHARE, JACCARD, Outcome, Trial

# The cases of each part, by how they differ from the paper's default trial.
SCENARIOS: dict[Part, dict[str, dict[str, Any]]] = {
    Part.SPLITS: {f"by {unit}": {"unit": unit} for unit in Unit},
    Part.SHARES: {f"{share:.0%}": {"share": share} for share in (0.05, 0.2, FULL_SHARE)},
    Part.THRESHOLDS: {f"{threshold}": {"threshold": threshold} for threshold in (0.8, 0.9, 0.95, 0.99)},
    Part.TYPES_GIVEN: {
        f"by {unit}, {'with' if types else 'no'} types": {"unit": unit, "types": types}
        for unit in (Unit.PAIR, Unit.FAMILY)
        for types in (False, True)
    },
}


def is_default(trial: Trial) -> bool:
    return trial == Trial(trial.model, trial.method)


def variants(default: Trial) -> list[Trial]:
    """Every trial of the study for one model and measure. Jaccard learns nothing, and sees no types."""
    parts = (Part.SPLITS, Part.THRESHOLDS) if default.model == JACCARD else SCENARIOS
    return list(dict.fromkeys(replace(default, **change) for part in parts for change in SCENARIOS[part].values()))


def setting_of(trial: Trial) -> str:
    return f"{trial.share:.0%} by {trial.unit}{', with types' * trial.types}"


def compare_models(outcomes: Mapping[Trial, Outcome]) -> Iterator[Figure]:
    """The default setting, and each other one in which an encoder was tried."""
    settings = {replace(trial, model="") for trial, found in outcomes.items() if found.recipe or is_default(trial)}
    compared = [t for t in outcomes if replace(t, model="") in settings and t.threshold == Trial("").threshold]
    for trial in sorted(compared, key=lambda t: (list(Unit).index(t.unit), t.types, -t.share)):
        yield from scored(Part.MODELS, setting_of(trial), outcomes[trial])


def compare_scenarios(outcomes: Mapping[Trial, Outcome]) -> Iterator[Figure]:
    for part, cases in SCENARIOS.items():
        for default in filter(is_default, outcomes):
            planned = {case: replace(default, **change) for case, change in cases.items()}
            done = {case: outcomes[trial] for case, trial in planned.items() if trial in outcomes}
            if default.model == JACCARD and part in (Part.SHARES, Part.TYPES_GIVEN):
                continue
            if part is Part.SHARES and len(done) > 1:
                # With no training, the best that can be done for F1 is to call every pair correlated.
                untrained = outcomes[default].test.with_columns(probability=pl.lit(1.0))
                yield from scored(part, "none", outcomes[default], untrained)
            for case, outcome in done.items() if len(done) > 1 else ():
                yield from scored(part, case, outcome)
