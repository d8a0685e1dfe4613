"""Mark the hits that hold nearly the same columns and values as the target, or as a better hit."""

from collections.abc import Iterable
from dataclasses import replace

from tablekin.discovery.rows import Hit
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.values import overlap

UNNAMED_TARGET = "the target"
NEAR_COPY = 0.9


def _is_near_copy(left: ProfiledTable, right: ProfiledTable) -> bool:
    """Whether nearly all columns of each have a twin of the same name, with nearly the same values."""
    width = max(len(left.columns), len(right.columns))
    if not left.rows or min(left.rows, right.rows) < NEAR_COPY * max(left.rows, right.rows):
        return False
    twins = {column.name.casefold(): column for column in right.columns}
    allowed = width * (1 - NEAR_COPY) + 1e-9 - (width - len(left.columns))
    # Columns with many values are the likeliest to differ, and so to end the comparison early.
    for column in sorted(left.columns, key=lambda column: -column.distinct):
        twin = twins.get(column.name.casefold())
        needed = NEAR_COPY * max(column.distinct, twin.distinct) if twin else 0
        if twin is None or min(column.distinct, twin.distinct) < needed or overlap(column, twin).shared < needed:
            allowed -= 1
        if allowed < 0:
            return False
    return True


def mark_copies(target: ProfiledTable, ranked: Iterable[tuple[Hit, ProfiledTable]]) -> list[Hit]:
    hits, originals = [], [target]
    for hit, table in ranked:
        original = next((other for other in originals if _is_near_copy(other, table)), None)
        if original is None:
            originals.append(table)
        hits.append(replace(hit, near_copy_of=original.name or UNNAMED_TARGET) if original else hit)
    return hits
