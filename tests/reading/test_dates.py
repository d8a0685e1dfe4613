import random
from datetime import datetime, timedelta

import polars as pl
import pytest

from tablekin.reading.dates import parse_dates

FORMATS = [
    "%Y-%m-%d",
    "%Y/%m/%d %H:%M",
    "%Y-%m-%dT%H:%M:%S.%fZ",
    "%d.%m.%Y %H:%M:%S",
    "%d/%m/%y",
    "%d %b %Y",
    "%A, %B %d, %Y at %I:%M %p",
    "%a %d-%b-%y",
    "%B %Y",
    "%Y %b",
    "%Y-%m",
]


def test_mixed_spellings_are_read_as_strptime_reads_them():
    chance = random.Random(0)
    cells, expected = [], []
    for _ in range(25_000):
        moment, spelling = datetime(1970, 1, 1) + timedelta(seconds=chance.uniform(0, 3e9)), chance.choice(FORMATS)
        cells.append(chance.choice([str, str.upper, str.lower])(moment.strftime(spelling)))
        expected.append(datetime.strptime(cells[-1], spelling))
    assert parse_dates(pl.Series(cells))[0].to_list() == expected


def test_only_days_of_the_calendar_are_dates():
    days = [(year, month, day) for year in (1900, 2000, 2023, 2024) for month in range(14) for day in range(33)]

    def real(year, month, day):
        try:
            return datetime(year, month, day)
        except ValueError:
            return None

    cells = pl.Series([f"{month}/{day}/{year}" for year, month, day in days])
    assert parse_dates(cells)[1].to_list() == [real(*day) for day in days]


@pytest.mark.parametrize(
    "cell",
    ["1.2.10", "0999-01-01", "3000-01-01", "2020-01-01 25:00", "2020.05", "May June 2020", "１２/03/2020", "", None],
)
def test_look_alikes_are_not_dates(cell):
    assert parse_dates(pl.Series([cell, "2020-01-01"]))[0].to_list() == [None, datetime(2020, 1, 1)]
