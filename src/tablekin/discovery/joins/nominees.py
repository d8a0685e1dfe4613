"""Nominate a few keys for each column of a lake. Every list is capped, so the work grows with the lake, no faster."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from tablekin.discovery.joins.lookup import Lookup
from tablekin.discovery.joins.naming import read_table_name
from tablekin.discovery.joins.sides import LEADING_COLUMNS
from tablekin.discovery.joins.survey import Survey
from tablekin.index import hashing
from tablekin.index.postings import Postings
from tablekin.index.ragged import Array, Ragged, ranks_within, run_bounds, sorted_once, spans
from tablekin.reading.stopping import checkpoint
from tablekin.relations.judge import Judge

LEAST_CONTAINMENT = 0.5
KEYS_A_TERM, KEYS_A_COLUMN = 24, 8
COLUMNS_AT_ONCE = 2000
# The numbers of some columns, and of a key for each.
Pairs = tuple[Array, Array]


def _batches(columns: Array) -> list[Array]:
    return np.split(columns, range(COLUMNS_AT_ONCE, len(columns), COLUMNS_AT_ONCE))


def _capped(survey: Survey, terms: Array, keys: Array) -> Postings:
    order = np.lexsort((survey.precedence[keys], terms))
    distinct, groups = np.unique(terms[order], return_inverse=True)
    kept = ranks_within(groups) < KEYS_A_TERM
    return Postings(distinct, Ragged.grouped(keys[order][kept], groups[kept], len(distinct)))


def _best(survey: Survey, postings: Postings, columns: Array, terms: Ragged) -> Pairs:
    """For each column, the keys that hold most of its terms."""
    positions, keys = postings.find(terms.items)
    pairs, hits = np.unique(terms.owners[positions] * survey.width + keys, return_counts=True)
    rows, keys = np.divmod(pairs, survey.width)
    fits = survey.fitting(columns[rows], keys)
    rows, keys, hits = rows[fits], keys[fits], hits[fits]
    # One number sorts by column, hits and precedence, five times faster than np.lexsort.
    order = np.argsort((rows * (hits.max(initial=0) + 1) - hits) * survey.width + survey.precedence[keys])
    order = order[ranks_within(rows) < KEYS_A_COLUMN]
    return columns[rows[order]], keys[order]


def _by_value(survey: Survey, batches: Sequence[Array]) -> Postings:
    """A key is listed under those of its values that some column will look up."""
    # With the greatest of all hashes among them, no search runs off the end.
    probed = sorted_once([*(survey.probes(columns).items for columns in batches), ~np.zeros(1, np.uint64)])
    terms, keys = [], []
    for values, owners in survey.key_values():
        checkpoint()
        order = np.argsort(values)  # In order, they are found many times faster.
        found = order[probed[probed.searchsorted(values[order])] == values[order]]
        terms.append(values[found])
        keys.append(owners[found])
    return _capped(survey, np.concatenate(terms), np.concatenate(keys))


def _by_word(survey: Survey) -> Postings:
    """A key is listed under the words of its name and, if it comes early, of its table's."""
    keys = np.flatnonzero(survey.is_key)
    own, leading = survey.words(keys), keys[survey.positions(keys) < 2]
    titles = []
    for table in survey.lookup.owners[leading].tolist():
        checkpoint()
        titles.append(read_table_name(survey.lookup.snapshot.names[table])[-3:])
    terms = np.concatenate([own.items, hashing.hash_texts(list(chain(*titles)), hashing.NAME_WORD)])
    return _capped(survey, terms, np.concatenate([keys[own.owners], np.repeat(leading, list(map(len, titles)))]))


def _anywhere(survey: Survey) -> Iterator[Pairs]:
    batches = _batches(np.flatnonzero(survey.can_refer))
    for postings, terms_of in ((_by_value(survey, batches), survey.probes), (_by_word(survey), survey.words)):
        yield from (_best(survey, postings, columns, terms_of(columns)) for columns in batches)


def _close_by(survey: Survey) -> Iterator[Pairs]:
    """In a small folder, each column may refer to any table's leading keys, or to a key with a word of its name."""
    lookup = survey.lookup
    for tables in lookup.small_folders():
        members = spans(lookup.bounds[tables], lookup.snapshot.widths[tables])
        columns, keys = members[survey.can_refer[members]], members[survey.is_key[members]]
        for terms_of in (survey.words, survey.probes):
            listed = terms_of(keys)
            yield _best(survey, _capped(survey, listed.items, keys[listed.owners]), columns, terms_of(columns))
        leading = keys[survey.positions(keys) < LEADING_COLUMNS]
        firsts = leading[np.unique(lookup.owners[leading], return_index=True)[1]]
        for batch in _batches(columns):
            pairs = np.repeat(batch, len(firsts)), np.tile(firsts, len(batch))
            fits = survey.fitting(*pairs) & survey.enclosed(*pairs)
            yield pairs[0][fits], pairs[1][fits]


def _corrected(survey: Survey, judge: Judge) -> Iterator[int]:
    lookup = survey.lookup
    for refs in judge.corrections.relations:
        numbers = [
            lookup.bounds[table] + names.index(ref.column)
            for ref in refs
            if (table := lookup.snapshot.numbers.get(ref.table)) is not None
            and ref.column in (names := lookup.side(table).names)
        ]
        if len(numbers) == 2 and survey.can_refer[numbers[0]] and survey.is_key[numbers[1]]:
            yield numbers[0] * survey.width + numbers[1]


def _plausible(lookup: Lookup, judge: Judge, distant_share: float) -> Array:
    """Each pair as one number, in order."""
    survey, shares = Survey(lookup), np.full(len(lookup.ranks), max(distant_share, LEAST_CONTAINMENT))
    shares[list(chain.from_iterable(lookup.small_folders()))] = LEAST_CONTAINMENT
    found = [np.array(list(_corrected(survey, judge)), np.intp)]
    for columns, keys in chain(_close_by(survey), _anywhere(survey)):
        checkpoint()
        found.append((columns * survey.width + keys)[survey.may_hold(columns, keys, shares[lookup.owners[columns]])])
    return sorted_once(found)


def nominate(lookup: Lookup, judge: Judge, distant_share: float = 0) -> Iterator[tuple[int, list[int]]]:
    """In order, each column's number with those of the keys that it may refer to.

    A column that is in no small folder needs a key that may hold the `distant_share` of its values.
    """
    if not len(lookup.owners):
        return
    columns, keys = np.divmod(_plausible(lookup, judge, distant_share), len(lookup.owners))
    for start, end in pairwise(run_bounds(columns)):
        yield int(columns[start]), keys[start:end].tolist()
