"""Shortlist the columns of a lake that may join with a table's, from the inverted lists."""

from collections.abc import Sequence

import numpy as np

from tablekin.discovery.joins.lookup import Lookup, title_words
from tablekin.discovery.joins.naming import GENERIC_TERMS
from tablekin.discovery.joins.scoring import FEWEST_SHARED, REPEAT, usefulness
from tablekin.discovery.joins.sides import LEADING_COLUMNS, KeyColumn, Role, Side, can_be_key, uniqueness
from tablekin.index import hashing
from tablekin.index.profiles import Columns
from tablekin.index.ragged import Array, ranks_within, spans

# The smallest hashes are a uniform sample, so these few tell the containment to within a few hundredths.
PROBED_TEXTS, PROBED_NUMBERS = 256, 24
TITLED_TABLES = 200
BY_NAME, BY_TITLE, BY_FOLDER = 0.8, 0.9, 0.3
_WORTH = {Role.IDENTIFIER: 1.0, Role.LABEL: 1.0, Role.PERIOD: 0.4, Role.NUMBER: 0.3, Role.OTHER: 0.2}
_GENERIC = frozenset(GENERIC_TERMS.tolist())
_NOTHING = np.empty(0, np.uint64)


def _facts(columns: Columns, rows: Array) -> Array:
    ends = columns.values.bounds[rows + 1]
    kept, distinct, quantiles = ends - columns.values.bounds[rows], columns.distinct[rows], columns.quantiles[rows]
    names = columns.name_words.bounds
    return np.stack(
        [
            distinct,
            uniqueness(distinct, columns.present[rows], kept),
            kept / np.maximum(distinct, 1),
            quantiles[:, 0],
            quantiles[:, -1],
            can_be_key(columns.kinds[rows], quantiles),
            names[rows + 1] - names[rows],
        ],
        axis=1,
    )


def _value_terms(column: KeyColumn) -> tuple[Array, float]:
    """Hashes to look for, and how many of the column's values each stands for."""
    sample = column.values[: PROBED_NUMBERS if column.is_number else PROBED_TEXTS]
    terms = np.concatenate([sample, column.unpadded]) if len(column.unpadded) else sample
    return terms[hashing.is_telling(terms)], column.distinct / len(sample)


def _name_terms(column: KeyColumn, is_chosen: bool) -> Array:
    """The words to look for in names, since the inverted lists leave small numbers and days out."""
    is_plain = column.role is Role.NUMBER and column is not column.side.primary
    if is_plain and not is_chosen:
        return _NOTHING
    terms = [term for term in column.side.arrays.name_words[column.position].tolist() if term not in _GENERIC]
    if not terms and column.named_ownership:
        return hashing.hash_texts(column.side.title[-2:], hashing.NAME_WORD)
    if not terms and is_chosen:
        return column.side.arrays.name_words[column.position]
    return np.array(terms, np.uint64)


def _probe(lookup: Lookup, terms: Sequence[Array]) -> tuple[Array, Array]:
    """Pairs of a list of terms and a column of the lake, each as one number, with the terms that they share."""
    positions, columns = lookup.find(np.concatenate(terms))
    lists = np.repeat(np.arange(len(terms)), list(map(len, terms)))
    return np.unique(lists[positions] * len(lookup.owners) + columns, return_counts=True)


def _leading(lookup: Lookup, tables: Sequence[int], limit: int) -> Array:
    numbers = np.array(tables, np.intp)
    return spans(lookup.bounds[numbers], np.minimum(lookup.snapshot.widths[numbers], limit))


def _by_place(lookup: Lookup, wanted: Sequence[KeyColumn], among: Sequence[int]) -> tuple[Array, Array]:
    """Pairs with the first columns of the tables that a column names, and with the tables `among` which to look."""
    pairs, hints = [np.empty(0, np.intp)], [np.empty(0)]
    firsts, every = (_leading(lookup, among, limit) for limit in (LEADING_COLUMNS, len(lookup.owners)))
    for row, column in enumerate(wanted):
        if column.role is Role.LABEL:
            continue
        named = [t for word in title_words(column.name) for t in lookup.titled.get(word, ())[:TITLED_TABLES]]
        nearby = every if column.ownership or column.role is Role.IDENTIFIER else firsts
        for columns, hint in ((_leading(lookup, named, 2) if named else (), BY_TITLE), (nearby, BY_FOLDER)):
            if len(columns):
                pairs.append(row * len(lookup.owners) + np.asarray(columns))
                hints.append(np.full(len(columns), hint))
    return np.concatenate(pairs), np.concatenate(hints)


def _ranked(lookup: Lookup, rows: Array, columns: Array, rough: Array) -> Array:
    """The order of the pairs, in which a table's later ones count for less."""
    tables = lookup.ranks[lookup.owners[columns]]
    order = np.lexsort((columns, rows, -rough, tables))
    repeats = ranks_within(np.unique(tables[order], return_inverse=True)[1])
    return np.asarray(order[np.argsort(-rough[order] * REPEAT ** np.minimum(repeats, 3), kind="stable")])


def shortlist(
    lookup: Lookup, side: Side, wanted: Sequence[KeyColumn], count: int, among: Sequence[int] | None = None
) -> list[tuple[KeyColumn, int]]:
    """The `count` likeliest pairs of a wanted column and the number of a lake's, and all likely ones close by.

    With `among`, only those tables count.
    """
    if not wanted or not len(lookup.owners):
        return []
    width, is_chosen = len(lookup.owners), len(wanted) == 1
    value_terms, weights = zip(*map(_value_terms, wanted), strict=True)
    hidden = [
        1 - len(terms) * weight / c.distinct for terms, weight, c in zip(value_terms, weights, wanted, strict=True)
    ]
    hidden = [1 if len(c.unpadded) else share for share, c in zip(hidden, wanted, strict=True)]
    name_terms = [_name_terms(column, is_chosen) for column in wanted]
    close = [table for table in lookup.neighbours(side) if among is None or table in among]
    (valued, hits), (named, words) = _probe(lookup, value_terms), _probe(lookup, name_terms)
    placed, hints = _by_place(lookup, wanted, close)

    pairs, places = np.unique(np.concatenate([valued, named, placed]), return_inverse=True)
    found = np.zeros((3, len(pairs)))
    found[0, places[: len(valued)]] = hits
    found[1, places[len(valued) : len(valued) + len(named)]] = words
    np.maximum.at(found[2], places[len(valued) + len(named) :], hints)
    tables = lookup.owners[pairs % width]
    keep = (tables != side.number) if among is None else (tables != side.number) & np.isin(tables, among)
    if not keep.any():
        return []
    (rows, columns), (hits, words, hints), tables = np.divmod(pairs[keep], width), found[:, keep], tables[keep]

    distinct, unique, seen, low, high, keyable, name_length = lookup.gather(columns, _facts).T
    own = [(c.distinct, c.uniqueness, c.low, c.high, _WORTH[c.role], c.role is Role.OTHER) for c in wanted]
    own_distinct, own_unique, own_low, own_high, worth, is_odd = np.array(own)[rows].T
    fewer, terms = np.minimum(distinct, own_distinct), np.array(list(map(len, name_terms)))[rows]
    hints = np.maximum(hints, BY_NAME * words / np.maximum(np.maximum(terms, name_length - 1), 1))
    with np.errstate(invalid="ignore"):
        # Where the lists are silent, the ranges bound the overlap. Text has no range.
        common = np.minimum(high, own_high) - np.maximum(low, own_low) + 1
        in_range = np.minimum(own_distinct * common / (own_high - own_low + 1), distinct * common / (high - low + 1))
    unlisted = fewer * np.maximum(
        np.maximum(np.array(hidden)[rows], ~np.isnan(own_low)), (seen * own_distinct < 8) * (seen < 1)
    )
    in_range = np.where(np.isnan(in_range), unlisted, np.where(common > 0, np.maximum(in_range, fewer / 4), 0))
    by_values = np.minimum(hits * np.array(weights)[rows] / np.maximum(seen, 1e-9), fewer)
    shared = np.maximum(by_values, in_range * (hints > 0))
    trust = np.maximum(hits / (hits + 1.5), hints) * np.where(hints >= BY_TITLE, 1, worth)
    rough = trust * usefulness(shared / own_distinct, shared / np.maximum(distinct, 1), own_unique, unique, shared)
    likely = np.flatnonzero((shared >= FEWEST_SHARED / 2 * fewer) & (shared > 0) & (keyable + is_odd > 0))

    order = likely[_ranked(lookup, rows[likely], columns[likely], rough[likely].round(6))]
    chosen = np.concatenate([order[:count], order[count:][np.isin(tables[order[count:]], close)]])
    return [(wanted[row], column) for row, column in zip(rows[chosen].tolist(), columns[chosen].tolist(), strict=True)]
