"""The best ways from one table to another. They are sought from both ends, so no step looks at the whole lake."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import prod

import polars as pl

from tablekin.discovery.joins.finding import Finder, ranked
from tablekin.discovery.joins.reader import NO_KEY, KeyReader
from tablekin.discovery.joins.rows import JoinPath, Status
from tablekin.discovery.joins.scoring import Figures, Link, link
from tablekin.discovery.joins.sides import Side

LONGEST_PATH = 3
SCORED_PAIRS, FIRST_STOPS, WAYS_A_STEP, SPARE_PATHS = 150, 40, 2, 8
# What a path keeps of its score for each table on the way, and for one that is entered and left by the same key.
STOP, IDLE_STOP = 0.9, 0.6
Route = tuple[Link, ...]
Steps = dict[int, list[Link]]


def _strength(step: Link) -> float:
    """A step from a key to the rows that refer to it is as good as the same step back."""
    f = step.figures
    back = Figures.even(f.shared, f.other_distinct, f.distinct, f.other_uniqueness, f.uniqueness)
    return max(step.score(), replace(step, figures=back).score())


def _by_table(links: Iterable[Link], avoided: Sequence[Side] = ()) -> Steps:
    steps: Steps = {}
    for found in sorted((found for _, found in ranked(links)), key=lambda found: -_strength(found)):
        table = found.right.number
        if table is not None and all(table != side.number for side in avoided):
            steps.setdefault(table, []).append(found)
    return {table: ways[:WAYS_A_STEP] for table, ways in list(steps.items())[:FIRST_STOPS]}


def _reversed(finder: Finder, links: Iterable[Link]) -> list[Link]:
    pairs = (found.pairs[0] for found in links)
    turned = (link(right, left, finder.judge, finder.lookup.are_close(left.side, right.side)) for left, right in pairs)
    return [found for found in turned if found]


def _direct(finder: Finder, start: Side, end: Side) -> list[Link]:
    if end.number is not None:
        return finder.links(start, SCORED_PAIRS, among=[end.number])
    assert start.number is not None
    return _reversed(finder, finder.links(end, SCORED_PAIRS, among=[start.number]))


def _routes(finder: Finder, start: Side, end: Side, longest: int) -> Iterator[Route]:
    yield from ((found,) for _, found in ranked(_direct(finder, start, end))[:WAYS_A_STEP])
    if longest == 1:
        return
    firsts, backs = (_by_table(finder.links(side, SCORED_PAIRS), (start, end)) for side in (start, end))
    # The stops that are best for one end need not be among the best for the other.
    backs |= _by_table(finder.links(end, SCORED_PAIRS, among=list(firsts)), (start, end))
    firsts |= _by_table(finder.links(start, SCORED_PAIRS, among=list(backs)), (start, end))
    lasts = {table: _reversed(finder, links) for table, links in backs.items()}
    for table, ways in firsts.items():
        yield from ((first, last) for first in ways for last in lasts.get(table, ()))
        if longest > 2:
            for stop, middles in _by_table(finder.links(ways[0].right, FIRST_STOPS, among=list(lasts))).items():
                yield from ((first, middle, last) for first in ways for middle in middles for last in lasts[stop])


def _idle_stops(route: Route) -> int:
    return sum(before.names[1] == after.names[0] for before, after in pairwise(route))


def _score(route: Route) -> float:
    return float(prod(map(_strength, route)) * STOP ** (len(route) - 1) * IDLE_STOP ** _idle_stops(route))


def _tables(route: Route) -> tuple[str, ...]:
    return route[0].left.name, *(step.right.name for step in route)


def _follow(reader: KeyReader, route: Route) -> tuple[float, int]:
    """The share of the first table's rows that arrive, and the rows of the whole join, without making it.

    From the end back, each row is given the number of ways in which it leads there.
    """
    ways = None
    for step in reversed(route):
        lefts, rights = zip(*step.pairs, strict=True)
        starts, ends = (pl.DataFrame({"key": reader.keys(columns)}) for columns in (lefts, rights))
        onward = ends.with_columns(ways=pl.lit(1, pl.Int128) if ways is None else ways)
        totals = onward.filter(pl.col("key") != NO_KEY).group_by("key").sum()
        ways = starts.join(totals, "key", how="left", maintain_order="left")["ways"].fill_null(0)
    assert ways is not None
    return float((ways > 0).sum()) / len(ways), int(ways.sum())


def _is_detour(route: Route, kept: Sequence[Route]) -> bool:
    """Whether a better route has the same keys at both ends, and this one only adds stops that change no key."""
    ends = route[0].names[0], route[-1].names[1]
    return bool(_idle_stops(route)) and any(
        len(other) < len(route) and (other[0].names[0], other[-1].names[1]) == ends for other in kept
    )


def find_paths(finder: Finder, start: Side, end: Side, k: int, longest: int) -> list[JoinPath]:
    routes: list[Route] = []
    for route in sorted(_routes(finder, start, end, longest), key=lambda r: (-round(_score(r), 6), _tables(r))):
        if len(routes) == k + SPARE_PATHS:
            break
        if not _is_detour(route, routes):
            routes.append(route)
    paths = {}
    for route in routes:
        reach, rows, score = None, None, _score(route)
        if finder.reader:
            counted = [max(finder.counted([step], 1), key=_strength, default=None) for step in route]
            route = tuple(step for step in counted if step)
            if len(route) < len(counted):
                continue
            if all(step.figures.status is Status.EXACT for step in route):
                reach, rows = _follow(finder.reader, route)
            score = _score(route) * (1 if reach is None else reach**0.25)
        if score:
            joins = tuple(finder.row(round(step.score(), 4), step) for step in route)
            paths[joins] = JoinPath(_tables(route), round(score, 4), reach, rows, joins)
    return sorted(paths.values(), key=lambda path: (-path.score, path.tables))[:k]
