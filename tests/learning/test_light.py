"""What numpy answers from the stored parts is what torch and LightGBM answered when they were fitted."""

import runpy

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction.features import Encoded
from tablekin.correlation.prediction.light import LightPredictor
from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method
from tablekin.learning.examples import Example
from tablekin.learning.logistic import LEAST_SLOPE, fit_line, fit_logistic

WORDS = ["rent", "fee", "total", "year", "male", "female", "2020", "2021", "rate", "height", "id"]
PAIRS = Pairs(*np.triu_indices(12, 1))


@pytest.fixture(scope="module")
def tables():
    """Names that start alike are correlated, and so are the first and last columns of the first table alone."""
    chance, made = np.random.default_rng(0), []
    for number in range(30):
        names = tuple(" ".join(chance.choice(WORDS, 2)) for _ in range(12))
        labels = np.array([names[a].split()[0] == names[b].split()[0] for a, b in PAIRS.listed()])
        labels[10] |= number == 0
        made.append(Example(Schema("", names), PAIRS, labels, str(number)))
    return made


def test_networks_and_trees_answer_as_their_libraries_did(tables, train_extra):
    from tablekin.learning.light.design import design_of
    from tablekin.learning.light.networks import fit_networks
    from tablekin.learning.light.trees import fit_forest

    design, asked = design_of(tables[1:], Method.PEARSON, 0), design_of(tables[:1], Method.PEARSON, 0)
    columns = Encoded(tables[0].schema)
    compared = columns.compare(PAIRS)
    networks, by_torch = fit_networks(design, asked, 2, 0)
    assert networks.logits(networks.prepare(columns), PAIRS, compared) == pytest.approx(by_torch, abs=1e-4)
    forest, by_lightgbm = fit_forest(design, asked, 0)
    start = design.features.shape[1] - compared.shape[1]
    assert forest.logits(forest.prepare(columns), PAIRS, compared, start) == pytest.approx(by_lightgbm, abs=1e-4)
    assert min(by_torch.std(), by_lightgbm.std()) > 0.5


def test_a_fit_is_repeatable_learns_the_rule_and_survives_saving(tables, train_extra, tmp_path):
    from tablekin.learning.light.predictor import fit_light

    *known, new = tables
    fitted, again = (fit_light({Method.PEARSON: known}) for _ in range(2))
    again.save(tmp_path / "light.npz")
    found, loaded = (
        predictor.probabilities(new.schema, PAIRS, Method.PEARSON)
        for predictor in (fitted, LightPredictor.load(tmp_path / "light.npz"))
    )
    assert (found == loaded).all()
    assert found[new.labels].min() > found[~new.labels].max()


def test_a_logistic_fit_is_scikit_learns():
    random = np.random.default_rng(0)
    inputs, share = random.normal(size=(300, 3)), random.random(300)
    labels = inputs @ [2, -1, 0] + 1 > random.logistic(size=300)
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(inputs, labels, share)
    assert fit_logistic(inputs, labels, share=share) == pytest.approx(expected.coef_[0], abs=1e-3)
    plain = LogisticRegression(C=1e9, tol=1e-8).fit(inputs[:, :1], labels)
    assert fit_line(inputs[:, 0], labels, prior=0) == pytest.approx([*plain.coef_[0], *plain.intercept_], abs=1e-3)
    assert fit_line(inputs[:, 0], ~labels)[0] == pytest.approx(LEAST_SLOPE)


def test_the_rebuilding_script_learns_from_wide_tables_too(folder, write, examples, train_extra):
    script = runpy.run_path(str(examples.parent / "tools" / "build_predictor.py"))
    write("wide.csv", {f"c{n}": column for n, column in enumerate(np.random.default_rng(0).normal(size=(20, 30)))})
    write("MANIFEST.csv", {"file": ["wide.csv"], "family": ["one"]})
    made = script["examples"](script["measured"](folder, 10), script["measured"](folder, script["WIDEST"]))
    assert [(len(table.schema.names), len(table.pairs)) for table in made[Method.PEARSON]] == [(10, 45), (20, 90)]
