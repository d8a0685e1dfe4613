"""Which tables give an assembly its rows."""

import random
from datetime import date, timedelta

import polars as pl
import pytest

import tablekin as tk

TOWNS = "Ashford Bexley Corby Dover Epsom Frome Goole Hythe Ilkley Jarrow Kendal Leek".split()  # noqa: SIM905
PEOPLE = [71_003 + 1_117 * n for n in range(12)]
RAIN = [round(610.25 + 13.37 * n, 2) for n in range(12)]


@pytest.fixture
def months(write):
    """Two months whose columns are reordered, respelled and added to."""
    chance, depots = random.Random(0), [f"{name}ford" for name in ("Elder", "Fallow", "Corran", "Bracken", "Dunnet")]

    def rows(month, count):
        days = (date(2024, month, 1) + timedelta(day) for day in range(count))
        return [(day, chance.choice(depots), round(chance.uniform(30, 400), 1)) for day in days]

    january, february, crews = rows(1, 25), rows(2, 22), chance.choices(["red", "blue"], k=22)
    write("january.csv", dict(zip(["collected_on", "depot", "weight_kg"], zip(*january, strict=True), strict=True)))
    days, places, weights = zip(*february, strict=True)
    write("february.csv", {"Weight (kg)": weights, "Crew": crews, "Collected On": days, "Depot": places})
    return january, february, crews


def test_months_stack_by_meaning_not_by_position(assemble, months):
    result = assemble("january.csv")
    assert result.frame.rows() == months[0] + months[1]
    assert result.plan.steps[0].columns == {
        "collected_on": "Collected On",
        "depot": "Depot",
        "weight_kg": "Weight (kg)",
    }


def test_a_column_that_one_month_lacks_is_empty_there(assemble, months):
    january, february, crews = months
    result = assemble(["collected_on", "depot", "weight_kg", "crew"])
    expected = [(*row, None) for row in january] + [(*row, crew) for row, crew in zip(february, crews, strict=True)]
    assert sorted(result.frame.rows()) == expected
    assert (result[3].filled, result[3].coverage) == (22, 22 / 47)


def test_a_copy_adds_no_rows_and_repeated_rows_stay(assemble, write):
    sales = {"shop": TOWNS[:3] * 4, "product": ["tea", "jam"] * 6, "units sold": [1, 2] * 6}
    write("sales.csv", sales)
    write("sales_copy.csv", sales)
    assert sorted(assemble(list(sales)).frame.rows()) == sorted(zip(*sales.values(), strict=True))


def test_a_long_series_of_files_is_stacked_whole(assemble, write):
    for week in range(45):
        write(f"week_{week}.csv", {"town": TOWNS[:4], "rainfall": [rain + week for rain in RAIN[:4]]})
    assert assemble(["town", "rainfall"]).frame.height == 45 * 4


@pytest.mark.parametrize("seed", range(6))
def test_a_table_cut_by_rows_and_columns_is_restored(assemble, write, seed):
    chance = random.Random(seed)
    rows = [(town, year) for town in TOWNS for year in range(2015, 2021)]
    measures = ["population", "rainfall", "median income", "unemployment rate"]
    whole = pl.DataFrame(rows, ["town", "year"], orient="row").with_columns(
        pl.Series(name, [round(chance.uniform(1, 9) * 10**at, 2) for _ in rows]) for at, name in enumerate(measures)
    )
    whole = whole.sample(fraction=1, shuffle=True, seed=seed) if seed % 2 else whole.sort("year")
    for run, part in enumerate(whole.iter_slices(24)):
        chance.shuffle(measures)
        for group in (0, 1):
            style = chance.choice([str.upper, str.title, lambda name: name.replace(" ", "_")])
            write(f"{run}{group}.csv", {style(name): part[name] for name in ["year", *measures[group::2], "town"]})
    result = assemble(whole.sample(4, seed=seed) if seed < 3 else whole.columns)
    assert sorted(result.frame.rows()) == sorted(whole.rows())


def test_rows_are_added_to_a_question_on_request(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE})
    target = pl.DataFrame({"town": TOWNS[:4], "population": [None] * 4})
    assert assemble(target).frame.height == 4
    assert assemble(target, add_rows=True).frame.rows() == list(zip(TOWNS, PEOPLE, strict=True))


def test_a_lookup_table_adds_no_rows(assemble, write):
    write("schools.csv", {"school": [f"{town} Academy" for town in TOWNS[:8]], "town": TOWNS[:8], "pupils": range(8)})
    write("weather.csv", {"town": TOWNS, "rainfall": RAIN})
    result = assemble(["school", "town", "rainfall"])
    assert result.frame["rainfall"].to_list() == RAIN[:8]


def test_a_table_that_has_only_the_key_does_not_give_the_rows(folder, write):
    write("a_lean.csv", {"town": TOWNS[:-1], "lean": range(1, len(TOWNS))})
    write("income.csv", {"town": TOWNS, "income": range(500, 500 + len(TOWNS))} | {f"x{n}": TOWNS for n in range(5)})
    write("rents.csv", {"town": TOWNS, "rent": range(70, 70 + len(TOWNS))})
    steps = tk.Lake(folder).assemble(["town", "income", "rent"]).steps
    assert {step.table for step in steps} == {"income.csv", "rents.csv"}


def test_rows_come_from_the_table_that_the_target_tells_apart(assemble, write):
    chance = random.Random(0)
    others = {name: [chance.random() for _ in range(60)] for name in ("latitude", "longitude", "speed", "damage")}
    write("crashes.csv", {"town": TOWNS * 5, "unemployment rate": [chance.random() for _ in range(60)]} | others)
    write("polls.csv", {"town": TOWNS * 3, "median household income": range(90, 3690, 100), "turnout": RAIN * 3})
    write("census.csv", {"town": TOWNS, "median household income": PEOPLE} | {n: v[:12] for n, v in others.items()})
    result = assemble(["town", "median income", "unemployment rate"], exclude="crashes.csv")
    assert result.frame.rows() == [(town, income, None) for town, income in zip(TOWNS, PEOPLE, strict=True)]
    result = assemble(["town", "median income", "unemployment rate"])
    assert set(result.frame.select("town", "median income").rows()) == set(zip(TOWNS, PEOPLE, strict=True))


def test_some_columns_of_wide_files_are_taken_from_every_file(assemble, write):
    chance, rows = random.Random(0), []
    for month, name in enumerate(["KCLT", "KHOU", "KIND"], 1):
        days = [date(2024, month, day) for day in range(1, 29)]
        kinds, measures = ("actual", "average", "record"), ("mean_temp", "min_temp", "max_temp", "precipitation")
        amounts = [f"{kind}_{measure}" for kind in kinds for measure in measures]
        columns = {"date": days} | {amount: [round(chance.uniform(0, 50), 2) for _ in days] for amount in amounts}
        write(f"us-weather-history__{name}.csv", columns)
        rows += zip(days, columns["actual_mean_temp"], columns["actual_precipitation"], strict=True)
    assert sorted(assemble(["date", "actual_mean_temp", "actual_precipitation"]).frame.rows()) == rows


def test_rows_that_would_be_nearly_empty_are_not_added(assemble, write):
    amounts = ["population", "rainfall", "median income", "unemployment rate", "area", "elevation", "rent", "crime"]
    write("mine.csv", {"town": TOWNS[:6]} | {name: [n + at for n in RAIN[:6]] for at, name in enumerate(amounts)})
    write("towns.csv", {"town": TOWNS, "population": RAIN})
    assert assemble("mine.csv").frame.height == 6
