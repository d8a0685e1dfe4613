"""How fit a paired column is to be part of a key."""

from enum import IntEnum

from tablekin.discovery.assembly.pairing import Pair
from tablekin.language import phrases
from tablekin.reading.table import Kind

_PERIODS = frozenset({"year", "month", "day", "week", "quarter", "season", "period", "time", "date"})
_IDENTIFIERS = frozenset({"identifier", "code", "key"})


class Role(IntEnum):
    """The fittest first."""

    LABEL = 0
    WHOLE = 1
    MEASURE = 2


def is_period(pair: Pair) -> bool:
    return pair.source.kind is Kind.DATE or bool(
        pair.source.density and _PERIODS & phrases.parse(pair.target.name).keys
    )


def role_of(pair: Pair) -> Role:
    column = pair.source
    if column.kind is Kind.NUMBER and not column.density:
        return Role.MEASURE
    is_named = is_period(pair) or _IDENTIFIERS & phrases.parse(pair.target.name).keys
    return Role.LABEL if is_named or column.kind in (Kind.TEXT, Kind.CODE) else Role.WHOLE
