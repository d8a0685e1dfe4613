import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import tablekin as tk
from tablekin.correlation.across import estimates, search
from tablekin.correlation.across.question import ask
from tablekin.correlation.across.rows import Aggregate
from tablekin.correlation.rows import Method
from tablekin.reading import limits

STORED = Path(__file__).parent.parent / "index/stored"


def towns(count):
    return [f"Town {n // 26}{chr(97 + n % 26)}ford" for n in range(count)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def x(rng, write):
    values = rng.normal(size=80)
    write("mine.csv", {"town": towns(80), "rent": values})
    return values


def found(folder, *arguments, **options):
    return tk.Lake(folder).correlate(*(arguments or ("mine.csv", "rent")), **options)


@pytest.mark.parametrize(("method", "peer"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)])
def test_the_figures_are_those_of_the_real_join(folder, write, rng, x, method, peer):
    y = -np.exp(x / 2) + rng.normal(size=80) / 3
    places = [f" {town.upper()}" for town in towns(90)[20:]]
    write("pay.csv", {"place": places, "pay": [*y[20:], *range(10)], "noise": rng.normal(size=70)})
    (row,) = found(folder, method=method)
    expected = peer(x[20:], y[20:])
    assert (row.left, row.other_table, row.right, row.rows) == ("rent", "pay.csv", "pay", 60)
    assert (row.key, row.other_key, row.status, row.aggregation) == (("town",), ("place",), "exact", None)
    assert (row.value, row.p_value) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-6, abs=0)
    assert row.low < row.value < row.high == -row.strength
    if method == "pearson":
        assert (row.low, row.high) == pytest.approx(expected.confidence_interval())


@pytest.mark.parametrize("aggregate", list(Aggregate))
def test_repeated_keys_become_one_row(folder, write, rng, x, aggregate):
    y = np.tile(x, (5, 1)) + rng.normal(size=(5, 80))
    y[0, :30] = np.nan
    write("sales.csv", {"town": towns(80) * 5, "price": y.ravel()})
    (row,) = found(folder, aggregate=aggregate.value)
    expected = stats.pearsonr(x, getattr(np, f"nan{aggregate}")(y, axis=0))
    assert (row.rows, row.aggregation, row.other_aggregation) == (80, None, aggregate)
    assert (row.value, row.p_value) == pytest.approx(tuple(expected), rel=1e-6, abs=0)
    (back,) = found(folder, "sales.csv", "price", aggregate=aggregate.value)
    assert (back.value, back.aggregation, back.other_aggregation) == (pytest.approx(row.value), aggregate, None)


def panel(count, years, **columns):
    keys = {"country": np.repeat(towns(count), years), "year": np.tile(np.arange(years) + 1980, count)}
    return keys | {name: values.ravel() for name, values in columns.items()}


def test_a_country_and_a_year_are_one_key(folder, write, rng):
    x = rng.normal(size=(40, 30))
    x -= x.mean(axis=1, keepdims=True)
    y = x + rng.normal(size=x.shape)
    write("mine.csv", panel(40, 30, rent=x))
    write("pay.csv", dict(reversed(panel(40, 30, pay=y).items())))
    (row,) = found(folder)
    assert (row.key, row.other_key, row.rows) == (("country", "year"), ("country", "year"), 1200)
    assert (row.value, row.is_trend) == (pytest.approx(np.corrcoef(x.ravel(), y.ravel())[0, 1]), False)
    assert found(folder, key=["year", "country"]) == [row]


def test_alike_years_of_a_few_countries_are_not_many_rows(folder, write, rng):
    x, y = (np.array(levels)[:, None] + rng.normal(size=(4, 40)) / 20 for levels in ([1, 2, 3, 4], [1, 3, 2, 4]))
    write("mine.csv", panel(4, 40, rent=x))
    write("pay.csv", panel(4, 40, pay=y))
    assert stats.pearsonr(x.ravel(), y.ravel()).pvalue < 1e-30
    assert found(folder) == []
    (row,) = found(folder, threshold=0)
    assert (row.rows, row.independent_rows, row.significant, row.note) == (160, 4, False, "could be chance")


def test_a_shared_trend_is_marked_and_comes_last(folder, write, rng):
    years, shocks = np.arange(1950, 2020), rng.normal(size=70) * 4
    write("mine.csv", {"year": years, "rent": years + shocks})
    write("cheese.csv", {"Year": years, "cheese": years * 2 + rng.normal(size=70)})
    write("pay.csv", {"Year": years, "pay": years / 4 + shocks + rng.normal(size=70)})
    pay, cheese = found(folder)
    assert (pay.right, pay.is_trend, cheese.is_trend) == ("pay", False, True)
    assert cheese.value > pay.value
    assert "trend" in cheese.note


def test_copies_take_one_row_each(folder, write, rng, x):
    y, z = x + rng.normal(size=80) / 4, x + rng.normal(size=80) / 1.5
    for copy in range(60):
        write(f"pay {copy:02}.csv", {"town": towns(80), "pay": y})
    write("backup.csv", {"town": towns(80), "rent": x, "cents": x * 100})
    write("tax.csv", {"town": towns(80), "tax": z})
    own, pay, tax = result = found(folder, k=3)
    assert (own.is_copy, pay.is_copy, pay.other_table, tax.right) == (True, False, "pay 00.csv", "tax")
    assert (len(own.also_in), pay.also_in[0]) == (1, "pay 01.csv: pay")
    assert "55 tables with the same sketches" in " ".join(result.notes)


def test_a_threshold_of_one_keeps_perfect_pairs(folder, write, rng, x):
    write("pay.csv", {"town": towns(80), "cents": x * 100 + 7, "near": x + rng.normal(size=80) / 100})
    assert [row.right for row in found(folder, threshold=1)] == ["cents"]


@pytest.mark.parametrize(
    ("mine", "other", "joins"),
    [
        ("rank", "rank", False),
        ("id", "id", False),
        ("", "", False),
        ("shop_id", "film_id", False),
        ("shop_id", "ShopID", True),
        ("shop_id", "id", True),
    ],
)
def test_numbers_are_a_key_only_if_they_number_the_same_things(folder, write, rng, mine, other, joins):
    write("mine.csv", {mine: range(1, 51), "rent": np.sort(rng.normal(size=50))})
    write("shops.csv", {other: range(1, 51), "pay": np.sort(rng.normal(size=50))})
    assert [row.right for row in found(folder)] == ["pay"] * joins


def test_codes_join_without_their_zeros_and_numbers_in_any_spelling(folder, write, rng):
    x, codes = rng.normal(size=40) * 1000, rng.choice(np.arange(1000, 50_000), 40, replace=False)
    write("mine.csv", {"fips": codes, "rent": x})
    write("pay.csv", {"county": [f"{code:05}" for code in codes], "pay": [f"${value**3:,.2f}" for value in x]})
    (row,) = found(folder)
    assert (row.rows, row.value) == (40, pytest.approx(np.corrcoef(x, x**3)[0, 1]))


def test_a_shuffled_column_seldom_finds_anything(folder, write, rng):
    for table in range(8):
        write(f"{table}.csv", {"town": towns(30)} | {f"v{n}": rng.lognormal(size=30) for n in range(20)})
    lake, x = tk.Lake(folder), rng.lognormal(size=30)
    frames = (pl.DataFrame({"town": towns(30), "rent": rng.permutation(x)}) for _ in range(40))
    assert sum(bool(lake.correlate(frame, "rent")) for frame in frames) <= 2


def test_the_sketches_choose_which_tables_to_read(folder, write, rng, monkeypatch):
    x = rng.normal(size=900)
    for table in range(30):
        write(f"{table}.csv", {"town": towns(900), "pay": x * (table == 17) + rng.normal(size=900)})
    lake, opened = tk.Lake(folder), []
    verified = search._Prospect.verified
    monkeypatch.setattr(search._Prospect, "verified", lambda *given: opened.append(given) or verified(*given))
    (row,) = lake.correlate(pl.DataFrame({"town": towns(900), "rent": x}), "rent")
    assert (row.other_table, len(opened)) == ("17.csv", 1)


def test_a_pair_too_short_to_stand_out_is_not_read(folder, write, rng, x):
    noise = rng.normal(size=12)
    noise -= np.polyval(np.polyfit(x[:12], noise, 1), x[:12])
    write("short.csv", {"town": towns(12), "pay": 3 * x[:12] / x[:12].std() + 4 * noise / noise.std()})
    assert [row.value for row in found(folder)] == [pytest.approx(0.6)]
    write("noise.csv", {"town": towns(80)} | {f"v{n}": rng.normal(size=80) for n in range(250)})
    lake = tk.Lake(folder)
    lake.index()
    (folder / "short.csv").write_text("")  # reading it would add a note
    assert [note[:27] for note in lake.correlate("mine.csv", k=1).notes] == ["Tried 251 pairs in 2 tables"]
    assert "short.csv" in lake.correlate("mine.csv", k=100).notes[-1]


def test_every_table_left_unread_is_counted(folder, write, rng, x, monkeypatch):
    monkeypatch.setattr(search, "LOOKS_A_READ", 2)
    for table in range(6):
        write(f"{table}.csv", {"town": towns(80), "pay": x + rng.normal(size=80) / 2})
    assert "5 tables left unread" in found(folder, max_tables=1).notes[1]


@pytest.mark.parametrize("in_pieces", [False, True])
def test_a_sketch_is_a_sample_of_the_join(folder, write, rng, monkeypatch, in_pieces):
    x = rng.normal(size=3000)
    y = 1e6 + np.tile(x, 2) + rng.normal(size=6000)
    write("pay.csv", {"town": towns(3000) * 2, "pay": y})
    if in_pieces:
        monkeypatch.setattr(limits, "PIECE_BYTES", 5_000)
    holdings = tk.Lake(folder)._current()
    assert bool(holdings.opened(0).rest) == in_pieces
    mine = pl.DataFrame({"town": towns(3000), "rent": x})
    question = ask(holdings, mine, "rent", None, Method.PEARSON, Aggregate.MEAN)
    estimate, (side,) = estimates.estimate(holdings.snapshot, question.sides, None, Method.PEARSON), question.sides
    sketches, means = holdings.snapshot.sketches_of(0), dict(zip(x, y.reshape(2, -1).mean(axis=0), strict=True))
    sample = side.values[0, np.isin(side.hashes, sketches.hashes.items)]
    assert estimate.sampled.tolist() == [256]
    assert estimate.values[0] == pytest.approx(np.corrcoef(sample, [means[value] for value in sample])[0, 1], abs=1e-3)
    assert sketches.shares.items[0] == pytest.approx(256 / 3000, rel=0.2)
    assert found(folder, mine, "rent")[0].rows == 3000


def test_ranks_within_pairs_are_scipys(rng):
    values, pairs = rng.integers(0, 9, 3000) / 2, np.sort(rng.integers(0, 400, 3000))
    ranks = estimates._ranked(values, pairs)
    for pair in np.unique(pairs):
        assert np.ptp(ranks[pairs == pair] - stats.rankdata(values[pairs == pair])) == 0


def test_sketches_follow_changes_to_the_lake(folder, write, rng, x):
    for table in range(9):
        write(f"{table}.csv", {"town": towns(80), "pay": x + rng.normal(size=80) / 2})
        assert len(found(folder)) == table + 1
    (folder / "3.csv").unlink()
    write("4.csv", {"town": towns(80), "pay": rng.normal(size=80)})
    assert {row.other_table for row in found(folder)} == {f"{table}.csv" for table in (0, 1, 2, 5, 6, 7, 8)}
    write("5.csv", {"pay": x, "town": towns(80)})
    stale = tk.Lake(folder, refresh=False).correlate("mine.csv")
    assert len(stale) == 6
    assert "'5.csv': its columns have changed" in stale.notes[-1]


def test_stored_indexes_are_asked_to_refresh_or_give_their_sketches(folder, tmp_path):
    old, new = (shutil.copytree(STORED / f"format-{number}", tmp_path / str(number)) for number in (1, 2))
    squares = pl.DataFrame({"place": [f"Station {letter}" for letter in "ABCDEFGHIJKL"], "mm": np.arange(12) ** 2})
    with pytest.raises(tk.StoreError, match="tablekin index"):
        tk.Lake(folder, old, refresh=False).correlate(squares)
    squares.rename({"mm": "rainfall"}).write_csv(folder / "rain.csv")
    for lake in (tk.Lake(folder, new, refresh=False), tk.Lake(folder, old)):
        assert [(row.right, row.is_copy) for row in lake.correlate(squares)] == [("rainfall", True)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "town"}, "only numbers"),
        ({"column": "rnet"}, "rent"),
        ({"column": 3}, "column's name"),
        ({"method": "theil"}, "pearson, spearman"),
        ({"aggregate": "first"}, "mean, median"),
        ({"threshold": 2}, "from 0 to 1"),
        ({"k": 0}, "k must"),
        ({"max_tables": 0}, "max_tables must"),
        ({"key": []}, "one column or two"),
        ({"key": "rent"}, "join on itself"),
    ],
)
def test_bad_options_are_named(folder, x, options, message):
    with pytest.raises(tk.TablekinError, match=message):
        found(folder, "mine.csv", **options)


@pytest.mark.parametrize(
    ("table", "why"),
    [
        (pl.DataFrame({"rent": np.arange(20) / 3}), "no key"),
        (pl.DataFrame({"town": towns(20)}), "no column of varied amounts"),
        (["town", "rent"], "no column of varied amounts"),
        (pl.DataFrame({"film": list("abcdefghijkl"), "rent": np.arange(12) / 3}), "The keys tried were film"),
    ],
)
def test_an_empty_answer_says_why(folder, x, table, why):
    result = found(folder, table)
    assert (result, why in " ".join(result.notes)) == ([], True)


def test_the_command_joins_with_a_lake(run):
    line = "tablekin correlate city_safety.csv --column 'Safety Index' --key City -k 1"
    status, output, _ = run(f"{line} --lake examples/lake --format json")
    (row,) = json.loads(output)
    assert (status, row["right"], row["other_key"], row["rows"]) == (0, "violent_crimes_per_1000", ["town"], 28)
    assert "joined on City = town: 28 rows" in run(f"{line} --lake examples/lake")[1]
    assert "--key needs --lake" in run(line)[2]
    assert "--budget does not go with --lake" in run(f"{line} --lake examples/lake --budget 1")[2]


def test_leading_identifiers_do_not_crowd_out_a_name(folder, write, rng, x):
    identifiers = {f"{thing}_id": rng.permutation(80) for thing in ("poll", "race", "question")}
    write("polls.csv", identifiers | {"town": towns(80), "share": x + rng.normal(size=80) / 2})
    assert [row.other_key for row in found(folder)] == [("town",)]
