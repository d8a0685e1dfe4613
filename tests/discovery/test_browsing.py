import random
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tablekin as tk
from tablekin.discovery.browsing.columns import compare
from tablekin.discovery.browsing.rows import Place
from tablekin.discovery.browsing.stacks import find_stacks
from tablekin.exploring import overviews
from tablekin.relations.columns import profile_input

TOWNS = ["Ithaca", "New York", "Albany", "Buffalo", "Utica", "Rome", "Troy", "Elmira", "Auburn", "Geneva", "Olean"]


@pytest.fixture
def lake(folder, write):
    write("towns.csv", {"town": TOWNS, "population": [31_417 + 1_013 * n for n in range(11)]})
    for year in (2025, 2026):
        write(f"sales/{year}.csv", {"town": TOWNS * 2, "qty": range(22), "unitPrice": [year / 7] * 22})
    (folder / "notes.csv").write_bytes("remark,author\ncafé près du théâtre,Zoé\nà bientôt,Noël\n".encode("cp1252"))
    (folder / "broken.parquet").write_bytes(b"not a table")
    return tk.Lake(folder)


def test_an_overview_has_tables_joins_stacks_and_troubles(lake):
    found = lake.overview()
    assert [(t.table, t.rows, t.columns, t.stack, t.joins) for t in found] == [
        ("notes.csv", 2, 2, None, 0),
        ("sales/2025.csv", 22, 3, "sales/*.csv", 1),
        ("sales/2026.csv", 22, 3, "sales/*.csv", 1),
        ("towns.csv", 11, 2, None, 2),
    ]
    assert [file.table for file in found.skipped] == ["broken.parquet"]
    assert [table.table for table in found.guessed] == ["notes.csv"]
    assert found.references == tuple(lake.keys())
    assert found.domains == tuple(lake.domains())
    assert found.to_dict()["stacks"][0]["rows"] == 44
    assert "4 tables, 10 columns, 57 rows, 2 joins, 1 stack" in repr(found)


def test_a_large_lake_says_that_its_joins_were_not_sought(lake, monkeypatch):
    monkeypatch.setattr(overviews, "MOST_JOINED", 3)
    assert not lake.overview().references
    assert "only on request" in lake.overview().notes[0]
    assert len(lake.overview(joins=True).references) == 2


def test_removed_tables_are_forgotten(lake, folder):
    assert lake.find("population")
    (folder / "towns.csv").unlink()
    lake.index()
    assert not lake.find("population")
    assert "towns.csv" not in [table.table for table in lake.overview()]


def test_an_empty_lake_has_nothing(folder):
    assert not tk.Lake(folder).find("town")
    assert "no readable tables" in repr(tk.Lake(folder).overview())


@pytest.mark.parametrize(
    ("text", "table", "place"),
    [
        ("SALES 2026", "sales/2026.csv", Place("name")),
        ("unit price", "sales/2025.csv", Place("column", "unitPrice")),
        ("popul", "towns.csv", Place("column", "population")),
        ("quantity", "sales/2025.csv", Place("column", "qty")),
        ("new york", "sales/2025.csv", Place("value", "town", "New York")),
        ("théâtre", "notes.csv", Place("value", "remark", "café près du théâtre")),
        ("31,417", "towns.csv", Place("value", "population", "31,417")),
    ],
)
def test_tables_are_found_by_name_column_or_value(lake, text, table, place):
    first = lake.find(text)[0]
    assert first.table == table
    assert place in first.places


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("lubeck", Place("value", "Größe der Städte", "Lübeck")),
        ("LODZ", Place("value", "Größe der Städte", "Łódź")),
        ("sao tome", Place("value", "Größe der Städte", "São Tomé and Príncipe")),
        ("Zürich", Place("value", "Größe der Städte", "Zurich")),
        ("stadte", Place("column", "Größe der Städte")),
        ("cafes", Place("name")),
        ("O'Brien", Place("value", "host", "Conan O'Brien")),
        ("McDonald", Place("value", "host", "Ronald McDonald")),
        ("mcdonald", Place("value", "host", "Ronald McDonald")),
        ("100% cafe", Place("value", "host", "100% café")),
    ],
)
def test_find_sees_past_accents_capitals_and_apostrophes(folder, write, text, place):
    towns, hosts = (
        ["Lübeck", "Łódź", "São Tomé and Príncipe", "Zurich"],
        ["Conan O'Brien", "Ronald McDonald", "100% café"],
    )
    write("cafés.csv", {"Größe der Städte": towns, "host": [*hosts, "x"], "バス": towns[:1] * 4})
    assert place in tk.Lake(folder).find(text)[0].places
    assert not tk.Lake(folder).find("パス")


def test_find_says_what_it_leaves_out(lake):
    assert "best 1 of 3 tables" in lake.find("Ithaca", k=1).notes[0]
    assert "too common" in lake.find("7").notes[0]
    assert not lake.find(".*")
    with pytest.raises(tk.UsageError, match="some text"):
        lake.find("  ")


def test_a_description_agrees_with_the_rows(example_lake):
    numbers = np.random.default_rng(0).normal(50, 10, 3000).round(1)
    days = [date(2024, 1, 1) + timedelta(n % 366) for n in range(3000)]
    frame = pl.DataFrame({"size": numbers, "day": days, "colour": ["red", "blue", "red", None] * 750})
    size, day, colour = example_lake.describe(frame)
    assert (float(size.low), float(size.high)) == (numbers.min(), numbers.max())
    assert float(size.median) == pytest.approx(np.median(numbers), abs=0.5)
    assert size.histogram == pytest.approx(np.histogram(numbers, 16)[0] / 3000, abs=1 / 60)
    assert (day.low, day.high) == ("2024-01-01", "2024-12-31")
    assert (colour.kind, colour.missing, colour.distinct, colour.common) == ("text", 0.25, 2, ("red", "blue"))


def test_a_long_tail_gets_a_log_scale(example_lake):
    (column,) = example_lake.describe(pl.DataFrame({"income": np.geomspace(1, 1e8, 500)}))
    assert column.scale == "log"
    assert column.histogram == pytest.approx([1 / 16] * 16, abs=1 / 60)


def test_a_table_of_the_lake_is_described_with_its_notes(lake):
    assert "UTF-8" in lake.describe("notes.csv").notes[0]
    with pytest.raises(tk.NotFoundError, match=r"towns\.csv"):
        lake.describe("town.csv")


@given(st.sets(st.sampled_from(TOWNS), min_size=1), st.sets(st.sampled_from(TOWNS), min_size=1))
def test_a_comparison_agrees_with_sets(left, right):
    found = compare(*(profile_input(pl.DataFrame({"town": sorted(side)}))[0].columns[0] for side in (left, right)))
    assert found.shared == len(left & right)
    for shown, whole in ((found.both, left & right), (found.left_only, left - right), (found.right_only, right - left)):
        assert set(shown) <= whole
        assert len(shown) == min(len(whole), 6)


def stacks_of(headers):
    return find_stacks(headers, dict.fromkeys(headers, 1))


def test_stacks_allow_for_spelling_order_and_an_added_column():
    headers = {
        "spend_jan.csv": ["Date", "Supplier Name", "Amount", "Area"],
        "spend_feb.csv": ["amount", "date", "supplier_name", "area", "vat"],
        "weather.csv": ["date", "area", "rain", "wind"],
        "bare1.csv": ["column_1", "column_2"],
        "bare2.csv": ["column_1", "column_2"],
    }
    (stack,) = stacks_of(headers)
    assert (stack.name, stack.columns) == ("spend_*.csv", ("amount", "date", "supplier_name", "area"))


@pytest.mark.parametrize(
    ("tables", "name"),
    [(["2025/fees.csv", "2026/fees_copy.csv"], "*fees*.csv"), (["a.csv", "b.csv"], "a.csv and others")],
)
def test_a_stack_is_named_for_what_its_tables_share(tables, name):
    assert stacks_of({table: ["town", "fee"] for table in tables})[0].name == name


def test_small_differences_do_not_chain_and_order_does_not_matter():
    headers = [(f"t{n:02}.csv", [f"name{at}" for at in range(n, n + 10)]) for n in range(40)]
    found = stacks_of(dict(headers))
    assert all(len(stack.columns) >= 6 for stack in found)
    assert len({stack.name for stack in found}) == len(found) > 5
    random.Random(0).shuffle(headers)
    assert stacks_of(dict(headers)) == found


def test_short_words_are_not_taken_for_their_neighbours_in_the_alphabet(folder, write):
    write("pets.csv", {"kind": ["big cat", "old hen"], "owner": ["Ann", "Bo"]})
    lake = tk.Lake(folder)
    assert [row.table for row in lake.find("cat")] == ["pets.csv"]
    assert [word for word in ("car", "cas", "cau", "cav", "hel", "hem", "heo", "hep") if lake.find(word)] == []
