"""Which rows of a table are rows of the result so far, by one key, and how far their other values agree."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from tablekin.discovery.assembly.cells import Columns, Directory, count_distinct
from tablekin.discovery.assembly.ingredients import Ingredient
from tablekin.discovery.assembly.pairing import Offer
from tablekin.discovery.assembly.roles import Role, role_of
from tablekin.discovery.joins.normal import combined
from tablekin.index.ragged import Array

# Fewer shared rows than this share of the smaller side may be chance; more than the second must be the same things.
FEW_ROWS, MOST_ROWS, ALL_ROWS = 0.1, 0.5, 0.9
# Fewer rows than this may match by chance.
TELLING_KEYS = 5
UNIQUE_SHARE, AGREEMENT, PROOF = 0.95, 0.5, 0.95


class Link:
    """The result's `rows` and their `partners` in the table, by the key `on`.

    Both sides are given as hashes, by the target's column. Most keys are tried only to be dropped, so all else is
    worked out when asked for.
    """

    def __init__(self, own: Mapping[str, Array], theirs: Mapping[str, Array], on: Sequence[str], role: Role) -> None:
        self.on, self.role, self._own, self._theirs = tuple(on), role, own, theirs
        self._keys = combined([own[name] for name in on])
        self._directory = Directory(combined([theirs[name] for name in on]))
        self.rows, self.partners = self._directory.find(self._keys)
        self.is_unique = self._directory.is_unique  # in the table

    @cached_property
    def matched(self) -> int:
        """How many keys the two sides share."""
        return int(np.count_nonzero(np.bincount(self.partners)))

    @cached_property
    def _keyed(self) -> int:
        return int(np.count_nonzero(self._keys))

    @cached_property
    def _distinct(self) -> int:
        return count_distinct(self._keys)

    @property
    def share(self) -> float:
        """Of the side with fewer keys."""
        return self.matched / min(self._distinct, self._directory.distinct) if self.matched else 0

    @property
    def is_one_to_one(self) -> bool:
        """Whether the key hardly repeats in the result."""
        return self._distinct >= UNIQUE_SHARE * self._keyed

    @property
    def is_exact(self) -> bool:
        """Whether no key repeats on either side."""
        return self.is_unique and self._distinct == self._keyed

    @property
    def is_wide(self) -> bool:
        """Whether it matches most rows of the shorter side."""
        return self.matched >= MOST_ROWS * min(self._keyed, self._directory.distinct)

    def _compared(self, name: str, first: int | None = None) -> tuple[Array, Array]:
        own, theirs = self._own[name].take(self.rows[:first]), self._theirs[name].take(self.partners[:first])
        both = np.minimum(own, theirs) != 0
        return both, both & (own == theirs)

    def check(self, name: str, first: int | None = None) -> tuple[int, int]:
        """Of the `first` matched rows: those in which both sides have a value, and those in which it is the same."""
        both, same = self._compared(name, first)
        return int(np.count_nonzero(both)), int(np.count_nonzero(same))

    @cached_property
    def checks(self) -> dict[str, tuple[int, int]]:
        """The check of each pair that is not in the key."""
        return {name: self.check(name) for name in self._theirs if name not in self.on}

    @cached_property
    def agreeing(self) -> list[str]:
        return [name for name, (compared, same) in self.checks.items() if compared and same >= AGREEMENT * compared]

    @cached_property
    def contradicted(self) -> list[str]:
        return [name for name, (compared, same) in self.checks.items() if same < AGREEMENT * compared]

    @cached_property
    def sound(self) -> int:
        """The shared keys, less twice the rows that a loose key matched though most of their other values differ."""
        if self.contradicted or all(compared == same for compared, same in self.checks.values()) or self.is_exact:
            return self.matched
        balance = sum(2 * same.astype(np.int32) - both for both, same in map(self._compared, self.checks))
        return self.matched - 2 * int(np.count_nonzero(balance < 0))


class Sides:
    """The paired columns of the result and of a table, as hashes. `shared` are those that both have values in."""

    def __init__(self, offer: Offer, columns: Columns, table: Ingredient) -> None:
        self.offer, self.pairs, self.columns, self.table = offer, offer.pairs, columns, table
        self.own = {name: columns[name].hashes for name in self.pairs}
        self.theirs = {name: table.cells(pair.source.name).hashes for name, pair in self.pairs.items()}
        self.roles = {name: role_of(pair) for name, pair in self.pairs.items()}
        offered = [name for name, pair in self.pairs.items() if table.cells(pair.source.name).filled]
        self.shared = [name for name in offered if columns[name].filled]
        self.has_new_columns = len(offered) > len(self.shared)
        self._links: dict[frozenset[str], Link] = {}

    def on(self, names: Sequence[str]) -> Link:
        if (key := frozenset(names)) not in self._links:
            self._links[key] = Link(self.own, self.theirs, names, max(self.roles[name] for name in names))
        return self._links[key]

    def against(self, link: Link) -> list[str]:
        """The sure pairs whose values mostly differ in the matched rows."""
        return [name for name in link.contradicted if self.pairs[name].is_sure]

    def is_copy(self) -> bool:
        """Whether the result has nearly all of the table's rows already."""
        return bool(self.shared) and self.on(self.shared).matched >= ALL_ROWS * self.table.height
