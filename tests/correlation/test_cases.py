"""Small files that each hold one trap, with statistics that scipy computed."""

import json
from pathlib import Path

import pytest

import tablekin as tk

CASES = Path(__file__).parent / "cases"
# Pearson's coefficient leaves infinite values out, and Spearman's ranks them.
ROWS_USED = {"pearson": "finite", "spearman": "all"}
STATISTICS = [
    pytest.param(file, statistic, id=f"{file[:2]}-{number}")
    for file, statistics in json.loads((CASES / "expected.json").read_text()).items()
    for number, statistic in enumerate(statistics)
    if "rows" not in statistic or statistic["rows"] == ROWS_USED[statistic["method"]]
]


@pytest.mark.parametrize(("file", "expected"), STATISTICS)
def test_statistics(file, expected):
    pair = (expected["x"], expected["y"]) if "x" in expected else (expected["target"], expected["given"])
    found = tk.correlate(CASES / file, expected["method"].removesuffix("s_u"), threshold=0)
    (row,) = (row for row in found if (row.left, row.right) == pair)
    assert row.rows == expected["n"]
    if expected["value"] == "undefined":
        assert (row.status, row.value, row.p_value) == ("undefined", None, None)
        assert row.note == expected["why"].replace("has zero entropy, so the ratio is 0/0", "is constant")
    else:
        assert row.status == "exact"
        assert row.value == pytest.approx(expected["value"], abs=1e-9)
    if "trivial" in expected:
        assert (row.strength, row.significant) == (0, False)
        assert "unique in every row" in row.note


def test_an_id_is_no_finding():
    found = tk.correlate(CASES / "23_theils_u.csv")
    assert [(row.left, row.right, row.note) for row in found] == [("region", "town", "town determines region")]
    assert found.notes[1] == 'Unique in every row, so it determines every other column, which means nothing: "ticket".'


def test_infinite_values_are_reported():
    assert tk.correlate(CASES / "19_infinities.csv")[0].note == "3 infinite values left out"


def test_undefined_pairs_are_counted_and_explained():
    found = tk.correlate(CASES / "18_constant_all_null.csv", "pearson")
    assert (len(found), found.left_out, found.reasons) == (0, 15, {"undefined": 11, "below the threshold": 4})
    assert 'Constant, so undefined: "rate".' in found.notes
    assert 'Empty, so undefined: "unused".' in found.notes
