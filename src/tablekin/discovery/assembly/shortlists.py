"""The tables worth a closer look. Unlike a search, an assembly also wants those that hold only part of the target."""

import numpy as np

from tablekin.discovery.alignment import best_partners
from tablekin.discovery.candidates import shortlist
from tablekin.discovery.similarity import combine, gather_evidence
from tablekin.discovery.steering import SHORTLISTED, steer, steer_shortlist
from tablekin.index.ragged import Array
from tablekin.index.snapshot import Snapshot
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.judge import Judge

SPARE_CANDIDATES = 60
# Columns less similar than this hardly ever fill each other.
CHANCE = 0.35


def _top(names: list[str], scores: Array, count: int) -> list[int]:
    """Names break ties, so the store's layout never matters."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else 0
    rows = np.flatnonzero((scores >= least) & (scores > 0)).tolist()
    return sorted(rows, key=lambda row: (-scores[row], names[row]))[:count]


def likely_sources(snapshot: Snapshot, target: ProfiledTable, count: int, judge: Judge) -> list[str]:
    """The `count` tables that cover most of the target, and as many that the target covers most of."""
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
    candidates, wanted = snapshot.take(numbers), target.profiles.columns
    names = candidates.tables.names.texts()
    similarity = combine(gather_evidence(wanted, candidates.columns, rarity), wanted, candidates.columns)
    steer(similarity, target, candidates, names, judge.corrections)
    partners = best_partners(np.maximum(similarity - CHANCE, 0), candidates.bounds)
    # A column that most candidates have, such as a year, says little about any of them.
    weights = 1 / np.sqrt(1 + (partners > CHANCE).sum(1))
    covered = (weights @ partners + (rough[numbers] == SHORTLISTED)).round(4)
    purity = (partners.sum(0) / candidates.tables.widths).round(4)
    return [names[row] for row in dict.fromkeys(_top(names, covered, count) + _top(names, purity, count))]
