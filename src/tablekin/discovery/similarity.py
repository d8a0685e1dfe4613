"""D3L's five similarities between each column of a target and each column of some other tables."""

from dataclasses import dataclass

import numpy as np

from tablekin.discovery.candidates import Rarity, leading
from tablekin.index.postings import Postings, telling
from tablekin.index.profiles import KINDS, Columns
from tablekin.index.profiling import units
from tablekin.index.ragged import Array, Ragged
from tablekin.reading.table import Kind

NAME_WEIGHT, NAME_WORDS_WEIGHT = 0.65, 0.25
OVERLAP_WEIGHT, EMBEDDING_WEIGHT, FORMAT_WEIGHT, DISTRIBUTION_WEIGHT = 0.35, 0.5, 0.15, 0.5
OTHER_KIND = 0.8
# What one name is worth whatever the values: twin columns often differ in range, as two cities' weather does.
SAME_NAME = 0.85
# What shared values are worth whatever the names.
SHARED_VALUES = 0.6
COMPARED_VALUES = 512
_FAMILIES = np.array([KINDS.index(Kind.TEXT if kind is Kind.CODE else kind) for kind in KINDS])
_DECILES = [4, 11, 18, 25, 32, 40, 47, 54, 61]
_FILTER_BITS = np.uint64(46)


@dataclass(frozen=True, slots=True)
class Evidence:
    """Matrices with a row for each column of the target, each between 0 and 1."""

    name: Array
    values: Array
    format: Array
    embedding: Array
    distribution: Array
    containment: Array


def _cosines(left: Array, right: Array) -> Array:
    """Most columns have no words in their values, so blank vectors are skipped."""
    cosines, rows = np.zeros((len(left), len(right)), np.float32), left.any(1)
    cosines[rows] = np.maximum(units(left[rows]) @ units(right).T, 0)
    return cosines


def dot_products(
    left: Ragged, right: Ragged, left_weights: Array | None = None, right_weights: Array | None = None
) -> Array:
    """For rows of hashed terms: the sum, over the terms that two rows share, of their weights multiplied."""
    # Most terms on the right are not on the left at all, which a bitmap shows far faster than a search.
    maybe = np.zeros(1 << (64 - int(_FILTER_BITS)), bool)
    maybe[(left.items >> _FILTER_BITS).view(np.int64)] = True
    probes = np.flatnonzero(maybe[(right.items >> _FILTER_BITS).view(np.int64)])
    found, partners = Postings.of(Ragged(left.items, np.arange(len(left.items) + 1))).find(right.items[probes])
    cells = left.owners[partners] * len(right) + (right.bounds.searchsorted(probes, "right") - 1)[found]
    weights = (
        None if left_weights is None or right_weights is None else left_weights[partners] * right_weights[probes[found]]
    )
    return np.bincount(cells, weights, len(left) * len(right)).reshape(len(left), len(right)).astype(np.float32)


def _unit_weights(terms: Ragged, weights: Array) -> Array:
    owners = terms.owners
    return np.asarray(weights / np.sqrt(np.bincount(owners, weights**2))[owners])


def term_cosines(left: Ragged, right: Ragged, left_weights: Array, right_weights: Array) -> Array:
    return dot_products(left, right, _unit_weights(left, left_weights), _unit_weights(right, right_weights))


def _containment(target: Columns, others: Columns) -> Array:
    """The share of the smaller column's telling values that the other holds."""
    left, right = telling(target.values), telling(others.values)
    sample = leading(left, COMPARED_VALUES)
    shared = dot_products(sample, right) * (left.lengths / np.maximum(sample.lengths, 1)).astype(np.float32)[:, None]
    return np.asarray(np.minimum(shared / (np.minimum.outer(left.lengths, right.lengths) + 1).astype(np.float32), 1))


def _distribution(target: Columns, others: Columns) -> Array:
    """How close the deciles are, against their spread. The scale is logarithmic, so a long tail does not decide."""
    rows, columns = (np.flatnonzero(~np.isnan(side.quantiles[:, 0])) for side in (target, others))
    left = np.arcsinh(target.quantiles[rows][:, _DECILES]).astype(np.float32)
    right = np.arcsinh(others.quantiles[columns][:, _DECILES]).astype(np.float32)
    gap = sum(np.abs(np.subtract.outer(left[:, k], right[:, k])) for k in range(len(_DECILES))) / len(_DECILES)
    spread = np.add.outer(left[:, -1] - left[:, 0], right[:, -1] - right[:, 0]) / 4 + np.float32(1e-6)
    similarity = np.zeros((len(target.kinds), len(others.kinds)), np.float32)
    similarity[np.ix_(rows, columns)] = spread / (spread + gap)
    return similarity


def gather_evidence(target: Columns, others: Columns, rarity: Rarity | None = None) -> Evidence:
    def rare(terms: Ragged) -> Array:
        return rarity.of(terms.items) if rarity else np.ones(len(terms.items))

    name_words = term_cosines(
        target.name_words, others.name_words, rare(target.name_words), np.ones(len(others.name_words.items))
    )
    weights = (
        target.word_weights.items.astype(np.float32) * rare(target.words),
        others.word_weights.items.astype(np.float32),
    )
    containment, name = _containment(target, others), _cosines(target.name_vectors, others.name_vectors)
    return Evidence(
        name=np.where(name > 0.9995, 1, (1 - NAME_WORDS_WEIGHT) * name + NAME_WORDS_WEIGHT * name_words),
        values=np.maximum(containment, term_cosines(target.words, others.words, *weights)),
        format=_cosines(target.shapes, others.shapes),
        embedding=_cosines(target.value_vectors, others.value_vectors),
        distribution=_distribution(target, others),
        containment=containment,
    )


def combine(evidence: Evidence, target: Columns, others: Columns) -> Array:
    """One similarity from the five. Where a name means nothing or a column is empty, the rest decides alone."""
    has_words = np.outer(target.words.lengths > 0, others.words.lengths > 0)
    by_words = OVERLAP_WEIGHT * evidence.values + EMBEDDING_WEIGHT * evidence.embedding
    content = (
        np.where(has_words, by_words, DISTRIBUTION_WEIGHT * evidence.distribution) + FORMAT_WEIGHT * evidence.format
    )
    content = np.maximum(content, evidence.containment * ~has_words)
    named = np.outer(target.name_vectors.any(1), others.name_vectors.any(1))
    filled = np.outer(target.present > 0, others.present > 0)
    both = np.maximum(NAME_WEIGHT * evidence.name + (1 - NAME_WEIGHT) * content, SHARED_VALUES * evidence.containment)
    both = np.where(evidence.name == 1, SAME_NAME + (1 - SAME_NAME) * content, both)
    similarity = np.where(named, np.where(filled, both, evidence.name), content)
    clash = filled & np.not_equal.outer(_FAMILIES[target.kinds], _FAMILIES[others.kinds])
    # Rounding keeps ties from depending on the order in which the sums were taken.
    return np.asarray(np.where(clash, OTHER_KIND * similarity, similarity).round(4), np.float32)
