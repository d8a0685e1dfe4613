from datetime import date, datetime

import pandas
import polars as pl
import pyarrow
import pytest

import tablekin as tk


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", " 2 ", "NA", ""], "number", [1, 2, None, None]),
        (["$1,250.50", "-$3", "(4.00)", "7-"], "number", [1250.5, -3, -4, -7]),
        (["1.234,50", "0,5", "-"], "number", [1234.5, 0.5, None]),
        (["12.5%", "100 %"], "number", [12.5, 100]),
        (["1e30", "2"], "number", [1e30, 2]),
        (["1.234.000", "1e30"], "number", [1234000, 1e30]),
        (["12,000,000,000,000,000,000", "5"], "number", [1.2e19, 5]),
        (["9" * 400, "5"], "code", ["9" * 400, "5"]),
        (["290,291,292,293,294,295,296,297"], "text", ["290,291,292,293,294,295,296,297"]),
        (["007", "12"], "code", ["007", "12"]),
        (["1790000000000000001", "5"], "code", ["1790000000000000001", "5"]),
        (["NA", "ZA", "FR"], "code", ["NA", "ZA", "FR"]),
        (["NA", "Zambia", "None"], "text", [None, "Zambia", "None"]),
        (["Yes", "no", "n/a"], "boolean", [True, False, None]),
        (["03/04/2023", "25/04/2023"], "date", [date(2023, 4, 3), date(2023, 4, 25)]),
        (["03/04/2023", "04/25/2023"], "date", [date(2023, 3, 4), date(2023, 4, 25)]),
        (["2014-7-1", "3 Apr 2023", "April 5th, 99"], "date", [date(2014, 7, 1), date(2023, 4, 3), date(1999, 4, 5)]),
        (
            ["2024-02-01T06:00:00+01:00", "1/13/24 2:30 PM"],
            "date",
            [datetime(2024, 2, 1, 5), datetime(2024, 1, 13, 14, 30)],
        ),
        (["2023-02-30", "2023-02-01"], "code", ["2023-02-30", "2023-02-01"]),
        (["", None], "empty", [None, None]),
    ],
)
def test_cells_become_values_of_one_kind(cells, kind, values):
    table = tk.read(pl.DataFrame({"c": cells}, schema={"c": pl.String}))
    assert (table.kinds["c"], table.frame["c"].to_list()) == (kind, values)


def test_a_guessed_date_order_is_noted():
    assert "guess" in tk.read(pl.DataFrame({"day": ["03/04/2023", "05/06/2023"]})).notes[0]


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pandas.DataFrame, pyarrow.table])
def test_frames_of_every_library_read_alike(make):
    columns = {"n": [1.5, None], "t": ["pear", None], "d": [datetime(2024, 1, 2), None], "b": [True, False]}
    table = tk.read(make(columns))
    assert table.kinds == {"n": "number", "t": "text", "d": "date", "b": "boolean"}
    assert table.frame.to_dict(as_series=False) == columns


@pytest.mark.parametrize(
    ("cells", "last", "note"),
    [
        (["1/1/2000", "2/1/2000", "3/1/2000"], date(2000, 3, 1), "month first"),
        (["1/1/2000", "1/2/2000", "1/3/2000"], date(2000, 3, 1), "day first"),
        (["980", "1,250"], 1250, "thousands mark, which is a guess"),
        (["980", "1.250"], 1.25, "decimal mark, which is a guess"),
        (["-", "unknown", "NA", "4"], 4, "2 of its cells"),
        (["25/04/2023", "26/04/2023", "04/25/2023"], "04/25/2023", "mix day-first and month-first"),
        ([*"123456789", "about 10"], "about 10", "only 9 of its 10 values are numbers"),
    ],
)
def test_a_doubtful_reading_names_its_cause(cells, last, note):
    table = tk.read(pl.DataFrame({"c": cells}))
    assert table.frame["c"][-1] == last
    assert note in table.notes[0]


@pytest.mark.parametrize("columns", [{"c": ["$1,250"]}, {"c": ["1,250"], "d": ["0.5"]}])
def test_a_number_that_other_evidence_settles_gets_no_note(columns):
    table = tk.read(pl.DataFrame(columns))
    assert (table.frame["c"][0], table.notes) == (1250, ())


def test_points_mark_thousands_when_only_small_numbers_lack_three_digits_after_one():
    numbers = [731, 892, *range(1010, 60_000, 1250)]
    cells = [f"{number:,}".replace(",", ".") for number in numbers]
    assert tk.read(pl.DataFrame({"n": cells})).frame["n"].to_list() == numbers
    assert tk.read(pl.DataFrame({"n": cells[2:]})).frame["n"][0] == 1.01
