"""Train a tiny encoder on a rule that it can learn in a few steps."""

import csv
import random

import pytest

import tablekin as tk

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
NOUNS = ["fee", "rent", "price", "rank", "salary", "budget"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_encoder):
    folder, chance = tmp_path_factory.mktemp("training"), random.Random(0)
    with (folder / "labels.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["left_table", "left_column", "right_table", "right_column", "relation"])
        for number in range(300):
            noun, is_narrower = chance.choice(NOUNS), number % 2
            rows.writerow(
                [
                    f"{number}.csv",
                    "annual " * is_narrower + noun,
                    "0.csv",
                    noun,
                    ["equivalent", "narrower"][is_narrower],
                ]
            )
    scores = tk.train_relations(
        folder / "labels.csv", folder / "model", encoder=tiny_encoder, epochs=12, learning_rate=5e-3
    )
    return folder, scores


def test_it_learns_and_is_scored_on_a_fifth(trained):
    assert (trained[1][-1].pairs, trained[1][-1].f1) == (60, 1)


def test_the_model_answers_in_match_explain_and_search(trained, folder, write):
    model = trained[0] / "model"
    (forward,), (backward,) = (
        tk.match(["annual rent"], ["rent"], model=model),
        tk.match(["rent"], ["annual rent"], model=model),
    )
    assert (forward.relation, backward.relation, forward.confidence) == ("narrower", "broader", backward.confidence)
    write("1.csv", {"annual fee": [1250, 900]})
    write("2.csv", {"fee": [1300, 700]})
    lake = tk.Lake(folder, model=model)
    assert "trained model" in lake.explain(("1.csv", "annual fee"), ("2.csv", "fee")).steps[-1]
    assert [match.relation for match in lake.search("2.csv")[0].columns] == ["broader"]


def test_a_model_is_never_overwritten(trained):
    with pytest.raises(tk.UsageError, match="not empty"):
        tk.train_relations(trained[0] / "labels.csv", trained[0] / "model")


def test_a_folder_that_is_no_model_gets_a_message(tiny_encoder):
    with pytest.raises(tk.StoreError, match="holds no model"):
        tk.match(["a"], ["b"], model=tiny_encoder)
