"""Each case stands for a kind of fault that users have met in other tools. `expected.json` has the right answers."""

import json
import math
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from scipy import stats

import tablekin as tk

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text("utf-8"))["cases"]


def each(key):
    return [pytest.param(case, item, id=case["id"]) for case in CASES for item in case.get(key, ())]


def comparable(value, column):
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    return json.loads(value) if column.get("nested_list") else value


@pytest.mark.parametrize(("case", "expected"), each("tables"))
def test_a_table_reads_as_stated(case, expected):
    table = tk.read(FOLDER / expected["file"], sheet=expected.get("sheet"))
    assert table.frame.shape == (expected["row_count"], len(expected["columns"]))
    if "header_row" in expected:
        assert (table.layout.header_row, table.layout.separator) == (expected["header_row"], expected.get("delimiter"))
    names = [column["name"] for column in expected["columns"]]
    for found, column in zip(table.frame, expected["columns"], strict=True):
        if column["name"] and names.count(column["name"]) == 1:
            assert found.name == column["name"]
        assert table.kinds[found.name] in (column["kind"], *column.get("also_ok", ()))
        assert (found.null_count(), found.drop_nulls().n_unique()) == (column["nulls"], column["distinct"])
        assert {row: comparable(found[int(row)], column) for row in column["values"]} == column["values"]
        if "finite_sum" in column:
            assert found.filter(found.is_finite()).sum() == pytest.approx(column["finite_sum"], rel=1e-12, abs=1e-6)


def entropy(frame):
    return stats.entropy(frame.group_by(frame.columns).len()["len"])


@pytest.mark.parametrize(("case", "expected"), each("statistics"))
def test_the_values_read_give_the_stated_statistics(case, expected):
    names = [expected[key] for key in ("x", "y", "target", "given") if key in expected]
    pair = tk.read(FOLDER / case["tables"][0]["file"]).frame.select(names).drop_nulls()
    if expected.get("rows") == "finite":
        pair = pair.filter(pl.all_horizontal(pl.all().is_finite()))
    assert pair.height == expected["n"]
    if expected["value"] == "undefined":
        assert any(column.n_unique() < 2 or (column.dtype.is_float() and column.is_infinite().any()) for column in pair)
        return
    if expected["method"] == "theils_u":
        target, given = (entropy(pair.select(name)) for name in names)
        value = (target + given - entropy(pair)) / target
    else:
        value = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}[expected["method"]](*pair).statistic
    assert value == pytest.approx(expected["value"], abs=expected["tolerance"])


@pytest.mark.parametrize(("case", "expected"), each("joins"))
def test_keys_join_as_stated(case, expected):
    left, right = (
        tk.read(FOLDER / name).frame[column].drop_nulls().to_list()
        for name, column in (expected["left"], expected["right"])
    )
    assert len(set(left) & set(right)) == expected["shared_distinct"]
    assert sum(map(right.count, left)) == expected["inner_join_rows"]


def test_the_lake_of_all_cases_has_exactly_their_tables():
    expected = {
        table["file"] + (f"#{table['sheet']}" if "sheet" in table else ""): (table["row_count"], len(table["columns"]))
        for case in CASES
        for table in case["tables"]
    }
    report = tk.Lake(FOLDER).index()
    assert {row.table: (row.rows, row.columns) for row in report if row.table != "expected.json"} == expected


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("11_title_total_footnotes.csv", ["Provisional figures", "Total, 9604", "Source: invented"]),
        ("15_day_month_order.csv", ["'checked'", "guess"]),
        ("08_windows_1252.csv", ["cp1252"]),
        ("24_workbook.xlsx", ["'Plants'"]),
    ],
)
def test_what_was_left_out_or_guessed_is_noted(file, words):
    notes = " ".join(tk.read(FOLDER / file).notes)
    assert [word for word in words if word not in notes] == []
