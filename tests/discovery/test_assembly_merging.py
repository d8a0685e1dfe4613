"""A step by hashes does what one by dictionaries would."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from tablekin.discovery.assembly.cells import Cells
from tablekin.discovery.assembly.merging import merge
from tablekin.discovery.assembly.plan import Step

NAMES = ("town", "year", "fee")
ROWS = st.lists(st.tuples(*[st.sampled_from([None, "a", "b", "c"])] * 3), max_size=12)


def columns(rows):
    return {name: Cells(pl.Series([row[at] for row in rows], dtype=pl.String)) for at, name in enumerate(NAMES)}


def expected(own, theirs, width):
    rows, clashes = [], set()
    for number, row in enumerate(own):
        partners = [other for other in theirs if any(row[:width]) and other[:width] == row[:width]]
        cells = list(row)
        for at in range(width, len(NAMES)):
            offers = {other[at] for other in partners} - {None}
            if len(offers | ({row[at]} - {None})) > 1:
                clashes.add((NAMES[at], number))
            elif offers:
                cells[at] = offers.pop()
        rows.append(tuple(cells))
    held = [row[:width] for row in own if any(row[:width])]
    for other in theirs:
        if other[:width] not in held:
            rows.append(other)
        elif width == len(NAMES):
            held.remove(other)
    return rows, clashes


@settings(max_examples=200)
@given(ROWS, ROWS, st.integers(1, 3))
def test_a_step_fills_adds_and_disputes_as_brute_force_does(own, theirs, width):
    done = merge(columns(own), columns(theirs), Step("t", {name: name for name in NAMES}, NAMES[:width], True))
    rows, clashes = expected(own, theirs, width)
    assert list(zip(*(cells.values for cells in done.columns.values()), strict=True)) == rows
    assert {(name, row) for name, found in done.clashes.items() for row in found["row"]} == clashes
    for cells in done.columns.values():
        assert cells.hashes.tolist() == Cells(cells.values).hashes.tolist()
