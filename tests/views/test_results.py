import csv
import dataclasses
import io

import polars as pl
import pytest

import tablekin as tk
from tablekin.views import matrices, text
from tablekin.views.records import to_csv
from tablekin.views.summary import Section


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


@pytest.mark.parametrize(("width", "lines"), [(60, 4), (120, 3)])
def test_a_long_name_stays_whole_and_the_columns_stay_in_line(monkeypatch, width, lines):
    monkeypatch.setenv("COLUMNS", str(width))
    long = "a-very-long_name." * 4
    section = Section(header=("table", "rows", "note"), rows=(("short", "#", "@"), (long, "#", f"@{long}")))
    shown = text.render([section]).splitlines()
    assert (len(shown), "\n".join(shown).count(long)) == (lines, 2)
    for mark, heading in (("#", "rows"), ("@", "note")):
        assert {line.index(mark) for line in shown if mark in line} == {shown[0].index(heading)}


def test_a_wide_matrix_is_folded_to_fit(monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    matrix = pl.DataFrame({name: [at / 10] * 9 for at, name in enumerate("abcdefghi")})
    lines = matrices.to_text(matrix).splitlines()
    assert max(map(len, lines)) <= 50
    values = [cell for line in lines if line.startswith("2. b") for cell in line.split()[2:]]
    assert list(map(float, values)) == list(matrix.row(1))


def test_users_text_stays_text():
    names = ["<b>label</b>", "=1+1", "\x1b[2Jname"]
    matches = tk.match(names, names)
    assert "<b>" not in matches._repr_html_()
    assert "\x1b" not in repr(matches)
    assert list(csv.DictReader(io.StringIO(to_csv(matches.to_dicts(), tk.Match))))[1]["left"] == "'=1+1"
