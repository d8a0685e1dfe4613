"""The entry object for a folder of tables."""

import os
from pathlib import Path
from typing import Any

from tablekin.discovery.rows import Hit
from tablekin.discovery.search import search
from tablekin.errors import NotFoundError, ReadError, StoreError, UsageError, require_positive
from tablekin.index.domains import stored_domains
from tablekin.index.refresh import Refresh, refresh
from tablekin.index.report import IndexedTable, report
from tablekin.index.snapshot import Snapshot
from tablekin.index.store import Store, default_folder
from tablekin.reading.files import list_folder
from tablekin.relations.columns import ProfiledTable, profile_input
from tablekin.relations.context import compare_tables
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted
from tablekin.views import summaries
from tablekin.views.progress import progress_bar
from tablekin.views.results import Explanation, Results

PathLike = str | os.PathLike[str]


class Lake:
    """A folder of tables. The first question brings its index up to date, and `index()` does so again.

    The index lives in `store`, by default a folder in the user's cache; nothing is written into the lake.
    With `refresh=False`, questions use the stored index as it is.
    """

    def __init__(self, path: PathLike, store: PathLike | None = None, *, refresh: bool = True) -> None:
        self.path = Path(path).expanduser().resolve()
        if self.path.is_file():
            raise UsageError(f"A lake is a folder of tables, but {os.fspath(path)!r} is a file.")
        if refresh and not self.path.is_dir():
            folders = (str(near) for near in sorted(Path(path).parent.glob("*")) if near.is_dir())
            raise NotFoundError.among(f"There is no folder {os.fspath(path)!r}.", os.fspath(path), folders)
        self.store = default_folder(str(self.path)) if store is None else Path(store).expanduser().resolve()
        self._refreshes = refresh
        self._snapshot: Snapshot | None = None

    def __repr__(self) -> str:
        return f"Lake({str(self.path)!r})"

    def index(self, *, rebuild: bool = False) -> Results[IndexedTable]:
        """Read the files that were added or changed, forget those removed, and report on every table."""
        done, snapshot = self._refresh(rebuild)
        notes = [f"Forgot {counted(done.removed, 'file')} no longer in the lake."] if done.removed else []
        return Results(report(snapshot, done.read), IndexedTable, summaries.of_index, notes)

    def search(self, target: Any, k: int = 10) -> Results[Hit]:
        """The `k` tables that best fill `target`, with a relation and its reasons for each column.

        The target is a lake table's name, a path, a polars, pandas or Arrow frame, or a list of column names.
        A table of the lake is never its own answer.
        """
        require_positive("k", k)
        snapshot = self._current()
        table, notes = self._table(snapshot, target)
        found = search(snapshot, table, k, Judge(), self._number(snapshot, target))
        if not snapshot.live.any():
            notes += (f"There are no readable tables in {self.path}.",)
        if found.coincidences:
            notes += (
                f"Left out {counted(found.coincidences, 'table')} sharing only years, ranks, row numbers or flags.",
            )
        if snapshot.skipped:
            notes += (
                f"Left out {counted(snapshot.skipped, 'file')} that could not be read; the index report says why.",
            )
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
        found = Judge().infer(*columns, compare_tables(left_table, right_table))
        labels = (f"{column.table.name}: {column.name}".removeprefix(": ") for column in columns)
        return Explanation(next(labels), next(labels), found.relation, found.steps)

    def _refresh(self, rebuild: bool = False) -> tuple[Refresh, Snapshot]:
        with progress_bar("Indexing") as progress:
            done = refresh(Store(self.store), list(list_folder(self.path)), progress, rebuild)
        self._snapshot = Snapshot(done.version, stored_domains(self.store, done.version))
        return done, self._snapshot

    def _current(self) -> Snapshot:
        if self._snapshot:
            return self._snapshot
        if self._refreshes:
            return self._refresh()[1]
        version = Store(self.store).load()
        if version is None or (version.pending and not version.segments):
            raise StoreError(f"{self.path} has no index yet. Build it with `tablekin index` or `lake.index()`.")
        self._snapshot = Snapshot(version, stored_domains(self.store, version))
        return self._snapshot

    def _number(self, snapshot: Snapshot, table: Any) -> int | None:
        """The lake's number for a table given by its path or, failing that, its name."""
        if not isinstance(table, str | os.PathLike):
            return None
        path = Path(table).expanduser()
        if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong name
            return snapshot.numbers.get(path.as_posix())
        path = path.parent.resolve() / path.name
        return snapshot.numbers.get(path.relative_to(self.path).as_posix()) if path.is_relative_to(self.path) else None

    def _table(self, snapshot: Snapshot, table: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
        if (number := self._number(snapshot, table)) is not None:
            return ProfiledTable(snapshot.one(number), snapshot.domains), ()
        if isinstance(table, str | os.PathLike) and not os.path.exists(Path(table).expanduser()):  # noqa: PTH110
            name = os.fspath(table)
            for entry, *_ in snapshot.entries():
                if entry.table == name:
                    raise ReadError(f"Cannot read {name!r}: {entry.reason}.")
            known = [
                *sorted(snapshot.numbers),
                *(str(near) for near in sorted(Path(name).parent.glob("*.*"))),
            ]
            raise NotFoundError.among(f"{name!r} is neither a table of the lake nor a file.", name, known)
        return profile_input(table, snapshot.domains)
