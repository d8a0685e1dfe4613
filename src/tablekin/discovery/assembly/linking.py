"""Find the key by which a table's rows are those of the result so far."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, islice

import numpy as np

from tablekin.discovery.assembly.cells import count_distinct
from tablekin.discovery.assembly.links import (
    ALL_ROWS,
    FEW_ROWS,
    MOST_ROWS,
    PROOF,
    TELLING_KEYS,
    UNIQUE_SHARE,
    Link,
    Sides,
)
from tablekin.discovery.assembly.roles import Role, is_period
from tablekin.discovery.joins.normal import combined
from tablekin.reading.table import Kind

KEY_CANDIDATES, KEY_COLUMNS, TRIED_KEYS = 8, 3, 8


def _is_mere_mention(sides: Sides, name: str, key: Iterable[str]) -> bool:
    """A day's row may name some year, such as that of the record high, but its date says when it is."""
    has_date = any(sides.pairs[part].source.kind is Kind.DATE for part in key if part != name)
    return has_date and is_period(sides.pairs[name]) and sides.pairs[name].source.kind is not Kind.DATE


def _tells_apart(sides: Sides, link: Link, name: str) -> bool:
    """Whether rows that differ in this column are different rows, and not versions of one."""
    pair, (compared, same), repeats = sides.pairs[name], link.checks[name], link.matched < len(link.rows)
    if not pair.is_sure or same == compared or compared < FEW_ROWS * len(link.rows):
        return False
    if pair.source.distinct == 1:
        return repeats or not same
    if is_period(pair) and not _is_mere_mention(sides, name, link.on):
        return repeats or same < PROOF * compared
    if name in link.contradicted and link.share < FEW_ROWS and not link.is_exact:
        return sides.roles[name] is Role.LABEL
    return repeats and sides.roles[name] is not Role.MEASURE


def _completed(sides: Sides, link: Link) -> Link:
    """A key that is unique in one year's file is not the key of all years: add the labels that tell rows apart."""
    while link.matched and (telling := [name for name in link.checks if _tells_apart(sides, link, name)]):
        # The fittest, and of those the one that differs in most rows.
        ranks = {name: (sides.roles[name], link.checks[name][1] - link.checks[name][0]) for name in telling}
        link = sides.on([*link.on, min(ranks, key=ranks.__getitem__)])
    return link


def _unique_keys(sides: Sides, names: list[str]) -> Iterator[tuple[str, ...]]:
    """The shortest first. A key that is only nearly unique may be bettered by a longer one."""
    rows, found = sides.table.height, list[set[str]]()
    if count_distinct(combined([sides.theirs[name] for name in names])) < UNIQUE_SHARE * rows:
        return
    for size in range(1, KEY_COLUMNS + 1):
        for key in combinations(names, size):
            most = math.prod(sides.pairs[name].source.distinct + 1 for name in key)
            if most >= UNIQUE_SHARE * rows and not any(map(set(key).issuperset, found)):
                if (distinct := count_distinct(combined([sides.theirs[name] for name in key]))) >= UNIQUE_SHARE * rows:
                    yield key
                if distinct == rows:
                    found.append(set(key))


def _determines(sides: Sides, key: list[str]) -> bool:
    """Whether most keys of the table, repeated though they are, come with one set of values."""
    keys, rows = combined([sides.theirs[name] for name in key]), combined(list(sides.theirs.values()))
    variants = np.unique(keys[np.unique(rows, return_index=True)[1]], return_counts=True)[1]
    return bool((variants == 1).mean() >= MOST_ROWS)


def _is_trusted(sides: Sides, link: Link) -> bool:
    """Whether matching rows are the same things. Labels that mostly match are, even if other values differ."""
    if link.role is Role.LABEL and link.share >= MOST_ROWS:
        return True
    against = sides.against(link)
    if link.role is Role.LABEL:
        return len(against) < len(link.agreeing) or (not against and link.share >= FEW_ROWS)
    return not against and (bool(link.agreeing) or link.share >= MOST_ROWS)


def _trusted_links(sides: Sides, shares_whole_rows: bool) -> list[Link]:
    fittest = sorted(
        sides.shared, key=lambda n: (sides.roles[n], -sides.columns[n].filled, -sides.pairs[n].source.distinct)
    )
    links = [sides.on(key) for key in islice(_unique_keys(sides, fittest[:KEY_CANDIDATES]), TRIED_KEYS)]
    labels = [name for name in fittest if sides.roles[name] is Role.LABEL]
    if labels and not any(link.role is Role.LABEL for link in links) and sides.on(labels).matched:
        links += [sides.on(labels)] if _determines(sides, labels) else []
    # Among many columns, some are nearly unique by chance. Where whole rows can be compared, they are not needed.
    links = [link for link in links if link.matched and (not shares_whole_rows or link.is_wide or link.is_exact)]
    return [link for link in (_completed(sides, link) for link in links) if link.matched and _is_trusted(sides, link)]


def _is_loose(sides: Sides, link: Link) -> bool:
    """Whether a key matches a handful of rows, most of them rightly, but some by chance."""
    differs = any(same < compared and sides.pairs[name].is_sure for name, (compared, same) in link.checks.items())
    return differs and link.matched < TELLING_KEYS and link.share < FEW_ROWS and not sides.against(link)


def _hides_clash(sides: Sides, link: Link) -> bool:
    """Two months' lists of search terms share many terms, and a few of them have the same count, too."""
    return link.share < FEW_ROWS and (clash := clashing_link(sides)) is not None and clash.matched > 2 * link.matched


def best_link(sides: Sides) -> Link | None:
    """By the key that matches the most rows, or None if the table has no rows in common with the result."""
    if not sides.shared:
        return None
    whole, is_long = sides.on(sides.shared), len(sides.shared) > KEY_COLUMNS
    shares_whole_rows = is_long and not sides.has_new_columns and whole.matched >= TELLING_KEYS
    links = _trusted_links(sides, shares_whole_rows)

    def merit(link: Link) -> tuple[float, ...]:
        return link.matched, not sides.against(link), not (is_long and link is whole), -link.role, -len(link.on)

    options = [max(links, key=lambda link: (link.sound, *merit(link)[1:]))] if links else []
    is_shared = whole.share >= FEW_ROWS or (shares_whole_rows and whole.is_one_to_one)
    if is_shared and (not sides.has_new_columns or _is_trusted(sides, whole)):
        options.append(whole)
    if not options:
        return None
    best = max(options, key=merit)
    if best.role is not Role.LABEL:
        # Equal measures can match a few more rows than names do, but names are what a reader trusts.
        named = (link for link in links if link.role is Role.LABEL and link.is_unique)
        as_good = (n for n in named if n.matched >= ALL_ROWS * best.matched and merit(n)[1] >= merit(best)[1])
        best = max(as_good, key=merit, default=best)
    if _hides_clash(sides, best):
        return None
    if _is_loose(sides, best) and whole.matched and not sides.has_new_columns:
        return whole
    return whole if not sides.has_new_columns and not best.is_one_to_one and sides.is_copy() else best


def clashing_link(sides: Sides) -> Link | None:
    """The rows with all the same labels, if those tell the rows of each side apart, and their amounts differ."""
    labels = [name for name in sides.shared if sides.roles[name] is Role.LABEL]
    # A pair that its names leave in doubt may be needed for the key, and is borne out if it matches.
    for names in filter(None, ([name for name in labels if sides.pairs[name].is_sure], labels)):
        link = _completed(sides, sides.on([name for name in names if not _is_mere_mention(sides, name, names)]))
        if link.matched >= TELLING_KEYS and link.is_unique and link.is_one_to_one:
            return link if sides.against(link) else None
    return None
