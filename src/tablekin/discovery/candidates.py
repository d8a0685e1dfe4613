"""Shortlist a lake's tables for a target, from the inverted lists and the tables' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tablekin.index.domains import SMALL_LAKE
from tablekin.index.postings import telling
from tablekin.index.profiles import Profiles
from tablekin.index.ragged import Array, Ragged, bounds_of, spans
from tablekin.index.snapshot import Snapshot

# The smallest hashes are a uniform sample, so a few of each column find the tables that share many.
PROBED_VALUES = 48
# What words of names, words of values and whole values add to the cosine of two tables' vectors. In a large lake,
# the many tables that merely share a target's values would fill the shortlist, and so would very wide ones.
FIELD_WEIGHTS, LARGE_LAKE_WEIGHTS = (0.5, 0.5, 0.5), (0.5, 0.25, 0.1)
# The rarest terms are looked up first. After this many entries, lists longer than a short one stay unread.
READ_ENTRIES, SHORT_LIST = 100_000, 1_000


@dataclass(frozen=True, slots=True)
class Rarity:
    """Inverse document frequencies, over the lake's tables, of the target's terms."""

    terms: Array
    weights: Array

    def of(self, terms: Array) -> Array:
        return np.asarray(self.weights[self.terms.searchsorted(terms)])


def leading(values: Ragged, most: Array | int) -> Ragged:
    """The first items of each row. Of sorted hashes, they are a uniform sample."""
    lengths = np.minimum(values.lengths, most)
    return Ragged(values.items[spans(values.bounds[:-1], lengths)], bounds_of(lengths))


def highest(names: Sequence[str], scores: Array, count: int) -> list[int]:
    """The best `count` that are not negative, in order. Names break ties, so the store's layout never matters."""
    least = max(np.partition(scores, -count)[-count] if count < len(scores) else 0, 0)
    rows = np.flatnonzero(scores >= least).tolist()
    ranked = sorted(zip((-scores[rows]).tolist(), map(names.__getitem__, rows), rows, strict=True))
    return [row for *_, row in ranked[:count]]


def _affordable(spread: Array) -> Array:
    order = np.argsort(spread, kind="stable")
    return np.sort(order[(np.cumsum(spread[order]) <= READ_ENTRIES) | (spread[order] <= SHORT_LIST)])


def shortlist(snapshot: Snapshot, target: Profiles) -> tuple[Array, Rarity]:
    """A rough score for each table of the lake, which is negative for those no longer in it."""
    values = leading(telling(target.columns.values), PROBED_VALUES)
    fields = [target.columns.name_words.items, target.columns.words.items, values.items]
    terms = np.unique(np.concatenate(fields))
    spread, lake = snapshot.spread(terms), snapshot.live.sum()
    read = _affordable(spread)
    positions, tables = snapshot.tables_with(terms[read])
    # For a list that stays unread, its columns stand in for its tables.
    spread[read] = np.bincount(positions, minlength=len(read))
    positions, weights = read[positions], 1 + np.log((lake + 1) / (np.minimum(spread, lake) + 1))

    scores = np.maximum(snapshot.cosines(target.tables.vectors[0]), 0).round(4)
    is_large = lake > SMALL_LAKE
    surplus = np.maximum(snapshot.widths / target.tables.widths[0], 1) if is_large else 1
    for field, field_weight in zip(fields, LARGE_LAKE_WEIGHTS if is_large else FIELD_WEIGHTS, strict=True):
        wanted = np.zeros(len(terms))
        wanted[terms.searchsorted(field)] = 1
        wanted *= weights**2
        # The root of the share of the target's terms that a table holds: a few rare ones already count.
        shares = np.bincount(tables, wanted[positions], len(scores)) / (wanted.sum() or 1)
        scores = scores + field_weight * np.sqrt(shares / surplus)
    return np.where(snapshot.live, scores, -1), Rarity(terms, weights.astype(np.float32))
