"""The paper's table, and which columns may fill which."""

import duckdb
import polars as pl
import pytest

import tablekin as tk

REPORT = ["University", "Ranking", "Fees", "Employability Rank", "City", "Safety Index"]
TOWNS = "Ashford Bexley Corby Dover Epsom Frome Goole Hythe Ilkley Jarrow Kendal Leek".split()  # noqa: SIM905
PEOPLE = [71_003 + 1_117 * n for n in range(12)]
RAIN = [round(610.25 + 13.37 * n, 2) for n in range(12)]


def origins(result):
    return {row.column: [(o.table, o.column) for o in row.sources if o.cells] for row in result}


@pytest.mark.parametrize("has_rows", [True, False])
def test_the_papers_table_is_the_join_of_its_three_sources(example_lake, examples, has_rows, checked):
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


def test_a_slip_in_the_target_stays_and_is_reported(example_lake, examples, checked):
    report = tk.read(examples / "university_report.csv").frame
    report[0, "Fees"] = 1
    result = checked(example_lake.assemble(report))
    assert (result.frame.height, {row.coverage for row in result}) == (24, {1})
    assert [(c.key, c.kept, c.offered) for c in result.conflicts] == [("Harvard University", "1", ("55084",))]


def test_the_targets_rows_come_first_unchanged(example_lake, examples):
    target = examples / "university_report.csv"
    assert example_lake.assemble(target).frame.head(8).equals(tk.read(target).frame)


def test_only_equivalent_or_narrower_columns_fill_unless_picked(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE, "annual rainfall": RAIN})
    result = assemble(["town", "female population", "rainfall"])
    assert [row.coverage for row in result] == [1, 0, 1]
    assert result[2].sources[0].relation == "narrower"
    assert any("female population" in note for note in result.notes)
    picked = assemble(["town", "female population"], picks={"female population": ("census.csv", "population")})
    assert picked.frame["female population"].to_list() == PEOPLE
    assert picked[1].sources[0].relation == "broader"


def test_a_pick_takes_the_place_of_the_best_source(example_lake, examples, checked):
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
