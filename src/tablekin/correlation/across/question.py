"""What is asked: which of the user's columns, joined by which keys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tablekin.correlation.across.rows import Aggregate
from tablekin.correlation.across.sides import Keyed, own_sides
from tablekin.correlation.rows import Method
from tablekin.discovery.holdings import Holdings
from tablekin.errors import UsageError
from tablekin.index.roles import FEWEST_KEYS, Key, Roles, roles_of
from tablekin.reading import conversion
from tablekin.reading.table import Kind
from tablekin.relations.columns import ProfiledTable

MOST_KEY_COLUMNS = 2


@dataclass(frozen=True, eq=False)
class Question:
    """`number` is the table's own in the lake, if it has one. `lefts` names the amounts of each of the `sides`."""

    table: ProfiledTable
    number: int | None
    lefts: list[str]
    sides: list[Keyed]
    asked: int  # how many of the sides are to be joined; a further one only guides the shortlist
    method: Method
    aggregate: Aggregate
    has_given_key: bool
    notes: tuple[str, ...]

    def names_of(self, key: Key) -> tuple[str, ...]:
        return tuple(self.table.headers[at] for at in key)


def _with_column(roles: Roles, table: ProfiledTable, name: str) -> Roles:
    column = table.column(name)
    if column.kind not in (Kind.NUMBER, Kind.BOOLEAN):
        raise UsageError(f"{column.name!r} is of the kind {column.kind}, but only numbers correlate across joins.")
    if column.distinct < 2:
        raise UsageError(f"{column.name!r} is constant, so nothing can move with it.")
    return replace(roles, keys=[key for key in roles.keys if column.position not in key], amounts=[column.position])


def _with_key(roles: Roles, table: ProfiledTable, names: Sequence[str]) -> Roles:
    key = sorted({table.column(name).position for name in names}, key=lambda at: (at in roles.times, at))
    if not 0 < len(key) <= MOST_KEY_COLUMNS:
        raise UsageError(f"key must name one column or two, such as a country and a year, not {len(key)}.")
    if not (amounts := [at for at in roles.amounts if at not in key]) and roles.amounts:
        raise UsageError("A column cannot be correlated by a join on itself. Choose another key.")
    return replace(roles, keys=[tuple(key)], amounts=amounts)


def ask(
    holdings: Holdings, given: Any, column: str | None, key: Sequence[str] | None, method: Method, aggregate: Aggregate
) -> Question:
    (table, notes), raw = holdings.profile(given), holdings.open(given)
    if raw.head.columns != table.headers:
        raise UsageError(f"The columns of {table.name!r} have changed since it was indexed. Refresh the index.")
    styles, held = conversion.styles_of(raw), table.profiles.columns
    roles = roles_of(table.headers, styles, held.distinct.tolist(), held.present.tolist(), held.quantiles)
    roles = roles if column is None else _with_column(roles, table, column)
    roles = roles if key is None else _with_key(roles, table, key)
    label = repr(table.name) if table.name else "The table"
    if not roles.amounts:
        notes += (f"{label} has no column of varied amounts to correlate.",)
    elif not roles.keys:
        notes += (f"{label} has no key to join on: names, codes or times with {FEWEST_KEYS} values or more.",)
    asked = len(roles.keys)
    if key is not None and roles.keys[0][1:] and roles.keys[0][1] in roles.times:
        roles = replace(roles, keys=[*roles.keys, roles.keys[0][:1]])
    spellings = [style.spelling for style in styles]
    sides = list(own_sides(raw, spellings, roles, aggregate)) if roles.amounts and roles.keys else []
    lefts = [table.headers[at] for at in roles.amounts]
    return Question(table, holdings.number(given), lefts, sides, asked, method, aggregate, key is not None, notes)
