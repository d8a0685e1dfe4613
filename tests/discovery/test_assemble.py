import csv
import json
import random
from datetime import date, timedelta

import duckdb
import polars as pl
import pytest

import tablekin as tk

REPORT = ["University", "Ranking", "Fees", "Employability Rank", "City", "Safety Index"]
TOWNS = [
    "Ashford",
    "Bexley",
    "Corby",
    "Dover",
    "Epsom",
    "Frome",
    "Goole",
    "Hythe",
    "Ilkley",
    "Jarrow",
    "Kendal",
    "Leek",
]
PEOPLE = [71_003 + 1_117 * n for n in range(12)]
RAIN = [round(610.25 + 13.37 * n, 2) for n in range(12)]


def checked(result):
    """Every assembly in these tests is also run as SQL."""
    assert duckdb.sql(result.sql).fetchall() == result.frame.rows()
    return result


@pytest.fixture
def assemble(folder):
    return lambda *target, **options: checked(tk.Lake(folder).assemble(*target, **options))


def origins(result):
    return {row.column: [(o.table, o.column) for o in row.sources if o.cells] for row in result}


@pytest.mark.parametrize("has_rows", [True, False])
def test_the_papers_table_is_the_join_of_its_three_sources(example_lake, examples, has_rows):
    result = checked(example_lake.assemble(examples / "university_report.csv" if has_rows else REPORT))
    expected = duckdb.sql(f"""
        SELECT Name, "University Rank", regexp_replace("Tuition and Fees", '[$,]', '', 'g')::INT, e.Rank, City,
            replace("Safety Index", ',', '.')::DOUBLE
        FROM '{examples}/lake/university_rankings.csv' JOIN '{examples}/lake/graduate_employability.csv' e
            ON Name = University JOIN '{examples}/lake/city_safety.csv' USING (City)""").fetchall()
    assert result.frame.columns == REPORT
    assert sorted(result.frame.rows()) == sorted(expected)
    assert origins(result)["Employability Rank"] == [("graduate_employability.csv", "Rank")]
    assert origins(result)["Safety Index"] == [("city_safety.csv", "Safety Index")]
    assert {(row.coverage, row.given) for row in result} == {(1, 8 * has_rows)}
    assert not result.conflicts


@pytest.mark.parametrize("given", [["University"], ["University", "City"]])
def test_a_bare_rank_gives_way_to_the_rank_of_the_targets_subject(example_lake, examples, given):
    report = tk.read(examples / "university_report.csv").frame.drop("Fees", "Employability Rank")
    result = example_lake.assemble(report.with_columns(pl.lit(None).alias(c) for c in report.columns if c not in given))
    assert result.frame.equals(report)


def test_a_slip_in_the_target_stays_and_is_reported(example_lake, examples):
    report = tk.read(examples / "university_report.csv").frame
    report[0, "Fees"] = 1
    result = checked(example_lake.assemble(report))
    assert (result.frame.height, {row.coverage for row in result}) == (24, {1})
    assert [(c.key, c.kept, c.offered) for c in result.conflicts] == [("Harvard University", "1", ("55084",))]


def test_the_targets_rows_come_first_unchanged(example_lake, examples):
    target = examples / "university_report.csv"
    assert example_lake.assemble(target).frame.head(8).equals(tk.read(target).frame)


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


@pytest.fixture
def question():
    return pl.DataFrame({"town": [" DOVER", "Corby", "Nowhere", "Corby", None], "population": [None] * 5})


def test_a_join_keeps_every_row_once_and_names_what_did_not_match(assemble, write, question):
    write("census.csv", {"town": TOWNS, "population": PEOPLE, "rainfall": RAIN})
    result = assemble(question)
    assert result.frame["population"].to_list() == [PEOPLE[3], PEOPLE[2], None, PEOPLE[2], None]
    (step,) = result.steps
    assert (step.rows, step.matched, step.added, step.unused, step.unmatched) == (5, 3, 0, 10, ("Nowhere",))
    assert result[1].coverage == 0.6


def test_rows_are_added_to_a_question_on_request(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE})
    target = pl.DataFrame({"town": TOWNS[:4], "population": [None] * 4})
    assert assemble(target).frame.height == 4
    assert assemble(target, add_rows=True).frame.rows() == list(zip(TOWNS, PEOPLE, strict=True))


def test_a_key_with_two_values_fills_nothing_and_is_reported(assemble, write, question):
    write("census.csv", {"town": [*TOWNS, "Corby", "Dover"], "population": [*PEOPLE, 5, PEOPLE[3]]})
    result = assemble(question)
    assert result.frame["population"].to_list() == [PEOPLE[3], None, None, None, None]
    assert [(c.row, c.key, c.kept, c.offered) for c in result.conflicts] == [
        (row, "Corby", None, ("5", str(PEOPLE[2]))) for row in (1, 3)
    ]


@pytest.mark.parametrize("order", [["a.csv", "b.csv"], ["b.csv", "a.csv"]])
def test_the_first_source_wins_a_conflict(assemble, write, order):
    values = {"a.csv": PEOPLE, "b.csv": [7, *PEOPLE[1:]]}
    for name, people in values.items():
        write(name, {"town": TOWNS, "population": people})
    result = assemble(["town", "population"], sources=order)
    assert result.frame["population"].to_list() == values[order[0]]
    (conflict,) = result.conflicts
    assert (conflict.key, conflict.kept_from, conflict.table) == ("Ashford", *order)
    assert conflict.offered == (str(values[order[1]][0]),)
    assert "Conflicts" in repr(result)


def test_a_source_that_contradicts_the_target_is_left_out(assemble, write):
    write("other.csv", {"town": TOWNS, "population": [count + 5 for count in PEOPLE], "rainfall": RAIN})
    target = pl.DataFrame({"town": TOWNS[:6], "population": [*PEOPLE[:5], None]})
    result = assemble(target)
    assert result.frame.equals(target)
    assert any("other.csv" in note and "differs" in note for note in result.notes)


def test_a_lookup_table_adds_no_rows(assemble, write):
    write("schools.csv", {"school": [f"{town} Academy" for town in TOWNS[:8]], "town": TOWNS[:8], "pupils": range(8)})
    write("weather.csv", {"town": TOWNS, "rainfall": RAIN})
    result = assemble(["school", "town", "rainfall"])
    assert result.frame["rainfall"].to_list() == RAIN[:8]


def test_only_equivalent_or_narrower_columns_fill_unless_picked(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE, "annual rainfall": RAIN})
    result = assemble(["town", "female population", "rainfall"])
    assert [row.coverage for row in result] == [1, 0, 1]
    assert result[2].sources[0].relation == "narrower"
    assert any("female population" in note for note in result.notes)
    picked = assemble(["town", "female population"], picks={"female population": ("census.csv", "population")})
    assert picked.frame["female population"].to_list() == PEOPLE
    assert picked[1].sources[0].relation == "broader"


def test_a_pick_takes_the_place_of_the_best_source(example_lake, examples):
    result = checked(example_lake.assemble(REPORT, picks={"Fees": ("2026/tuition.csv", "annual_tuition_fee")}))
    fees = dict(tk.read(examples / "lake/2026/tuition.csv").frame[:, :2].rows())
    assert origins(result)["Fees"] == [("2026/tuition.csv", "annual_tuition_fee")]
    assert all(fee == fees.get(name) for name, fee in result.frame.select("University", "Fees").rows())


def test_an_excluded_table_is_not_used(example_lake):
    result = example_lake.assemble(REPORT, exclude=["city_safety.csv"])
    assert result[5].filled == 0


def test_a_rejected_pair_does_not_fill(folder, write):
    write("mine.csv", {"town": TOWNS[:4], "population": PEOPLE[:4], "rainfall": [""] * 4})
    write("census.csv", {"town": TOWNS, "population": PEOPLE, "rainfall": RAIN})
    lake = tk.Lake(folder)
    assert lake.assemble("mine.csv")[2].coverage == 1
    lake.reject(("mine.csv", "rainfall"), ("census.csv", "rainfall"))
    assert lake.assemble("mine.csv")[2].coverage == 0


def test_an_empty_lake_gives_the_target_back(assemble):
    assert assemble(["town", "population"]).frame.shape == (0, 2)


def test_a_saved_plan_runs_again_and_can_be_edited(example_lake, examples, tmp_path):
    first, path = example_lake.assemble(examples / "university_report.csv"), tmp_path / "plan.json"
    first.plan.save(path)
    again = example_lake.assemble(plan=path)
    assert again.frame.equals(first.frame)
    assert (again.to_dicts(), again.plan) == (first.to_dicts(), first.plan)

    document = json.loads(path.read_text("utf-8"))
    document["columns"].append("Rent")
    columns = {"University": "institution", "Rent": "housing_cost"}
    document["steps"].append({"table": "2025/tuition.csv", "columns": columns, "on": ["University"]})
    path.write_text(json.dumps(document))
    edited = checked(example_lake.assemble(plan=path))
    assert edited.frame["Rent"][0] == 13000
    assert edited[6].sources[0].steps[0] == "the plan says so"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 2}, "format 2"),
        ({"colums": []}, "no field 'colums'"),
        ({"columns": "City"}, "a list of names"),
        ({"needs_target": True}, "give that target again"),
        ({"steps": [{"table": "city_safety.csv", "columns": {"City": "City"}}]}, "Step 1 does nothing"),
        ({"steps": [{"table": "city_safety.csv", "columns": {"Cty": "City"}, "adds_rows": True}]}, "mean 'City'"),
        ({"steps": [{"table": "city_safety.csv", "columns": {"City": "Cty"}, "adds_rows": True}]}, "mean 'City'"),
        ({"steps": [{"table": "city_safty.csv", "columns": {"City": "City"}, "adds_rows": True}]}, "city_safety.csv"),
    ],
)
def test_a_faulty_plan_is_refused(example_lake, tmp_path, change, complaint):
    (tmp_path / "plan.json").write_text(json.dumps({"format": 1, "columns": ["City"], "steps": []} | change))
    with pytest.raises(tk.TablekinError, match=complaint):
        example_lake.assemble(plan=tmp_path / "plan.json")


@pytest.mark.parametrize(
    ("target", "options", "complaint"),
    [
        (None, {}, "Give a target"),
        (REPORT, {"add_rows": False}, "no rows"),
        (REPORT, {"sources": ["citysafety.csv"]}, "mean 'city_safety.csv'"),
        (REPORT, {"picks": {"Fees": "x.csv"}}, "Give picks as"),
        (REPORT, {"picks": {"Fee": ("enrolment.csv", "univ_name")}}, "mean 'Fees'"),
        (REPORT, {"picks": {"Fees": ("film_rankings.csv", "Title")}}, "Cannot fill 'Fees'"),
        (REPORT, {"plan": "plan.json", "exclude": ["enrolment.csv"]}, "its sources already"),
    ],
)
def test_a_faulty_request_is_refused(example_lake, target, options, complaint):
    with pytest.raises(tk.TablekinError, match=complaint):
        example_lake.assemble(target, **options)


def test_files_are_written_whole_and_never_replaced_unasked(example_lake, tmp_path):
    result = example_lake.assemble(REPORT)
    for name, read in (("h.csv", pl.read_csv), ("h.parquet", pl.read_parquet)):
        (path := tmp_path / name).write_text("mine")
        with pytest.raises(tk.UsageError, match="exists already"):
            result.write(path)
        assert path.read_text() == "mine"
        result.write(path, overwrite=True)
        assert read(path).equals(result.frame)
    with pytest.raises(tk.UsageError, match=r"\.csv or \.parquet"):
        result.write(tmp_path / "h.xlsx")


def test_text_stays_text_in_csv_and_in_a_notebook(assemble, write, tmp_path):
    remarks = ["=1+1", "@SUM(A1)", "-5", 'a "b",\nc', "<b>bold</b>", "x" * 5000]
    write("remarks.csv", {"town": TOWNS[:6], "=remark": remarks})
    result = assemble(["town", "=remark"])

    def written(name):
        with (tmp_path / name).open(newline="", encoding="utf-8") as file:
            return [row[1] for row in csv.reader(file)]

    assert "3 cells" in result.write(tmp_path / "safe.csv")[0]
    assert written("safe.csv") == ["'=remark", "'=1+1", "'@SUM(A1)", *remarks[2:]]
    assert not result.write(tmp_path / "exact.csv", exact=True)
    assert written("exact.csv") == ["=remark", *remarks]
    assert "<b>" not in result._repr_html_()


def test_the_command_writes_the_table_its_plan_and_its_sql(run, tmp_path):
    outputs = f"-o {tmp_path}/h.parquet --save-plan {tmp_path}/plan.json --sql {tmp_path}/h.sql"
    status, printed, _ = run(f"tablekin assemble examples/lake examples/university_report.csv {outputs} --format json")
    assert status == 0
    assert [row["column"] for row in json.loads(printed)] == REPORT
    table = pl.read_parquet(tmp_path / "h.parquet")
    assert duckdb.sql((tmp_path / "h.sql").read_text("utf-8")).fetchall() == table.rows()

    status, _, errors = run(
        f"tablekin assemble examples/lake --columns city -o {tmp_path}/new.csv --sql {tmp_path}/h.sql"
    )
    assert status != 0
    assert "--overwrite" in errors
    assert not (tmp_path / "new.csv").exists()

    assert run(f"tablekin assemble examples/lake --plan {tmp_path}/plan.json -o {tmp_path}/again.csv")[0] == 0
    assert pl.read_csv(tmp_path / "again.csv").equals(table)


def test_the_command_takes_picks(run):
    pick = "--pick 'Rent = 2025/tuition.csv: housing_cost'"
    status, printed, _ = run(f"tablekin assemble examples/lake --columns University,Rent {pick} --format csv")
    assert status == 0
    assert "2025/tuition.csv,housing_cost" in printed


def test_a_table_that_has_only_the_key_does_not_give_the_rows(folder, write):
    write("a_lean.csv", {"town": TOWNS[:-1], "lean": range(1, len(TOWNS))})
    write("income.csv", {"town": TOWNS, "income": range(500, 500 + len(TOWNS))} | {f"x{n}": TOWNS for n in range(5)})
    write("rents.csv", {"town": TOWNS, "rent": range(70, 70 + len(TOWNS))})
    steps = tk.Lake(folder).assemble(["town", "income", "rent"]).steps
    assert {step.table for step in steps} == {"income.csv", "rents.csv"}


CODES = [f"{1001 + 37 * n:05d}" for n in range(12)]


@pytest.mark.parametrize("is_padded", [True, False])
def test_codes_join_with_those_that_lost_their_zeros(assemble, write, is_padded):
    own, theirs = (CODES, list(map(int, CODES)))[:: 1 if is_padded else -1]
    write("rents.csv", {"district_code": theirs, "monthly rent": PEOPLE, "surveyor": TOWNS, "rainfall": RAIN})
    result = assemble(pl.DataFrame({"district code": own[2:8], "note": list("abcdef"), "monthly rent": [None] * 6}))
    assert result.frame["district code"].to_list() == own[2:8]
    assert result.frame["monthly rent"].to_list() == PEOPLE[2:8]


def test_a_label_is_looked_up_through_a_repeated_key_with_gaps(assemble, write):
    places = [None if n % 9 == 0 else n * 5 % 12 for n in range(40)]
    codes, towns = ([None if at is None else names[at] for at in places] for names in (CODES, TOWNS))
    orders = {"order id": [f"A{n:03d}" for n in range(40)], "district code": [code or "" for code in codes]}
    write("orders.csv", orders | {"amount": [n * 1.37 for n in range(40)], "paid": ["yes", "no"] * 20})
    write("towns.csv", {"district code": CODES, "town": TOWNS, "area": RAIN, "population": PEOPLE})
    assert assemble(["order id", "district code", "town", "amount"]).frame["town"].to_list() == towns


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


def test_an_amount_is_looked_up_by_a_key_that_stands_for_the_rows(assemble, write):
    write("rents.csv", {"district_code": list(map(int, CODES)), "monthly rent": PEOPLE, "rainfall": RAIN})
    at = [1, 2, 2, 3, 4]
    rows = {"district code": [*(CODES[n] for n in at), None], "town": TOWNS[:6], "note": list("abcdef")}
    result = assemble(pl.DataFrame(rows | {"monthly rent": [None] * 6}))
    assert result.frame["monthly rent"].to_list() == [*(PEOPLE[n] for n in at), None]


def test_a_namesake_that_no_key_reaches_is_pointed_out(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE})
    write("rents.csv", {"district code": CODES, "monthly rent": RAIN})
    result = assemble(["town", "population", "monthly rent"])
    assert result[2].filled == 0
    assert any('rents.csv has "monthly rent"' in note for note in result.notes)


def test_a_column_that_contradicts_the_target_is_named_though_its_table_is_used(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE, "rainfall": RAIN})
    result = assemble(pl.DataFrame({"town": TOWNS[:4], "population": [None] * 4, "rainfall": [1.5, 2.5, None, None]}))
    assert result.frame["population"].to_list() == PEOPLE[:4]
    assert any("part of census.csv" in note and '"rainfall" differs' in note for note in result.notes)


@pytest.mark.parametrize("name", ["^a.*$", "*"])
@pytest.mark.parametrize("given", [0, 4])
def test_a_name_that_looks_like_a_pattern_is_a_name(assemble, write, tmp_path, name, given):
    write("census.csv", {"town": TOWNS, name: CODES, "population": PEOPLE})
    write("weather.csv", {"town": TOWNS, name: CODES, "rainfall": RAIN})
    whole = {"town": TOWNS, name: CODES, "population": PEOPLE, "rainfall": RAIN}
    result = assemble(pl.DataFrame(whole).head(given) if given else list(whole))
    assert result.frame.rows() == list(zip(*whole.values(), strict=True))
    result.write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[:2] == [",".join(whole), "Ashford,01001,71003,610.25"]
