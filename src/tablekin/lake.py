"""The entry object for a folder, bucket or database of tables."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tablekin.discovery.holdings import Holdings
from tablekin.discovery.rows import Hit
from tablekin.discovery.search import search
from tablekin.errors import StoreError, UsageError, require_positive
from tablekin.index.cluster import Cluster, runner_for
from tablekin.index.domains import Domain, stored_domains
from tablekin.index.refresh import Refresh, refresh
from tablekin.index.report import IndexedTable, report
from tablekin.index.snapshot import Snapshot
from tablekin.index.store import Store, Version, default_folder
from tablekin.judging import default_corrections, make_judge
from tablekin.reading import places
from tablekin.reading.inputs import lake_sources
from tablekin.reading.places import Location
from tablekin.reading.settings import checked_options
from tablekin.reading.sources import Source
from tablekin.relations.algebra import INDEPENDENT, parse_relation
from tablekin.relations.columns import Column
from tablekin.relations.context import compare_tables
from tablekin.relations.corrections import Corrections, append
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted
from tablekin.views import summaries
from tablekin.views.progress import progress_bar
from tablekin.views.results import Explanation, Results

# Each further question is imported when it is asked, so that a search does not wait for all of them.
if TYPE_CHECKING:
    from tablekin.correlation.across.rows import JoinedCorrelation
    from tablekin.discovery.assembly.plan import Plan
    from tablekin.discovery.browsing.rows import Finding
    from tablekin.discovery.joins.rows import Join, JoinPath
    from tablekin.views.assembly import Assembly
    from tablekin.views.joins import KeyGraph
    from tablekin.views.overviews import Description, Overview

ColumnOf = tuple[Any, str]
# File systems round their times down, some by seconds.
CLOCK_SLACK = 2.0


class Lake:
    """A folder of tables, an `s3://` address or a `postgresql://` one.

    The first question brings its index up to date, and `index()` does so again. The index lives in `store`, by
    default a folder in the user's cache; nothing is written into the lake. With `refresh=False`, questions use the
    stored index as it is. `encoding` is that of every text file, for those that would be misread. Files are read on all
    cores, or by the workers of `cluster`: a Dask scheduler's address or a `distributed.Client`.

    Relations are decided by the file of `corrections`, by default one in the user's data folder; then by the
    trained `model` in a folder, if one is given; or else by the `rules`, which are `default` or `paper`.
    """

    def __init__(
        self,
        path: Location,
        store: Location | None = None,
        *,
        refresh: bool = True,
        encoding: str | None = None,
        rules: str = "default",
        model: Location | None = None,
        corrections: Location | None = None,
        cluster: "Cluster | None" = None,
    ) -> None:
        self._place, self._options = places.place_at(path), checked_options({"encoding": encoding})
        if refresh:
            places.require_folder(path)
        if not isinstance(store, str | os.PathLike | None):
            raise UsageError(f"store must be a folder's path, not {store!r}.")
        self.location = self._place.label
        self.store = default_folder(self.location) if store is None else Path(store).expanduser().resolve()
        self._own_corrections = corrections is not None
        self.corrections = Path(corrections or default_corrections(self.location)).expanduser().absolute()
        self._refreshes, self._uncorrected = refresh, make_judge(rules, model)
        self._runner = runner_for(cluster)
        self._holdings: Holdings | None = None
        self._held, self._listed_at = 0, 0.0

    def __repr__(self) -> str:
        return f"Lake({self.location!r})"

    def index(self, *, rebuild: bool = False) -> Results[IndexedTable]:
        """Read the files that were added or changed, forget those removed, and report on every table."""
        done, holdings = self._refresh(rebuild)
        notes = [f"Forgot {counted(done.removed, 'file')} no longer in the lake."] if done.removed else []
        return Results(report(holdings.snapshot, done), IndexedTable, summaries.of_index, notes)

    def search(self, target: Any, k: int = 10) -> Results[Hit]:
        """The `k` tables that best fill `target`, with a relation and its reasons for each column.

        The target is a lake table's name, a path, a polars, pandas or Arrow frame, or a list of column names.
        A table of the lake is never its own answer.
        """
        require_positive("k", k)
        holdings = self._current(target)
        (table, notes), snapshot = holdings.profile(target), holdings.snapshot
        found = search(snapshot, table, k, self._judge(), holdings.number(target))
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
        notes += self._correction_notes()
        if self._held:
            notes += (f"Used the earlier profiles of {counted(self._held, 'file')} now out of reach.",)
        return Results(found.hits, Hit, summaries.of_hits, notes)

    def explain(self, left: ColumnOf, right: ColumnOf) -> Explanation:
        """How one column relates to another. Each is a pair of a table, as for `search`, and a column name."""
        columns, judge = self._columns(left, right), self._judge()
        context = compare_tables(columns[0].table, columns[1].table)
        found = judge.infer(*columns, context)
        labels = (f"{column.table.name}: {column.name}".removeprefix(": ") for column in columns)
        return Explanation(
            next(labels),
            next(labels),
            found.relation,
            found.steps,
            found.confidence,
            tuple(judge.weightiest(*columns, context, found)),
            self._correction_notes(),
        )._of(*columns)

    def joins(
        self, table: Any, column: str | Sequence[str] | None = None, k: int = 10, *, verify: bool = True
    ) -> "Results[Join]":
        """The `k` best joins of `table` with the lake's tables, each with the figures needed to trust it.

        The table is a lake table's name, a path or a data frame. `column` is the key to join on: a name, or a list of
        up to three. Without it every column is tried, and so are keys of several columns where one would multiply rows.
        With `verify=False` no file of the lake is read: the figures are estimates, and longer keys are not sought.
        """
        from tablekin import joining

        return joining.joins(self._current(table), self._judge(), table, column, k, verify=verify)

    def keys(self, *, threshold: float = 0.5) -> "KeyGraph":
        """The columns that refer to another table's key, each with its reason. Also `.to_mermaid()` and `.to_dot()`.

        A column refers to one key at most. References that score below `threshold` are left out.
        """
        from tablekin import joining

        return joining.keys(self._current(), self._judge(), threshold=threshold)

    def paths(
        self, start: Any, end: Any, k: int = 3, *, max_joins: int = 3, verify: bool = True
    ) -> "Results[JoinPath]":
        """The `k` best ways to join `start` with `end`, through up to `max_joins` joins, which is 3 at most.

        Each is a lake table's name, a path or a data frame, and at least one is of the lake. With `verify=False` no
        file of the lake is read, and the figures are estimates.
        """
        from tablekin import joining

        return joining.paths(
            self._current(start, end), self._judge(), start, end, k, max_joins=max_joins, verify=verify
        )

    def assemble(
        self,
        target: Any = None,
        *,
        sources: Sequence[Location] | None = None,
        exclude: Sequence[Location] = (),
        picks: Mapping[str, tuple[Location, str]] | None = None,
        add_rows: bool | None = None,
        plan: "Plan | Location | None" = None,
    ) -> "Assembly":
        """Build the `target` from the lake: stack the tables that hold its kind of rows, and join in the rest.

        The target is as for `search`. Its own rows come first, and none is changed, repeated or dropped.

        `sources` are the only tables to use, the most trusted first, and `exclude` those never to use. `picks` names
        the one source of a column, whatever their relation, as in `{"Fees": ("tuition.csv", "annual_fee")}`. With
        `add_rows=False` only the target's own rows are filled, which is the default if it has a wholly empty column.

        A `plan`, or the path of a saved one, is run as it stands. A target then takes the place of the plan's own.
        """
        from tablekin import assembling

        return assembling.assemble(
            self._current(target),
            self._judge(),
            target,
            sources=sources,
            exclude=exclude,
            picks=picks,
            add_rows=add_rows,
            plan=plan,
        )

    def correlate(
        self,
        table: Any,
        column: str | None = None,
        k: int = 10,
        *,
        method: str = "auto",
        threshold: float = 0.5,
        key: str | Sequence[str] | None = None,
        aggregate: str = "mean",
        max_tables: int | None = None,
    ) -> "Results[JoinedCorrelation]":
        """The `k` columns of other tables that move most surely with `column` after a join, or with any of its amounts.

        `table` is a lake table's name, a path, or a polars, pandas or Arrow frame. `method` is `pearson`, which `auto`
        means here, or `spearman`. A pair is kept if the size of its value reaches `threshold` and it stands out from
        chance among all the pairs tried; `threshold=0` fills the list with the rest.

        `key` names the one or two columns to join on; otherwise every likely key is tried. `aggregate` makes one value
        of the rows of a repeated key: `mean`, `median`, `sum`, `min` or `max`. At most `max_tables` tables are read in
        full, by default 64, or four for each row asked for if that is more.
        """
        from tablekin import crossing

        return crossing.correlate(
            self._current(table),
            self._judge(),
            table,
            column,
            k,
            method=method,
            threshold=threshold,
            key=key,
            aggregate=aggregate,
            max_tables=max_tables,
        )

    def overview(self, *, joins: bool | None = None) -> "Overview":
        """The lake's tables, how they join and stack, its domains, and the files that were skipped or guessed at.

        Finding the joins is the slow part. By default they are sought in a lake of up to 10,000 tables; `joins` says
        to seek them or not, whatever its size.
        """
        from tablekin import exploring

        return exploring.overview(self._current(), self._judge(), joins=joins)

    def describe(self, table: Any) -> "Description":
        """Each column of a table, with its kind, its missing share, and a histogram or its commonest values.

        The table is a lake table's name, which is described from the index alone, a path or a data frame.
        """
        from tablekin import exploring

        return exploring.describe(self._current(table), table)

    def find(self, text: str, *, k: int = 50) -> "Results[Finding]":
        """The `k` tables that best fit some text, by their names, their columns' names or their values.

        Letter case and punctuation do not count in names, and a column is also found by a synonym or an abbreviation.
        A value is found whole or by its words, among those that the index keeps.
        """
        from tablekin import exploring

        return exploring.find(self._current(), text, k=k)

    def report(
        self,
        output: Location,
        table: Any = None,
        *,
        values: bool = True,
        joins: bool | None = None,
        overwrite: bool = False,
    ) -> Path:
        """Write one HTML file, which needs no other and no network, on the lake or on one `table`. Gives its path.

        `values=False` leaves out all cell values. `joins` is as for `overview`. A file that exists is replaced only
        with `overwrite=True`.
        """
        from tablekin import exploring

        return exploring.report(
            self._current(table), self._judge(), output, table, values=values, joins=joins, overwrite=overwrite
        )

    def domains(self) -> Results[Domain]:
        """The sets of values that several columns draw from, the most widely used first."""
        return Results(self._current().snapshot.domains.rows(), Domain, summaries.of_domains)

    def correct(self, left: ColumnOf, right: ColumnOf, relation: str) -> Explanation:
        """Record the relation of two columns in the corrections file. From then on it wins over inference."""
        first, second = (column.ref for column in self._columns(left, right))
        if not (self._has_address(left[0]) and self._has_address(right[0])) or first == second:
            raise UsageError("A correction needs two different columns, each of a lake table or a file.")
        fields = {"left": [first.table, first.column], "right": [second.table, second.column]}
        append(self.corrections, "pair", **fields, relation=parse_relation(relation).value, lake=self.location)
        return self.explain(left, right)

    def confirm(self, left: ColumnOf, right: ColumnOf) -> Explanation:
        """Record that the relation inferred for two columns is right."""
        return self.correct(left, right, self.explain(left, right).relation)

    def reject(self, left: ColumnOf, right: ColumnOf) -> Explanation:
        """Record that two columns are independent."""
        return self.correct(left, right, INDEPENDENT)

    def add_synonyms(self, *words: str) -> None:
        """Record that two or more words or phrases mean the same in column names."""
        append(self.corrections, "synonyms", words=list(words))

    def add_abbreviation(self, short: str, long: str) -> None:
        append(self.corrections, "abbreviation", short=short, long=long)

    def _has_address(self, table: Any) -> bool:
        """Whether a correction can know the table again."""
        return isinstance(table, str | os.PathLike)

    def _judge(self) -> Judge:
        """The corrections are read for each question, so that an edit to their file counts at once."""
        return replace(self._uncorrected, corrections=Corrections.load(self.corrections))

    def _correction_notes(self) -> tuple[str, ...]:
        is_missing = self._own_corrections and not self.corrections.exists()
        return (f"There is no corrections file {self.corrections} yet.",) if is_missing else ()

    def _sources(self) -> list[Source]:
        return lake_sources(self._place, self._options)

    def _columns(self, left: ColumnOf, right: ColumnOf) -> tuple[Column, Column]:
        if not all(
            isinstance(side, tuple | list) and len(side) == 2 and isinstance(side[1], str) for side in (left, right)
        ):
            raise UsageError('Give each column as a pair of a table and a name, such as ("a.csv", "Fees").')
        holdings = self._current(left[0], right[0])
        number = holdings.number(left[0])
        is_one = left[0] is right[0] or (
            all(isinstance(side[0], str | os.PathLike) for side in (left, right)) and left[0] == right[0]
        )
        is_one = is_one or (number is not None and number == holdings.number(right[0]))
        left_table = holdings.profile(left[0])[0]
        right_table = left_table if is_one else holdings.profile(right[0])[0]
        return left_table.column(left[1]), right_table.column(right[1])

    def _refresh(self, rebuild: bool = False) -> tuple[Refresh, Holdings]:
        self._listed_at = time.time()
        with progress_bar("Indexing") as progress:
            done = refresh(Store(self.store), self._place, self._options, progress, rebuild, self._runner)
        self._held = len(done.held)
        return done, self._hold(done.version, done.listed, rebuild)

    def _hold(self, version: Version, listed: Mapping[str, Source] | None = None, renew: bool = False) -> Holdings:
        snapshot = Snapshot(version, stored_domains(self.store, version, renew))
        self._holdings = Holdings(snapshot, self._place, self._options, listed)
        return self._holdings

    def _has_changed(self, table: Any) -> bool:
        located = places.local_file(table) if isinstance(table, str | os.PathLike) else None
        if not located or places.name_within(self._place, table) is None:
            return False
        return max((status := located[0].stat()).st_mtime, status.st_ctime) > self._listed_at - CLOCK_SLACK

    def _current(self, *named: Any) -> Holdings:
        """A table that is named by its path means the file as it is now, so a change to it brings a refresh."""
        if self._holdings and not (self._refreshes and any(map(self._has_changed, named))):
            return self._holdings
        if self._refreshes:
            return self._refresh()[1]
        version = Store(self.store).load()
        if version is None or (version.pending and not version.segments):
            raise StoreError(f"{self.location} has no index yet. Build it with `tablekin index` or `lake.index()`.")
        return self._hold(version)
