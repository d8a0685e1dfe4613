"""All that an overview needs of one version of the index, worked out once."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

import polars as pl

from tablekin.discovery.browsing.accents import unaccented
from tablekin.discovery.browsing.rows import LakeTable, Skipped, Stack
from tablekin.discovery.browsing.stacks import find_stacks
from tablekin.discovery.holdings import Holdings
from tablekin.discovery.joins.lookup import Lookup, lookup_of
from tablekin.discovery.joins.rows import Reference
from tablekin.index.domains import Domain
from tablekin.index.segment import Entry
from tablekin.index.snapshot import Snapshot


def spaced(texts: Iterable[str]) -> pl.Series:
    """Names as lower-case words, with a space before and after each."""
    valid = [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
    words = pl.Series(valid, dtype=pl.String).str.replace_all(r"(\p{Ll})(\p{Lu})", "$1 $2").str.to_lowercase()
    return (" " + words + " ").str.replace_all(r"[^\p{L}\p{M}\p{N}]+", " ")


class Inventory:
    def __init__(self, lookup: Lookup) -> None:
        self.lookup = lookup

    @cached_property
    def _entries(self) -> dict[str, tuple[Entry, int, int]]:
        found = {
            entry.table: (entry, rows or 0, columns or 0) for entry, rows, columns in self.lookup.snapshot.entries()
        }
        return dict(sorted(found.items()))

    @cached_property
    def sizes(self) -> dict[str, tuple[int, int]]:
        return {table: (rows, columns) for table, (entry, rows, columns) in self._entries.items() if not entry.reason}

    @cached_property
    def skipped(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(table, entry.reason) for table, (entry, *_) in self._entries.items() if entry.reason)

    def notes_on(self, table: str) -> tuple[str, ...]:
        return self._entries[table][0].notes

    @cached_property
    def headers(self) -> list[str]:
        """Of every column, in the order of their numbers."""
        return [name for columns in self.lookup.segments() for name in columns.names.texts()]

    @cached_property
    def spaced_headers(self) -> pl.Series:
        return unaccented(spaced(self.headers))

    @cached_property
    def spaced_names(self) -> pl.Series:
        return unaccented(spaced(self.lookup.snapshot.names))

    @cached_property
    def domains(self) -> tuple[Domain, ...]:
        return tuple(self.lookup.snapshot.domains.rows())

    @cached_property
    def stacks(self) -> tuple[Stack, ...]:
        bounds, numbers = self.lookup.bounds.tolist(), self.lookup.snapshot.numbers
        headers = {table: self.headers[bounds[number] : bounds[number + 1]] for table, number in numbers.items()}
        return tuple(find_stacks(headers, {table: rows for table, (rows, _) in self.sizes.items()}))

    def tables(self, references: Iterable[Reference]) -> list[LakeTable]:
        pairs = {frozenset((r.table, r.key_table)) for r in references if r.table != r.key_table}
        joins = Counter(table for pair in pairs for table in pair)
        stacks = {table: stack.name for stack in self.stacks for table in stack.tables}
        return [
            LakeTable(table, rows, columns, stacks.get(table), joins[table], self.notes_on(table))
            for table, (rows, columns) in self.sizes.items()
        ]


_INVENTORIES: WeakKeyDictionary[Snapshot, Inventory] = WeakKeyDictionary()


def inventory_of(holdings: Holdings) -> Inventory:
    """One for each version of the index, gone with it."""
    if holdings.snapshot not in _INVENTORIES:
        _INVENTORIES[holdings.snapshot] = Inventory(lookup_of(holdings))
    return _INVENTORIES[holdings.snapshot]
