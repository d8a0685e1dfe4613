"""Shortlist the columns of a lake that may join with a table's, from the inverted lists."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tablekin.discovery.joins.lookup import Lookup, layouts, title_words
from tablekin.discovery.joins.naming import GENERIC_TERMS
from tablekin.discovery.joins.scoring import FEWEST_SHARED, LOOKALIKE, TWIN, usefulness
from tablekin.discovery.joins.sides import LEADING_COLUMNS, KeyColumn, Role, Side, can_be_key, uniqueness
from tablekin.index import hashing
from tablekin.index.profiles import Columns
from tablekin.index.ragged import Array, spans

# The smallest hashes are a uniform sample, so these few tell the containment to within a few hundredths.
PROBED_TEXTS, PROBED_NUMBERS = 256, 24
TITLED_TABLES = 200
BY_NAME, BY_TITLE, BY_FOLDER = 0.8, 0.9, 0.3
# Another column's profile may be cut so short that it could show fewer than this many of the wanted values.
FEWEST_VISIBLE = 8
_WORTH = {Role.IDENTIFIER: 1.0, Role.LABEL: 1.0, Role.PERIOD: 0.5, Role.NUMBER: 0.3, Role.OTHER: 0.2}
_GENERIC = frozenset(GENERIC_TERMS.tolist())


@dataclass(frozen=True, slots=True)
class _Probe:
    """What to look up for a column. Each of `values` stands for `weight`; a `hidden` share is in no list."""

    column: KeyColumn
    values: Array
    commonplace: Array
    words: Array
    weight: float
    hidden: float

    @classmethod
    def of(cls, column: KeyColumn, is_chosen: bool) -> "_Probe":
        sample = column.values[: PROBED_NUMBERS if column.is_number else PROBED_TEXTS]
        terms = np.concatenate([sample, column.unpadded]) if len(column.unpadded) else sample
        is_telling = hashing.is_telling(terms)
        values, has_range = terms[is_telling], column.low <= column.high
        hidden = 1.0 if has_range or len(column.unpadded) else 1 - len(values) / len(sample)
        commonplace = terms[~is_telling] if is_chosen and not has_range and hidden > 0.25 else terms[:0]
        return cls(column, values, commonplace, _words(column, is_chosen), column.distinct / len(sample), hidden)

    def facts(self) -> tuple[float, ...]:
        c = self.column
        return c.distinct, c.uniqueness, c.low, c.high, _WORTH[c.role], len(self.words), self.weight, self.hidden


def _words(column: KeyColumn, is_chosen: bool) -> Array:
    """The words to look for in names, since the inverted lists leave small numbers and days out."""
    words = column.side.arrays.name_words[column.position]
    if column.role is Role.NUMBER and column is not column.side.primary and not is_chosen:
        return words[:0]
    if specific := [word for word in words.tolist() if word not in _GENERIC]:
        return np.array(specific, np.uint64)
    if column.named_ownership:
        return hashing.hash_texts(column.side.title[-2:], hashing.NAME_WORD)
    return words if is_chosen else words[:0]


def _facts(columns: Columns, rows: Array) -> Array:
    values, names = columns.values.bounds, columns.name_words.bounds
    kept, distinct, ends = values[rows + 1] - values[rows], columns.distinct[rows], columns.quantiles[:, ::13][rows]
    unique, keyable = uniqueness(distinct, columns.present[rows], kept), can_be_key(columns.kinds[rows], ends)
    seen, name_lengths = kept / np.maximum(distinct, 1), names[rows + 1] - names[rows]
    return np.array([distinct, unique, seen, ends[:, 0], ends[:, -1], keyable, name_lengths]).T


def _leading(lookup: Lookup, tables: Sequence[int], limit: int) -> Array:
    numbers = np.array(tables, np.intp)
    return spans(lookup.bounds[numbers], np.minimum(lookup.snapshot.widths[numbers], limit))


def _sightings(lookup: Lookup, probes: Sequence[_Probe], close: Sequence[int]) -> tuple[Array, Array]:
    """Pairs of a probe and a column of the lake, each as one number, and how each was found.

    For each pair it counts the values and the words in common, and says whether the column comes first in a table
    that the probe names, or lies close by.
    """
    width = len(lookup.owners)
    terms = [part for probe in probes for part in (probe.values, probe.words)]
    positions, columns = lookup.find(np.concatenate(terms))
    rows, ways = np.divmod(np.repeat(np.arange(len(terms)), list(map(len, terms)))[positions], 2)
    found = [(rows * width + columns) * 4 + ways]
    nearby = [_leading(lookup, close, limit) for limit in (LEADING_COLUMNS, width)] if close else []
    for row, probe in enumerate(probes):
        column = probe.column
        if len(probe.commonplace):
            found.append((row * width + lookup.commonplace_texts.find(probe.commonplace)[1].astype(np.intp)) * 4)
        if column.role is Role.LABEL and not probe.hidden:
            continue
        if named := [table for word in sorted(title_words(column.name)) for table in lookup.titled.get(word, ())]:
            found.append((row * width + _leading(lookup, named[:TITLED_TABLES], 2)) * 4 + 2)
        if close:
            found.append((row * width + nearby[bool(column.ownership or column.role is Role.IDENTIFIER)]) * 4 + 3)
    ordered = np.sort(np.concatenate(found))
    is_new = np.diff(ordered >> 2, prepend=-1) != 0
    counts = np.bincount((np.cumsum(is_new) - 1) * 4 + (ordered & 3), minlength=4 * int(is_new.sum()))
    return ordered[is_new] >> 2, counts.reshape(-1, 4)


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
    probes = [_Probe.of(column, is_chosen) for column in wanted]
    close = [table for table in lookup.neighbours(side) if among is None or table in among]
    pairs, counts = _sightings(lookup, probes, close)
    rows, columns = np.divmod(pairs, len(lookup.owners))
    tables = lookup.owners[columns]
    keep = (tables != side.number) if among is None else (tables != side.number) & np.isin(tables, among)
    if not keep.any():
        return []
    rows, columns, tables = rows[keep], columns[keep], tables[keep]
    own = np.array([probe.facts() for probe in probes])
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
