"""The tables worth a closer look. Unlike a search, an assembly also wants those that hold only part of the target."""

from collections.abc import Container

import numpy as np

from tablekin.discovery.alignment import best_partners
from tablekin.discovery.candidates import highest, shortlist
from tablekin.discovery.search import weigh
from tablekin.discovery.steering import SHORTLISTED, steer_shortlist
from tablekin.index.ragged import Array
from tablekin.index.snapshot import Snapshot
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.judge import Judge

SPARE_CANDIDATES = 60
# Columns less similar than this hardly ever fill each other.
CHANCE = 0.35
# A further file of a series scores at least this part of what the others do.
ALIKE = 0.7


def _top(names: list[str], scores: Array, count: int) -> list[int]:
    """A table that scores nothing is no candidate."""
    return highest(names, np.where(scores > 0, scores, -1), count)


def likely_sources(
    snapshot: Snapshot, target: ProfiledTable, count: int, judge: Judge, like: Container[str] = ()
) -> list[str]:
    """The `count` tables that cover most of the target, and as many that the target covers most of.

    If some tables are given that others should be `like`, those that score much less are left out.
    """
    if not snapshot.live.any():
        return []
    rough, rarity = shortlist(snapshot, target.profiles)
    steer_shortlist(rough, snapshot, target, judge.corrections)
    # A part of the target may share none of its values, and be unlike it as a whole, yet have its rare names.
    words = np.unique(target.profiles.columns.name_words.items)
    positions, tables = snapshot.tables_with(words)
    by_names = np.bincount(tables, rarity.of(words[positions]) ** 2, len(rough)) / np.sqrt(snapshot.widths)
    tops = (_top(snapshot.names, scores, count + SPARE_CANDIDATES) for scores in (rough + 0.5, by_names.round(4)))
    numbers = np.array(sorted({number for top in tops for number in top}), np.intp)
    candidates = snapshot.take(numbers)
    names = candidates.tables.names.texts()
    similarity = weigh(target, candidates, rarity, judge).similarity
    partners = best_partners(np.maximum(similarity - CHANCE, 0), candidates.bounds)
    # A column that most candidates have, such as a year, says little about any of them.
    weights = 1 / np.sqrt(1 + (partners > CHANCE).sum(1))
    covered = (weights @ partners + (rough[numbers] == SHORTLISTED)).round(4)
    purity = (partners.sum(0) / candidates.tables.widths).round(4)
    if models := [row for row, name in enumerate(names) if name in like]:
        is_alike = (covered >= ALIKE * np.median(covered[models])) | (purity >= ALIKE * np.median(purity[models]))
        covered, purity = covered * is_alike, purity * is_alike
    return [names[row] for row in dict.fromkeys(_top(names, covered, count) + _top(names, purity, count))]
