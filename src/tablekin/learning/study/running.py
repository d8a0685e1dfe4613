"""Run the trials that the study needs, and turn them into figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tablekin.correlation.prediction.schemas import PREDICTED_METHODS
from tablekin.correlation.rows import Method
from tablekin.learning.examples import THRESHOLD
from tablekin.learning.fitting import TooFewPairsError
from tablekin.learning.recipe import Recipe
from tablekin.learning.splits import Unit
from tablekin.learning.study.breakdowns import break_down
from tablekin.learning.study.curves import budget_curves, confidence_curve
from tablekin.learning.study.figures import Figure, Part
from tablekin.learning.study.hypotheses import verdicts
from tablekin.learning.study.scenarios import compare_models, compare_scenarios, is_default, setting_of, variants
from tablekin.learning.study.trials import FULL_SHARE, JACCARD, LIGHT, Outcome, Trial, Trials
from tablekin.relations.wording import counted


def _plan(trials: Trials, methods: Sequence[Method], encoders: Mapping[Trial, Recipe]) -> list[Trial]:
    """Whatever setting an encoder was tried in, now or earlier, the other two models are tried in too."""
    slow = [trial for trial in (*encoders, *trials.outcomes) if trial.method in methods and trial.model != LIGHT]
    quick = []
    for model in (JACCARD, LIGHT):
        quick += [trial for method in methods for trial in variants(Trial(model, method))]
        quick += [replace(trial, model=model) for trial in slow]
    return list(dict.fromkeys(quick + slow))


def figures_of(outcomes: Mapping[Trial, Outcome]) -> list[Figure]:
    figures = [*compare_models(outcomes), *compare_scenarios(outcomes)]
    for trial, outcome in outcomes.items():
        if is_default(trial) and trial.model != JACCARD:
            figures += break_down(outcome)
        # Curves are for whole tables that the model never saw.
        if trial.unit is not Unit.PAIR and (trial.share, trial.threshold) == (FULL_SHARE, THRESHOLD):
            figures += [*confidence_curve(outcome), *budget_curves(outcome)]
    figures.sort(key=lambda figure: (list(Part).index(figure.part), PREDICTED_METHODS.index(figure.method)))
    return figures + verdicts(figures)


def run_study(
    trials: Trials, methods: Sequence[Method], encoders: Mapping[Trial, Recipe], progress: Callable[[int, int], None]
) -> tuple[list[Figure], list[str]]:
    planned, outcomes, refused = _plan(trials, methods, encoders), {}, {}
    # Encoders first, so that a misspelt name is known at once.
    for done, trial in enumerate(sorted(planned, key=lambda trial: trial not in encoders)):
        progress(done, len(planned))
        kept = trials.outcomes.get(trial)
        try:
            if kept is None or encoders.get(trial, kept.recipe) != kept.recipe:
                trials.run(trial, encoders.get(trial))
            outcomes[trial] = trials.outcomes[trial]
        except TooFewPairsError as error:
            refused[trial] = error
    if all(trial.model == JACCARD for trial in outcomes):
        raise next(error for trial, error in refused.items() if trial.model != JACCARD)
    notes = [f"Left out {t.model} at {setting_of(t)}. {error}" for t, error in refused.items() if t in encoders]
    if quick := [trial for trial in refused if trial not in encoders]:
        notes.append(f"Left out {counted(len(quick), 'trial')} with too few correlated or uncorrelated pairs.")
    return figures_of({trial: outcomes[trial] for trial in planned if trial in outcomes}), notes
