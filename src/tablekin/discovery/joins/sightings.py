"""Find the columns of a lake that have something in common with a table's, from the inverted lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tablekin.discovery.joins.lookup import Lookup, title_words
from tablekin.discovery.joins.naming import GENERIC_TERMS
from tablekin.discovery.joins.scoring import FEWEST_SHARED
from tablekin.discovery.joins.sides import LEADING_COLUMNS, KeyColumn, Role
from tablekin.index import hashing
from tablekin.index.ragged import Array, Ragged, bounds_of, spans

# The smallest hashes are a uniform sample, so these few tell the containment to within a few hundredths.
PROBED_TEXTS, PROBED_NUMBERS = 256, 24
TITLED_TABLES = 200
# The ways in which a pair is sighted.
VALUE, WORD, TITLE, FOLDER = range(4)
_GENERIC = frozenset(GENERIC_TERMS.tolist())


@dataclass(frozen=True, slots=True)
class Probe:
    """What to look up for a column. Each of `values` stands for `weight`; a `hidden` share is in no list."""

    column: KeyColumn
    values: Array
    commonplace: Array
    words: list[int]
    weight: float
    hidden: float

    @classmethod
    def of(cls, column: KeyColumn, is_chosen: bool) -> "Probe":
        sample = column.values[: PROBED_NUMBERS if column.is_number else PROBED_TEXTS]
        terms = np.concatenate([sample, column.unpadded]) if column.padded else sample
        is_telling = hashing.is_telling(terms)
        values, has_range = terms[is_telling], column.low <= column.high
        hidden = 1.0 if has_range or column.padded else 1 - len(values) / len(sample)
        commonplace = terms[~is_telling] if is_chosen and not has_range and hidden > 0.25 else terms[:0]
        return cls(column, values, commonplace, _words(column, is_chosen), column.distinct / len(sample), hidden)


def _words(column: KeyColumn, is_chosen: bool) -> list[int]:
    """The words to look for in names, since the inverted lists leave small numbers and days out."""
    if column.role is Role.NUMBER and column is not column.side.primary and not is_chosen:
        return []
    words: list[int] = column.side.arrays.name_words[column.row].tolist()
    if specific := [word for word in words if word not in _GENERIC]:
        return specific
    if column.named_ownership:
        return list(map(int, hashing.hash_texts(column.side.title[-2:], hashing.NAME_WORD)))
    return words if is_chosen else []


def _likeliest_keys(lookup: Lookup, columns: Array, most: int) -> Array:
    """Those too long for their profiles, and then the most nearly unique. Ties go by the tables' names."""
    if len(columns) <= most:
        return columns
    merit = (lookup.uniqueness[columns] + lookup.is_cut[columns]).round(2) * 100 * len(lookup.ranks)
    merit -= lookup.ranks[lookup.owners[columns]]
    return np.asarray(columns[merit >= np.partition(merit, -most)[-most]])


def _listed(lookup: Lookup, probes: Sequence[Probe], most: int) -> Iterator[tuple[Array, int]]:
    """Pairs with a value or a word in common. A word such as `year` is in too many names, so it brings the `most`."""
    width, words = len(lookup.owners), list({word: None for probe in probes for word in probe.words})
    rows = np.repeat(np.arange(len(probes)), [len(probe.values) for probe in probes])
    positions, columns = lookup.find(np.concatenate([np.array(words, np.uint64), *(probe.values for probe in probes)]))
    order = np.argsort(np.minimum(positions, len(words)).astype(np.min_scalar_type(len(words))), kind="stable")
    bounds = bounds_of(np.bincount(positions, minlength=len(words))[: len(words)]).tolist()
    by_value = order[bounds[-1] :]
    yield rows[positions[by_value] - len(words)] * width + columns[by_value], VALUE
    namesakes = {
        word: _likeliest_keys(lookup, columns[order[start:end]], most)
        for word, start, end in zip(words, bounds, bounds[1:], strict=False)
    }
    for row, probe in enumerate(probes):
        for named in map(namesakes.__getitem__, probe.words):
            # Where the lists have nearly all of its values, a name can only add a column whose profile is cut short.
            yield row * width + (named[lookup.is_cut[named]] if probe.hidden < FEWEST_SHARED / 2 else named), WORD


def _leading(lookup: Lookup, tables: Sequence[int], limit: int) -> Array:
    numbers = np.array(tables, np.intp)
    return spans(lookup.bounds[numbers], np.minimum(lookup.snapshot.widths[numbers], limit))


def _unlisted(lookup: Lookup, probes: Sequence[Probe], close: Sequence[int]) -> Iterator[tuple[Array, int]]:
    """Pairs that the stored lists cannot show."""
    width = len(lookup.owners)
    nearby = [_leading(lookup, close, limit) for limit in (LEADING_COLUMNS, width)] if close else []
    for row, probe in enumerate(probes):
        column = probe.column
        if len(probe.commonplace):
            yield row * width + lookup.commonplace_texts.find(probe.commonplace)[1].astype(np.intp), VALUE
        if column.role is Role.LABEL and not probe.hidden:
            continue
        titled = (lookup.titled.get(word, [])[:TITLED_TABLES] for word in sorted(title_words(column.name)))
        if named := [table for tables in titled for table in tables]:
            yield row * width + _leading(lookup, named[:TITLED_TABLES], 2), TITLE
        if close:
            yield row * width + nearby[bool(column.ownership or column.role is Role.IDENTIFIER)], FOLDER


def _words_in_common(probes: Sequence[Probe], rows: Array, names: Ragged) -> Array:
    """For each pair, given as its probe's row and the words of the other's name."""
    wanted = np.sort(np.array([word ^ row for row, probe in enumerate(probes) for word in probe.words], np.uint64))
    offered = names.items ^ np.repeat(rows.astype(np.uint64), names.lengths)
    return np.diff(bounds_of(wanted.searchsorted(offered, "right") - wanted.searchsorted(offered))[names.bounds])


def sightings(
    lookup: Lookup, probes: Sequence[Probe], close: Sequence[int], namesakes: int
) -> tuple[Array, Array, Array]:
    """Pairs of a probe's row and a column of the lake, and a count for each of the four ways.

    They count the values and the words in common, and say whether the column comes first in a table that the probe
    names, or lies in one of the `close` tables. Each word alone brings at most about so many `namesakes`.
    """
    found = [*_listed(lookup, probes, namesakes), *_unlisted(lookup, probes, close)]
    ordered = np.sort(np.concatenate([pairs * 4 + way for pairs, way in found]))
    is_new = np.diff(ordered >> 2, prepend=-1) != 0
    rows, columns = np.divmod(ordered[is_new] >> 2, len(lookup.owners))
    counts = np.bincount((np.cumsum(is_new) - 1) * 4 + (ordered & 3), minlength=4 * len(rows)).reshape(-1, 4)
    counts[:, WORD] = _words_in_common(probes, rows, lookup.name_words.gather(columns))
    return rows, columns, counts
