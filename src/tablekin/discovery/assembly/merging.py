"""Run one step: fill the empty cells of the rows that match, and add the rows that do not."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from tablekin.discovery.assembly.cells import Cells, Columns, Directory, height_of
from tablekin.discovery.assembly.plan import Step
from tablekin.discovery.joins.normal import combined
from tablekin.index.ragged import Array, ranks_within

_NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True, slots=True)
class Merged:
    """Of the earlier rows, the `matched` found a partner, and the `unmatched` have a key but found none.

    `unused` counts the table's rows that were left out. By column, `filled` has the earlier rows that got a value, and
    `clashes` the `row` and the `low` and `high` offers wherever not all values agree.
    """

    columns: Columns
    matched: Array
    unmatched: Array
    added: int
    unused: int
    filled: Mapping[str, Array]
    clashes: Mapping[str, pl.DataFrame]


def spelled_key(columns: Columns, on: Iterable[str], row: int) -> str:
    return ", ".join("(missing)" if (cell := columns[name].values[row]) is None else str(cell) for name in on)


def _stacked(columns: Columns, part: Columns, rows: Array) -> Columns:
    if not len(rows):
        return columns
    return {
        name: cells.above(part[name].take(rows)) if name in part else cells.above_gaps(len(rows))
        for name, cells in columns.items()
    }


def _new_rows(theirs: Directory, partners: Array, counts_repeats: bool) -> Array:
    """Where whole rows are compared, a row that the table has twice and the result once is new once."""
    held, turns = np.bincount(partners, minlength=len(theirs.keys))[theirs.groups], np.zeros(len(theirs.keys), np.intp)
    if counts_repeats and not theirs.is_unique:
        order = np.argsort(theirs.groups, kind="stable")
        turns[order] = ranks_within(theirs.groups[order])
    return np.flatnonzero(turns >= held)


def _extremes(values: pl.Series, theirs: Directory) -> tuple[pl.Series, pl.Series]:
    """For each of the table's rows, the lowest and the highest value among those with its key."""
    if theirs.is_unique:
        return values, values
    value = pl.col("value")
    low, high = pl.DataFrame({"value": values, "group": theirs.groups}).select(
        low=value.min().over("group"), high=value.max().over("group")
    )
    return low, high


def _filled(
    own: Cells, offered: Cells, theirs: Directory, rows: Array, partners: Array
) -> tuple[Cells, Array, pl.DataFrame | None]:
    """The column with its empty cells filled, their rows, and its clashes. A key with several values fills nothing."""
    offers, is_mixed = offered.hashes, np.zeros(offered.height, bool)
    if not theirs.is_unique:
        offers = np.zeros_like(offers)
        np.maximum.at(offers, theirs.groups, offered.hashes)
        is_mixed[theirs.groups[(offered.hashes != offers[theirs.groups]) & (offered.hashes != 0)]] = True
    is_news = (offers[partners] != 0) & (offers[partners] != own.hashes[rows]) | is_mixed[partners]
    if not is_news.any():
        return own, _NO_ROWS, None
    rows, partners = rows[is_news], partners[is_news]
    low, high = (extreme.gather(partners) for extreme in _extremes(offered.values, theirs))
    fills = (own.values.gather(rows).is_null() & (low == high)).to_numpy()
    clashes = None if fills.all() else pl.DataFrame({"row": rows, "low": low, "high": high}).filter(~fills)
    if not fills.any():
        return own, _NO_ROWS, clashes
    places, hashes = np.arange(own.height), own.hashes.copy()
    places[rows[fills]], hashes[rows[fills]] = own.height + np.flatnonzero(fills), offers[partners[fills]]
    return Cells(own.values.clone().append(low).gather(places), hashes), rows[fills], clashes


def merge(columns: Columns, part: Columns, step: Step) -> Merged:
    """`part` holds the table's values under the target's names and in its types. No earlier row moves or changes."""
    if not step.on:
        new = np.arange(height_of(part))
        return Merged(_stacked(columns, part, new), _NO_ROWS, _NO_ROWS, len(new), 0, {}, {})
    own_keys, keys = (combined([side[name].hashes for name in step.on]) for side in (columns, part))
    theirs = Directory(keys)
    rows, partners = theirs.find(own_keys)
    merged, filled, clashes = dict(columns), dict[str, Array](), dict[str, pl.DataFrame]()
    for name in step.fills:
        merged[name], gained, found = _filled(columns[name], part[name], theirs, rows, partners)
        filled |= {name: gained} if len(gained) else {}
        clashes |= {} if found is None else {name: found}
    new, is_unmatched = _new_rows(theirs, partners, not step.fills), own_keys != 0
    is_unmatched[rows] = False
    added, unmatched = new if step.adds_rows else _NO_ROWS, np.flatnonzero(is_unmatched)
    return Merged(_stacked(merged, part, added), rows, unmatched, len(added), len(new) - len(added), filled, clashes)
