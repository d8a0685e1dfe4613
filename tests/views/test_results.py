import csv
import dataclasses
import io

import pytest

import tablekin as tk
from tablekin.views.records import to_csv


def test_results_convert_to_plain_data(example_lake):
    hits = example_lake.search("city_safety.csv", k=2)
    tables = [hit.table for hit in hits]
    assert hits.to_polars()["table"].to_list() == hits.to_pandas()["table"].tolist() == tables
    assert type(hits.to_dicts()[0]["columns"][0]["relation"]) is str
    assert hits[:0].to_polars().columns == hits.to_polars().columns
    with pytest.raises(dataclasses.FrozenInstanceError):
        hits[0].score = 1


def test_near_copies_are_shown_together(example_lake):
    shown = repr(example_lake.search("2025/tuition.csv", k=2))
    assert "nearly identical: 2. 2026/tuition" in shown
    assert shown.count("housing_cost") == 2


def test_users_text_stays_text():
    names = ["<b>label</b>", "=1+1", "\x1b[2Jname"]
    matches = tk.match(names, names)
    assert "<b>" not in matches._repr_html_()
    assert "\x1b" not in repr(matches)
    assert list(csv.DictReader(io.StringIO(to_csv(matches.to_dicts(), tk.Match))))[1]["left"] == "'=1+1"
