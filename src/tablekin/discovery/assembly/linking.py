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
# Fewer rows than this may match by chance.
TELLING_KEYS = 5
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

    @property
    def is_wide(self) -> bool:
        """Whether it matches most rows of the shorter side."""
        return self.matched >= MOST_ROWS * min(int(np.count_nonzero(self._keys)), self._theirs.distinct)

    @property
    def is_exact(self) -> bool:
        """Whether no key repeats on either side."""
        return self.is_unique and self._distinct == int(np.count_nonzero(self._keys))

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
    def sound(self) -> int:
        """The shared keys, less twice the rows that differ in most other values, as those matched by chance do."""
        if self.contradicted or all(compared == same for compared, same in self.checks.values()) or self.is_exact:
            return self.matched
        balance = np.zeros(len(self.rows), np.intp)
        for name in self.checks:
            own, theirs = self._linker.own(name)[self.rows], self._linker.theirs(name)[self.partners]
            balance += ((own != 0) & (theirs != 0)) * np.where(own == theirs, 1, -1)
        return self.matched - 2 * int(np.count_nonzero(balance < 0))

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
            is_chance = (
                name in link.contradicted and link.share < FEW_ROWS and not (len(link.on) == 1 and link.is_exact)
            )
            return self.roles[name] is Role.LABEL if is_chance else repeats and self.roles[name] is not Role.MEASURE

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

    def _keyed(self, shared: list[str], is_alike: bool) -> list[Link]:
        """The links that are worth trusting, by keys among the `shared` columns."""
        pairs = self.offer.pairs
        fittest = sorted(
            shared, key=lambda name: (self.roles[name], -self.columns[name].filled, -pairs[name].source.distinct)
        )
        links = [self.on(key) for key in islice(self._unique_keys(fittest[:KEY_CANDIDATES]), TRIED_KEYS)]
        labels = [name for name in fittest if self.roles[name] is Role.LABEL]
        if labels and not any(link.role is Role.LABEL for link in links) and self.on(labels).matched:
            links += [self.on(labels)] if self._determines(labels) else []
        # Among many columns, some are nearly unique by chance. Where whole rows can be compared, they are not needed.
        links = [link for link in links if link.matched and (not is_alike or link.is_wide or link.is_exact)]
        return [link for link in map(self._completed, links) if link.matched and self.is_trusted(link)]

    def best(self) -> Link | None:
        """The key that matches the most rows, or None if the table has no rows in common with the result."""
        pairs = self.offer.pairs
        if not (shared := self._shared):
            return None
        whole, has_news = (
            self.on(shared),
            any(not self.columns[name].filled and self.theirs(name).any() for name in pairs),
        )
        is_alike = not has_news and len(shared) > KEY_COLUMNS and whole.matched >= TELLING_KEYS
        links = self._keyed(shared, is_alike)

        def is_clean(link: Link) -> bool:
            return not any(pairs[name].is_sure for name in link.contradicted)

        def merit(link: Link) -> tuple[float, ...]:
            is_short = link is not whole or len(shared) <= KEY_COLUMNS
            return link.matched, is_clean(link), is_short, -link.role, -len(link.on)

        options = [max(links, key=lambda link: (link.sound, *merit(link)[1:]))] if links else []
        is_shared = whole.share >= FEW_ROWS or (is_alike and whole.is_one_to_one)
        if is_shared and (not has_news or self.is_trusted(whole)):
            options.append(whole)
        if not options:
            return None
        best = max(options, key=merit)
        # Equal measures can match a few more rows than names do, but names are what a reader trusts.
        named = [
            link for link in links if link.role is Role.LABEL and link.is_unique and is_clean(link) >= is_clean(best)
        ]
        if best.role is not Role.LABEL and named:
            label = max(named, key=merit)
            best = label if label.matched >= ALL_ROWS * best.matched else best
        # Two months' lists of search terms share many terms, and a few have the same count by chance.
        if best.share < FEW_ROWS:
            differs = any(same < compared and pairs[name].is_sure for name, (compared, same) in best.checks.items())
            clash = self.clash()
            if (differs and best.matched < TELLING_KEYS) or (clash and clash.matched > 2 * best.matched):
                return None
        return whole if not has_news and not best.is_one_to_one and self.is_copy() else best

    @cached_property
    def _shared(self) -> list[str]:
        return [name for name in self.offer.pairs if self.columns[name].filled and self.theirs(name).any()]

    def is_copy(self) -> bool:
        """Whether the result has nearly all of the table's rows already."""
        return bool(self._shared) and self.on(self._shared).matched >= ALL_ROWS * self.table.height

    def clash(self) -> Link | None:
        """Of a table that shares no rows with the result: the rows with the same labels, if their amounts differ."""
        pairs = [name for name, pair in self.offer.pairs.items() if pair.is_sure and self.columns[name].filled]
        if not (labels := [name for name in pairs if self.roles[name] is Role.LABEL]):
            return None
        link = self._completed(self.on(labels))
        is_key = link.matched >= TELLING_KEYS and link.is_unique and link.is_one_to_one
        return link if is_key and set(link.contradicted) & set(pairs) else None

    def _determines(self, key: list[str]) -> bool:
        """Whether most keys of the table, repeated though they are, come with one set of values."""
        keys = combined([self.theirs(name) for name in key])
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
