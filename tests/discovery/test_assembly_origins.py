"""Tables with the target's columns may hold rows of another place, time or kind, which are never mixed in silently."""

import random
from datetime import date, timedelta

import polars as pl
import pytest

DAYS = [date(2024, 1, 1) + timedelta(day) for day in range(40)]


def weather(seed, days=DAYS):
    chance = random.Random(seed)
    return {
        "date": days,
        "temperature": [round(chance.uniform(0, 30), 2) for _ in days],
        "rainfall": [round(chance.uniform(0, 90), 2) for _ in days],
        "record year": [chance.randint(1990, 2020) for _ in days],
    }


def is_noted(result, *parts):
    return any(all(part in note for part in parts) for note in result.notes)


@pytest.mark.parametrize("target", ["names", "rows", "table"])
def test_another_station_is_left_out_until_it_is_asked_for(assemble, write, target):
    own = pl.DataFrame(weather(0))
    write("weather_austin.csv", weather(0))
    write("weather_boston.csv", weather(1))
    target = {"names": own.columns, "rows": own[::8], "table": "weather_austin.csv"}[target]
    result = assemble(target)
    assert sorted(result.frame.rows()) == own.rows()
    assert is_noted(result, "Left out weather_boston.csv", 'the same "date"')
    assert is_noted(result, "1 such table", "add_rows=True")
    for options in ({"add_rows": True}, {"sources": ["weather_austin.csv", "weather_boston.csv"]}):
        both = assemble(target, **options)
        assert both.frame.filter(both.row_sources == "weather_boston.csv").equals(pl.DataFrame(weather(1)))
        assert both.frame.height == 2 * len(DAYS)
        assert is_noted(both, "no column tells them apart")


@pytest.mark.parametrize("names", [["run_1", "run_2"], ["2023/run", "2024/run"], ["runJan", "runFebruary"]])
def test_a_series_whose_keys_repeat_is_stacked_with_a_warning(assemble, write, names):
    for seed, name in enumerate(names):
        write(f"{name}.csv", weather(seed))
    result = assemble(f"{names[0]}.csv")
    assert result.row_sources.to_list() == ["the target"] * 40 + [f"{names[1]}.csv"] * 40
    assert is_noted(result, 'the same "date"', "no column tells them apart")


def test_a_few_colliding_keys_give_another_origin_away(assemble, write):
    days = [date(2020, 1, 1) + timedelta(day) for day in range(400)]
    own = pl.DataFrame(weather(0, days[:204]))
    write("austin.csv", own.to_dict())
    write("boston.csv", weather(1, days[196:]))
    result = assemble(own[:50:10])
    assert sorted(result.frame.rows()) == own.rows()
    assert is_noted(result, "Left out boston.csv", "8 of 8 rows")
    assert is_noted(assemble(own.columns), "no column tells them apart")


def test_a_column_that_names_the_place_lets_stations_stack(assemble, write):
    for seed, place in enumerate(["Austin", "Boston"]):
        write(f"{place}.csv", weather(seed) | {"station": [place] * 40})
    result = assemble("Austin.csv")
    assert result.frame["station"].to_list() == ["Austin"] * 40 + ["Boston"] * 40
    assert not result.notes


def matches(teams, seed, first_day):
    chance = random.Random(seed)
    return {
        "date": [first_day + timedelta(day) for day in range(60)],
        "home team": chance.choices(teams, k=60),
        "attendance": chance.sample(range(10_000, 60_000), 60),
    }


def test_examples_draw_more_of_their_own_kind_but_not_another_league(assemble, write):
    german, dutch = ["Bremen", "Bochum", "Koeln", "Mainz", "Hamburg"], ["Ajax", "Breda", "Twente", "Utrecht", "Sparta"]
    own, later = matches(german, 0, date(2021, 1, 1)), matches(german, 1, date(2022, 1, 1))
    write("germany.csv", own)
    write("export.csv", later)
    write("holland.csv", matches(dutch, 2, date(2023, 1, 1)))
    examples = pl.DataFrame(own).head(5)
    result = assemble(examples)
    assert result.frame.equals(pl.concat([pl.DataFrame(own), pl.DataFrame(later)]))
    assert is_noted(result, "Left out holland.csv", '"home team"')
    # Without examples, nothing says which league is meant.
    assert assemble(examples, add_rows=True).frame.height == assemble(examples.columns).frame.height == 180


def test_a_directory_does_not_swamp_the_rows_that_have_every_column(assemble, write):
    chance = random.Random(0)
    places = {"airport code": [f"K{n:03d}X" for n in range(200)], "city": [f"Town {n}" for n in range(200)]}
    places |= {name: [round(chance.uniform(20, 60), 4) for _ in range(200)] for name in ("latitude", "longitude")}
    busy = pl.DataFrame(places).head(30).with_columns(flights=pl.Series(chance.sample(range(100, 9000), 30)))
    write("airports.csv", places)
    write("traffic.csv", busy.to_dict())
    assert assemble(busy.head(5)).frame.equals(busy)


def test_rows_that_share_a_chance_key_are_all_kept(assemble, write):
    chance = random.Random(0)
    labels = {name: [f"{name} {chance.randrange(25)}" for _ in range(1500)] for name in ("shop", "product", "clerk")}
    prices = [chance.choice([1.25, 2.5, 4.75]) for _ in range(1500)]
    whole = pl.DataFrame(labels | {"price": prices}).unique(maintain_order=True)
    for part, start in enumerate((0, 450, 900)):
        write(f"sales_{part}.csv", whole.slice(start, 600).to_dict())
    result = assemble("sales_0.csv")
    assert sorted(result.frame.rows()) == sorted(whole.rows())
    assert not result.conflicts


def test_a_column_that_is_empty_in_the_sources_too_asks_nothing(assemble, write):
    whole = weather(0) | {"remarks": [None] * 40}
    write("weather.csv", whole)
    result = assemble(pl.DataFrame(whole).head(5))
    assert result.frame.height == 40
    assert is_noted(result, 'no values for "remarks"')


def test_the_notes_on_reading_a_series_are_not_repeated_for_every_file(assemble, write):
    for week in range(9):
        days = [day + timedelta(40 * week) for day in DAYS]
        write(f"week_{week}.csv", weather(week, days) | {"wind": ["-"] * (week + 1) + [3.5] * (39 - week)})
    notes = assemble("week_0.csv").notes
    assert len(notes) == 4
    assert notes[-1] == "Likewise in 6 more tables."


def test_another_station_neither_fills_gaps_nor_raises_disputes(assemble, write):
    for seed, place in enumerate(["austin", "boston"]):
        write(f"{place}.csv", weather(seed) | {"snow": [0.5] * 30 + [seed or None] * 10})
    result = assemble(["date", "temperature", "rainfall", "snow"])
    assert [step.table for step in result.steps] in (["austin.csv"], ["boston.csv"])
    assert not result.conflicts


def test_a_series_is_stacked_though_the_target_has_gaps(assemble, write):
    for seed in range(3):
        write(f"run_{seed}.csv", weather(seed) | {"snow": [0.5 + seed] * 30 + [None] * 10})
    result = assemble("run_0.csv")
    assert (result.frame.height, result.frame["snow"].null_count()) == (120, 30)


def test_rivals_are_named_though_the_target_has_few_of_their_columns(assemble, write):
    chance = random.Random(0)
    amounts = [
        f"{kind}_{what}" for kind in ("actual", "average", "record") for what in ("min_temp", "max_temp", "rain")
    ]
    for place in ("KCLT", "KHOU"):
        write(f"{place}.csv", {"date": DAYS} | {name: [chance.randint(0, 90) for _ in DAYS] for name in amounts})
    result = assemble(["date", "actual_min_temp", "actual_rain"])
    assert result.frame.height == len(DAYS)
    assert is_noted(result, "Left out K", 'the same "date"')


def test_a_revision_is_known_though_its_key_needs_a_column_with_another_name(assemble, write):
    chance, places = random.Random(0), [f"{a}{b}land" for a in ("Ar", "Bel", "Cor", "Dun", "El") for b in "aeiouy"]
    codes = {place: None if at % 5 == 0 else place[:4].upper() for at, place in enumerate(places)}
    rows = [(p, codes[p], year, round(chance.uniform(40, 80), 3)) for p in places for year in range(1980, 2020)]
    own, shared = rows[::2], rows[:200:2]
    revised = [*shared[:6], *((*row[:3], row[3] + 0.25) for row in shared[6:]), *rows[1::2]]
    own = pl.DataFrame(own, ["country", "code", "year", "life_expectancy"], orient="row")
    write("life.csv", own.to_dict(as_series=False))
    write(
        "revised.csv", dict(zip(["Entity", "Code", "Year", "LifeExpectancy"], zip(*revised, strict=True), strict=True))
    )
    result = assemble(own[201::80])
    assert result.frame.select("country", "year").is_unique().all()
