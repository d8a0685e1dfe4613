import random
from collections import Counter

import numpy as np
import polars as pl
import pytest

from tablekin.reading.cells import tally


@pytest.mark.parametrize("merge_numbers", [True, False])
def test_a_tally_counts_each_cell_and_gives_the_rows_back(merge_numbers):
    chance = random.Random(0)
    pools = [[None, "", "a", " a ", "b"], [f"{number / 7}" for number in range(9000)], ["a"]]
    columns = [chance.choices(pool, k=rows) for rows in (0, 1, 40, 30_000) for pool in pools]
    tallied = tally([pl.Series(column, dtype=pl.String) for column in columns], merge_numbers)
    cells, owners = np.array(tallied.cells.to_list(), object), tallied.for_cells(np.arange(len(columns)))
    assert cells[tallied.codes].tolist() == [cell and cell.strip() for column in columns for cell in column]
    for at, column in enumerate(columns):
        trimmed, counts = [cell and cell.strip() for cell in column], Counter()
        for cell, count in zip(cells[owners == at], tallied.counts[owners == at], strict=True):
            counts[cell] += count
        assert counts == Counter(trimmed)
