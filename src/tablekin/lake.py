"""The entry object for a folder, bucket or database of tables."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from tablekin.discovery.holdings import Holdings
from tablekin.discovery.keeping import Keeper
from tablekin.errors import UsageError, require_positive
from tablekin.index.cluster import Cluster, runner_for
from tablekin.index.domains import Domain
from tablekin.index.report import IndexedTable, report
from tablekin.index.store import default_folder
from tablekin.reading import places
from tablekin.reading.places import Location
from tablekin.reading.settings import checked_options
from tablekin.relations.algebra import INDEPENDENT, parse_relation
from tablekin.relations.wording import counted
from tablekin.views import summaries
from tablekin.views.progress import progress_bar
from tablekin.views.results import ColumnExplanation, Results

# Each question is imported when it is asked, so that no command waits for all of them.
if TYPE_CHECKING:
    from tablekin.correlation.across.rows import JoinedCorrelation
    from tablekin.discovery.assembly.plan import Plan
    from tablekin.discovery.browsing.rows import Finding
    from tablekin.discovery.joins.rows import Join, JoinPath
    from tablekin.discovery.rows import Hit
    from tablekin.relations.columns import Column
    from tablekin.relations.judge import Judge
    from tablekin.views.assembly import Assembly
    from tablekin.views.joins import KeyGraph
    from tablekin.views.overviews import Description, Overview

ColumnOf = tuple[Any, str]


def _default_corrections(lake: str) -> Path:
    """In the user's data folder, since clearing a cache must not lose them."""
    return platformdirs.user_data_path("tablekin") / "corrections" / f"{default_folder(lake).name}.toml"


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
        place, options = places.place_at(path), checked_options({"encoding": encoding})
        if refresh:
            places.require_folder(path)
        if not isinstance(store, str | os.PathLike | None):
            raise UsageError(f"store must be a folder's path, not {store!r}.")
        self.location = place.label
        self.store = default_folder(self.location) if store is None else Path(store).expanduser().resolve()
        self._own_corrections = corrections is not None
        self.corrections = Path(corrections or _default_corrections(self.location)).expanduser().absolute()
        self._keeper = Keeper(
            place, options, self.store, runner_for(cluster), refresh, partial(progress_bar, "Indexing")
        )
        self._chosen_judge: Judge | None = None
        if rules != "default" or model is not None:
            from tablekin.judging import make_judge

            self._chosen_judge = make_judge(rules, model)

    def __repr__(self) -> str:
        return f"Lake({self.location!r})"

    def index(self, *, rebuild: bool = False) -> Results[IndexedTable]:
        """Read the files that were added or changed, forget those removed, and report on every table."""
        done, holdings = self._keeper.refresh(rebuild)
        notes = [f"Forgot {counted(done.removed, 'file')} no longer in the lake."] if done.removed else []
        return Results(report(holdings.snapshot, done), IndexedTable, summaries.of_index, notes)

    def search(self, target: Any, k: int = 10) -> "Results[Hit]":
        """The `k` tables that best fill `target`, with a relation and its reasons for each column.

        The target is a lake table's name, a path, a polars, pandas or Arrow frame, or a list of column names.
        A table of the lake is never its own answer.
        """
        from tablekin.discovery.rows import Hit
        from tablekin.discovery.search import search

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
        if held := self._keeper.out_of_reach:
            notes += (f"Used the earlier profiles of {counted(held, 'file')} now out of reach.",)
        return Results(found.hits, Hit, summaries.of_hits, notes)

    def explain(self, left: ColumnOf, right: ColumnOf) -> ColumnExplanation:
        """How one column relates to another. Each is a pair of a table, as for `search`, and a column name."""
        from tablekin import judging

        return judging.explain(self._judge(), *self._columns(left, right), self._correction_notes())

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
        `add_rows=True` also takes rows of another origin, such as another station's for the same days.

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
        from tablekin.exploring import overviews

        return overviews.overview(self._current(), self._judge(), joins=joins)

    def describe(self, table: Any) -> "Description":
        """Each column of a table, with its kind, its missing share, and a histogram or its commonest values.

        The table is a lake table's name, which is described from the index alone, a path or a data frame.
        """
        from tablekin.exploring import browsing

        return browsing.describe(self._current(table), table)

    def find(self, text: str, *, k: int = 50) -> "Results[Finding]":
        """The `k` tables that best fit some text, by their names, their columns' names or their values.

        Letter case and accents do not count, nor does punctuation in names. A column is also found by a synonym or an
        abbreviation. A value is found whole or by its words, among those that the index keeps.
        """
        from tablekin.exploring import browsing

        return browsing.find(self._current(), text, k=k)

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
        from tablekin.exploring import reporting

        return reporting.report(
            self._current(table), self._judge(), output, table, values=values, joins=joins, overwrite=overwrite
        )

    def domains(self) -> Results[Domain]:
        """The sets of values that several columns draw from, the most widely used first."""
        return Results(self._current().snapshot.domains.rows(), Domain, summaries.of_domains)

    def correct(self, left: ColumnOf, right: ColumnOf, relation: str) -> ColumnExplanation:
        """Record the relation of two columns in the corrections file. From then on it wins over inference."""
        first, second = (column.ref for column in self._columns(left, right))
        if not (self._keeper.has_address(left[0]) and self._keeper.has_address(right[0])) or first == second:
            raise UsageError("A correction needs two different columns, each of a lake table or a file.")
        fields = {"left": [first.table, first.column], "right": [second.table, second.column]}
        self._record("pair", **fields, relation=parse_relation(relation).value, lake=self.location)
        return self.explain(left, right)

    def confirm(self, left: ColumnOf, right: ColumnOf) -> ColumnExplanation:
        """Record that the relation inferred for two columns is right."""
        return self.correct(left, right, self.explain(left, right).relation)

    def reject(self, left: ColumnOf, right: ColumnOf) -> ColumnExplanation:
        """Record that two columns are independent."""
        return self.correct(left, right, INDEPENDENT)

    def add_synonyms(self, *words: str) -> None:
        """Record that two or more words or phrases mean the same in column names."""
        self._record("synonyms", words=list(words))

    def add_abbreviation(self, short: str, long: str) -> None:
        """Record what an abbreviation stands for in column names."""
        self._record("abbreviation", short=short, long=long)

    def _current(self, *named: Any) -> Holdings:
        return self._keeper.current(*named)

    def _judge(self) -> "Judge":
        """The corrections are read for each question, so that an edit to their file counts at once."""
        from tablekin.relations.corrections import Corrections
        from tablekin.relations.judge import Judge

        return replace(self._chosen_judge or Judge(), corrections=Corrections.load(self.corrections))

    def _record(self, kind: str, **fields: str | list[str]) -> None:
        from tablekin.relations.corrections import append

        append(self.corrections, kind, **fields)

    def _correction_notes(self) -> tuple[str, ...]:
        is_missing = self._own_corrections and not self.corrections.exists()
        return (f"There is no corrections file {self.corrections} yet.",) if is_missing else ()

    def _columns(self, left: ColumnOf, right: ColumnOf) -> "tuple[Column, Column]":
        from tablekin import judging

        if not all(
            isinstance(side, tuple | list) and len(side) == 2 and isinstance(side[1], str) for side in (left, right)
        ):
            raise UsageError('Give each column as a pair of a table and a name, such as ("a.csv", "Fees").')
        return judging.columns_of(self._current(left[0], right[0]), left, right)
