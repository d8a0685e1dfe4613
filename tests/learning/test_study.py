"""The study's metrics, curves and verdicts."""

import json
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import tablekin as tk
from tablekin.correlation.rows import Method
from tablekin.learning.metrics import best_cutoff, calibration_error
from tablekin.learning.splits import Unit
from tablekin.learning.study.breakdowns import word_ratio
from tablekin.learning.study.curves import budget_curves, gathered
from tablekin.learning.study.figures import FIVE, Figure, Part, metrics_of
from tablekin.learning.study.hypotheses import verdicts
from tablekin.learning.study.trials import Outcome, Trial, Trials

answers = st.lists(st.tuples(st.booleans(), st.sampled_from([0.0, 0.2, 0.5, 0.7, 1.0])), max_size=30).map(
    lambda rows: [np.array(side) for side in zip((True, 0.7), (False, 0.2), *rows, strict=True)]
)


@given(answers)
def test_metrics_agree_with_scikit_learn(case):
    truth, chances = case
    found = metrics_of(pl.DataFrame({"label": truth, "probability": chances}), 0.5)
    peers = metrics.f1_score, metrics.precision_score, metrics.recall_score, metrics.accuracy_score
    wanted = [peer(truth, chances >= 0.5) for peer in (*peers, metrics.matthews_corrcoef)]
    assert [found[name] for name in FIVE] == pytest.approx(wanted)
    assert found["AP"] == pytest.approx(metrics.average_precision_score(truth, chances))
    best = max(metrics.f1_score(truth, chances >= cutoff) for cutoff in set(chances))
    assert metrics.f1_score(truth, chances >= best_cutoff(truth, chances)) == pytest.approx(best)


def test_calibration_error_weighs_bins_by_size():
    truth, chances = np.array([True, False, False, False, True]), np.array([0.25, 0.25, 0.25, 0.25, 0.5])
    assert calibration_error(truth, chances) == pytest.approx(0.5 / 5)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0.0, 0.5, 1.0])), min_size=1, max_size=5))
def test_ties_count_as_the_mean_over_all_orders(rows):
    orders = [sorted(order, key=lambda row: -row[1]) for order in permutations(rows)]
    wanted = np.mean([np.cumsum([truth for truth, _ in order]) for order in orders], axis=0)
    truth, scores = map(np.array, zip(*rows, strict=True))
    assert gathered(truth, scores, np.arange(1, len(rows) + 1) / len(rows)) == pytest.approx(wanted)


def test_the_budget_curve_is_over_large_tables_with_a_correlated_pair():
    tables = {"first": [1] + [0] * 15, "last": [0] * 13 + [1] * 3, "none": [0] * 16, "small": [1, 0, 0, 0]}
    rows = [(file, bool(truth), -at) for file, labels in tables.items() for at, truth in enumerate(labels)]
    test = pl.DataFrame(rows, ["file", "label", "probability"], orient="row")
    found = {f.case: f.value for f in budget_curves(Outcome(Trial("light"), test, 0.5)) if f.metric == "25%"}
    assert list(found.values()) == pytest.approx([1 / 2, 1 / 4, 2 / 3])


def test_word_ratio():
    assert word_ratio("Number of_wins", "xqz.2") == 3 / 5


@pytest.mark.parametrize("unit", list(Unit))
def test_no_test_label_reaches_the_fit(measured, quick_fits, unit):
    trials, trial = Trials(measured, 0), Trial("light", Method.THEIL, unit)
    trials.run(trial)
    test = trials.outcomes[trial].test
    learned = {(example.schema.table, *pair) for example in quick_fits for pair in example.pairs.listed()}
    assert len(learned) == 2 * (len(measured) - len(test))
    assert not learned & {*test.select("file", "position1", "position2").rows()}
    assert bool({example.family for example in quick_fits} & {*test["family"]}) == (unit is not Unit.FAMILY)


def figures(part, model, case, f1, **others):
    values = {**dict.fromkeys(FIVE, f1), "correlated": 50, **{k.replace("_", " "): v for k, v in others.items()}}
    return [Figure(part, Method.PEARSON, model, case, name, value) for name, value in values.items()]


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ({"f1": 0.7}, "holds"),
        ({"f1": 0.7, "recall": 0.5}, "mostly holds"),
        ({"f1": 0.605}, "does not hold"),
        ({"f1": 0.7, "correlated": 5}, "untested"),
    ],
)
def test_a_verdict_follows_the_figures(more, verdict):
    known = figures(Part.MODELS, "jaccard", "main", 0.2) + figures(Part.MODELS, "light", "main", 0.7)
    known += figures(Part.SHARES, "light", "20%", 0.6) + figures(Part.SHARES, "light", "80%", **more)
    assert [found.metric for found in verdicts(known)][:4] == ["holds", "untested", "untested", verdict]


@pytest.mark.parametrize(("large", "verdict"), [(0.7, "holds"), (0.5, "does not hold")])
def test_verdicts_on_size(large, verdict):
    known = figures(Part.MODELS, "jaccard", "main", 0.2)
    known += figures(Part.MODELS, "small", "main", 0.6, parameters=1, fit_seconds=1)
    known += figures(Part.MODELS, "large", "main", large, parameters=9, fit_seconds=9)
    assert [found.metric for found in verdicts(known) if found.model == "encoders"] == [verdict] * 2


def test_the_whole_study(measured, quick_fits, run, tmp_path):
    measured.write_parquet(tmp_path / "pairs.parquet")
    status, printed, notes = run(
        f"tablekin evaluate correlations {tmp_path}/pairs.parquet --method spearman --plots {tmp_path}/p --format json"
    )
    assert status == 0, notes
    rows = json.loads(printed)
    value = {(row["part"], row["model"], row["case"], row["metric"]): row["value"] for row in rows}
    assert {row["part"] for row in rows} == set(Part) - {Part.HELD_OUT}
    assert value["splits", "light", "by family", "F1"] > 0.95
    # Two twins share half their tokens, and the two `annual` names a third.
    assert value["splits", "jaccard", "by family", "F1"] == 1
    assert value["found against budget", "perfect order", "by family, 15+ pairs", "10%"] == pytest.approx(0.75)
    assert len({row["case"] for row in rows if row["part"] == "hypotheses"}) == 10
    assert [path.read_bytes()[1:4] for path in (tmp_path / "p").iterdir()] == [b"PNG"] * 11


def test_the_summary_is_short_and_a_second_study_fits_nothing(measured, quick_fits, tmp_path):
    first = tk.evaluate_correlations(measured, method="theil", trials=tmp_path)
    quick_fits.clear()
    again = tk.evaluate_correlations(measured, method="theil", trials=tmp_path)
    assert not quick_fits
    assert [f for f in first if f.model == "light"] == [f for f in again if f.model == "light"]
    short, full = ({section.heading for section in again.summary(full)} for full in (False, True))
    assert {"theil: splits", "Hypothesis 10. Types as input help"} <= short
    assert "theil: thresholds" in full - short
    assert not Trials(measured, 1, tmp_path).outcomes and not Trials(measured[1:], 0, tmp_path).outcomes
    next(tmp_path.iterdir()).write_bytes(b"torn")
    with pytest.raises(tk.StoreError, match="Delete it"):
        tk.evaluate_correlations(measured, trials=tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "auto"}, "pearson, spearman, theil"),
        ({"split": "row"}, "pair, table, family"),
        ({"share": 0.9, "encoder": "any"}, "a fifth is for testing"),
        ({"share": 0.2}, "for an encoder"),
        ({"seed": -1}, "seed"),
        ({"encoder": "light"}, "always in the study"),
    ],
)
def test_bad_options_get_a_message(measured, options, message):
    with pytest.raises(tk.UsageError, match=message):
        tk.evaluate_correlations(measured, **options)


def test_too_few_pairs_get_a_message(measured):
    with pytest.raises(tk.UsageError, match="Give more tables"):
        tk.evaluate_correlations(measured.head(30))
