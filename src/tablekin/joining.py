"""Joins, keys and join paths: the public calls."""

from collections.abc import Sequence
from typing import Any

from tablekin.discovery.holdings import Holdings
from tablekin.discovery.joins.composite import LONGEST_KEY
from tablekin.discovery.joins.finding import Finder
from tablekin.discovery.joins.lookup import lookup_of, side_of
from tablekin.discovery.joins.paths import LONGEST_PATH, find_paths
from tablekin.discovery.joins.reader import KeyReader
from tablekin.discovery.joins.references import references
from tablekin.discovery.joins.rows import Join, JoinPath
from tablekin.discovery.joins.sides import KeyColumn, Side
from tablekin.errors import UsageError, require_positive, require_share
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted
from tablekin.views.joins import KeyGraph, of_joins, of_paths
from tablekin.views.results import Results

DOUBTFUL = 0.1


def _side(holdings: Holdings, table: Any) -> tuple[Side, tuple[str, ...]]:
    if isinstance(table, list | tuple) and all(isinstance(name, str) for name in table):
        raise UsageError("A join needs values, so give a table, not a list of column names.")
    return side_of(holdings, table)


def _key(side: Side, column: str | Sequence[str] | None) -> list[KeyColumn]:
    if column is None:
        return []
    names = [column] if isinstance(column, str) else column
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise UsageError(f"column must be a column's name, or a list of names, not {column!r}.")
    key = list(dict.fromkeys(map(side.column, names)))
    if not 1 <= len(key) <= LONGEST_KEY:
        raise UsageError(f"A key has 1 to {LONGEST_KEY} columns, not {len(key)}.")
    return key


def _finder(holdings: Holdings, judge: Judge, verify: bool, given: dict[Side, Any]) -> Finder:
    return Finder(lookup_of(holdings), judge, KeyReader(holdings, given) if verify else None)


def _unread_notes(finder: Finder) -> tuple[str, ...]:
    return tuple(f"{reason} Its figures are estimates." for reason in dict.fromkeys(finder.unread.values()))


def joins(
    holdings: Holdings, judge: Judge, table: Any, column: str | Sequence[str] | None, k: int, *, verify: bool
) -> Results[Join]:
    require_positive("k", k)
    side, notes = _side(holdings, table)
    key, finder = _key(side, column), _finder(holdings, judge, verify, {side: table})
    found = [finder.row(*scored) for scored in finder.joins(side, k, key)]
    notes += tuple(f"Column {part.name!r} has no values." for part in key if not part.distinct)
    if len(found) < k and (passed := finder.coincidences - {join.other_table for join in found}):
        notes += (f"Left out {counted(len(passed), 'table')} whose values overlap as if by coincidence.",)
    return Results(found, Join, of_joins, notes + _unread_notes(finder))


def keys(holdings: Holdings, judge: Judge, *, threshold: float) -> KeyGraph:
    threshold = require_share("threshold", threshold)
    found = references(lookup_of(holdings), judge, KeyReader(holdings), threshold - DOUBTFUL)
    doubtful = sum(threshold - DOUBTFUL <= reference.score < threshold for reference in found)
    notes = [f"Left out {counted(doubtful, 'reference')} scoring just under {threshold:g}."] if doubtful else []
    return KeyGraph((reference for reference in found if reference.score >= threshold), notes)


def paths(
    holdings: Holdings, judge: Judge, start: Any, end: Any, k: int, *, max_joins: int, verify: bool
) -> Results[JoinPath]:
    require_positive("k", k)
    require_positive("max_joins", max_joins)
    if max_joins > LONGEST_PATH:
        raise UsageError(f"A path has {LONGEST_PATH} joins at most, not {max_joins}.")
    (first, notes), (last, more) = _side(holdings, start), _side(holdings, end)
    if first.number == last.number:
        raise UsageError("A path needs two different tables, and at least one of them must be in the lake.")
    finder = _finder(holdings, judge, verify, {first: start, last: end})
    found = find_paths(finder, first, last, k, max_joins)
    return Results(found, JoinPath, of_paths, notes + more + _unread_notes(finder))
