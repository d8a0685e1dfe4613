"""How far to believe that two columns hold the same keys, from their profiles alone."""

from collections.abc import Iterator
from math import log10
from typing import NamedTuple

import numpy as np

from tablekin.discovery.joins import naming
from tablekin.discovery.joins.naming import NO_POINTER, Pointer
from tablekin.discovery.joins.sides import KeyColumn, Role
from tablekin.index import hashing
from tablekin.index.ragged import Array, found_among
from tablekin.relations.algebra import INDEPENDENT, Relation
from tablekin.relations.judge import Judge
from tablekin.relations.wording import quoted

# With fewer of a column's values below the point where the other's profile is cut, the overlap is a guess.
FEWEST_SEEN, GUESSED_SHARE = 4, 0.75
# The shared texts, and the powers of ten against chance, that make a match as likely as not.
EVEN_TEXTS, EVEN_SURPRISE = 1.5, 3.0
CORRECTED = Pointer(1.0, "your corrections relate them")
NAMED_PERIOD, PLAIN_PERIOD = 0.35, 0.2


class Sharing(NamedTuple):
    """Distinct values in common. `telling` of them were seen, and are not commonplace."""

    shared: int
    telling: int
    is_exact: bool


def _guessed_share(small: KeyColumn, large: KeyColumn) -> float:
    if not (small.is_number and large.is_number):
        return GUESSED_SHARE * (small.kind is large.kind)
    quantiles = small.quantiles
    return float(np.mean((quantiles >= large.low) & (quantiles <= large.high)))


def _unpadded_hits(left: KeyColumn, right: KeyColumn) -> Iterator[tuple[Array, float]]:
    """The samples that match only without their zeros, and how many values each stands for."""
    if left.padded and right.padded:
        if not set(map(len, left.padded)).isdisjoint(map(len, right.padded)):
            return  # Padded to one width, they match as they are.
        yield found_among(left.unpadded, right.unpadded), left.distinct / left.sampled * right.distinct / right.sampled
    for column, other in ((left, right), (right, left)):
        if column.padded:
            yield found_among(column.unpadded, other.values), column.distinct / column.sampled


def sharing(left: KeyColumn, right: KeyColumn) -> Sharing:
    small, large = (left, right) if left.distinct <= right.distinct else (right, left)
    if not small.distinct:
        return Sharing(0, 0, True)
    seen = small.values[: small.values.searchsorted(large.values[-1], "right")] if large.is_cut else small.values
    hits = found_among(seen, large.values)
    telling = len(hits) - int(np.count_nonzero(hits & hashing.COMMONPLACE))
    is_guess = len(seen) < min(FEWEST_SEEN, small.distinct) and len(hits) == len(seen)
    shared = small.distinct * (_guessed_share(small, large) if is_guess else len(hits) / len(seen))
    is_exact = not (small.is_cut or large.is_cut)
    for hits, weight in _unpadded_hits(small, large) if small.padded or large.padded else ():
        shared += len(hits) * weight
        telling, is_exact = telling + int(hashing.is_telling(hits).sum()), False
    return Sharing(min(round(shared), small.distinct), telling, is_exact)


def surprise(small: KeyColumn, large: KeyColumn, shared: int, by_range: bool = True) -> float:
    """The powers of ten against so many of one column's whole numbers being among the other's by chance.

    A run from 1 holds any small numbers. Gaps in it, or a start far from zero, make that less likely.
    """
    span = large.high - large.low + 1
    share, density = shared / small.distinct, min(large.distinct / span, 1.0)
    if share < 0.5 or not np.isfinite(span):
        return 0.0
    # Keys are often packed closer in some stretches than in others.
    below, through = large.quantiles.searchsorted((small.low + 0.5, small.high))
    nearby = large.distinct * max(through - below, 0) / len(large.quantiles) * (large.distinct > 64)
    density, gaps = min(max(density, float(nearby) / (small.high - small.low + 1)), 1.0), 0.0
    if share > density:
        misses = (1 - share) * log10((1 - share) / (1 - density)) if share < 1 else 0.0
        gaps = small.distinct * (share * log10(share / density) + misses)
    return gaps + by_range * share * min(shared, 3) * max(log10(max(large.high, 1) / span), 0.0)


def value_trust(left: KeyColumn, right: KeyColumn, common: Sharing) -> float:
    """The chance that so many shared values are no coincidence."""
    roles = {left.role, right.role}
    if Role.PERIOD in roles:
        if len(roles) > 1:
            return 0.0
        is_instant = not left.is_number and common.telling > 2
        return 0.7 if is_instant else PLAIN_PERIOD * min(common.shared / 4, 1)
    if left.is_number and right.is_number:
        small, large = (left, right) if left.distinct <= right.distinct else (right, left)
        # Two tables may well number their own rows from the same start.
        against = surprise(
            small, large, common.shared, by_range=not (small is small.side.primary and small.role is Role.IDENTIFIER)
        )
        is_key = large.role is Role.IDENTIFIER or large is large.side.primary or small.role is Role.IDENTIFIER
        return against / (against + EVEN_SURPRISE) * (1.0 if is_key else 0.25)
    trust = common.telling / (common.telling + EVEN_TEXTS)
    if left.is_number or right.is_number:
        return trust * (0.8 if Role.IDENTIFIER in roles else 0.3)
    return trust * (0.5 if left.is_prose else 1.0)


def _corrected(left: KeyColumn, right: KeyColumn, judge: Judge) -> Relation | None:
    """Asked only if there are corrections, since it loads both profiles."""
    return judge.corrected(left.profile, right.profile) if judge.corrections.relations else None


def points_at(column: KeyColumn, key: KeyColumn, judge: Judge) -> Pointer:
    """How far the name of `column` says that it holds values of `key`."""
    if (relation := _corrected(column, key, judge)) and relation is not INDEPENDENT:
        return CORRECTED
    stands_for_table = key.ownership >= 0.4 and key.uniqueness > 0.9
    found = naming.pointer(column.reading, key.reading, key.side.title, stands_for_table)
    if judge.corrections.groups:
        own = (naming.read_column(judge.corrections.rewrite(c.name)[0]) for c in (column, key))
        title = naming.read_title(judge.corrections.rewrite(naming.own_title(key.side.name))[0])
        found = max(found, naming.pointer(*own, title, stands_for_table), key=lambda pointer: pointer.strength)
    roles = {column.role, key.role}
    if not found.strength or found is naming.NAMES_TABLE:
        return found
    if Role.PERIOD in roles:
        return Pointer(min(found.strength, NAMED_PERIOD), found.reason) if len(roles) == 1 else NO_POINTER
    if roles <= {Role.NUMBER, Role.OTHER} and (key is not key.side.primary or naming.is_commonplace(column.name)):
        return Pointer(min(found.strength, naming.BARE_NAME.strength), found.reason)
    return found


def is_rejected(left: KeyColumn, right: KeyColumn, judge: Judge) -> bool:
    return _corrected(left, right, judge) is INDEPENDENT


def either(*chances: float) -> float:
    missed = 1.0
    for chance in chances:
        missed *= 1 - chance
    return 1 - missed


def worded(pointer: Pointer, column: KeyColumn, key: KeyColumn) -> str:
    if pointer.reason == naming.SAME_NAME.reason and column.reading.compact != key.reading.compact:
        return "the names mean the same"
    table = quoted(naming.own_title(key.side.name))
    return pointer.reason.format(name=quoted(column.name), key=quoted(key.name), table=table)
