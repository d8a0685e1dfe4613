"""A lake as a server may offer it: text names a table of its index, and never a file."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from tablekin.discovery.holdings import Holdings
from tablekin.errors import NotFoundError, ReadError
from tablekin.index.refresh import Refresh, refresh
from tablekin.index.store import Store
from tablekin.lake import ColumnOf, Lake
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


class _Confined(Holdings):
    """The library would try text as a path or a remote address first, even where it is a table's name."""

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
        for entry, *_ in self.snapshot.entries() if self.snapshot.skipped else ():
            if entry.table == table:
                raise ReadError(f"Cannot read {table!r}: {entry.reason}.")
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


class ServedLake(Lake):
    """Wherever a table is taken, it is a lake table's exact name or a `Guest`. Only `index()` refreshes it."""

    held_at: float | None = None

    @property
    def refreshes(self) -> bool:
        return self._refreshes

    @property
    def holdings(self) -> Holdings:
        return self._current()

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
        self._current()
        return copy.copy(self)

    def is_corrected(self, left: ColumnOf, right: ColumnOf) -> bool:
        first, second = self._columns(left, right)
        return (first.ref, second.ref) in self._judge().corrections.relations

    def _has_address(self, table: Any) -> bool:
        return True

    def _refresh(self, rebuild: bool = False) -> tuple[Refresh, Holdings]:
        def progress(done: int, total: int) -> None:
            advance("Reading files" if done < total else "Finding domains", done, total)

        advance("Listing the lake")
        done = refresh(Store(self.store), self._place, self._options, progress, rebuild, self._runner)
        self._held = len(done.held)
        return done, self._hold(done.version, done.listed, rebuild)

    def _hold(self, *arguments: Any, **options: Any) -> Holdings:
        # Made on a copy, so that no other thread ever sees holdings that are not confined.
        free = Lake._hold(copy.copy(self), *arguments, **options)
        advance("Opening the index")
        self._holdings = held = _Confined(**{name: getattr(free, name) for name in free.__dataclass_fields__})
        self.held_at = time.time()
        return held

    def _current(self, *named: Any) -> Holdings:
        if self._holdings is None:
            stored = copy.copy(self)
            stored._refreshes = False
            held = Lake._current(stored)
            if self._holdings is None:
                self._holdings, self.held_at = held, stored.held_at
        return self._holdings
