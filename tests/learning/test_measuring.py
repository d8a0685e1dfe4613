"""The benchmark builder, against scipy and scikit-learn."""

import json
import sqlite3
from contextlib import closing
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import mutual_info_score

import tablekin as tk
from tablekin.correlation.rows import Method
from tablekin.learning.examples import label, schemas_of, training_examples
from tablekin.learning.families import families_of
from tablekin.learning.pairfiles import checked, read_pairs


@pytest.fixture
def columns(write):
    chance = np.random.default_rng(0)
    size = chance.integers(1, 9, 40)
    made = {
        "id": list(range(40)),
        "size": size.tolist(),
        "price": [None if row % 9 == 0 else round(2.5 * size[row] + chance.normal(), 2) for row in range(40)],
        "band": ["small" if value < 4 else "large" for value in size],
        "year": [2020] * 40,
    }
    write("a.csv", made)
    return made


def test_measures_are_those_of_the_rows_that_a_pair_shares(folder, columns):
    pairs = tk.label_correlations(folder)
    assert [(pair.position2, pair.position1) for pair in sorted(pairs, key=lambda p: p.position2)] == [
        *combinations(range(5), 2)
    ]
    for pair in pairs:
        both = zip(columns[pair.column1], columns[pair.column2], strict=True)
        x, y = zip(*(row for row in both if None not in row), strict=True)
        assert (pair.rows, pair.seconds > 0) == (len(x), True)
        if {pair.column1, pair.column2} & {"band", "year"}:
            assert (pair.pearson, pair.spearman_p) == (None, None)
        else:
            assert (pair.pearson, pair.pearson_p) == pytest.approx(tuple(stats.pearsonr(x, y)))
            assert (pair.spearman, pair.spearman_p) == pytest.approx(tuple(stats.spearmanr(x, y)))
        x, y = list(map(str, x)), list(map(str, y))
        for side, value in ((x, pair.theil_1_given_2), (y, pair.theil_2_given_1)):
            varies = len(set(side)) > 1
            assert value == (pytest.approx(mutual_info_score(x, y) / mutual_info_score(side, side)) if varies else None)


def test_only_the_first_ten_columns_are_paired(folder, write):
    write("wide.csv", {f"c{at}": [at, 2 * at + 1, 50] for at in range(13)})
    pairs = tk.label_correlations(tk.Lake(folder))
    assert (len(pairs), max(pair.position1 for pair in pairs)) == (45, 9)


def test_a_database_gives_the_same_pairs_as_a_file(folder, columns):
    with closing(sqlite3.connect(folder / "b.sqlite")) as database, database:
        database.execute("CREATE TABLE t (id integer, size integer, price real, band text, year integer)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", zip(*columns.values(), strict=True))
    file, table = tk.label_correlations(folder).to_polars().partition_by("file")
    assert file.drop("file", "seconds").equals(table.drop("file", "seconds"))


def test_a_manifest_gives_families_and_is_no_table(folder, write):
    for name in "abc":
        write(f"{name}.csv", {"x": [1, 2, 4], "y": [2, 5, 7]})
    manifest = write("MANIFEST.csv", {"file": ["a.csv", "b.csv"], "family": ["01", "02"]})
    pairs = tk.label_correlations(folder, families=manifest)
    assert [(pair.file, pair.family) for pair in pairs] == [("a.csv", "01"), ("b.csv", "02"), ("c.csv", "c.csv")]
    assert "lacks 1 table" in pairs.notes[0]


def test_headers_are_alike_whatever_their_case_and_numbers():
    headers = {"a": ["City", "Sales 2019"], "b": ["city", "sales_2020", "note"], "c": ["city", "rain"]}
    assert families_of(headers) == {"a": "a", "b": "a", "c": "c"}


@given(st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1), min_size=1, max_size=12))
def test_families_are_those_of_comparing_every_two_headers(headers):
    _, groups = connected_components(np.array([[2 * len(a & b) > len(a | b) for a in headers] for b in headers]))
    found = families_of({f"{at:02}": sorted(header) for at, header in enumerate(headers)})
    assert list(found.values()) == [f"{list(groups).index(group):02}" for group in groups]


def test_the_command_saves_pairs_once(run, folder, columns, tmp_path):
    command = f"tablekin evaluate pairs {folder} -o {tmp_path / 'pairs.parquet'} --format json"
    status, printed, _ = run(command)
    saved = read_pairs(tmp_path / "pairs.parquet")
    assert (status, saved.to_dicts()) == (0, pl.DataFrame(json.loads(printed)).drop("seconds").to_dicts())
    assert saved.select("type1").unique(maintain_order=True)["type1"].to_list() == ["int64", "float64", "object"]
    assert "exists" in run(command)[2]


def test_a_lake_without_pairs_gets_a_message(folder, write):
    write("one.csv", {"x": [1, 2, 3]})
    with pytest.raises(tk.NotFoundError, match="two columns"):
        tk.label_correlations(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (pl.exclude("family"), "no column 'family'"),
        ([pl.exclude("type1"), pl.lit("varchar").alias("type1")], "row 1: a type"),
        ([pl.exclude("position1"), pl.lit(10**9).alias("position1")], "row 1: a position"),
        ([pl.exclude("column2"), pl.lit(None).alias("column2")], "missing"),
        ([pl.exclude("pearson"), pl.lit("high").alias("pearson")], "wrong type"),
    ],
)
def test_faulty_pairs_get_a_message(measured, change, message):
    with pytest.raises(tk.ReadError, match=message):
        checked(measured.select(change), "It")


def test_pairs_can_be_read_from_csv(measured, tmp_path):
    measured.write_csv(tmp_path / "pairs.csv")
    assert read_pairs(tmp_path / "pairs.csv").equals(measured)


def test_the_label_needs_size_significance_and_rows(measured):
    pairs = measured.head(5).with_columns(
        pearson=pl.Series([-0.9, 0.89, 0.95, 0.95, None]),
        pearson_p=pl.Series([0.05, 0.0, 0.06, 0.0, None]),
        rows=pl.Series([20, 20, 20, 19, 20]),
    )
    assert label(pairs, Method.PEARSON)["label"].to_list() == [True, False, False]


def test_an_example_knows_all_the_names_and_both_directions(measured):
    pair = measured.head(1).with_columns(theil_1_given_2=1.0, theil_2_given_1=0.2)
    (example,) = training_examples(pair, schemas_of(measured, types=False), Method.THEIL)
    assert (example.pairs.listed(), example.labels.tolist()) == ([(1, 0), (0, 1)], [True, False])
    assert (len(example.schema.names), example.schema.names[1], example.schema.types) == (6, pair["column1"][0], None)
