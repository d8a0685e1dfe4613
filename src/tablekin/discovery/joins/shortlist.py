"""Shortlist the columns of a lake that may join with a table's, by a rough score of all that were sighted."""

from collections.abc import Sequence

import numpy as np

from tablekin.discovery.joins.lookup import Lookup, layouts
from tablekin.discovery.joins.scoring import FEWEST_SHARED, LOOKALIKE, TWIN, usefulness
from tablekin.discovery.joins.sides import KeyColumn, Role, Side, can_be_key, uniqueness
from tablekin.discovery.joins.sightings import Probe, sightings
from tablekin.index.profiles import Columns
from tablekin.index.ragged import Array

# For each pair that is wanted, a word of a name alone may bring this many columns.
NAMESAKES = 50
BY_NAME, BY_TITLE, BY_FOLDER = 0.8, 0.9, 0.3
# Another column's profile may be cut so short that it could show fewer than this many of the wanted values.
FEWEST_VISIBLE = 8
_WORTH = {Role.IDENTIFIER: 1.0, Role.LABEL: 1.0, Role.PERIOD: 0.5, Role.NUMBER: 0.3, Role.OTHER: 0.2}


def _own_facts(probe: Probe) -> tuple[float, ...]:
    c = probe.column
    return c.distinct, c.uniqueness, c.low, c.high, _WORTH[c.role], len(probe.words), probe.weight, probe.hidden


def _facts(columns: Columns, rows: Array) -> Array:
    """Six of the quantiles, with the least and the greatest, are enough to tell whole numbers from fractions."""
    values, names = columns.values.bounds, columns.name_words.bounds
    kept, distinct, ends = values[rows + 1] - values[rows], columns.distinct[rows], columns.quantiles[:, ::13][rows]
    unique, keyable = uniqueness(distinct, columns.present[rows], kept), can_be_key(columns.kinds[rows], ends)
    seen, name_lengths = kept / np.maximum(distinct, 1), names[rows + 1] - names[rows]
    return np.array([distinct, unique, seen, ends[:, 0], ends[:, -1], keyable, name_lengths]).T


def _rough_scores(own: Array, other: Array, counts: Array) -> Array:
    """Zero for pairs that cannot share enough."""
    own_distinct, own_unique, own_low, own_high, worth, terms, weight, hidden = own.T
    distinct, unique, seen, low, high, keyable, name_length = other.T
    hits, words, is_named, is_near = counts.T
    hints = BY_NAME * words / np.maximum(np.maximum(terms, name_length - 1), 1)
    hints = np.maximum(hints, np.maximum(BY_TITLE * (is_named > 0), BY_FOLDER * is_near))
    fewer = np.minimum(distinct, own_distinct)
    # Where the lists are silent, the ranges bound the overlap. Text has no range.
    with np.errstate(invalid="ignore", over="ignore"):
        common = np.minimum(high, own_high) - np.maximum(low, own_low) + 1
        in_range = common * np.minimum(own_distinct / (own_high - own_low + 1), distinct / (high - low + 1))
    unlisted = fewer * np.maximum(hidden, (seen < 1) & (seen * own_distinct < FEWEST_VISIBLE))
    possible = np.where(np.isnan(in_range), unlisted, (common > 0) * np.maximum(in_range, fewer / 4))
    listed = hits * weight / np.maximum(seen, 1e-9)
    shared = np.minimum(np.maximum(listed + unlisted * (hits > 0) * np.isnan(own_low), possible * (hints > 0)), fewer)
    trust = (1 - (1 - hints) * 1.5 / (hits + 1.5)) * np.where(is_named, 1, worth)
    use = usefulness(shared / own_distinct, shared / np.maximum(distinct, 1), own_unique, unique, shared)
    return np.asarray(
        trust * use * (shared >= FEWEST_SHARED / 2 * fewer) * ((keyable > 0) | (worth == _WORTH[Role.OTHER]))
    )


def _is_repeat(groups: Array) -> Array:
    is_repeat = np.ones(len(groups), bool)
    is_repeat[np.unique(groups, return_index=True)[1]] = False
    return is_repeat


def shortlist(
    lookup: Lookup, side: Side, chosen: Sequence[KeyColumn], count: int, among: Sequence[int] | None = None
) -> list[tuple[KeyColumn, int]]:
    """The `count` likeliest pairs of a column and the number of a lake's, and all likely ones close by.

    If no column is `chosen`, all that could be keys are tried. With `among`, only those tables count.
    """
    wanted, is_chosen = [column for column in chosen or side.columns if column.distinct], bool(chosen)
    if not wanted or not len(lookup.owners):
        return []
    probes = [Probe.of(column, is_chosen) for column in wanted]
    close = [table for table in lookup.neighbours(side) if among is None or table in among]
    rows, columns, counts = sightings(lookup, probes, close, NAMESAKES * count if among is None else len(lookup.owners))
    tables = lookup.owners[columns]
    keep = (tables != side.number) if among is None else (tables != side.number) & np.isin(tables, among)
    if not keep.any():
        return []
    rows, columns, tables = rows[keep], columns[keep], tables[keep]
    own = np.array([_own_facts(probe) for probe in probes])
    rough = _rough_scores(own[rows], lookup.gather(columns, _facts), counts[keep])
    rough = np.where(lookup.layouts[tables] == layouts(side.profiled.profiles), TWIN * rough, rough).round(6)

    # A repeat is marked down twice at most, so a pair below this can never be among the best.
    least = 0 if close or len(rough) <= count else np.partition(rough, -count)[-count] * LOOKALIKE**2
    order = np.flatnonzero((rough > 0) & (rough >= least))
    order = order[np.lexsort((columns[order], rows[order], lookup.ranks[tables[order]], -rough[order]))]
    is_later = _is_repeat(lookup.layouts[tables[order]]).astype(int) + _is_repeat(tables[order])
    order = order[np.argsort(-rough[order] * LOOKALIKE**is_later, kind="stable")]
    best = [*order[:count], *(order[count:][np.isin(tables[order[count:]], close)] if close else ())]
    return [(wanted[row], column) for row, column in zip(rows[best].tolist(), columns[best].tolist(), strict=True)]
