from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlglot import exp

from tablekin.discovery.joins.normal import joined_key, normal_key, normal_key_sql


def assert_sql_agrees(frame):
    keys = [normal_key_sql(exp.column(name, quoted=True), dtype) for name, dtype in frame.schema.items()]
    connection = duckdb.connect()
    connection.register("cells", frame.to_arrow())
    answer = connection.sql(exp.select(*keys).from_("cells").sql("duckdb")).fetchall()
    assert answer == list(zip(*map(normal_key, frame), strict=True))


SPELLINGS = [
    (["Ohio", " OHIO\t", "ohio\u00a0"], "ohio"),
    (["1001", "01001", "1001.0", " 001001.00"], "1001"),
    ([1001], "1001"),
    ([1001.0], "1001"),
    ([Decimal("1001.00")], "1001"),
    ([Decimal("1.50")], "1.5"),
    (pl.Series([0.1], dtype=pl.Float32), "0.1"),
    ([0.0, -0.0], "0"),
    (["000"], "0"),
    (["007a"], "007a"),
    (["1.10"], "1.10"),
    (["ΟΔΟΣ", "οδος"], "οδοσ"),
    (["İzmir"], "izmir"),
    ([date(2020, 3, 1)], "2020-03-01"),
    ([datetime(2020, 3, 1)], "2020-03-01"),
    ([datetime(2020, 3, 1, 9, 30)], "2020-03-01 09:30:00"),
    (pl.Series([datetime(2020, 3, 1, tzinfo=UTC)]).dt.convert_time_zone("Asia/Tokyo"), "2020-03-01"),
    ([True], "true"),
    (["", "  ", None], None),
    ([float("nan"), None], None),
]


@pytest.mark.parametrize(("cells", "expected"), SPELLINGS)
def test_spellings_of_one_key(cells, expected):
    column = pl.Series("key", cells)
    assert set(normal_key(column)) == {expected}
    assert_sql_agrees(column.to_frame())


def test_a_composite_key_is_missing_if_any_part_is():
    frame = pl.DataFrame({"a b": ["x", "X ", None, "x1"], "^.*$": [11, 11, 11, 1]})
    first, second, third, fourth = joined_key([normal_key(column) for column in frame])
    assert (first == second, third, first == fourth) == (True, None, False)
    assert_sql_agrees(frame)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.floats(), min_size=20), st.lists(st.text("0019.- \tAéİΣ\u00a0", max_size=5), min_size=20))
def test_duckdb_gives_the_same_text(numbers, texts):
    assert_sql_agrees(pl.DataFrame({"key": numbers}))
    assert_sql_agrees(pl.DataFrame({"key": texts}))
