import random

import pytest
from sklearn.metrics import precision_recall_fscore_support

import tablekin as tk
from tablekin.learning.labels import read_labels
from tablekin.learning.scores import by_class


def test_scores_are_scikit_learns():
    chance = random.Random(0)
    truth, answers = (chance.choices(list(tk.Relation), k=200) for _ in range(2))
    expected = precision_recall_fscore_support(truth, answers, labels=list(tk.Relation))
    found = [(score.precision, score.recall, score.f1, score.pairs) for score in by_class("", truth, answers)[:-1]]
    assert found == [pytest.approx(row) for row in zip(*expected, strict=True)]


@pytest.mark.parametrize("rules", ["default", "paper"])
def test_the_evaluation_counts_what_explain_says(examples, rules):
    lake, labels = tk.Lake(examples / "lake", rules=rules), read_labels([examples / "labels.csv"])
    answers = [lake.explain((one.left.table, one.left.column), (one.right.table, one.right.column)) for one in labels]
    scores = tk.evaluate_relations(examples / "labels.csv", examples / "lake", rules=rules)
    right = sum(a.count for s in scores if s.study == "all pairs" for a in s.answers if a.relation == s.label)
    assert right == sum(answer.relation is label.relation for answer, label in zip(answers, labels, strict=True))
    studies = {"all pairs", "related against unrelated", "pairs that search retrieves", "names only", "values only"}
    assert {score.study for score in scores} == studies


def test_the_papers_rules_let_values_only_veto(examples):
    pair = ("university_rankings.csv", "Name"), ("graduate_employability.csv", "University")
    assert tk.Lake(examples / "lake", rules="paper").explain(*pair).relation == "independent"
    assert tk.relate("salary", "income", rules="paper").relation == "independent"
    assert tk.relate("Regional University Rank", "University Rank", rules="paper").relation == "narrower"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "has no left_table"),
        (
            "left_table;left_column;right_table;right_column;Relation\na;b;c;d;same\n",
            "row 1: 'same' is not a relation",
        ),
        ("left_table,left_column,right_table,right_column,relation\n", "no labelled pairs"),
    ],
)
def test_faulty_labels_get_a_message(tmp_path, text, message):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(tk.TablekinError, match=message):
        tk.evaluate_relations(tmp_path / "labels.csv")
