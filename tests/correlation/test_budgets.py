"""No test here depends on the clock: budgets are ample, and the work is ended as Ctrl-C would end it."""

import gzip
import json
import math
import signal
import threading
from contextvars import copy_context
from functools import partial
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tablekin as tk
from tablekin.correlation.budget import schedule, stores, tables
from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction import light, timely
from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method
from tablekin.reading import samplers, sampling
from tablekin.reading.excerpts import TextSampler
from tablekin.reading.stopping import Stopped, stop_signal
from tablekin.reading.table import NO_OPTIONS

AMPLE, ROWS = 3600, 60_000
METHODS = ["auto", "pearson", "spearman", "theil", "eta"]


@pytest.fixture(scope="module")
def frame():
    random, row = np.random.default_rng(0), np.arange(ROWS)
    batch, customer, cause = row // 500, random.integers(0, 6000, ROWS), random.normal(size=ROWS)
    columns = {
        "index": row,
        "trend": row / ROWS + random.normal(0, 0.08, ROWS),
        "day": pl.Series(row // 100, dtype=pl.Int32).cast(pl.Date),
        "shop": [f"shop {n * 7 % 30}" for n in batch],
        "area": [f"area {n * 7 % 30 // 6}" for n in batch],
        "season": [f"season {n // 6000}" for n in row],
        "near": cause + random.normal(size=120)[batch] * 3,
        "far": cause + random.normal(size=120)[batch] * 3,
        "price": (cause + random.normal(0, 0.1, ROWS)).round(2),
        "cost": pl.Series(cause).set(pl.Series(random.random(ROWS) < 0.2), None),
        "customer_id": customer,
        "segment": [f"segment {n % 5}" for n in customer],
        "colour": [f"colour {n}" for n in random.integers(0, 4, ROWS)],
    }
    return pl.DataFrame(columns)


@pytest.fixture(params=["frame", "pandas", "parquet", "stretches", "parts", "arrow", "csv", "packed"])
def data(request, frame, folder, monkeypatch):
    monkeypatch.setattr(schedule, "QUICK_SECONDS", 0)
    monkeypatch.setattr(samplers, "SMALLEST_COLUMNAR", 0)
    if request.param in ("frame", "pandas"):
        return frame if request.param == "frame" else frame.to_pandas()
    if request.param == "stretches":
        monkeypatch.setattr(sampling, "LEAST_SECONDS_A_CELL", 1)
    if request.param == "parts":
        (folder / "t").mkdir()
        for number, part in enumerate(frame.iter_slices(25_000)):
            part.write_parquet(folder / "t" / f"part-{number}.parquet")
        return folder
    suffix, write = {
        "arrow": ("arrow", frame.write_ipc),
        "csv": ("csv", frame.write_csv),
        "packed": ("csv.gz", lambda path: path.write_bytes(gzip.compress(frame.write_csv().encode(), 1))),
    }.get(request.param, ("parquet", lambda path: frame.write_parquet(path, row_group_size=5000)))
    write(folder / f"t.{suffix}")
    return folder / f"t.{suffix}"


@pytest.fixture
def samples_only(monkeypatch):
    """Leaves out the exact steps."""
    steps = tables.TableWork._steps

    def sampled(work, ledger):
        return (step for step in steps(work, ledger) if step.look != tables.EXACT)

    monkeypatch.setattr(tables.TableWork, "_steps", sampled)
    monkeypatch.setattr(tables.TableWork, "_seconds_to_finish", lambda work: math.inf)


def by_pair(found):
    return {(row.left, row.right, row.method): row for row in found}


def assert_same(found, exact):
    assert (found.complete, found.notes, found.reasons) == (True, exact.notes, exact.reasons)
    assert_frame_equal(found.to_polars(), exact.to_polars())


def test_an_ample_budget_gives_the_exact_result(data):
    assert_same(tk.correlate(data, budget=AMPLE), tk.correlate(data))


@pytest.mark.parametrize("method", METHODS)
def test_each_method_ends_with_the_exact_result(frame, method, monkeypatch):
    exact = tk.correlate(frame, method, 0)
    assert tk.correlate(frame, method, 0, budget=AMPLE) == exact
    monkeypatch.setattr(schedule, "QUICK_SECONDS", 0)
    assert_same(tk.correlate(frame, method, 0, budget=math.inf), exact)


def test_intervals_hold_on_a_sorted_and_clustered_table(data, samples_only):
    exact, found = by_pair(tk.correlate(data, threshold=0)), tk.correlate(data, threshold=0, budget=AMPLE)
    assert by_pair(found).keys() == exact.keys()
    held = [
        row.low <= exact[pair].value <= row.high for pair, row in by_pair(found).items() if row.status == "estimated"
    ]
    assert len(held) > 30
    assert np.mean(held) >= 0.9
    assert not found.complete
    assert all(row.value is row.strength is row.low is None for row in found if row.status == "unchecked")


@pytest.mark.parametrize("method", METHODS)
def test_samples_alone_keep_no_false_pair_and_drop_no_true_one(frame, method, samples_only):
    exact, found = by_pair(tk.correlate(frame, method, 0.9)), by_pair(tk.correlate(frame, method, 0.9, budget=AMPLE))
    kept = {pair for pair, row in found.items() if row.significant}
    assert kept
    assert kept <= exact.keys() <= found.keys()


def test_many_levels_do_not_pass_for_a_dependency(samples_only):
    random = np.random.default_rng(1)
    ticket = random.integers(0, 20_000, 200_000)
    frame = pl.DataFrame({"ticket": ticket, "mood": random.integers(0, 3, len(ticket)), "desk": ticket % 3})
    assert by_pair(tk.correlate(frame.head(2000), "theil", 0))["mood", "ticket", "theil"].value > 0.9
    found = tk.correlate(frame, "theil", 0.9, budget=AMPLE)
    assert [(row.left, row.right, row.status, row.value) for row in found] == [("desk", "ticket", "unchecked", None)]


def test_a_sample_gives_no_pearson_for_heavy_tails(samples_only):
    random = np.random.default_rng(2)
    size = random.pareto(1, ROWS)
    (row,) = tk.correlate(pl.DataFrame({"a": size, "b": size * random.random(ROWS)}), budget=AMPLE)
    assert (row.status, row.note) == ("unchecked", "a sample cannot tell")


def test_a_late_word_changes_a_columns_kind(frame, folder, monkeypatch):
    monkeypatch.setattr(schedule, "QUICK_SECONDS", 0)
    frame.with_columns(frame["price"].cast(pl.String).scatter(31_234, "on request")).write_csv(folder / "t.csv")
    assert_same(tk.correlate(folder / "t.csv", budget=AMPLE), tk.correlate(folder / "t.csv"))


def test_nested_fields_and_numbers_as_text_are_read_on_demand(frame, folder, monkeypatch):
    monkeypatch.setattr(schedule, "QUICK_SECONDS", 0)
    nested = frame.select(
        "near", "far", pl.struct("price", "cost").alias("sale"), pl.col("trend").cast(pl.String), "day"
    )
    nested.write_parquet(folder / "t.parquet")
    exact = tk.correlate(folder / "t.parquet")
    assert ("sale.price", "sale.cost", "pearson") in by_pair(exact)
    assert_same(tk.correlate(folder / "t.parquet", budget=AMPLE), exact)


def test_stretches_of_text_hold_whole_records(folder):
    numbers = range(20_000)
    notes = ["plain" if n % 3 else f'said "{n}",\nthen, left\nagain' for n in numbers]
    body = pl.DataFrame({"n": numbers, "note": notes, "twice": [2 * n for n in numbers]}).write_csv()
    (folder / "t.csv").write_text(f"Annual report\n\n{body}Total,,{sum(numbers) * 2}\n")
    drawn = TextSampler(folder / "t.csv", NO_OPTIONS).draw(5000, None, 1).raw.head
    assert drawn.columns == ["n", "note", "twice"]
    assert all(note == notes[int(n)] and int(twice) == 2 * int(n) for n, note, twice in drawn.iter_rows())
    assert drawn["n"].cast(int).mean() == pytest.approx(10_000, rel=0.05)


@pytest.mark.parametrize("most", [1, 7, 30])
def test_a_limit_on_pairs(frame, most):
    exact, found = by_pair(tk.correlate(frame, threshold=0)), tk.correlate(frame, threshold=0, max_pairs=most)
    assert found == tk.correlate(frame, threshold=0, max_pairs=most)
    assert [row.status for row in found] == ["exact"] * most + ["unchecked"] * (len(exact) - most)
    assert all(row.value == pytest.approx(exact[pair].value) for pair, row in by_pair(found[:most]).items())
    assert found.matrix().null_count().sum_horizontal().item() > 0


class Favouring:
    def probabilities(self, schema, pairs, method):
        return np.array(
            [0.9 if "good" in schema.names[a] and "good" in schema.names[b] else 0.01 for a, b in pairs.listed()]
        )


def test_names_order_a_whole_lake(folder, write, monkeypatch):
    monkeypatch.setattr("tablekin.correlating._predictor", lambda model: Favouring())
    for name, stem in (("a", "dull"), ("b", "good"), ("c", "dull"), ("d", "good")):
        write(f"{name}.csv", {"x": range(30), f"{stem} 1": range(30), f"{stem} 2": range(1, 31)})
    found = tk.correlate(folder, max_pairs=2)
    assert [(row.table, row.left) for row in found if row.status == "exact"] == [
        ("b.csv", "good 1"),
        ("d.csv", "good 1"),
    ]
    assert "The budget ran out. Pairs: 2 exact, 0 estimated, 4 unchecked. Not opened: 2 tables." in found.notes


def test_results_so_far_inform_the_order(monkeypatch):
    monkeypatch.setattr("tablekin.correlating._predictor", lambda model: Favouring())
    random = np.random.default_rng(3)
    cause = random.normal(size=100)
    frame = pl.DataFrame({f"c{n}": random.normal(0, 0.1, 100) + cause * (n % 3 == 0) for n in range(30)})
    assert sum(row.significant for row in tk.correlate(frame, max_pairs=100)) >= 40  # of 45; a fixed order finds 10


@pytest.mark.parametrize(
    ("title", "encoding"), [("Report\n", "utf-8"), ("Report;\n", "utf-8"), ("", "utf-16"), ("", "cp1252")]
)
def test_a_header_that_cannot_be_guessed_does_not_put_its_table_last(folder, write, monkeypatch, title, encoding):
    monkeypatch.setattr("tablekin.correlating._predictor", lambda model: Favouring())
    write("a.csv", {"größe": range(30), "dull": range(1, 31)})
    rows = "".join(f"{n},5;{n + 1},5\n" for n in range(30))
    (folder / "b.csv").write_text(f"{title}größe;fläche\n{rows}", encoding)
    found = tk.correlate(folder, column="größe", max_pairs=1)
    assert [row.table for row in found if row.status == "exact"] == ["b.csv"]


def test_pairs_are_not_spent_on_empty_columns(folder):
    (folder / "a.csv").write_text("x,y,sales 2023,sales 2024\n" + "".join(f"{n},{n * n},,\n" for n in range(30)))
    first = tk.correlate(folder / "a.csv", max_pairs=1)[0]
    assert (first.left, first.right, first.status) == ("x", "y", "exact")


def test_pairs_are_not_spent_on_what_a_unique_column_determines():
    frame = pl.DataFrame({"name": [f"town {n}" for n in range(40)], "rain": range(40), "wind": range(1, 41)})
    assert [(row.left, row.right) for row in tk.correlate(frame, max_pairs=1) if row.significant] == [("rain", "wind")]


def test_a_lake_under_a_budget_is_the_same_lake(examples, folder, write):
    assert tk.correlate(examples / "lake", budget=AMPLE) == tk.correlate(examples / "lake")
    write("a.csv", {"x": range(20), "y": range(20)})
    write("b.csv", {"p": range(20), "q": range(20)})
    (folder / "empty.csv").write_text("")
    assert_same(tk.correlate(folder, column="x", budget=AMPLE), tk.correlate(folder, column="x"))
    assert_same(tk.correlate(folder, max_pairs=99), tk.correlate(folder))
    with pytest.raises(tk.NotFoundError, match="No table has a column"):
        tk.correlate(folder, column="z", budget=AMPLE)


def test_a_table_that_fails_midway_is_closed_and_noted_in_its_place(folder, write, monkeypatch):
    (folder / "a.csv").write_text("")
    write("b.csv", {"x": range(20), "y": range(20)})
    failed = []

    def fail(work, rival):
        failed.append(work)
        raise tk.ReadError("it has gone")

    monkeypatch.setattr(tables.TableWork, "step", fail)
    assert tk.correlate(folder, max_pairs=1).notes[1:] == ("Skipped a.csv: it is empty.", "Skipped b.csv: it has gone.")
    assert [work._is_open for work in failed] == [False]


def test_ctrl_c_returns_what_is_known(frame, monkeypatch):
    monkeypatch.setattr(schedule, "QUICK_SECONDS", 0)
    returned = threading.Event()

    def interrupt(*_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        returned.wait()
        raise KeyboardInterrupt

    monkeypatch.setattr(stores.Store, "whole", interrupt)
    found = tk.correlate(frame, "spearman", budget=math.inf)
    returned.set()
    assert found.notes[1].startswith("Interrupted. Pairs: 0 exact")
    assert "estimated, 0.99" in repr(found)


def test_a_predictor_is_called_off_with_the_work():
    stop, schema = threading.Event(), Schema("", ("a", "b"))
    context = copy_context()
    context.run(stop_signal.set, stop)
    ask = partial(context.run, light.shipped().probabilities, schema, Pairs(*np.triu_indices(2, 1)), Method.PEARSON)
    assert len(ask()) == 1
    stop.set()
    with pytest.raises(Stopped):
        ask()


@pytest.mark.parametrize(("seconds", "asked"), [(1, 1 + timely.FIRST_PAIRS), (50, 501), (AMPLE, 4950)])
def test_a_slow_predictor_keeps_to_its_time_and_starts_with_neighbours(monkeypatch, seconds, asked):
    answered, pairs = [], Pairs(*np.triu_indices(100, 1))

    def probabilities(schema, some, method):
        answered.extend(some.listed())
        return 1 / (some.right - some.left)

    monkeypatch.setattr(timely, "time", SimpleNamespace(monotonic=lambda: len(answered) / 10))
    predictor = SimpleNamespace(probabilities=probabilities)
    chances = timely.chances_within(predictor, None, pairs, Method.PEARSON, seconds)
    reached, gaps = chances > 0, pairs.right - pairs.left
    assert len(answered) == reached.sum() == pytest.approx(asked, abs=1)
    assert (chances[reached] == 1 / gaps[reached]).all()
    assert gaps[reached].max() <= gaps[~reached].min(initial=99)


@pytest.mark.parametrize(
    "limits",
    [
        {"budget": 0},
        {"budget": "5"},
        {"budget": math.nan},
        {"budget": True},
        {"max_pairs": 0},
        {"max_pairs": 1.5},
        {"model": "m"},
    ],
)
def test_bad_limits(frame, limits):
    with pytest.raises(tk.UsageError):
        tk.correlate(frame, **limits)


def test_errors_reach_the_caller(frame, folder):
    (folder / "bad.parquet").write_bytes(b"PAR1" * 300_000)
    with pytest.raises(tk.ReadError, match=r"^Cannot read .*bad\.parquet': it is damaged"):
        tk.correlate(folder / "bad.parquet", budget=AMPLE)
    with pytest.raises(tk.NotFoundError, match="Did you mean 'price'"):
        tk.correlate(frame, column="prise", budget=AMPLE)
    with pytest.raises(tk.TablekinError):
        tk.correlate(frame, budget=AMPLE, model=folder)


def test_the_command(write, run):
    path = write("t.csv", {"a": range(20), "b": range(20), "c": range(20)})
    rows = json.loads(run(f"tablekin correlate '{path}' --max-pairs 1 --budget 3600 --format json")[1])
    assert [row["status"] for row in rows] == ["exact", "unchecked", "unchecked"]
    assert "and 2 unchecked pairs" in run(f"tablekin correlate '{path}' --max-pairs 1")[1]
    for wrong in ("", "--columns a,b", f"'{path}' --names-only --budget 1", f"'{path}' --names-only --columns a,b"):
        assert run(f"tablekin correlate {wrong}")[0] == 2
