"""A lake as one question sees it: the profiles of its tables, and the way back to their rows."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tablekin.errors import NotFoundError, ReadError
from tablekin.index.snapshot import Snapshot
from tablekin.reading import places
from tablekin.reading.folders import Folder
from tablekin.reading.inputs import lake_sources, open_input, reading_from
from tablekin.reading.sources import Place, Source, one_table
from tablekin.reading.table import Options, RawTable
from tablekin.relations.columns import ProfiledTable, profile_input


@dataclass(frozen=True, eq=False)
class Holdings:
    """Wherever a `table` is taken, it is a lake table's name, a path, a data frame or a list of column names.

    `listed` has the lake's sources by name, if a refresh has just listed them.
    """

    snapshot: Snapshot
    place: Place
    options: Options
    listed: Mapping[str, Source] | None = None

    def number(self, table: Any) -> int | None:
        """The lake's number for a table given by its path or, failing that, its name."""
        if not isinstance(table, str | os.PathLike):
            return None
        name, numbers = places.name_within(self.place, table), self.snapshot.numbers
        if name is None or name in numbers:
            return numbers.get(name or "")
        # A workbook stands for its first table.
        return min((n for sheet, n in numbers.items() if sheet.startswith(f"{name}#")), default=None)

    def profiled(self, number: int) -> ProfiledTable:
        return ProfiledTable(self.snapshot.one(number), self.snapshot.domains)

    def profile(self, table: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
        """From the index if it is there, with notes on how it was read."""
        if (number := self.number(table)) is not None:
            found = self.profiled(number)
            is_first = found.name != places.name_within(self.place, table)
            return found, (f"Used {found.name!r}, the first table of its file.",) if is_first else ()
        self._require_file(table)
        return profile_input(table, self.snapshot.domains, self.options)

    def open(self, table: Any) -> RawTable:
        """The table as it is now, read with the settings that the index used."""
        if (number := self.number(table)) is not None:
            return self.opened(number)
        self._require_file(table)
        return open_input(table, options=self.options)

    def opened(self, number: int) -> RawTable:
        name = self.snapshot.names[number]
        source, part = self.source_of(name)
        with reading_from(name, source):
            return one_table(source, part)

    def source_of(self, name: str) -> tuple[Source, str | None]:
        """The source that holds a table of the lake, and the table's name within it."""
        ends = (len(name), *(at for at, char in enumerate(name) if char == "#"))
        for source_named in (self._unlisted, lambda key: self._sources.get(key)):
            for end in ends:
                if source := source_named(name[:end]):
                    return source, name[end + 1 :] or None
        raise ReadError(f"Cannot read {name!r}: it is in the index, but no longer in the lake.")

    def _unlisted(self, key: str) -> Source | None:
        """Listing a large lake takes far longer than reading one of its tables."""
        source = self.place.plain_file(key) if isinstance(self.place, Folder) and not self.listed else None
        return source and source.overridden(self.options)

    @cached_property
    def _sources(self) -> Mapping[str, Source]:
        return self.listed or {source.name: source for source in lake_sources(self.place, self.options)}

    def _refuse_skipped(self, name: str) -> None:
        """For a name that is no table of the lake, but may be that of a file that could not be read."""
        for entry, *_ in self.snapshot.entries() if self.snapshot.skipped else ():
            if entry.table == name:
                raise ReadError(f"Cannot read {name!r}: {entry.reason}.")

    def _require_file(self, table: Any) -> None:
        if isinstance(table, str | os.PathLike) and not (places.is_remote(table) or places.local_file(table)):
            name = os.fspath(table)
            self._refuse_skipped(name)
            known = [*sorted(self.snapshot.numbers), *places.neighbours(Path(name))]
            raise NotFoundError.among(f"{name!r} is neither a table of the lake nor a file.", name, known)
