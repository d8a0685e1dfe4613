from unittest.mock import patch

import numpy as np
import pandas
import polars as pl
import pyarrow.csv
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tablekin as tk
from tablekin.discovery.alignment import best_partners
from tablekin.discovery.similarity import dot_products
from tablekin.index.hashing import hash_texts
from tablekin.index.ragged import Ragged, bounds_of


@pytest.fixture(scope="module")
def report(examples):
    return examples / "university_report.csv"


def fillers(hit):
    return {match.left: match.right for match in hit.columns if match.fills}


@pytest.mark.parametrize("load", [str, tk.read, pl.read_csv, pandas.read_csv, pyarrow.csv.read_csv])
def test_the_papers_three_sources_come_first_and_fill_the_report(example_lake, report, load):
    found = {hit.table: fillers(hit) for hit in example_lake.search(load(report))[:3]}
    # Whether "Ithaca, NY" can fill a city is a matter of taste.
    assert found["university_rankings.csv"].pop("City", "Location") == "Location"
    assert found == {
        "university_rankings.csv": {"University": "Name", "Ranking": "University Rank", "Fees": "Tuition and Fees"},
        "graduate_employability.csv": {"University": "University", "Employability Rank": "Rank", "City": "City"},
        "city_safety.csv": {"City": "City", "Safety Index": "Safety Index"},
    }


def test_coinciding_ranks_find_nothing(example_lake, report):
    assert "film_rankings.csv" not in [hit.table for hit in example_lake.search(report, k=50)]
    assert example_lake.search("film_rankings.csv") == []


def test_names_alone_are_a_target(example_lake):
    (hit,) = example_lake.search(["town", "average rent"], k=1)
    assert (hit.table, fillers(hit)) == ("cost_of_living.parquet", {"town": "city", "average rent": "avg_rent"})


def test_values_alone_are_a_target(example_lake, examples):
    frame = pl.read_csv(examples / "lake/enrolment.csv", new_columns=[f"V{n}" for n in range(5)])
    hit = example_lake.search(frame)[0]
    assert (hit.table, fillers(hit)["V0"], fillers(hit)["V3"]) == ("enrolment.csv", "univ_name", "total_students")


def test_a_lake_table_is_not_its_own_answer_and_its_copy_is_marked(example_lake, examples):
    hits = example_lake.search("2026/tuition.csv", k=2)
    assert [(hit.table, hit.near_copy_of) for hit in hits] == [
        ("2026/tuition_copy.csv", "2026/tuition.csv"),
        ("2025/tuition.csv", None),
    ]
    assert example_lake.search(examples / "lake/2026/tuition.csv", k=2) == hits


def test_twins_pair_by_name_whatever_their_ranges(folder, write):
    write("cold.csv", {"min_temp": range(30), "max_temp": range(30, 60)})
    write("warm.csv", {"min_temp": range(30, 60), "max_temp": range(60, 90)})
    assert fillers(tk.Lake(folder).search("warm.csv")[0]) == {"min_temp": "min_temp", "max_temp": "max_temp"}


def test_a_path_means_the_file_as_it_is_now(folder, write):
    write("towns.csv", {"town": ["Ashenford"]})
    write("rents.csv", {"rent": [900]})
    lake, target = tk.Lake(folder), write("target.csv", {"town": ["Elderford"]})
    assert lake.search(target)[0].table == "towns.csv"
    write("target.csv", {"rent": [750]})
    assert lake.search(target)[0].table == "rents.csv"


def test_wrong_names_get_suggestions(example_lake):
    with pytest.raises(tk.NotFoundError, match=r"Did you mean 'city_safety.csv'"):
        example_lake.search("city_safty.csv")
    with pytest.raises(tk.NotFoundError, match="Did you mean 'Safety Index'"):
        example_lake.explain(("city_safety.csv", "Safty Index"), ("city_crime.csv", "town"))


def test_match_gives_k_candidates_for_each_left_column(examples, report):
    matches = tk.match(report, examples / "lake/university_rankings.csv", k=2)
    assert len(matches) == 12
    assert [(m.left, m.right, m.relation) for m in matches[:6:2]] == [
        ("University", "Name", "equivalent"),
        ("Ranking", "University Rank", "equivalent"),
        ("Fees", "Tuition and Fees", "equivalent"),
    ]


def test_every_twin_of_a_very_wide_table_is_paired(folder, write):
    for name, rows in (("north.csv", range(5)), ("south.csv", range(5, 12))):
        write(name, {f"sensor {n}": [n + row / 8 for row in rows] for n in range(400)})
    (hit,) = tk.Lake(folder).search("north.csv")
    assert fillers(hit) == {f"sensor {n}": f"sensor {n}" for n in range(400)}


@pytest.mark.parametrize(("floor", "at_once"), [(0, 10**6), (0.5, 12)])
@given(st.integers(0, 10**6), st.integers(1, 6), st.lists(st.integers(1, 6), min_size=1, max_size=4))
def test_pairing_all_tables_at_once_is_the_greedy_pairing_of_each(floor, at_once, seed, rows, widths):
    similarity, bounds = np.random.default_rng(seed).random((rows, sum(widths)), np.float32), bounds_of(widths)
    expected = np.full((rows, len(widths)), floor, np.float32)
    for table in range(len(widths)):
        block = similarity[:, bounds[table] : bounds[table + 1]].copy()
        while block.max() > floor:
            row, column = np.unravel_index(block.argmax(), block.shape)
            expected[row, table] = block[row, column]
            block[row], block[:, column] = 0, 0
    with patch("tablekin.discovery.alignment.PAIRS_AT_ONCE", at_once):
        np.testing.assert_array_equal(best_partners(similarity, bounds, floor), expected)


term_sets = st.lists(st.sets(st.sampled_from("abcdefgh")), min_size=1, max_size=5)


@given(term_sets, term_sets)
def test_shared_terms_are_counted_as_sets_would(left, right):
    hashed = (
        Ragged(hash_texts([t for s in side for t in s], 0), bounds_of([len(s) for s in side])) for side in (left, right)
    )
    assert dot_products(*hashed).tolist() == [[len(a & b) for b in right] for a in left]
