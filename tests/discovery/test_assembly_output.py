"""An assembly is written to files, from Python and by the command."""

import csv
import json

import duckdb
import polars as pl
import pytest

import tablekin as tk

REPORT = ["University", "Ranking", "Fees", "Employability Rank", "City", "Safety Index"]
TOWNS = "Ashford Bexley Corby Dover Epsom Frome Goole Hythe Ilkley Jarrow Kendal Leek".split()  # noqa: SIM905
PEOPLE = [71_003 + 1_117 * n for n in range(12)]
RAIN = [round(610.25 + 13.37 * n, 2) for n in range(12)]
CODES = [f"{1001 + 37 * n:05d}" for n in range(12)]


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
