"""Score candidate tables for a target: how well their columns cover it, and how close their subject is."""

import numpy as np

from tablekin.discovery.alignment import best_partners
from tablekin.discovery.candidates import Rarity
from tablekin.discovery.similarity import term_cosines
from tablekin.index.profiles import Profiles
from tablekin.index.profiling import units
from tablekin.index.ragged import Array, Ragged
from tablekin.language import vectors

# Unrelated columns are about this similar.
CHANCE = 0.15
# A table with many more columns finds partners by chance, so its coverage counts for less.
WIDTH_EXPONENT = 0.25
COVERAGE, NAME_MEANING, VALUE_MEANING, NAME_WORDS, VALUE_WORDS = 1.0, 0.9, 0.5, 0.4, 0.8
NEIGHBOURS, NEIGHBOUR_SHARE = 6, 0.5


def _coverage(similarity: Array, candidates: Profiles, column_weights: Array) -> Array:
    partners = (best_partners(similarity, candidates.bounds, CHANCE) - CHANCE) / (1 - CHANCE)
    surplus = np.maximum(candidates.tables.widths / len(column_weights), 1)
    return np.asarray(column_weights @ partners / column_weights.sum() / surplus**WIDTH_EXPONENT)


def _table_vectors(profiles: Profiles, column_vectors: Array) -> Array:
    return vectors.unit(np.add.reduceat(units(column_vectors), profiles.bounds[:-1]))


def _table_terms(profiles: Profiles, terms: Ragged, weights: Array) -> tuple[Ragged, Array]:
    """Each table's terms once, weighted by the root of their total weight in its columns."""
    tables = profiles.owners[terms.owners]
    # The table's number above the hash's upper bits sorts by both at once.
    keys = (tables.astype(np.uint64) << np.uint64(44)) | (terms.items >> np.uint64(20))
    order = np.argsort(keys)
    starts = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0))[: len(keys)]
    firsts = order[starts]
    totals = np.add.reduceat(weights[order].astype(np.float64), starts)
    return Ragged.grouped(terms.items[firsts], tables[firsts], len(profiles)), np.sqrt(totals)


def _word_cosines(target: Profiles, candidates: Profiles, rarity: Rarity, of_names: bool) -> Array:
    (left, left_weights), (right, right_weights) = (
        _table_terms(side, side.columns.name_words, np.ones(len(side.columns.name_words.items)))
        if of_names
        else _table_terms(side, side.columns.words, side.columns.word_weights.items)
        for side in (target, candidates)
    )
    # Only the target's terms have known rarities, so they carry the weight of both sides.
    return np.asarray(term_cosines(left, right, left_weights * rarity.of(left.items) ** 2, right_weights)[0])


def _lifted(scores: Array, kinship: Array) -> Array:
    """Raise a table whose nearest neighbours score better: what stacks with good answers is likely one too."""
    if len(scores) <= NEIGHBOURS:
        return scores
    np.fill_diagonal(kinship, 0)
    nearest = kinship * (kinship >= np.sort(kinship, axis=1)[:, [-NEIGHBOURS]])
    around = nearest @ scores / np.maximum(nearest.sum(1), 1e-9)
    return np.asarray(np.maximum(scores, (1 - NEIGHBOUR_SHARE) * scores + NEIGHBOUR_SHARE * around))


def score_tables(
    target: Profiles, candidates: Profiles, similarity: Array, column_weights: Array, rarity: Rarity
) -> Array:
    """Scores from 0 to 1. Evidence that the target lacks, such as values in a list of names, is left out."""
    parts = [(COVERAGE, _coverage(similarity, candidates, column_weights))]
    kinship = np.zeros((len(candidates), len(candidates)), np.float32)
    for of_names, meaning_weight, words_weight in (
        (True, NAME_MEANING, NAME_WORDS),
        (False, VALUE_MEANING, VALUE_WORDS),
    ):
        wanted, offered = (
            _table_vectors(side, side.columns.name_vectors if of_names else side.columns.value_vectors)
            for side in (target, candidates)
        )
        kinship += np.maximum(offered @ offered.T, 0).round(4)
        if wanted.any():
            parts.append((meaning_weight, np.maximum(offered @ wanted[0], 0)))
            parts.append((words_weight, _word_cosines(target, candidates, rarity, of_names)))
    scores = sum(weight * part for weight, part in parts) / sum(weight for weight, _ in parts)
    return _lifted(np.asarray(scores), kinship)
