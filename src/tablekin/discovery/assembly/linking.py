"""Which rows of a table are rows of the result so far, and what their values say about the paired columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from tablekin.discovery.assembly.cells import Columns, Directory, combined, count_distinct
from tablekin.discovery.assembly.ingredients import Ingredient
from tablekin.discovery.assembly.pairing import NAMESAKE, Offer, Pair
from tablekin.discovery.assembly.roles import Role, is_period, role_of
from tablekin.index.ragged import Array
from tablekin.reading.table import Kind
from tablekin.relations.algebra import EQUIVALENT
from tablekin.relations.columns import Column, ProfiledTable
from tablekin.relations.judge import Judge

KEY_CANDIDATES, KEY_COLUMNS, TRIED_KEYS, UNIQUE_SHARE = 8, 3, 8, 0.95
# Fewer shared rows than this share of the smaller side may be chance; more than the second must be the same things.
FEW_ROWS, MOST_ROWS, ALL_ROWS = 0.1, 0.5, 0.9
# Labels that tell the rows of each table apart only by chance repeat in fewer than these.
CLASHING_KEYS = 5
AGREEMENT, PROOF, PROVING_VALUES, COMPARED_ROWS = 0.5, 0.95, 3, 256


class Link:
    """The result's `rows` and their `partners` in the table, by the key `on`.

    Most keys are tried only to be dropped, so all else is worked out when asked for.
    """

    def __init__(self, linker: "Linker", on: Sequence[str]) -> None:
        self.on, self._linker = tuple(on), linker
        self._keys = combined([linker.own(name) for name in on])
        self._theirs = Directory(combined([linker.theirs(name) for name in on]))
        self.rows, self.partners = self._theirs.find(self._keys)
        self.is_unique = self._theirs.is_unique  # in the table

    @cached_property
    def role(self) -> Role:
        return max(self._linker.roles[name] for name in self.on)

    @cached_property
    def matched(self) -> int:
        """How many keys the two sides share."""
        return int(np.count_nonzero(np.bincount(self.partners)))

    @cached_property
    def _distinct(self) -> int:
        return count_distinct(self._keys)

    @property
    def share(self) -> float:
        """Of the side with fewer keys."""
        return self.matched / min(self._distinct, self._theirs.distinct) if self.matched else 0

    @property
    def is_one_to_one(self) -> bool:
        return bool(self._distinct >= UNIQUE_SHARE * np.count_nonzero(self._keys))

    def check(self, name: str, first: int | None = None) -> tuple[int, int]:
        """The matched rows in which both sides have a value, and those in which it is the same."""
        own, theirs = self._linker.own(name)[self.rows[:first]], self._linker.theirs(name)[self.partners[:first]]
        both = (own != 0) & (theirs != 0)
        return int(np.count_nonzero(both)), int(np.count_nonzero(both & (own == theirs)))

    @cached_property
    def checks(self) -> dict[str, tuple[int, int]]:
        """The check of each pair that is not in the key."""
        return {name: self.check(name) for name in self._linker.offer.pairs if name not in self.on}

    @cached_property
    def agreeing(self) -> list[str]:
        return [name for name, (compared, same) in self.checks.items() if compared and same >= AGREEMENT * compared]

    @cached_property
    def contradicted(self) -> list[str]:
        return [name for name, (compared, same) in self.checks.items() if same < AGREEMENT * compared]


@dataclass(frozen=True)
class Linker:
    offer: Offer
    columns: Columns
    table: Ingredient
    _links: dict[frozenset[str], Link] = field(default_factory=dict, init=False)

    def own(self, name: str) -> Array:
        return self.columns[name].hashes

    def theirs(self, name: str) -> Array:
        return self._hashes[name]

    @cached_property
    def _hashes(self) -> dict[str, Array]:
        return {name: self.table.cells(pair.source.name).hashes for name, pair in self.offer.pairs.items()}

    @cached_property
    def roles(self) -> dict[str, Role]:
        return {name: role_of(pair) for name, pair in self.offer.pairs.items()}

    def on(self, names: Sequence[str]) -> Link:
        if (key := frozenset(names)) not in self._links:
            self._links[key] = Link(self, names)
        return self._links[key]

    def _completed(self, link: Link) -> Link:
        """A key that is unique in one year's file is not the key of all years: add the labels that tell rows apart."""

        def tells_apart(name: str) -> bool:
            pair, (compared, same) = self.offer.pairs[name], link.checks[name]
            if not pair.is_sure or same == compared or compared < FEW_ROWS * len(link.rows):
                return False
            if pair.source.distinct == 1:
                return repeats or not same
            # A day's row may name some year, such as that of the record high, but the date says when it is.
            if is_period(pair) and not has_date:
                return repeats or same < PROOF * compared
            return repeats and self.roles[name] is not Role.MEASURE

        if not link.matched:
            return link
        repeats = link.matched < len(link.rows)
        has_date = any(self.offer.pairs[name].source.kind is Kind.DATE for name in link.on)
        worst = min(
            filter(tells_apart, link.checks),
            key=lambda name: (self.roles[name], link.checks[name][1] - link.checks[name][0]),
            default=None,
        )
        return link if worst is None else self._completed(self.on([*link.on, worst]))

    def _unique_keys(self, names: list[str]) -> Iterator[tuple[str, ...]]:
        """The shortest first. A key that is only nearly unique may be bettered by a longer one."""
        rows, found = self.table.height, list[set[str]]()
        if count_distinct(combined([self.theirs(name) for name in names])) < UNIQUE_SHARE * rows:
            return
        for size in range(1, KEY_COLUMNS + 1):
            for key in combinations(names, size):
                most = math.prod(self.offer.pairs[name].source.distinct + 1 for name in key)
                if most >= UNIQUE_SHARE * rows and not any(map(set(key).issuperset, found)):
                    keys = combined([self.theirs(name) for name in key])
                    if (distinct := count_distinct(keys)) >= UNIQUE_SHARE * rows:
                        yield key
                    if distinct == rows:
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
        shared = [name for name in pairs if self.own(name).any() and self.theirs(name).any()]
        if not shared:
            return None
        whole = self.on(shared)
        fallback = [whole] if whole.share >= FEW_ROWS and (len(shared) == len(pairs) or self.is_trusted(whole)) else []
        shared.sort(
            key=lambda name: (self.roles[name], -np.count_nonzero(self.own(name)), -pairs[name].source.distinct)
        )
        links = [self.on(key) for key in islice(self._unique_keys(shared[:KEY_CANDIDATES]), TRIED_KEYS)]
        labels = [name for name in shared if self.roles[name] is Role.LABEL]
        if labels and not any(link.role is Role.LABEL for link in links):
            repeated = self.on(labels)
            links += [repeated] if self._determines(repeated) else []
        links = [link for link in map(self._completed, links) if len(link.rows) and self.is_trusted(link)]

        def merit(link: Link) -> tuple[float, ...]:
            is_clean = not any(pairs[name].is_sure for name in link.contradicted)
            return (link.matched, is_clean, link is not whole or len(shared) <= KEY_COLUMNS, -link.role, -len(link.on))

        best = max(links + fallback, key=merit, default=None)
        # Equal measures can match a few more rows than names do, but names are what a reader trusts.
        named = [link for link in links if link.role is Role.LABEL and link.is_unique]
        if best and best.role is not Role.LABEL and named:
            label = max(named, key=merit)
            best = label if merit(label)[0] >= ALL_ROWS * merit(best)[0] else best
        is_copy = len(shared) == len(pairs) and whole.matched >= ALL_ROWS * self.offer.table.rows
        return whole if best and is_copy and not best.is_one_to_one else best

    def clash(self) -> Link | None:
        """Of a table that shares no rows with the result: the rows with the same labels, if their amounts differ."""
        pairs = [name for name, pair in self.offer.pairs.items() if pair.is_sure and self.columns[name].filled]
        if not (labels := [name for name in pairs if self.roles[name] is Role.LABEL]):
            return None
        link = self._completed(self.on(labels))
        is_key = link.matched >= CLASHING_KEYS and link.is_unique and link.is_one_to_one
        return link if is_key and set(link.contradicted) & set(pairs) else None

    def _determines(self, link: Link) -> bool:
        """Whether most keys of the table, repeated though they are, come with one set of values."""
        keys = combined([self.theirs(name) for name in link.on])
        rows = combined([self.theirs(name) for name in self.offer.pairs])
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
        self.table.prepare(column.name for column in free)
        theirs, proven = np.array([self.table.cells(column.name).hashes[partners] for column in free]), list[Pair]()
        for left in lefts:
            own = self.own(left.name)[rows]
            if count_distinct(own) < PROVING_VALUES:
                continue
            compared, same = np.count_nonzero(own), ((theirs == own) & (own != 0)).sum(1)
            paired = self.offer.pairs.get(left.name)
            best = [free[at] for at in np.flatnonzero(same >= PROOF * compared) if not judge.corrected(left, free[at])]
            right = paired.source if paired and paired.source in best else best[0] if len(best) == 1 else None
            if right and all(pair.source is not right for pair in proven):
                steps = (f"the values agree in {same[free.index(right)]:,} of {compared:,} matched rows compared",)
                proven.append(Pair(left, right, EQUIVALENT, steps, NAMESAKE))
        return proven
