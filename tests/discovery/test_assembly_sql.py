"""The SQL of an assembly gives the same table in DuckDB, however its sources are written."""

import json

import duckdb
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tablekin as tk

BODY = "".join(f"Town {chr(65 + n)},{1000 + 37 * n}\n" for n in range(8))
HOSTILE = ['a"; DROP TABLE x; --', "it's", "^.*$", "*", "select", "Name", "name", "_row", "*/ ü\\", ":cell", "file"]


def whole(folder, name):
    """Every column of one table, by a plan."""
    columns = tk.read(folder / name).frame.columns
    step = {"table": name, "columns": dict(zip(columns, columns, strict=True)), "adds_rows": True}
    return by_plan(folder, columns, [step])


def by_plan(folder, columns, steps):
    path = folder.parent / "plan.json"
    path.write_text(json.dumps({"format": 1, "columns": columns, "steps": steps}))
    return tk.Lake(folder).assemble(plan=path)


def assert_same(result, sql=None):
    found = duckdb.sql(sql or result.sql)
    assert found.columns == result.frame.columns
    assert found.fetchall() == result.frame.rows()


@pytest.mark.parametrize(
    "text",
    [
        "town\tfee\n" + BODY.replace(",", "\t"),
        "town;fee\nAsh;1.200,5\nBury;-3,25\nCorby;\n",
        "Fees by town\n\ntown,fee\n" + BODY + "\nSource: the council\n",
        "town,fee\n" + BODY + "Total,9036\n",
        "\ufefftown,fee\r\n" + BODY.replace("\n", "\r\n"),
        'town,fee\nAsh,"$1,200"\nBury,"($3,400.50)"\nCorby,n/a\nDover,-$7\n',
        "town,share,open,code\n Ash ,5%,yes,007\n\tBury\u00a0,7.5%,No,012\nNULL,-,,NA\n",
        'town,note\nAsh,"two\nlines, ""quoted"""\nBury,""\nCorby\n',
        "day,moment,us\n31/01/2024,2024-01-31 10:00:00,1/31/24\n01/02/2024,2024-02-01 23:59:01,2/1/24\n",
    ],
)
def test_duckdb_reads_the_file_itself(folder, text):
    (folder / "it's [a]*.csv").write_bytes(text.encode())
    (folder / "it's ab.csv").write_bytes(text.encode())
    result = whole(folder, "it's [a]*.csv")
    assert result.frame.equals(tk.read(folder / "it's [a]*.csv").frame)
    assert "READ_CSV" in result.sql
    assert_same(result)


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.csv", "town,fee\nCafé's,£5\nBury,£6\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", ("town,fee\n" + BODY + "town,fee\n" + BODY).encode(), "left out"),
        ("a.csv", b"town,day\nAsh,3rd March 2024\nBury,2024-04-01\n", "unusual ways"),
        ("a.jsonl", b'{"town": "Ash", "fee": {"net": 1.5}}\n{"town": "\\\\", "fee": {"net": 1e-9}}\n', "neither"),
    ],
)
def test_a_source_that_duckdb_would_misread_is_written_into_the_query(folder, name, data, reason):
    (folder / name).write_bytes(data)
    result = whole(folder, name)
    assert result.sql.startswith(f"-- DuckDB cannot read {name!r}")
    assert reason in result.sql.splitlines()[0]
    assert not result.sql_needs_copies
    assert_same(result)


def test_a_large_one_is_copied_beside_the_query(folder, tmp_path):
    (folder / "a.csv").write_text("town,fee\n" + BODY * 400, encoding="utf-16")
    result = whole(folder, "a.csv")
    assert result.sql_needs_copies
    assert "source_1.parquet" in result.write_sql(tmp_path / "query.sql")[0]
    assert_same(result, (tmp_path / "query.sql").read_text("utf-8"))


def test_parquet_and_text_of_other_kinds_share_a_column(folder, write):
    pl.DataFrame({"code": [1, 2], "fee": [1.5, None]}).write_parquet(folder / "a.parquet")
    write("b.csv", {"code": ["x1", "x2"], "fee": [3, 4]})
    write("c.csv", {"code": ["1,200", "7"], "fee": [5, 6]})
    columns = {"code": "code", "fee": "fee"}
    steps = [{"table": name, "columns": columns, "adds_rows": True} for name in ("a.parquet", "b.csv", "c.csv")]
    result = by_plan(folder, list(columns), steps)
    assert result.frame["code"].to_list() == ["1", "2", "x1", "x2", "1,200", "7"]
    assert_same(result)
    assert "READ_PARQUET" in whole(folder, "a.parquet").sql
    assert_same(whole(folder, "a.parquet"))


def test_hostile_names_stay_names(folder, write):
    columns = {
        name: [f"{name} {n}" if at < 2 else 1000 * at + n + 0.5 for n in range(9)] for at, name in enumerate(HOSTILE)
    }
    write("a'\"; --.csv", {name: columns[name] for name in HOSTILE[:7]})
    write("b.csv", {name: columns[name] for name in HOSTILE[:1] + HOSTILE[7:]})
    (folder / "tablekin.toml").write_text('separator = ","\nheader_row = 1')
    result = tk.Lake(folder).assemble(HOSTILE)
    assert result.frame.to_dict(as_series=False) == columns
    assert_same(result)


KEYS = st.sampled_from(["a", "A ", "b", "01", "1", "c", ""])
ROWS = st.lists(st.tuples(KEYS, st.sampled_from(["2001", "2002", ""]), st.sampled_from(["1", "2.5", ""])), max_size=6)
ON = st.sampled_from([[], ["town"], ["town", "year"], ["town", "year", "fee"]])


@settings(max_examples=25)
@given(st.lists(st.tuples(ROWS, ON, st.booleans()), min_size=1, max_size=3))
def test_any_plan_gives_the_same_table_and_a_join_keeps_the_rows(tmp_path_factory, tables):
    folder, names, steps = tmp_path_factory.mktemp("plan") / "lake", ["town", "year", "fee"], []
    folder.mkdir()
    for number, (rows, on, adds_rows) in enumerate(tables):
        (folder / f"{number}.csv").write_text(
            "".join(",".join(row) + "\n" for row in [names, ("z", "1999", "9"), *rows])
        )
        columns = dict(zip(names, names, strict=True))
        steps.append({"table": f"{number}.csv", "columns": columns, "on": on, "adds_rows": adds_rows or not on})
    result = by_plan(folder, names, steps)
    assert_same(result)
    assert result.frame.height == sum(step.added for step in result.steps)
    assert all(step["adds_rows"] or not done.added for step, done in zip(steps, result.steps, strict=True))
    assert [sum(origin.cells for origin in row.sources) for row in result] == list(result.frame.count().row(0))
