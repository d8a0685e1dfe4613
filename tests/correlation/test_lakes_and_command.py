import csv
import io
import json
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

import tablekin as tk
from tablekin.correlation import lakes
from tablekin.index import blas, runner
from tablekin.reading.table import RawTable


@pytest.fixture
def lake(folder, write):
    write("a.csv", {"height": range(20), "weight": [n * n for n in range(20)]})
    write("2025/b.csv", {"height": range(30), "=depth": range(0, -60, -2), "flat": [1] * 30})
    write("c.csv", {"age": range(20), "shoe": [n % 2 for n in range(20)]})
    (folder / "empty.csv").write_text("")
    return folder


def test_a_lake_is_ranked_as_a_whole(lake):
    found = tk.correlate(lake)
    assert [(row.table, row.right) for row in found] == [("2025/b.csv", "=depth"), ("a.csv", "weight")]
    assert (found.method, found.threshold, found.left_out) == ("auto", 0.5, 3)
    assert "Skipped empty.csv: it is empty." in found.notes
    assert found == tk.correlate(tk.Lake(lake))
    assert found.matrix("a.csv").shape == (2, 2)
    with pytest.raises(tk.UsageError, match="Name the table"):
        found.matrix()


def test_one_column_across_a_lake(lake):
    found = tk.correlate(lake, column="weight")
    assert [(row.left, row.right) for row in found] == [("weight", "height")]
    assert "Skipped 2 tables with no column 'weight'." in found.notes
    with pytest.raises(tk.NotFoundError, match="Did you mean 'weight'"):
        tk.correlate(lake, column="weigth")


def test_many_small_tables_do_not_add_up_to_false_findings(folder, write):
    random = np.random.default_rng(0)
    paths = [write(f"{at}.csv", {"a": random.normal(size=12), "b": random.normal(size=12)}) for at in range(80)]
    assert any(tk.correlate(path) for path in paths)
    assert not tk.correlate(folder)


def test_the_order_of_the_work_does_not_show(lake, monkeypatch):
    expected = tk.correlate(lake, threshold=0)
    monkeypatch.setattr(lakes, "TASK_SOURCES", 1)
    monkeypatch.setattr(lakes, "TASK_BYTES", 1)
    monkeypatch.setattr(lakes, "LARGE_BYTES", 200)
    monkeypatch.setattr(runner, "cores", lambda: 2)
    found = tk.correlate(lake, threshold=0)
    assert (found, found.tables, found.notes) == (expected, ("2025/b.csv", "a.csv", "c.csv"), expected.notes)


def test_calls_that_overlap_give_blas_its_threads_back():
    def counts():
        return {pool["num_threads"] for pool in blas._native_pools().select(user_api="blas").info()}

    with threadpool_limits(2, "blas"), ExitStack() as first, ExitStack() as second:
        before = counts()
        first.enter_context(blas.one_blas_thread)
        second.enter_context(blas.one_blas_thread)
        first.close()
        assert counts() <= {1}
        second.close()
        assert counts() == before


def test_a_folder_without_tables(folder):
    with pytest.raises(tk.NotFoundError, match="no tables"):
        tk.correlate(folder)


def test_kinds_follow_all_pieces():
    head = pl.DataFrame({"a": [str(n) for n in range(20)], "b": [f"{n * 2}" for n in range(20)]})
    last = pl.DataFrame({"a": ["20.5", "NA"], "b": ["41", "3"]})
    (row,) = tk.correlate(RawTable("t", head, rest=lambda: iter([last])))
    assert (row.rows, row.note) == (21, "a rescaling: b = 2 × a")


def test_formats(lake, run):
    status, printed, notes = run(f"tablekin correlate '{lake}/2025/b.csv' --threshold 0 --format json")
    assert (status, json.loads(printed)) == (0, tk.correlate(lake / "2025/b.csv", threshold=0).to_dicts())
    assert "Kept 3 of 3 pairs (method auto, threshold 0)." in notes
    rows = list(csv.DictReader(io.StringIO(run(f"tablekin correlate '{lake}' --format csv")[1])))
    assert [row["right"] for row in rows] == ["'=depth", "weight"]
    assert "a rescaling: =depth = -2 × height" in run(f"tablekin correlate '{lake}'")[1]


def test_the_summary_folds_what_one_column_determines(write, run):
    towns = [n % 12 for n in range(120)]
    columns = {name: [f"{name} {town // size}" for town in towns] for name, size in (("town", 1), ("county", 3))}
    path = write("t.csv", columns | {"twin": columns["town"], "altitude": [town // 2 for town in towns]})
    short, full = (run(f"tablekin correlate '{path}' {option}")[1] for option in ("", "--all"))
    assert "town determines altitude and county" in short
    assert (short.count("a copy"), full.count("a copy")) == (1, 2)
    assert len(full.splitlines()) == len(tk.correlate(path)) + 1


def test_the_matrix_option(lake, run):
    command = f"tablekin correlate '{lake}/2025/b.csv' --matrix"
    assert run(command)[1].splitlines()[1].split() == ["1.", "height", "1.000", "-1.000"]
    assert json.loads(run(f"{command} --format json")[1])["height"] == {"height": 1, "=depth": -1, "flat": None}
    assert run(f"{command} --format csv")[1].splitlines()[0] == ",height,'=depth,flat"
    assert run(f"tablekin correlate '{lake}' --matrix")[0] == 2


def test_errors_are_one_line(lake, run):
    assert run(f"tablekin correlate '{lake}/a.csv' --method nope")[::2] == (
        2,
        "Error: method must be one of auto, pearson, spearman, theil, eta, not 'nope'.\n",
    )
    assert run(f"tablekin correlate '{lake}/z.csv'")[0] == 1


def test_a_small_table_imports_nothing_heavy(write):
    path = write("gaps.csv", {"a": [*range(30), ""], "b": ["", *range(30)], "c": ["up", "down", "left"] * 10 + [""]})
    script = "import sys, tablekin as tk; [tk.correlate(sys.argv[1], m) for m in ('auto', 'spearman', 'theil')]"
    script += "; print({'numba', 'scipy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"
