"""Nominate a few keys for each column of a lake. Every list is capped, so the work grows with the lake, no faster."""

from collections.abc import Iterator

import numpy as np

from tablekin.discovery.joins.lookup import CLOSE_FOLDER, Lookup
from tablekin.discovery.joins.naming import GENERIC_TERMS, own_title, read_title
from tablekin.discovery.joins.sides import LEADING_COLUMNS, NEARLY_UNIQUE, can_be_key, uniqueness
from tablekin.index import hashing
from tablekin.index.postings import Postings
from tablekin.index.ragged import Array, Ragged, ranks_within, spans
from tablekin.relations.judge import Judge

PROBED_VALUES, KEYS_A_TERM, KEYS_A_COLUMN = 12, 24, 8
FILLED = 0.8
COLUMNS_AT_ONCE, TERMS_AT_ONCE = 5000, 50_000
_NO_PAIRS = np.empty((2, 0), np.intp)


class _Survey:
    """What nomination needs of every column of the lake."""

    def __init__(self, lookup: Lookup) -> None:
        parts = list(lookup.segments())
        self.lookup, self.width = lookup, len(lookup.owners)
        self.distinct = np.concatenate([part.distinct for part in parts])
        present = np.concatenate([part.present for part in parts])
        self.low, self.high = np.concatenate([part.quantiles[:, [0, -1]] for part in parts]).T
        unique = uniqueness(self.distinct, present, np.concatenate([part.values.lengths for part in parts]))
        keyable = np.concatenate([can_be_key(part.kinds, part.quantiles) for part in parts])
        self.can_refer = keyable & lookup.snapshot.live[lookup.owners] & (self.distinct > 0)
        self.positions = np.arange(self.width) - lookup.bounds[lookup.owners]
        fullest = np.maximum.reduceat(present, lookup.bounds[:-1])[lookup.owners]
        self.is_key = self.can_refer & (unique >= NEARLY_UNIQUE) & (present >= FILLED * fullest)
        # Where a term has too many keys, early columns and then large ones are kept.
        self.precedence = np.argsort(np.lexsort((lookup.ranks[lookup.owners], -self.distinct, self.positions)))
        self.probes = Ragged.join([self._probes(part.values) for part in parts])
        words = Ragged.join([part.name_words for part in parts])
        self.words = words.where(~np.isin(words.items, GENERIC_TERMS))

    @staticmethod
    def _probes(values: Ragged) -> Ragged:
        lengths = np.minimum(values.lengths, PROBED_VALUES)
        first = Ragged(values.items[spans(values.bounds[:-1], lengths)], np.append(0, np.cumsum(lengths)))
        return first.where(hashing.is_telling(first.items))

    def capped(self, terms: Array, keys: Array) -> Postings:
        order = np.lexsort((self.precedence[keys], terms))
        distinct, groups = np.unique(terms[order], return_inverse=True)
        kept = ranks_within(groups) < KEYS_A_TERM
        return Postings(distinct, Ragged.grouped(keys[order][kept], groups[kept], len(distinct)))

    def fitting(self, columns: Array, keys: Array) -> Array:
        """Whether half of a column's values could be in a key of another table."""
        apart = (self.low[columns] > self.high[keys]) | (self.high[columns] < self.low[keys])
        owners = self.lookup.owners
        return np.asarray(
            ~apart & (self.distinct[columns] <= 2 * self.distinct[keys]) & (owners[columns] != owners[keys])
        )

    def enclosed(self, columns: Array, keys: Array) -> Array:
        """Whether a column lies within a key's range. Text has none, and counts only if no list could find it."""
        within = (self.low[columns] >= self.low[keys]) & (self.high[columns] <= self.high[keys])
        is_unlisted = np.isnan(self.low[columns]) & (self.probes.bounds[columns] == self.probes.bounds[columns + 1])
        return np.asarray((within | is_unlisted) & (self.distinct[columns] <= self.distinct[keys]))

    def best(self, postings: Postings, terms: Ragged, columns: Array) -> Array:
        """For each column, the keys that hold most of its terms."""
        wanted = terms.gather(columns)
        positions, keys = postings.find(wanted.items)
        pairs, hits = np.unique(columns[wanted.owners[positions]] * self.width + keys, return_counts=True)
        fits = self.fitting(*np.divmod(pairs, self.width))
        (referring, keys), hits = np.divmod(pairs[fits], self.width), hits[fits]
        order = np.lexsort((self.precedence[keys], -hits, referring))
        order = order[ranks_within(np.unique(referring[order], return_inverse=True)[1]) < KEYS_A_COLUMN]
        return np.stack([referring[order], keys[order]])


def _by_value(survey: _Survey) -> Postings:
    terms = np.unique(survey.probes.items)
    parts = []
    for some in np.split(terms, range(TERMS_AT_ONCE, len(terms), TERMS_AT_ONCE)):
        positions, columns = survey.lookup.find(some)
        parts.append(survey.capped(some[positions[survey.is_key[columns]]], columns[survey.is_key[columns]]))
    return Postings.join(parts)


def _by_word(survey: _Survey) -> Postings:
    """A key is listed under the words of its name and, if it comes early, of its table's."""
    keys = np.flatnonzero(survey.is_key)
    own = survey.words.gather(keys)
    leading = keys[survey.positions[keys] < 2].tolist()
    names, owners = survey.lookup.snapshot.names, survey.lookup.owners
    titles = [(word, key) for key in leading for word in read_title(own_title(names[owners[key]]))[-3:]]
    terms = np.concatenate([own.items, hashing.hash_texts([word for word, _ in titles], hashing.NAME_WORD)])
    return survey.capped(terms, np.concatenate([keys[own.owners], np.array([key for _, key in titles], np.intp)]))


def _close_by(survey: _Survey) -> Iterator[Array]:
    """In a small folder, each column may refer to any table's leading keys, or to a key with a word of its name."""
    lookup = survey.lookup
    for tables in lookup.folders.values():
        if 1 < len(tables) <= CLOSE_FOLDER:
            members = spans(lookup.bounds[tables], lookup.snapshot.widths[tables])
            columns, keys = members[survey.can_refer[members]], members[survey.is_key[members]]
            for terms in (survey.words, survey.probes):
                listed = terms.gather(keys)
                yield survey.best(survey.capped(listed.items, keys[listed.owners]), terms, columns)
            leading = keys[survey.positions[keys] < LEADING_COLUMNS]
            firsts = leading[np.unique(lookup.owners[leading], return_index=True)[1]]
            pairs = np.stack([np.repeat(columns, len(firsts)), np.tile(firsts, len(columns))])
            yield pairs[:, survey.fitting(*pairs) & survey.enclosed(*pairs)]


def _corrected(survey: _Survey, judge: Judge) -> Iterator[Array]:
    lookup = survey.lookup
    for refs in judge.corrections.relations:
        numbers = [
            lookup.bounds[table] + headers.index(ref.column)
            for ref in refs
            if (table := lookup.snapshot.numbers.get(ref.table)) is not None
            and ref.column in (headers := lookup.side(table).profiled.headers)
        ]
        if len(numbers) == 2 and survey.can_refer[numbers[0]] and survey.is_key[numbers[1]]:
            yield np.array(numbers)[:, None]


def nominate(lookup: Lookup, judge: Judge) -> Iterator[tuple[int, int]]:
    """Pairs of a column and a key that it may refer to, by their numbers, in order."""
    if not len(lookup.owners):
        return
    survey = _Survey(lookup)
    found = [_NO_PAIRS, *_close_by(survey), *_corrected(survey, judge)]
    columns = np.flatnonzero(survey.can_refer)
    for postings, terms in ((_by_value(survey), survey.probes), (_by_word(survey), survey.words)):
        for start in range(0, len(columns), COLUMNS_AT_ONCE):
            found.append(survey.best(postings, terms, columns[start : start + COLUMNS_AT_ONCE]))
    referring, keys = np.concatenate(found, axis=1)
    pairs = np.unique(referring * survey.width + keys)
    for start in range(0, len(pairs), COLUMNS_AT_ONCE):
        yield from (divmod(pair, survey.width) for pair in pairs[start : start + COLUMNS_AT_ONCE].tolist())
