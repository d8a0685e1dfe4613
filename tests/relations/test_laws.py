"""Laws that hold for any two columns, under either set of rules."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablekin.relations import weights
from tablekin.relations.columns import profile_input
from tablekin.relations.context import compare_tables
from tablekin.relations.evidence import mirrored
from tablekin.relations.findings import Findings
from tablekin.relations.judge import Judge

WORDS = "male female non total rate fee tuition id name city 1 2 start date col"
names = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3).map("_".join)
cells = st.sampled_from(
    [st.integers(0, 30), st.floats(-1e6, 1e6), st.sampled_from(["Ash", "Birch", "Cedar", "Elm", "NY"]), st.none()]
)
columns = cells.flatmap(lambda cell: st.lists(cell, min_size=9, max_size=9))
tables = st.dictionaries(names, columns, min_size=1, max_size=3).map(
    lambda found: profile_input(pl.DataFrame(found))[0]
)


@pytest.mark.parametrize("rules", ["default", "paper"])
@given(tables, tables)
def test_swapping_gives_the_converse_with_the_same_confidence(rules, one, other):
    judge = Judge(rules)
    for left in one.columns:
        for right in [*one.columns, *other.columns]:
            forward = judge.infer(left, right, compare_tables(left.table, right.table))
            backward = judge.infer(right, left, compare_tables(right.table, left.table))
            assert (backward.relation, backward.confidence) == (forward.relation.converse, forward.confidence)
            assert forward.steps


@given(tables, tables)
def test_swapping_mirrors_the_evidence(one, other):
    left, right = one.columns[0], other.columns[0]
    forward = Findings.of(left, right, compare_tables(one, other)).evidence
    backward = Findings.of(right, left, compare_tables(other, one)).evidence
    assert {mirrored(name): float(value) for name, value in forward.items()} == pytest.approx(
        {name: float(value) for name, value in backward.items()}
    )


def test_the_shipped_weights_are_symmetrical():
    converses = [weights.RELATIONS.index(relation.converse) for relation in weights.RELATIONS]
    for fitted in weights.shipped().values():
        for name, row in fitted.rows.items():
            assert fitted.matrix[row].tolist() == fitted.matrix[fitted.rows[mirrored(name)]][converses].tolist()
