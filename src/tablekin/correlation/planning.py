"""Decide which pairs of a table to measure, and by which measure."""

from collections.abc import Callable

import numpy as np

from tablekin.correlation import eta, pearson, spearman, theil
from tablekin.correlation.columns import Columns
from tablekin.correlation.kinds import CATEGORIES
from tablekin.correlation.pairs import Measured, Pairs, Whole
from tablekin.correlation.rows import Method
from tablekin.errors import NotFoundError, UsageError
from tablekin.reading.table import Kind

# Each takes any pairs of any `Columns`, a sample included, and tests those whose value reaches a floor.
MEASURES: dict[Method, Callable[[Columns, Pairs, float], Measured]] = {
    Method.ETA: eta.measure,
    Method.THEIL: theil.measure,
    Method.SPEARMAN: spearman.measure,
    Method.PEARSON: pearson.measure,
}
_AMOUNTS = (Kind.NUMBER, Kind.BOOLEAN, Kind.EMPTY)


def _within(members: Whole, column: int | None) -> Pairs:
    if column is None:
        left = np.repeat(members, np.arange(len(members))[::-1])
        return Pairs(left, np.concatenate([members[:0], *(members[at + 1 :] for at in range(len(members)))]))
    others = members[members != column] if column in members else members[:0]
    return Pairs(np.full_like(others, column), others)


def _across(lefts: Whole, rights: Whole, column: int | None) -> Pairs:
    if column is not None:
        lefts, rights = (lefts[lefts == column], rights) if column in lefts else (lefts, rights[rights == column])
    return Pairs(np.repeat(lefts, len(rights)), np.tile(rights, len(lefts)))


def _led_by(pairs: Pairs, column: int | None) -> Pairs:
    return pairs if column is None else Pairs(np.full_like(pairs.left, column), pairs.left + pairs.right - column)


def position_of(column: str | None, columns: Columns, method: Method) -> int | None:
    if column is None:
        return None
    if column not in columns.names:
        raise NotFoundError.among(f"There is no column {column!r}.", column, columns.names)
    at = columns.names.index(column)
    if columns.kinds[at] in CATEGORIES and method in (Method.PEARSON, Method.SPEARMAN):
        raise UsageError(
            f"{column!r} is a {columns.kinds[at]} column, which {method} cannot measure. Use auto or theil."
        )
    return at


def plan(kinds: list[Kind], method: Method, column: int | None) -> dict[Method, Pairs]:
    """The pairs for each measure: all that it suits, or those that hold `column`."""

    def of(*wanted: Kind) -> Whole:
        return np.array([at for at, kind in enumerate(kinds) if kind in wanted], np.int32)

    planned: dict[Method, Pairs] = {}
    if method is Method.THEIL:
        planned[method] = _within(of(*Kind), column).both_ways()
    if method in (Method.PEARSON, Method.SPEARMAN):
        planned[method] = _within(of(*_AMOUNTS, Kind.DATE), column)
    if method in (Method.ETA, Method.AUTO):
        planned[Method.ETA] = _across(of(Kind.NUMBER, Kind.DATE, Kind.EMPTY), of(*CATEGORIES), column)
    if method is Method.AUTO:
        flags = _across(of(Kind.BOOLEAN), of(*CATEGORIES), column)
        planned[Method.THEIL] = Pairs.join(_within(of(*CATEGORIES), column), flags).both_ways()
        dated = Pairs.join(_within(of(Kind.DATE), column), _across(of(Kind.DATE), of(*_AMOUNTS), column))
        planned[Method.SPEARMAN] = _led_by(dated, column)
        planned[Method.PEARSON] = _within(of(*_AMOUNTS), column)
    return {measure: pairs for measure, pairs in planned.items() if len(pairs)}
