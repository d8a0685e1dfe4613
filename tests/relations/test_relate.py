import pytest
from hypothesis import given
from hypothesis import strategies as st

import tablekin as tk

WORDS = (
    "male female non total number of per rate salary income fee tuition and id name 2019 2020 start end date ( ) vat"
)


@pytest.mark.parametrize(
    ("left", "relation", "right"),
    [
        ("Supplier Name", "equivalent", "vendor"),
        ("dob", "equivalent", "Date of birth"),
        ("couch", "equivalent", "sofa"),
        ("Weight (kg)", "equivalent", "weight_lbs"),
        ("VAT", "equivalent", "value added tax"),
        ("lst_inspec_mnth", "equivalent", "last inspection month"),
        ("Fees", "equivalent", "Tuition and Fees"),
        ("annual tuition fee", "narrower", "fee"),
        ("salary", "narrower", "income"),
        ("crow", "narrower", "bird"),
        ("date", "broader", "delivery date"),
        ("white", "negation", "non_white"),
        ("male population", "negation", "female population"),
        ("start date", "alternative", "end date"),
        ("latitude", "alternative", "longitude"),
        ("Regional University Rank - September", "alternative", "University Rank - October"),
        ("female employees", "overlap", "full-time employees"),
        ("urban population", "overlap", "population under 15"),
        ("film title", "independent", "job title"),
        ("gdp", "independent", "gdp per capita"),
        ("age", "independent", "rank"),
        ("count", "independent", "country"),
        ("price with tax", "negation", "price without tax"),
        ("imports from china", "alternative", "imports to china"),
        ("usd to eur", "alternative", "eur to usd"),
        ("in_degree", "alternative", "out_degree"),
        ("check in", "alternative", "check out"),
        ("vitamin a", "alternative", "vitamin c"),
        ("created_by", "independent", "created_at"),
        ("人口", "independent", "人口密度"),
        ("नाम", "independent", "नीम"),
        ("バス", "independent", "パス"),
        ("col_1", "independent", "col_1"),
    ],
)
def test_names_relate(left, relation, right):
    assert tk.relate(left, right).relation == relation


def test_steps_name_the_words_that_decide():
    assert tk.relate("Ranking", "Regional Rank").steps == ('"ranking" means "rank"', '"regional" narrows it')


names = st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join) | st.text(max_size=20)


@given(names, names)
def test_swapping_names_gives_the_converse(left, right):
    forward = tk.relate(left, right)
    assert forward.steps
    assert tk.relate(right, left).relation is forward.relation.converse
