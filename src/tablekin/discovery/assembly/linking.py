"""Which rows of a table are rows of the result so far, and what their values say about the paired columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from itertools import combinations

import numpy as np
import polars as pl

from tablekin.discovery.assembly.pairing import NAMESAKE, Offer, Pair
from tablekin.discovery.joins.normal import normal_key
from tablekin.index.ragged import Array
from tablekin.language import phrases
from tablekin.reading.table import Kind
from tablekin.relations.algebra import EQUIVALENT
from tablekin.relations.columns import Column, ProfiledTable
from tablekin.relations.judge import Judge

KEY_CANDIDATES, KEY_COLUMNS, UNIQUE_SHARE = 8, 3, 0.95
# Fewer shared rows than this share of the smaller side may be chance; more than the second must be the same things.
FEW_ROWS, MOST_ROWS, ALL_ROWS = 0.1, 0.5, 0.9
AGREEMENT, PROOF, PROVING_VALUES, COMPARED_ROWS = 0.5, 0.95, 3, 256
_PERIODS = frozenset({"year", "month", "day", "week", "quarter", "season", "period", "time", "date"})
_IDENTIFIERS = frozenset({"identifier", "code", "key"})
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# The cells of a column, by its name, as hashes of their normal forms. An empty cell is 0.
Hashed = Callable[[str], Array]


class Role(IntEnum):
    """How fit a column is to be a key, the fittest first."""

    LABEL = 0
    WHOLE = 1
    MEASURE = 2


@dataclass(frozen=True, slots=True)
class Link:
    """The result's `rows` and their `partners` in the table, by the key `on`.

    `checks` has, for each other pair, the rows in which both have a value and those in which it is the same.
    """

    on: tuple[str, ...]
    rows: Array
    partners: Array
    checks: dict[str, tuple[int, int]]
    share: float  # of the side with fewer keys
    role: Role
    is_unique: bool  # in the table
    is_one_to_one: bool

    @property
    def agreeing(self) -> list[str]:
        return [name for name, (compared, same) in self.checks.items() if compared and same >= AGREEMENT * compared]

    @property
    def contradicted(self) -> list[str]:
        return [name for name, (compared, same) in self.checks.items() if same < AGREEMENT * compared]


def hashed(column: pl.Series) -> Array:
    normal = normal_key(column)
    return np.asarray((normal.hash().to_numpy() | np.uint64(1)) * normal.is_not_null().to_numpy())


def _combined(parts: Sequence[Array]) -> Array:
    return reduce(lambda key, part: (key ^ (key >> np.uint64(29))) * _MIXER + part, parts)


def _count_distinct(keys: Array) -> int:
    return int(np.count_nonzero(np.diff(np.sort(keys), prepend=np.uint64(0))))


def _is_period(pair: Pair) -> bool:
    return pair.source.kind is Kind.DATE or bool(
        pair.source.density and _PERIODS & phrases.parse(pair.target.name).keys
    )


def role_of(pair: Pair) -> Role:
    column = pair.source
    if column.kind is Kind.NUMBER and not column.density:
        return Role.MEASURE
    is_named = _is_period(pair) or _IDENTIFIERS & phrases.parse(pair.target.name).keys
    return Role.LABEL if is_named or column.kind in (Kind.TEXT, Kind.CODE) else Role.WHOLE


@dataclass(frozen=True)
class Linker:
    offer: Offer
    own: Hashed
    other: Hashed

    def _theirs(self, name: str) -> Array:
        return self.other(self.offer.pairs[name].source.name)

    def on(self, names: Sequence[str]) -> Link:
        own, theirs = (_combined([side(name) for name in names]) for side in (self.own, self._theirs))
        order = np.argsort(theirs, kind="stable")
        found = order.take(theirs[order].searchsorted(own), mode="clip")
        rows = np.flatnonzero((theirs[found] == own) & (own != 0))
        partners, checks = found[rows], {}
        for name in self.offer.pairs:
            if name not in names:
                left, right = self.own(name)[rows], self._theirs(name)[partners]
                both = (left != 0) & (right != 0)
                checks[name] = int(both.sum()), int((both & (left == right)).sum())
        keys, their_keys = _count_distinct(own), _count_distinct(theirs)
        share = _count_distinct(own[rows]) / max(min(keys, their_keys), 1)
        role = max(role_of(self.offer.pairs[name]) for name in names)
        is_one_to_one = keys >= UNIQUE_SHARE * int(np.count_nonzero(own))
        return Link(tuple(names), rows, partners, checks, share, role, their_keys == len(theirs), is_one_to_one)

    def differences(self, link: Link, rows: int) -> int:
        """How many cells of the result's first rows have another value in the table."""
        own_rows, partners = link.rows[link.rows < rows], link.partners[link.rows < rows]
        cells = ((self.own(name)[own_rows], self._theirs(name)[partners]) for name in self.offer.pairs)
        return sum(int(np.count_nonzero((own != 0) & (theirs != 0) & (own != theirs))) for own, theirs in cells)

    def _completed(self, link: Link) -> Link:
        """A key that is unique in one year's file is not the key of all years: add the labels that tell rows apart."""

        def tells_apart(name: str) -> bool:
            pair, (compared, same) = self.offer.pairs[name], link.checks[name]
            if not pair.is_sure or same == compared or compared < FEW_ROWS * len(link.rows):
                return False
            if _is_period(pair) or pair.source.distinct == 1:
                return same < PROOF * compared or repeats
            return repeats and role_of(pair) is not Role.MEASURE

        repeats = len(np.unique(link.partners)) < len(link.partners)
        worst = min(
            filter(tells_apart, link.checks),
            key=lambda name: (role_of(self.offer.pairs[name]), link.checks[name][1] - link.checks[name][0]),
            default=None,
        )
        return link if worst is None else self._completed(self.on([*link.on, worst]))

    def _unique_keys(self, names: list[str]) -> Iterator[tuple[str, ...]]:
        found: list[set[str]] = []
        for size in range(1, KEY_COLUMNS + 1):
            for key in combinations(names, size):
                most = np.prod([self.offer.pairs[name].source.distinct + 1.0 for name in key])
                if most >= UNIQUE_SHARE * self.offer.table.rows and not any(map(set(key).issuperset, found)):
                    keys = _combined([self._theirs(name) for name in key])
                    if (distinct := _count_distinct(keys)) >= UNIQUE_SHARE * len(keys):
                        yield key
                    if distinct == len(keys):
                        found.append(set(key))

    def is_trusted(self, link: Link) -> bool:
        """Whether matching rows are the same things. Labels that mostly match are, even if other values differ."""
        against = [name for name in link.contradicted if self.offer.pairs[name].is_sure]
        if link.role is Role.LABEL and link.share >= MOST_ROWS:
            return True
        if link.role is Role.LABEL:
            return len(against) < len(link.agreeing) or (not against and link.share >= FEW_ROWS)
        return not against and (bool(link.agreeing) or link.share >= MOST_ROWS)

    def best(self) -> Link | None:
        """The key that matches the most rows, or None if the table has no rows in common with the result."""
        pairs = self.offer.pairs
        shared = [name for name in pairs if self.own(name).any() and self._theirs(name).any()]
        if not shared:
            return None
        whole = self.on(shared)
        fallback = [whole] if whole.share >= FEW_ROWS and (len(shared) == len(pairs) or self.is_trusted(whole)) else []
        shared.sort(
            key=lambda name: (role_of(pairs[name]), -np.count_nonzero(self.own(name)), -pairs[name].source.distinct)
        )
        links = [self.on(key) for key in self._unique_keys(shared[:KEY_CANDIDATES])]
        labels = [name for name in shared if role_of(pairs[name]) is Role.LABEL]
        if labels and not any(link.role is Role.LABEL for link in links):
            repeated = self.on(labels)
            links += [repeated] if self._determines(repeated) else []
        links = [link for link in map(self._completed, links) if len(link.rows) and self.is_trusted(link)]

        def merit(link: Link) -> tuple[float, ...]:
            is_clean = not any(pairs[name].is_sure for name in link.contradicted)
            matched = len(np.unique(link.partners))
            return (matched, is_clean, link is not whole or len(shared) <= KEY_COLUMNS, -link.role, -len(link.on))

        best = max(links + fallback, key=merit, default=None)
        # Equal measures can match a few more rows than names do, but names are what a reader trusts.
        named = [link for link in links if link.role is Role.LABEL and link.is_unique]
        if best and best.role is not Role.LABEL and named:
            label = max(named, key=merit)
            best = label if merit(label)[0] >= ALL_ROWS * merit(best)[0] else best
        is_copy = len(shared) == len(pairs) and len(np.unique(whole.partners)) >= ALL_ROWS * self.offer.table.rows
        return whole if best and is_copy and not best.is_one_to_one else best

    def _determines(self, link: Link) -> bool:
        """Whether most keys of the table, repeated though they are, come with one set of values."""
        keys = _combined([self._theirs(name) for name in link.on])
        rows = _combined([self._theirs(name) for name in self.offer.pairs])
        variants = np.unique(keys[np.unique(rows, return_index=True)[1]], return_counts=True)[1]
        return bool((variants == 1).mean() >= MOST_ROWS)

    def proven(self, link: Link, target: ProfiledTable, judge: Judge) -> list[Pair]:
        """Columns that hold the same varied values, row by row, are equivalent whatever their names."""
        step = max(len(link.rows) // COMPARED_ROWS, 1)
        rows, partners = link.rows[::step], link.partners[::step]
        settled = [
            name
            for name, pair in self.offer.pairs.items()
            if name in link.on or pair.is_vouched or (pair.is_sure and name not in link.contradicted)
        ]
        taken = {self.offer.pairs[name].source for name in settled}
        free: list[Column] = [column for column in self.offer.table.columns if column not in taken]
        lefts = [left for left in target.columns if left.name not in settled and left.distinct >= PROVING_VALUES]
        if len(rows) < PROVING_VALUES or not free or not lefts:
            return []
        theirs, proven = np.array([self.other(column.name)[partners] for column in free]), list[Pair]()
        for left in lefts:
            own = self.own(left.name)[rows]
            if _count_distinct(own) < PROVING_VALUES:
                continue
            compared, same = np.count_nonzero(own), ((theirs == own) & (own != 0)).sum(1)
            paired = self.offer.pairs.get(left.name)
            best = [free[at] for at in np.flatnonzero(same >= PROOF * compared) if not judge.corrected(left, free[at])]
            right = paired.source if paired and paired.source in best else best[0] if len(best) == 1 else None
            if right and all(pair.source is not right for pair in proven):
                steps = (f"the values agree in {same[free.index(right)]:,} of {compared:,} matched rows compared",)
                proven.append(Pair(left, right, EQUIVALENT, steps, NAMESAKE))
        return proven
