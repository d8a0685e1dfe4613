"""What counts as a finding, and what is said about it."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tablekin as tk
from tablekin.correlation import products
from tablekin.correlation.plotted import pair_values
from tablekin.reading.inputs import open_input


@pytest.fixture
def random():
    return np.random.default_rng(0)


def words(codes):
    return [f"level {code}" for code in codes]


def notes_of(found):
    return {(row.left, row.right): row.note for row in found}


INDEPENDENT = {
    "short": lambda random: random.normal(size=12),
    "heavy tails": lambda random: random.standard_cauchy(100),
    "rare events": lambda random: (np.arange(200) == random.integers(200)).astype(float),
    "rare levels": lambda random: words(np.arange(200) == random.integers(200)),
    "few rows a level": lambda random: words(random.integers(0, random.choice([2, 5, 30]), 20)),
    "nearly unique": lambda random: words(random.integers(0, random.choice([2, 5000]), 150)),
    "mixed": lambda random: (
        words(np.maximum(random.integers(-90, 10, 100), 0))
        if random.random() < 0.5
        else 1.0 * (random.random(100) < 0.02)
    ),
}


@pytest.mark.parametrize("shape", INDEPENDENT)
def test_independent_columns_give_no_findings(shape, random):
    frame = pl.DataFrame({f"c{at}": INDEPENDENT[shape](random) for at in range(50)})
    assert list(tk.correlate(frame)) == []
    assert any(abs(row.value or 0) > 0.5 for row in tk.correlate(frame, threshold=0))


def test_many_levels_inflate_the_value_but_not_the_strength(random):
    frame = pl.DataFrame({name: words(random.integers(0, 2000, 10_000)) for name in "ab"})
    row = tk.correlate(frame, threshold=0)[0]
    assert row.value > 0.75
    assert row.strength < 0.005
    assert not tk.correlate(frame)


def test_a_true_pair_is_found_among_heavy_tails(random):
    frame = pl.DataFrame({f"c{at}": random.standard_cauchy(200) for at in range(30)})
    frame = frame.with_columns(frame["c0"].clone().scatter(0, 1e6))
    frame = frame.with_columns(follower=pl.col("c0") + pl.Series(random.normal(size=200)))
    assert list(notes_of(tk.correlate(frame))) == [("c0", "follower")]


@pytest.mark.parametrize("method", ["auto", "pearson", "spearman", "theil"])
def test_a_column_of_marks_for_missing_is_empty(method):
    found = tk.correlate(pl.DataFrame({"a": [1, 2, 3], "b": ["NA", "", None]}), method, threshold=0)
    assert {(row.status, row.note) for row in found} == {("undefined", "b has no values")}


def test_too_few_rows_are_no_finding():
    frame = pl.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 8]})
    assert tk.correlate(frame).reasons == {"too few rows": 1}
    (row,) = tk.correlate(frame, threshold=0)
    assert (row.value, row.significant, row.note) == (1, False, "too few rows")


def test_kinds_of_finding(random):
    celsius, towns = random.normal(15, 8, 100), random.integers(0, 12, 100)
    numbers = {"c": celsius, "again": celsius, "f": celsius * 1.8 + 32, "rounded": np.round(celsius * -3, 1)}
    frame = pl.DataFrame(numbers | {"growth": np.exp(celsius)})
    found = notes_of(tk.correlate(frame, "spearman", threshold=1))
    assert found["c", "again"] == "a copy"
    assert found["c", "f"] == "a rescaling: f = 1.8 × c + 32"
    assert found["c", "growth"] == "in the same order"
    assert notes_of(tk.correlate(frame))["c", "rounded"] == "nearly a rescaling: rounded ≈ -3 × c"
    places = {"town": words(towns), "twin": words(towns), "alias": words(towns + 50), "region": words(towns // 4)}
    found = notes_of(tk.correlate(pl.DataFrame(places | {"altitude": towns // 2 * 10.5})))
    assert found["town", "twin"] == "a copy"
    assert found["town", "alias"] == "one to one: each determines the other"
    assert found["region", "town"] == "town determines region"
    assert found["altitude", "town"] == "town determines altitude"


def test_two_ids_are_a_finding_only_if_one_is_a_copy():
    frame = pl.DataFrame({"a": words(range(30)), "b": words(range(30)), "c": words(range(1, 31))})
    assert notes_of(tk.correlate(frame)) == {("a", "b"): "a copy", ("b", "a"): "a copy"}


def test_unusual_types_are_measured():
    steps = np.arange(40)
    frame = pl.DataFrame({"n": steps, "small": (steps * 6 - 120).astype(np.int8), "single": steps.astype(np.float32)})
    n = pl.col("n")
    frame = frame.with_columns(
        decimal=n.cast(pl.Decimal(10, 2)),
        moment=n.cast(pl.Datetime("ms", "Europe/Paris")),
        span=n.cast(pl.Duration("ms")),
        wide=n.cast(pl.Int128),
        unsigned=n.cast(pl.UInt64),
        nested=pl.concat_list(n % 2),
        nothing=None,
    )
    for method in ("auto", "pearson", "spearman"):
        found = tk.correlate(frame, method, 1, column="n")
        assert {row.right for row in found} == set(frame.columns) - {"n", "nested", "nothing"}
    assert tk.correlate(frame, "theil", 0, column="wide").matrix()["wide"].drop_nulls().to_list() == [1] * 9


@pytest.fixture
def mixed(random):
    steps = np.arange(60)
    return pl.DataFrame(
        {
            "day": [datetime.date(2024, 1, 1) + datetime.timedelta(int(step)) for step in steps],
            "sales": np.exp(steps / 4),
            "late": steps >= 30,
            "season": words(steps // 15),
            "store_id": steps // 15 * 7 + 100,
            "zip": [f"0{1000 + step // 30}" for step in steps],
            "noise": random.normal(size=60),
        }
    )


def test_auto_picks_by_kind(mixed):
    methods = {frozenset((row.left, row.right)): row.method for row in tk.correlate(mixed, threshold=0)}
    assert len(methods) == 21
    for left, right, method in [
        ("sales", "noise", "pearson"),
        ("sales", "late", "pearson"),
        ("day", "sales", "spearman"),
        ("sales", "season", "eta"),
        ("day", "store_id", "eta"),
        ("late", "season", "theil"),
        ("zip", "store_id", "theil"),
    ]:
        assert methods[frozenset((left, right))] == method


def test_codes_are_never_averaged(mixed):
    found = tk.correlate(mixed.with_row_index().with_columns(long=pl.col("index").cast(pl.Int64) + 2**60), "pearson")
    assert found.matrix().columns == ["day", "sales", "late", "noise"]
    assert 'Taken as codes, not amounts: "index", "store_id" and "long".' in found.notes


def test_the_index_that_pandas_saved_is_no_amount(mixed, tmp_path):
    mixed.to_pandas().sample(frac=0.8, random_state=0).to_parquet(tmp_path / "t.parquet")
    found = tk.correlate(tmp_path / "t.parquet")
    assert 'Taken as codes, not amounts: "store_id" and "__index_level_0__".' in found.notes
    assert [row for row in found if "__index_level_0__" in (row.left, row.right)] == []


def test_a_stated_kind_outweighs_a_name(folder, write):
    write("t.csv", {"lines_per_key": range(20), "price": range(0, 40, 2)})
    assert not tk.correlate(folder)
    (folder / "tablekin.toml").write_text('[files."t.csv"]\nkinds = { lines_per_key = "number" }')
    assert [row.method for row in tk.correlate(folder)] == ["pearson"]


def test_a_time_of_day_has_an_order(folder):
    frame = pl.DataFrame({"at": [datetime.time(n % 24, n) for n in range(40)], "hour": [n % 24 for n in range(40)]})
    frame.write_parquet(folder / "t.parquet")
    frame.write_csv(folder / "t.csv")
    for data in (frame, frame.lazy(), folder / "t.parquet", folder / "t.csv"):
        (row,) = tk.correlate(data)
        assert (row.method, row.value) == ("spearman", pytest.approx(1, abs=0.01))


@pytest.mark.parametrize("repeats", [1, 100])
def test_names_that_polars_takes_for_patterns(mixed, repeats):
    plain = pl.concat([mixed.with_columns(at=pl.time(pl.col("day").dt.month()))] * repeats)
    odd = pl.DataFrame([column.alias(f"^x.* {column.name}$") for column in plain])
    assert [row.value for row in tk.correlate(odd)] == [row.value for row in tk.correlate(plain)]
    for left, right in ((0, 1), (2, 3), (4, 6)):
        drawn, expected = (pair_values(open_input(t), t.columns[left], t.columns[right]) for t in (odd, plain))
        assert (drawn.left.name, drawn.points, drawn.counts) == (odd.columns[left], expected.points, expected.counts)


@pytest.mark.parametrize("method", ["auto", "pearson", "spearman", "theil", "eta"])
def test_one_column_gives_its_part_of_the_whole(mixed, method):
    whole = tk.correlate(mixed, method, threshold=0)
    expected = {(frozenset((r.left, r.right)), round(r.value, 9)) for r in whole if "sales" in (r.left, r.right)}
    found = tk.correlate(mixed, method, threshold=0, column="sales")
    assert {(frozenset((r.left, r.right)), round(r.value, 9)) for r in found} == expected
    assert method == "theil" or {row.left for row in found} == {"sales"}


def test_every_form_of_a_table_gives_the_same_answer(mixed, tmp_path):
    mixed.write_csv(tmp_path / "t.csv")
    mixed.write_parquet(tmp_path / "t.parquet")
    forms = [tmp_path / "t.csv", str(tmp_path / "t.parquet"), mixed.to_pandas(), mixed.to_arrow(), mixed.lazy()]
    forms += [tk.read(mixed), mixed.cast({"season": pl.Categorical}), mixed.cast(pl.String)]
    expected = tk.correlate(mixed).matrix()
    for form in forms:
        assert tk.correlate(form).matrix().to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-12)


def test_long_text_is_judged_by_all_its_cells_where_a_sample_leaves_doubt(random):
    amounts = random.integers(1, 50, 6000)
    frame = pl.DataFrame(
        {
            "amount": amounts,
            "written": [f"${amount}.00" for amount in amounts],
            "seldom": [str(amount) if at % 100 == 7 else "unknown" for at, amount in enumerate(amounts)],
            "band": pl.Series(words(amounts // 10)).cast(pl.Enum(words(range(9)))).scatter(0, None),
            "country": ["NA" if at == 1 else "FR" if at % 2 else "DE" for at in range(6000)],
        }
    )
    found = {row.right: (row.method, row.rows) for row in tk.correlate(frame, threshold=0, column="amount")}
    assert found == {"written": ("pearson", 6000), "seldom": ("pearson", 60), "band": ("eta", 5999)} | {
        "country": ("eta", 6000)
    }


def test_the_matrix_holds_every_value(mixed):
    numbers = mixed.select("sales", "noise", flat=pl.lit(1.0))
    expected = pd.DataFrame(numbers.to_dict(as_series=False)).corr().to_numpy()
    assert tk.correlate(numbers).matrix().to_numpy() == pytest.approx(expected, nan_ok=True)
    assert tk.correlate(mixed.select("season", "zip")).matrix().rows() == [(1, pytest.approx(0.5)), (1, 1)]


def test_a_table_wider_than_a_tile(random):
    values = random.normal(size=(60, 2 * products.TILE_COLUMNS + 9))
    values[:, -1] = values[:, 3] * 2
    found = tk.correlate(pl.DataFrame(values), threshold=0.9)
    assert list(notes_of(found)) == [("column_3", f"column_{values.shape[1] - 1}")]
    assert np.abs(found.matrix().to_numpy() - np.corrcoef(values.T)).max() < 1e-12


@pytest.mark.parametrize("method", ["auto", "pearson", "spearman", "theil", "eta"])
@pytest.mark.parametrize("rows", [0, 1, 2])
def test_tiny_tables(mixed, method, rows):
    assert not tk.correlate(mixed.head(rows), method)
    statuses = {row.status for row in tk.correlate(mixed.head(rows), method, threshold=0)}
    assert rows == 2 or statuses <= {"undefined"}
    assert "no pair" in tk.correlate(mixed.select("sales"), method).notes[0]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"method": "kendall"}, tk.UsageError, "one of auto, pearson"),
        ({"threshold": 50}, tk.UsageError, "from 0 to 1"),
        ({"threshold": float("nan")}, tk.UsageError, "from 0 to 1"),
        ({"threshold": "high"}, tk.UsageError, "from 0 to 1"),
        ({"column": 3}, tk.UsageError, "name"),
        ({"column": "sale"}, tk.NotFoundError, "Did you mean 'sales'"),
        ({"column": "season", "method": "pearson"}, tk.UsageError, "text column"),
    ],
)
def test_bad_arguments(mixed, arguments, error, message):
    with pytest.raises(error, match=message):
        tk.correlate(mixed, **arguments)
