"""Keys of two or three columns, for joins that would multiply rows on one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import prod

from tablekin.discovery.joins import evidence
from tablekin.discovery.joins.measuring import measure
from tablekin.discovery.joins.reader import KeyReader
from tablekin.discovery.joins.scoring import Figures, Link, link
from tablekin.discovery.joins.sides import NEARLY_UNIQUE, KeyColumn, Role
from tablekin.relations.judge import Judge
from tablekin.relations.wording import listed, quoted

LONGEST_KEY, TRIED_PARTS, INSPECTED_COLUMNS = 3, 4, 30
PART_TRUST = 0.15


def _could_be_part(column: KeyColumn) -> bool:
    is_measure = column.role is Role.NUMBER and (column.reading.is_count or column.uniqueness > 0.5)
    return not (is_measure or column.is_unique)


def partners(left: KeyColumn, others: Sequence[KeyColumn], judge: Judge) -> list[Link]:
    """The columns that may hold the same as `left`, the likeliest first."""
    links = [found for other in others if (found := link(left, other, judge, True)) and found.trust >= PART_TRUST]
    return sorted(links, key=lambda found: -found.trust * found.figures.containment)


def further_parts(first: Link, judge: Judge) -> list[Link]:
    """Other pairs of columns of the two tables, if with them the first could tell the rows of either apart."""
    if not first.figures.multiplies or first.trust < PART_TRUST:
        return []
    own, other = first.pairs[0]
    lefts, rights = (
        [column for column in used.side.columns if column is not used and _could_be_part(column)][:INSPECTED_COLUMNS]
        for used in (own, other)
    )
    parts = []
    for left in lefts:
        alike = [right for right in rights if right.is_number == left.is_number or right.role is left.role]
        for found in partners(left, alike, judge)[:1]:
            if max(left.distinct, found.pairs[0][1].distinct) > 1:
                parts.append(found)
                rights.remove(found.pairs[0][1])
    # Periods are the usual second part, though they are poor evidence.
    parts.sort(key=lambda part: -(part.trust + (part.pairs[0][0].role is Role.PERIOD)))
    parts = parts[:TRIED_PARTS]
    return parts if _could_be_unique([first, *parts]) else []


def _could_be_unique(parts: Sequence[Link]) -> bool:
    sides = zip(*(part.pairs[0] for part in parts), strict=True)
    return any(
        prod(column.distinct for column in key) >= NEARLY_UNIQUE * min(column.present for column in key)
        for key in sides
    )


def estimated(parts: Sequence[Link], reasons: tuple[str, ...] = ()) -> Link:
    """The join on all parts at once. Profiles know no pairs of values, so its figures take them as independent."""
    pairs = tuple(part.pairs[0] for part in parts)
    lefts, rights = zip(*pairs, strict=True)
    present, other_present = (min(column.present for column in side) for side in (lefts, rights))
    distinct = min(prod(column.distinct for column in lefts), present)
    other_distinct = min(prod(column.distinct for column in rights), other_present)
    shared = min(round(distinct * prod(part.figures.containment for part in parts)), other_distinct)
    figures = Figures.even(shared, distinct, other_distinct, distinct / present, other_distinct / other_present)
    return Link(pairs, evidence.either(*(part.trust for part in parts)), reasons, figures)


def extended(reader: KeyReader, first: Link, parts: Sequence[Link]) -> Link | None:
    """The shortest key, among the first and further parts, that is unique on one side and still matches."""
    for length in range(1, LONGEST_KEY):
        fitting = []
        for more in filter(lambda more: _could_be_unique([first, *more]), combinations(parts, length)):
            chosen = sorted((first, *more), key=lambda part: part.pairs[0][0].position)
            figures = measure(reader, [part.pairs[0] for part in chosen])
            unique = max(figures.uniqueness, figures.other_uniqueness)
            if figures.is_enough and unique >= NEARLY_UNIQUE:
                fitting.append((unique * max(figures.containment, figures.other_containment), chosen))
        if fitting:
            chosen = max(fitting, key=lambda found: found[0])[1]
            names = listed(quoted(part.pairs[0][0].name) for part in chosen)
            found = estimated(chosen, (f"{names} tell the rows apart only together",))
            return replace(found, figures=measure(reader, found.pairs))
    return None
