"""The entry object for a folder, bucket or database of tables."""

import os
from pathlib import Path
from typing import Any

from tablekin.discovery.rows import Hit
from tablekin.discovery.search import search
from tablekin.errors import NotFoundError, ReadError, StoreError, UsageError, require_positive
from tablekin.index.refresh import Refresh, refresh
from tablekin.index.report import IndexedTable, report
from tablekin.index.snapshot import Snapshot
from tablekin.index.store import Store, default_folder
from tablekin.reading import places
from tablekin.reading.inputs import open_input
from tablekin.reading.settings import checked_options
from tablekin.relations.columns import ProfiledTable, profile_input
from tablekin.relations.context import compare_tables
from tablekin.relations.inference import infer
from tablekin.relations.wording import counted
from tablekin.views import summaries
from tablekin.views.progress import progress_bar
from tablekin.views.results import Explanation, Results

PathLike = str | os.PathLike[str]


class Lake:
    """A folder of tables, an `s3://` address or a `postgresql://` one.

    The first question brings its index up to date, and `index()` does so again. The index lives in `store`, by
    default a folder in the user's cache; nothing is written into the lake. With `refresh=False`, questions use the
    stored index as it is. `encoding` is that of every text file, for those that would be misread.
    """

    def __init__(
        self, path: PathLike, store: PathLike | None = None, *, refresh: bool = True, encoding: str | None = None
    ) -> None:
        self._place, self._options = places.place_at(path), checked_options({"encoding": encoding})
        if refresh:
            places.require_folder(path)
        self.location = self._place.label
        self.store = default_folder(self.location) if store is None else Path(store).expanduser().resolve()
        self._refreshes = refresh
        self._snapshot: Snapshot | None = None
        self._held = 0

    def __repr__(self) -> str:
        return f"Lake({self.location!r})"

    def index(self, *, rebuild: bool = False) -> Results[IndexedTable]:
        """Read the files that were added or changed, forget those removed, and report on every table."""
        done, snapshot = self._refresh(rebuild)
        notes = [f"Forgot {counted(done.removed, 'file')} no longer in the lake."] if done.removed else []
        return Results(report(snapshot, done), IndexedTable, summaries.of_index, notes)

    def search(self, target: Any, k: int = 10) -> Results[Hit]:
        """The `k` tables that best fill `target`, with a relation and its reasons for each column.

        The target is a lake table's name, a path, a polars, pandas or Arrow frame, or a list of column names.
        A table of the lake is never its own answer.
        """
        require_positive("k", k)
        snapshot = self._current()
        table, notes = self._table(snapshot, target)
        found = search(snapshot, table, k, self._number(snapshot, target))
        if not snapshot.live.any():
            notes += (f"There are no readable tables in {self.location}.",)
        if found.coincidences:
            notes += (
                f"Left out {counted(found.coincidences, 'table')} sharing only years, ranks, row numbers or flags.",
            )
        if snapshot.skipped:
            notes += (
                f"Left out {counted(snapshot.skipped, 'file')} that could not be read; the index report says why.",
            )
        if self._held:
            notes += (f"Used the earlier profiles of {counted(self._held, 'file')} now out of reach.",)
        return Results(found.hits, Hit, summaries.of_hits, notes)

    def explain(self, left: tuple[Any, str], right: tuple[Any, str]) -> Explanation:
        """How one column relates to another. Each is a pair of a table, as for `search`, and a column name."""
        if not all(isinstance(side, tuple | list) and len(side) == 2 for side in (left, right)):
            raise UsageError('Give each column as a pair of a table and a name, such as ("a.csv", "Fees").')
        snapshot = self._current()
        left_table, right_table = (self._table(snapshot, table)[0] for table, _ in (left, right))
        number = self._number(snapshot, left[0])
        if left[0] is right[0] or (number is not None and number == self._number(snapshot, right[0])):
            right_table = left_table
        columns = left_table.column(left[1]), right_table.column(right[1])
        found = infer(*columns, compare_tables(left_table, right_table))
        labels = (f"{column.table.name}: {column.name}".removeprefix(": ") for column in columns)
        return Explanation(next(labels), next(labels), found.relation, found.steps)

    def _refresh(self, rebuild: bool = False) -> tuple[Refresh, Snapshot]:
        with progress_bar("Indexing") as progress:
            done = refresh(Store(self.store), self._place, self._options, progress, rebuild)
        self._snapshot, self._held = Snapshot(done.version), len(done.held)
        return done, self._snapshot

    def _current(self) -> Snapshot:
        if self._snapshot:
            return self._snapshot
        if self._refreshes:
            return self._refresh()[1]
        version = Store(self.store).load()
        if version is None or (version.pending and not version.segments):
            raise StoreError(f"{self.location} has no index yet. Build it with `tablekin index` or `lake.index()`.")
        self._snapshot = Snapshot(version)
        return self._snapshot

    def _number(self, snapshot: Snapshot, table: Any) -> int | None:
        """The lake's number for a table given by its path or, failing that, its name."""
        if not isinstance(table, str | os.PathLike):
            return None
        name = places.name_within(self._place, table)
        if name is None or name in snapshot.numbers:
            return snapshot.numbers.get(name or "")
        # A workbook stands for its first table.
        return min((n for sheet, n in snapshot.numbers.items() if sheet.startswith(f"{name}#")), default=None)

    def _table(self, snapshot: Snapshot, table: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
        if (number := self._number(snapshot, table)) is not None:
            return ProfiledTable(snapshot.one(number)), ()
        if isinstance(table, str | os.PathLike) and not (places.is_remote(table) or places.local_file(table)):
            name = os.fspath(table)
            for entry, *_ in snapshot.entries():
                if entry.table == name:
                    raise ReadError(f"Cannot read {name!r}: {entry.reason}.")
            known = [*sorted(snapshot.numbers), *places.neighbours(Path(name))]
            raise NotFoundError.among(f"{name!r} is neither a table of the lake nor a file.", name, known)
        return profile_input(open_input(table, options=self._options))
