import numpy as np
import polars as pl
import pytest

from tablekin.index import hashing
from tablekin.index.profiling import profile
from tablekin.reading.table import RawTable

HASHES = [188882463028849952, 16161441060646305119]


def random_frame(rows):
    chance = np.random.default_rng(1)
    columns = {
        "few": chance.integers(0, 9, rows),
        "many": chance.integers(0, 10**9, rows),
        "real": chance.normal(size=rows),
    }
    return pl.DataFrame(columns).cast(pl.String).with_columns(label="item " + pl.col("many").str.head(3))


def test_a_profile_does_not_depend_on_row_order_or_neighbours():
    frame = random_frame(3000)
    alone = profile([RawTable("t", frame)])[0]
    among = profile([RawTable("other", random_frame(50)), RawTable("t", frame.reverse())])[0].one(1)
    for name, part in alone.columns.parts().items():
        other = among.columns.parts()[name]
        np.testing.assert_array_equal(getattr(part, "items", part), getattr(other, "items", other), name)


def test_pieces_give_nearly_the_profile_of_the_whole():
    frame = random_frame(40_000)
    head, *rest = frame.iter_slices(2000)
    whole = profile([RawTable("t", frame)])[0].columns
    pieced = profile([RawTable("t", head, rest=lambda: iter(rest))])[0].columns
    np.testing.assert_array_equal(pieced.values.items, whole.values.items)
    assert whole.distinct.tolist() == [column.n_unique() for column in frame]
    assert pieced.distinct == pytest.approx(whole.distinct, rel=0.1)
    assert pieced.quantiles[2] == pytest.approx(whole.quantiles[2], abs=0.15)


def test_hashes_are_the_ones_that_stored_indexes_hold():
    assert hashing.hash_cells(pl.Series(["Ithaca", "12"])).tolist() == HASHES
    assert hashing.hash_numbers(np.array([12.0])).tolist() == HASHES[1:]


def test_letter_case_and_hard_spaces_do_not_tell_values_apart():
    assert len(set(hashing.hash_cells(pl.Series(["New York", "NEW\u00a0YORK"])).tolist())) == 1


def test_only_precise_numbers_are_telling():
    telling = hashing.is_telling(hashing.hash_numbers(np.array([0, 7, 2019, 0.25, 50_000, 45_321, 3.14159])))
    assert telling.tolist() == [False] * 5 + [True] * 2
