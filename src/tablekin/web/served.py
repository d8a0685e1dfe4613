"""A lake as a server may offer it: text names a table of its index, and never a file."""

import copy
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from tablekin.discovery.holdings import Holdings
from tablekin.discovery.keeping import Keeper
from tablekin.errors import NotFoundError
from tablekin.index.store import Version
from tablekin.lake import Lake
from tablekin.reading.sources import Source
from tablekin.reading.table import RawTable
from tablekin.relations.columns import ProfiledTable
from tablekin.views.records import plain
from tablekin.web.jobs import advance

# Finding the closest names takes too long among more than these.
MOST_SUGGESTED_FROM = 5000


@dataclass(frozen=True, eq=False)
class Guest:
    """A table from outside the lake: an upload, or typed names.

    Corrections know it by its `address`, which outlasts the file, so they hold again when it comes back.
    """

    address: str
    read: Callable[[], RawTable]
    profiled: ProfiledTable
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class _Confined(Holdings):
    """The library would try text as a path or a remote address first, even where it is a table's name."""

    opened_at: float = field(default_factory=time.time)

    def number(self, table: Any) -> int | None:
        if isinstance(table, Guest):
            return None
        numbers = self.snapshot.numbers
        if table in numbers:
            return numbers[table]
        # An address spells out the bytes of a name that is not UTF-8.
        for name in numbers if "\\udc" in table else ():
            if plain(name) == table:
                return numbers[name]
        self._refuse_skipped(table)
        known = sorted(numbers) if len(numbers) <= MOST_SUGGESTED_FROM else []
        raise NotFoundError.among(f"The lake has no table {table!r}.", table, known)

    def profile(self, table: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
        if (number := self.number(table)) is not None:
            return self.profiled(number), ()
        return ProfiledTable(table.profiled.profiles, self.snapshot.domains, table.address), table.notes

    def open(self, table: Any) -> RawTable:
        number = self.number(table)
        raw: RawTable = table.read() if number is None else self.opened(number)
        return raw

    def opened(self, number: int) -> RawTable:
        advance(f"Reading {self.snapshot.names[number]}")
        return super().opened(number)


@contextmanager
def _as_a_job() -> Iterator[Callable[[int, int], None]]:
    advance("Listing the lake")
    yield lambda done, total: advance("Reading files" if done < total else "Finding domains", done, total)


class _ServedKeeper(Keeper):
    """Its holdings are confined, and every table that they take has an address."""

    holdings_type = _Confined

    def has_address(self, table: Any) -> bool:
        return True

    def open(self, version: Version, listed: Mapping[str, Source] | None = None, renew: bool = False) -> Holdings:
        holdings = super().open(version, listed, renew)
        advance("Opening the index")  # the last chance to stop a refresh
        return holdings


class ServedLake(Lake):
    """Wherever a table is taken, it is a lake table's exact name or a `Guest`. Only `index()` refreshes it."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        usual = self._keeper
        self.refreshes, self.options = usual.refreshes, usual.options
        self._keeper = _ServedKeeper(usual.place, usual.options, usual.store, usual.runner, False, _as_a_job)

    @property
    def holdings(self) -> Holdings:
        return self._keeper.current()

    @property
    def held_at(self) -> float | None:
        """When the version of the index that is in use was opened, if one is."""
        held = self._keeper.holdings
        return held.opened_at if isinstance(held, _Confined) else None

    @property
    def state(self) -> tuple[object, ...]:
        """It differs whenever an answer might."""
        try:
            status = self.corrections.stat()
        except OSError:
            return (self.held_at,)
        return self.held_at, status.st_mtime_ns, status.st_size

    def pinned(self) -> Self:
        """A copy that no refresh changes, so that all parts of a page come from one version of the index."""
        self._keeper.current()
        pinned = copy.copy(self)
        pinned._keeper = copy.copy(self._keeper)
        return pinned
