"""Columns that hold the same varied values, row by row, are equivalent whatever their names."""

import numpy as np

from tablekin.discovery.assembly.cells import count_distinct
from tablekin.discovery.assembly.links import PROOF, Link, Sides
from tablekin.discovery.assembly.pairing import NAMESAKE, Pair
from tablekin.relations.algebra import EQUIVALENT
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.judge import Judge

PROVING_VALUES, COMPARED_ROWS = 3, 256


def proven_pairs(sides: Sides, link: Link, target: ProfiledTable, judge: Judge) -> list[Pair]:
    """Only among the columns that have no sure partner yet."""
    step = max(len(link.rows) // COMPARED_ROWS, 1)
    rows, partners = link.rows[::step], link.partners[::step]
    settled = {
        name: pair.source
        for name, pair in sides.pairs.items()
        if name in link.on or pair.is_vouched or (pair.is_sure and name not in link.contradicted)
    }
    taken = set(settled.values())
    free = [column for column in sides.offer.table.columns if column not in taken]
    lefts = [left for left in target.columns if left.name not in settled and left.distinct >= PROVING_VALUES]
    if len(rows) < PROVING_VALUES or not free or not lefts:
        return []
    sides.table.prepare(column.name for column in free)
    theirs, proven = np.array([sides.table.cells(column.name).hashes[partners] for column in free]), list[Pair]()
    for left in lefts:
        own = sides.columns[left.name].hashes[rows]
        if count_distinct(own) < PROVING_VALUES:
            continue
        compared, same = np.count_nonzero(own), ((theirs == own) & (own != 0)).sum(1)
        paired = sides.pairs.get(left.name)
        best = [free[at] for at in np.flatnonzero(same >= PROOF * compared) if not judge.corrected(left, free[at])]
        right = paired.source if paired and paired.source in best else best[0] if len(best) == 1 else None
        if right and all(pair.source is not right for pair in proven):
            steps = (f"the values agree in {same[free.index(right)]:,} of {compared:,} matched rows compared",)
            proven.append(Pair(left, right, EQUIVALENT, steps, NAMESAKE))
    return proven
