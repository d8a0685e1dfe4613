"""Let a user's corrections decide where search and match look, since the index knows nothing of them."""

import numpy as np

from tablekin.discovery.similarity import SAME_NAME
from tablekin.index import hashing
from tablekin.index.profiles import Profiles
from tablekin.index.ragged import Array
from tablekin.index.snapshot import Snapshot
from tablekin.language import phrases, vectors
from tablekin.relations.algebra import INDEPENDENT
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.corrections import Corrections

# More than any table's rough score, so that it is always shortlisted.
SHORTLISTED = 10.0


def steer_shortlist(scores: Array, snapshot: Snapshot, target: ProfiledTable, corrections: Corrections) -> None:
    """Raise the tables that the user related to the target, and those that use their synonyms of its names."""
    words = {
        word
        for name in target.headers
        for spelling in corrections.spellings(name)
        for word in phrases.meaningful_words(spelling)
    }
    if words:
        _, tables = snapshot.tables_with(hashing.hash_texts([phrases.stem(word) for word in words], hashing.NAME_WORD))
        scores[tables] += 1
    for (own, other), relation in corrections.relations.items():
        if own.table == target.address and relation is not INDEPENDENT and other.table in snapshot.numbers:
            scores[snapshot.numbers[other.table]] = SHORTLISTED


def steer(
    similarity: Array, target: ProfiledTable, others: Profiles, addresses: list[str], corrections: Corrections
) -> None:
    """Raise pairs whose names are alike in the user's words. Make corrected pairs certain, or rule them out."""
    if not corrections.groups and not corrections.labels:
        return
    headers = others.columns.names.texts()
    lefts, rights = ([corrections.rewrite(name) for name in side] for side in (target.headers, headers))
    rewritten = np.logical_or.outer([bool(steps) for _, steps in lefts], [bool(steps) for _, steps in rights])
    if rewritten.any():
        left, right = (vectors.embed([phrases.meaningful_words(name) for name, _ in side]) for side in (lefts, rights))
        np.maximum(similarity, SAME_NAME * (left @ right.T).round(4) * rewritten, out=similarity)
    places = {
        place: n for n, place in enumerate(zip((addresses[table] for table in others.owners), headers, strict=True))
    }
    for (own, other), relation in corrections.relations.items():
        if own.table == target.address and own.column in target.headers and (other.table, other.column) in places:
            similarity[target.headers.index(own.column), places[other.table, other.column]] = (
                relation is not INDEPENDENT
            )
