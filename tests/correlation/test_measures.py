"""The measures agree with scipy and with brute force, by every route that a table can take."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from scipy import special, stats

import tablekin as tk
from tablekin.correlation import chance, columns, levels, products, tails, threads
from tablekin.correlation.opening import open_columns
from tablekin.correlation.pairs import Pairs
from tablekin.correlation.planning import MEASURES
from tablekin.reading.table import RawTable


def awkward_numbers(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(3, 300))
    base = random.normal(size=rows)

    def noisy():
        return base * random.normal() + random.normal(size=rows)

    made = {
        "plain": noisy(),
        "ties": np.round(noisy()),
        "offset": noisy() + 1e9,
        "tiny": noisy() * 1e-170,
        "huge": noisy() * 1e170,
        "nearly constant": np.where(random.random(rows) < 0.03, 0.1 + 1e-9, 0.1),
        "constant": np.full(rows, 0.1),
        "infinite": np.where(random.random(rows) < 0.05, np.inf * np.sign(base), noisy()),
        "outlier": np.where(np.arange(rows) == seed % 3, 1e12, noisy()),
        "two regimes": np.where(base > 0, 1e8, 0) + noisy(),
        "only high": np.where(base > 0, noisy(), np.nan),
    }
    for values in made.values():
        values[random.random(rows) < random.choice([0, 0, 0.03, 0.03 if seed % 2 else 0.6])] = np.nan
    if seed % 2:
        del made["only high"]
    frame = pl.DataFrame(made).with_columns(whole=pl.col("ties").cast(pl.Int8, strict=False))
    return frame.fill_nan(None) if seed % 3 else frame


def categories(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(3, 400))
    made = {f"c{size}": random.integers(0, size, rows) for size in (1, 2, 7, 60, 5000)}
    made["coarse"] = made["c60"] // 9
    return pl.DataFrame(
        {
            name: [
                None if random.random() < share else f"{' ' * (at % 2)}level {cell}" for at, cell in enumerate(cells)
            ]
            for (name, cells), share in zip(made.items(), random.choice([0, 0.2], len(made)), strict=True)
        },
        schema=dict.fromkeys(made, pl.String),
    ).with_columns(amount=np.round(random.normal(size=rows) + made["c7"]))


@pytest.fixture(params=["small", "large", "pieces"])
def routed(request, monkeypatch):
    """Sends a small frame down the paths of a large one, or of one that comes in pieces."""
    if request.param != "small":
        monkeypatch.setattr(products, "BLOCK_CELLS", 64)
        monkeypatch.setattr(products, "SHORTEST_BLOCK", 24 if request.param == "pieces" else 64)
        monkeypatch.setattr(products, "BLOCKS_A_STRIPE", 2)
        monkeypatch.setattr(products, "LONG_BLOCK", 1)
        monkeypatch.setattr(products, "NEARLY_FULL", 0.6)
        monkeypatch.setattr(products, "TILE_COLUMNS", 7)
        monkeypatch.setattr(columns, "WIDEST_TILE", 3)
        monkeypatch.setattr(columns, "LONG_STRETCH", 8)
        monkeypatch.setattr(levels, "LONG_TEXT", 0)
        monkeypatch.setattr(threads, "FEWEST_CELLS", 1)
        monkeypatch.setattr(columns, "CELLS_WORTH_COMPILING", 0)
    if request.param == "pieces":
        return lambda frame: RawTable("", frame.head(2), rest=lambda: frame.slice(2).iter_slices(97))
    return lambda frame: frame


def exact_pearson(x, y):
    x, y = ([Fraction(value) for value in side] for side in (x, y))

    def moment(a, b):
        return len(a) * sum(p * q for p, q in zip(a, b, strict=True)) - sum(a) * sum(b)

    return math.sqrt(moment(x, y) ** 2 / (moment(x, x) * moment(y, y))) * (1 if moment(x, y) > 0 else -1)


@pytest.mark.filterwarnings("ignore::scipy.stats.NearConstantInputWarning")
@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("seed", range(10))
def test_coefficients_agree_with_scipy(seed, method, routed):
    frame = awkward_numbers(seed)
    found = tk.correlate(routed(frame), method, threshold=0)
    assert len(found) == math.comb(frame.width, 2)
    for row in found:
        x, y = (frame[name].cast(pl.Float64).to_numpy() for name in (row.left, row.right))
        shared = np.isfinite(x) & np.isfinite(y) if method == "pearson" else ~np.isnan(x) & ~np.isnan(y)
        x, y = x[shared], y[shared]
        assert row.rows == len(x)
        if min(len(set(x)), len(set(y))) < 2:
            assert (row.status, row.value) == ("undefined", None)
            continue
        # scipy itself loses digits on a nearly constant column, unless it is moved to zero first.
        expected = stats.pearsonr(x - x[0], y - y[0]) if method == "pearson" else stats.spearmanr(x, y)
        assert row.value == pytest.approx(expected.statistic, abs=1e-9), row
        if len(x) > 2 and abs(row.value) < 0.999:
            assert row.p_value == pytest.approx(expected.pvalue, abs=1e-9)


def test_a_difference_in_the_last_digit_is_measured_exactly():
    random = np.random.default_rng(0)
    steps = random.integers(0, 3, 50)
    x, y = 1e9 + steps * np.spacing(1e9), steps + random.normal(size=50)
    assert tk.correlate(pl.DataFrame({"x": x, "y": y}), threshold=0)[0].value == pytest.approx(exact_pearson(x, y))


def entropy(*sides):
    return stats.entropy(list(Counter(zip(*sides, strict=True)).values()))


def shared_cells(frame, row):
    return frame.with_columns(pl.col(pl.String).str.strip_chars()).select(row.left, row.right).drop_nulls()


@pytest.mark.parametrize("seed", range(8))
def test_theils_u_agrees_with_counting(seed, routed):
    frame = categories(seed)
    found = tk.correlate(routed(frame), "theil", threshold=0)
    assert len(found) == frame.width * (frame.width - 1)
    for row in found:
        x, y = shared_cells(frame, row)
        assert row.rows == len(x)
        if x.n_unique() < 2:
            assert row.status == "undefined"
        else:
            assert row.value == pytest.approx((entropy(x) + entropy(y) - entropy(x, y)) / entropy(x), abs=1e-9)
            assert 0 <= row.strength <= row.value + 1e-12


@pytest.mark.parametrize("seed", range(5))
def test_eta_agrees_with_kruskal_and_wallis(seed, routed):
    frame = categories(seed)
    found = [row for row in tk.correlate(routed(frame), threshold=0, column="amount") if row.right != "c1"]
    assert len(found) == 5
    for row in found:
        groups = shared_cells(frame, row).group_by(row.right).agg("amount")["amount"].to_list()
        expected = stats.kruskal(*groups)
        assert row.method == "eta"
        assert row.value == pytest.approx(math.sqrt(expected.statistic / (row.rows - 1)), abs=1e-9)
        assert len(groups) == row.rows or row.p_value == pytest.approx(expected.pvalue, abs=1e-9)


@pytest.mark.parametrize("method", MEASURES)
def test_measures_take_any_pairs_and_any_sample(method):
    frame, rows = awkward_numbers(4), np.random.default_rng(0).permutation(150)[:90]
    pairs = Pairs(np.array([8, 0, 1, 0]), np.array([1, 2, 11, 2]))
    with open_columns(RawTable("", frame)) as whole, open_columns(RawTable("", frame[rows])) as part:
        sampled = MEASURES[method](whole.sample(rows), pairs, 0)
        for at in range(len(pairs)):
            alone = MEASURES[method](part, pairs[np.array([at])], 0)
            assert (sampled.value[at], sampled.rows[at]) == pytest.approx((alone.value[0], alone.rows[0]))


def test_tails_agree_with_scipy():
    sizes = [0, 1e-9, 1e-4, 0.0017, 0.01, 0.03, 0.2, 0.5, 0.9, 0.999999]
    size, rows = np.array(list(itertools.product(sizes, [3, 4, 10, 999, 1003, 10**6, 10**7]))).T
    expected = special.betaincc(0.5, rows / 2 - 1, size**2)
    assert tails.coefficient_p_values(size, rows.astype(int)) == pytest.approx(expected, rel=1e-8, abs=1e-300)
    for a, ratio in itertools.product([0.01, 0.5, 3, 500, 1e6], [0, 0.1, 0.999, 1, 1.002, 2, 30]):
        expected = special.gammainc(a, a * ratio), special.gammaincc(a, a * ratio)
        assert tails.gamma_tails(a, a * ratio) == pytest.approx(expected, rel=1e-7, abs=1e-300)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ([5, 3, 1, 1], [9, 1]),
        ([2] * 50, [4] * 25),
        ([990, 5, 5], [995, 4, 1]),
        ([100, 100, 103], [48, 50, 55, 150]),
        ([400, 200, 90, 88] + [1] * 22, [40] * 20),
    ],
)
def test_expected_information_agrees_with_the_hypergeometric_sum(left, right):
    rows, expected = sum(left), 0
    for (a, times), (b, other_times) in itertools.product(Counter(left).items(), Counter(right).items()):
        k = np.arange(1, min(a, b) + 1)
        expected += times * other_times * (stats.hypergeom.pmf(k, rows, a, b) * k * np.log(k * rows / a / b)).sum()
    sides = (np.unique(side, return_counts=True) for side in (left, right))
    assert chance.expected_information(*sides, rows) == pytest.approx(expected / rows, rel=0.01)


def test_discoveries_agree_with_scipy():
    p_values = np.random.default_rng(0).random(200) ** 4
    assert (chance.discoveries(p_values, 200) == (stats.false_discovery_control(p_values) <= 0.05)).all()


def test_long_columns_are_coded_in_order(monkeypatch):
    monkeypatch.setattr(levels, "LONG_SORT", 0)
    random = np.random.default_rng(4)
    floats = np.concatenate(
        [random.normal(size=500).round(1), 1 + random.random(500) * 1e-14, [-0.0, 0, np.inf, -np.inf]]
    )
    for values in (floats, floats.astype(np.float32), 2**62 - random.integers(0, 10**5, 900)):
        codes, _ = levels.code_values(pl.Series(values))
        assert (codes == np.unique(values, return_inverse=True)[1] + 1).all()
