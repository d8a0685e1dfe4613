from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.stats import ks_2samp

import tablekin as tk
from tablekin.relations.columns import profile_input
from tablekin.relations.values import ks_statistic, overlap

TOWNS = ["Ashenford", "Brackenford", "Corranford", "Dunnetford", "Elderford", "Fallowford"]


def columns(*values):
    return [profile_input(pl.DataFrame({"v": column}))[0].columns[0] for column in values]


@pytest.mark.parametrize(
    ("left", "relation", "right"),
    [
        (("university_rankings.csv", "Name"), "equivalent", ("graduate_employability.csv", "University")),
        (("regional_rankings.csv", "Regional Rank"), "narrower", ("university_rankings.csv", "University Rank")),
        (("enrolment.csv", "male_students"), "negation", ("enrolment.csv", "female_students")),
        (("2025/tuition.csv", "housing_cost"), "equivalent", ("2026/tuition.csv", "housing_cost")),
        (("film_rankings.csv", "Rank"), "independent", ("graduate_employability.csv", "Rank")),
        (("city_crime.csv", "town"), "independent", ("cost_of_living.parquet", "avg_rent")),
    ],
)
def test_columns_relate_in_context(example_lake, left, relation, right):
    assert example_lake.explain(left, right).relation == relation


def test_swapping_any_two_columns_gives_the_converse(example_lake):
    snapshot = example_lake._current().snapshot
    every = [(name, column) for name, n in snapshot.numbers.items() for column in snapshot.one(n).columns.names.texts()]
    for left, right in combinations(every, 2):
        assert example_lake.explain(right, left).relation is example_lake.explain(left, right).relation.converse


def test_shared_values_decide_where_names_mean_nothing(example_lake):
    found = example_lake.explain((pl.DataFrame({"V1": TOWNS}), "V1"), (pl.DataFrame({"depot": TOWNS[1:]}), "depot"))
    assert found.relation == "equivalent"
    assert any("5 of 5 values shared" in step and "ford" in step for step in found.steps)


def test_small_integers_are_no_evidence(example_lake):
    frame = pl.DataFrame({"V1": range(1, 60)})
    assert example_lake.explain((frame, "V1"), (frame.rename({"V1": "age"}), "age")).relation == "independent"


def test_a_title_narrows_its_columns(example_lake, write):
    primary = write("primary_schools.csv", {"name": TOWNS[:3], "pupils": [210, 340, 95]})
    every = write("schools.csv", {"name": TOWNS, "pupils": [210, 340, 95, 1200, 900, 1500]})
    assert example_lake.explain((primary, "name"), (every, "name")).relation == "narrower"


@pytest.mark.parametrize("seed", range(8))
def test_ks_statistic_is_close_to_scipys(seed):
    chance = np.random.default_rng(seed)
    samples = (
        chance.normal(0, 1, chance.integers(10, 3000)),
        chance.normal(seed / 4, 1, chance.integers(10, 3000)).round(1),
    )
    left, right = columns(*samples)
    assert ks_statistic(left.quantiles[1:-1], right.quantiles[1:-1]) == pytest.approx(
        ks_2samp(*samples).statistic, abs=1 / 64
    )


@pytest.mark.parametrize(("size", "tolerance"), [(500, 0), (60_000, 0.06)])
def test_overlap_matches_set_intersection(size, tolerance):
    left, right = columns([f"k{n}" for n in range(size)], [f"K{n}" for n in range(size // 2, 2 * size)])
    found = overlap(left, right)
    assert found.shared == pytest.approx(size // 2, rel=tolerance)
    assert found.is_exact == (tolerance == 0)


def test_codes_that_lost_their_leading_zeros_are_still_equivalent(folder, write):
    codes = range(1001, 1400, 13)
    write("towns.csv", {"district code": [f"{code:05}" for code in codes]})
    write("orders.csv", {"district_code": list(codes)})
    found = tk.Lake(folder).explain(("towns.csv", "district code"), ("orders.csv", "district_code"))
    assert found.relation == "equivalent"
