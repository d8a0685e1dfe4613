"""Train both kinds of predictor, save them, and open them again."""

import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import tablekin as tk
from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction.schemas import ColumnType, Schema
from tablekin.correlation.rows import Method
from tablekin.learning.predictors import load_predictor

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
TUNING = {"epochs": 3, "learning_rate": 3e-3}
SCHEMA = Schema("new.csv", ("rent", "fee", "annual rent", "rank"))
PAIRS = Pairs(np.array([0, 0, 1]), np.array([2, 3, 3]))
BACK = Pairs(PAIRS.right, PAIRS.left)


def scores(figures, model, method="pearson"):
    return {figure.metric: figure.value for figure in figures if (figure.model, figure.method) == (model, method)}


def test_the_light_predictor_is_refitted_and_opens_without_torch(measured, train_extra, tmp_path):
    figures = tk.train_correlations(
        measured.with_columns(spearman=0.0), tmp_path / "model", method=["pearson", "spearman"], against_shipped=True
    )
    assert ({figure.method for figure in figures}, "too little to learn spearman" in figures.notes[0]) == (
        {"pearson"},
        True,
    )
    assert scores(figures, "light")["F1"] > 0.95
    assert scores(figures, "shipped")["pairs"] == scores(figures, "light")["pairs"] < len(measured) / 3
    code = "import sys, tablekin as tk; tk.predict(['a', 'b'], model='model'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    twins, *others = load_predictor(tmp_path / "model").probabilities(SCHEMA, PAIRS, Method.PEARSON)
    assert twins > 0.5 > max(others)


def test_nothing_to_learn_gets_a_message(measured, tmp_path):
    with pytest.raises(tk.UsageError, match="too little to learn spearman"):
        tk.train_correlations(measured.with_columns(spearman=0.0), tmp_path, method="spearman")


def test_the_command_trains_on_a_lake(run, folder, write, train_extra, tmp_path):
    chance = np.random.default_rng(0)
    for table in range(40):
        rent, fee = chance.normal(size=(2, 25))
        write(f"{table}.csv", {"rent": rent, "fee": fee, "annual rent": 12 * rent})
    status, printed, notes = run(f"tablekin train correlations {folder} -o {tmp_path}/model --method pearson")
    assert (status, "held-out fifth" in printed) == (0, True), notes
    best = tk.predict(["rent", "fee", "annual rent"], model=tmp_path / "model")[0]
    assert {best.left, best.right} == {"rent", "annual rent"}
    assert "not empty" in run(f"tablekin train correlations {folder} -o {tmp_path}/model")[2]


@pytest.mark.parametrize(
    ("card", "message"),
    [
        ({"format": 1, "task": "relations"}, "trained for relations"),
        ({"format": 2, "task": "correlations"}, "newer tablekin"),
        ({"format": 1, "task": "correlations"}, "Train it again"),
        ([], "holds no model"),
    ],
)
def test_a_wrong_folder_gets_a_message(tmp_path, card, message):
    (tmp_path / "tablekin-model.json").write_text(json.dumps(card))
    with pytest.raises(tk.TablekinError, match=message):
        load_predictor(tmp_path)


def test_an_encoder_is_calibrated_and_symmetric(measured, tiny_encoder, tmp_path):
    has_rent = pl.any_horizontal(pl.col("column1", "column2").str.ends_with("rent"))
    four_in_five = measured.with_columns(pearson=(has_rent & (pl.int_range(pl.len()).shuffle(0) % 5 > 0)).cast(float))
    tk.train_correlations(four_in_five, tmp_path, encoder=tiny_encoder, method="pearson", **TUNING)
    ask = load_predictor(tmp_path).probabilities
    assert ask(SCHEMA, PAIRS, Method.PEARSON) == pytest.approx([0.8, 0.8, 0], abs=0.1)
    assert ask(SCHEMA, PAIRS, Method.PEARSON) == pytest.approx(ask(SCHEMA, BACK, Method.PEARSON))


def test_one_encoder_learns_two_measures_and_a_direction(measured, tiny_encoder, tmp_path):
    pairs = measured.with_columns(
        pearson=pl.col("column1").str.ends_with("rent").cast(float),
        theil_1_given_2=pl.col("column1").str.ends_with("fee").cast(float),
        theil_2_given_1=pl.col("column2").str.ends_with("fee").cast(float),
    )
    figures = tk.train_correlations(pairs, tmp_path, encoder=tiny_encoder, method=["pearson", "theil"], **TUNING)
    assert min(scores(figures, str(tiny_encoder), method)["F1"] for method in ("pearson", "theil")) > 0.95
    ask = load_predictor(tmp_path).probabilities
    assert ask(SCHEMA, PAIRS, Method.THEIL)[2] > 0.5 > ask(SCHEMA, BACK, Method.THEIL)[2]
    assert len(ask(SCHEMA, PAIRS[np.zeros(3, bool)], Method.THEIL)) == 0
    with pytest.raises(tk.UsageError, match="trained for pearson and theil, not for spearman"):
        ask(SCHEMA, PAIRS, Method.SPEARMAN)


def test_an_encoder_reads_types_if_asked(measured, tiny_encoder, tmp_path):
    whole = pl.col("file").str.contains(r"[05]\.csv")
    kind = pl.when(whole).then(pl.lit("int64")).otherwise(pl.lit("float64"))
    pairs = measured.with_columns(type1=kind, type2=kind, pearson=whole.cast(float))
    tk.train_correlations(pairs, tmp_path, encoder=tiny_encoder, method="pearson", types=True, split="pair", **TUNING)
    integers, floats = (
        load_predictor(tmp_path).probabilities(Schema("", SCHEMA.names, (kind,) * 4), PAIRS, Method.PEARSON)
        for kind in (ColumnType.INTEGER, ColumnType.FLOAT)
    )
    assert integers.min() > 0.5 > floats.max()


def test_an_encoders_trial_is_kept_and_compared_on_the_same_pairs(measured, tiny_encoder, quick_fits, tmp_path):
    options = {"method": "pearson", "trials": tmp_path}
    first = tk.evaluate_correlations(measured, encoder=tiny_encoder, share=0.4, epochs=1, **options)
    again = tk.evaluate_correlations(measured, **options)
    assert scores(first, str(tiny_encoder)) == scores(again, str(tiny_encoder)) != {}
    tested = [f.value for f in again if (f.case, f.metric) == ("40% by pair", "pairs")]
    assert tested == [tested[0]] * 3


@pytest.mark.parametrize(
    "call",
    [
        lambda folder: tk.predict(["a", "b"], model=3),
        lambda folder: tk.train_correlations(folder, None),
        lambda folder: tk.train_correlations(folder, folder, encoder="any", learning_rate="fast"),
        lambda folder: tk.train_correlations(folder, folder, encoder=3),
        lambda folder: tk.label_correlations(folder, families=3),
        lambda folder: tk.evaluate_correlations(folder, plots=True),
        lambda folder: tk.evaluate_relations(None),
        lambda folder: tk.train_relations(folder, folder, seed=-1),
    ],
)
def test_arguments_of_the_wrong_kind_are_refused(call, tmp_path):
    with pytest.raises(tk.UsageError, match="must be"):
        call(tmp_path)
