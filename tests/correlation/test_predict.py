"""Predictions from names alone, by the shipped predictor."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tablekin as tk
from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction import light
from tablekin.correlation.prediction.schemas import PREDICTED_METHODS, Schema
from tablekin.correlation.rows import Method

SHOP = ["store", "city", "revenue_2023", "revenue_2024", "latitude", "rating"]


def chances(rows):
    return {(row.left, row.right): row.probability for row in rows}


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_two_years_of_one_figure_come_first(method):
    best, *others = found = tk.predict(SHOP, method)
    assert (best.left, best.right, len(found)) == ("revenue_2023", "revenue_2024", 15)
    assert best.probability > 3 * max(row.probability for row in others)


def test_theil_has_a_direction():
    found = chances(tk.predict(["customer_id", "name", "sex", "city"], "theil"))
    assert len(found) == 12
    assert found["sex", "customer_id"] > 3 * found["customer_id", "sex"]


def test_names_of_text_are_unlikely_to_be_correlated_as_numbers():
    found = chances(tk.predict(["home_team_name", "away_team_name", "home_team_revenue", "away_team_revenue"]))
    assert found["home_team_name", "away_team_name"] < found["home_team_revenue", "away_team_revenue"] / 3


def test_every_kind_of_input_gives_one_answer(write):
    types = {"city": str, "men": int, "women": int, "area": float}
    path = write("t.csv", {"city": ["Oslo", "Rome"], "men": [1, 5], "women": [2, 7], "area": [1.5, 2.5]})
    script = "CREATE TABLE t (city text, men int, women bigint, area double precision);"
    expected = tk.predict(types)
    assert len(expected) == 3
    assert '"city"' in expected.notes[0]
    for source in (path, script, tk.read(path).frame, path.parent):
        assert chances(tk.predict(source)) == chances(expected)


def test_a_column_and_a_threshold_only_filter():
    everything = chances(tk.predict(SHOP))
    held = tk.predict(SHOP, column="revenue_2024")
    assert [row.left for row in held] == ["revenue_2024"] * 5
    assert held[0].probability == pytest.approx(everything["revenue_2023", "revenue_2024"], rel=1e-4)
    kept = tk.predict(SHOP, threshold=0.1)
    assert chances(kept) == {pair: chance for pair, chance in everything.items() if chance >= 0.1}
    assert f"{15 - len(kept)} pairs below" in kept.notes[0]


@given(st.lists(st.text(max_size=12), min_size=1, max_size=25), st.sampled_from(PREDICTED_METHODS))
def test_any_names_get_chances_whichever_pairs_are_asked(names, method):
    schema, pairs = Schema("", tuple(names)), Pairs(*np.triu_indices(len(names), 1))
    found = light.shipped().probabilities(schema, pairs, method)
    assert ((found >= 0) & (found <= 1)).all()
    odd = np.arange(len(pairs)) % 2 == 1
    assert light.shipped().probabilities(schema, pairs[odd], method) == pytest.approx(found[odd], abs=1e-4)
    if method is not Method.THEIL:
        assert (light.shipped().probabilities(schema, Pairs(pairs.right, pairs.left), method) == found).all()


def test_one_column_has_no_pairs():
    assert "No pairs" in repr(tk.predict(["alone"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "eta"}, "method must be one of"),
        ({"threshold": 2}, "from 0 to 1"),
        ({"column": "ratings"}, "Did you mean 'rating'"),
        ({"model": "nowhere"}, "holds no model"),
        ({"names": [f"c{n}" for n in range(4000)]}, "7,998,000 pairs"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(tk.TablekinError, match=message):
        tk.predict(**{"names": SHOP} | arguments)


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(light.SHIPPED.read_bytes()[:5000])
    np.savez(tmp_path / "new.npz", format=light.FORMAT + 1)
    for name, message in (("cut.npz", "not a whole"), ("new.npz", "newer tablekin")):
        with pytest.raises(tk.StoreError, match=message):
            light.LightPredictor.load(tmp_path / name)


def test_the_command_says_that_nothing_was_measured(run):
    line = f"tablekin correlate --names-only --columns {','.join(SHOP)}"
    assert "not measured" in run(line)[1]
    assert json.loads(run(f"{line} --format json")[1]) == tk.predict(SHOP).to_dicts()


def test_it_needs_no_learning_library():
    code = "import sys, tablekin; tablekin.predict(['a', 'b']); assert not {'torch', 'lightgbm'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
