"""The result so far, as the planner tries its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from tablekin.discovery.assembly.cells import Columns, height_of
from tablekin.discovery.assembly.ingredients import Ingredient, shared_dtype
from tablekin.discovery.assembly.merging import merge
from tablekin.discovery.assembly.pairing import Offer
from tablekin.discovery.assembly.plan import Step
from tablekin.discovery.assembly.running import part_of
from tablekin.index.profiling import profile
from tablekin.index.ragged import Array
from tablekin.reading.table import RawTable
from tablekin.relations.columns import ProfiledTable

# A target with ample rows is as well described by its own as by all.
PROFILED_ROWS, AMPLE_ROWS = 5_000, 100
# So few columns, such as a country and a year, are those of many kinds of row.
BARE_COLUMNS = 2
# The share of the columns that a table's rows must get: less for one that has no columns but the target's.
FULLNESS, PURE_FULLNESS = 0.85, 0.6
# The share that they must get when those that only the target has values in count too.
LEAST_FULLNESS = 0.25
# Rows lack a column if its sources reach less than this part of the share that they reach among other rows.
FAINT_REACH = 0.25
# A table with this many times the rows that have a column, most of which it lacks, is a list to look things up in.
SWAMPING = 3


@dataclass(frozen=True, eq=False)
class Draft:
    """`taken` has each step with the pairs behind it. The first `given` rows are the `target`'s own."""

    target: ProfiledTable
    columns: Columns
    given: int
    taken: tuple[tuple[Step, Offer], ...] = ()
    ends: tuple[int, ...] = ()  # the number of rows after each step
    matched: tuple[Array, ...] = ()  # the earlier rows that each step matched
    is_confirmed: bool = False  # some source holds the target's own rows
    repeated_key: tuple[str, ...] = ()  # one for which stacked tables have different values
    doubts: tuple[str, ...] = ()  # why a table that was taken gave only some of its columns

    @property
    def height(self) -> int:
        return height_of(self.columns)

    @property
    def filled(self) -> int:
        return sum(cells.filled for cells in self.columns.values())

    @cached_property
    def used(self) -> set[str]:
        return {step.table for step, _ in self.taken}

    @cached_property
    def row_sources(self) -> list[ProfiledTable]:
        return [self.target] * bool(self.given) + [offer.table for step, offer in self.taken if step.adds_rows]

    def has_twin_of(self, table: ProfiledTable) -> bool:
        """Whether a table with the same headers gave rows."""
        return any(table.schema == other.schema for other in self.row_sources)

    @property
    def is_traced(self) -> bool:
        """Whether the target's rows are examples from tables that were found."""
        return self.is_confirmed and self.height >= 2 * self.given

    @cached_property
    def gaps(self) -> list[str]:
        return [name for name, cells in self.columns.items() if cells.filled < max(cells.height, 1)]

    @cached_property
    def sight(self) -> tuple[bool, ...]:
        """Drafts with values in the same columns pair with a table alike."""
        return (
            self.height > self.given and self.given < AMPLE_ROWS,
            *(cells.filled > 0 for cells in self.columns.values()),
        )

    def profile_of(self, names: Sequence[str]) -> ProfiledTable:
        every = self.height // PROFILED_ROWS + 1
        frame = pl.DataFrame([self.columns[name].values.gather_every(every).alias(name) for name in names])
        profiles, _ = profile([RawTable(self.target.name, frame)])
        return ProfiledTable(profiles, self.target.known_domains, self.target.address)

    def has_source(self, name: str) -> bool:
        """A source whose values were all disputed is none."""
        return self.columns[name].filled > 0 and any(name in step.columns for step, _ in self.taken)

    def coverage(self, name: str) -> float:
        return self.columns[name].filled / max(self.height, 1)

    @cached_property
    def anchor(self) -> str | None:
        """The column that says what a row is."""
        if self.given and self.target.subject_column:
            return self.target.subject_column.name
        given = (name for name, cells in self.columns.items() if cells.values.head(self.given).count())
        return next(given if self.given or not self.taken else iter(self.taken[0][0].columns), None)

    @cached_property
    def _reach(self) -> dict[str, Array]:
        """For each column with a source: how many of each step's own rows some source has spoken for."""
        bounds, reached = [self.given, *self.ends], dict[str, Array]()
        for (step, _), matched, (start, end) in zip(self.taken, self.matched, pairwise(bounds), strict=True):
            for name in filter(self.coverage, step.columns):
                if name not in reached:
                    reached[name] = np.zeros(self.height, bool)
                reached[name][matched] = reached[name][start:end] = True
        return {name: np.diff(np.append(0, rows.cumsum())[bounds]) for name, rows in reached.items()}

    @property
    def lacks_a_piece(self) -> bool:
        """Whether some table's rows have no source for a column that others' have."""
        has_rows = np.diff((self.given, *self.ends)) > 0
        return any(not reach[has_rows].all() for reach in self._reach.values())

    @cached_property
    def strays(self) -> dict[str, str]:
        """The tables whose rows stayed much emptier than the others, as rows of another kind do, and what they lack."""
        spans = list(pairwise((self.given, *self.ends)))
        reach, sizes = self._reach, np.diff((self.given, *self.ends))
        shares = {name: reach[name] / np.maximum(sizes, 1) for name in self.columns if name in reach}
        lacks = {name: share <= FAINT_REACH * share.max() for name, share in shares.items()}
        known, strays = [name for name in self.columns if self.coverage(name)], {}
        for at in np.flatnonzero(sizes).tolist():
            offer, (start, end) = self.taken[at][1], spans[at]
            lacking = [name for name in lacks if lacks[name][at] and name not in offer.pairs]
            is_part = offer.is_pure and len(offer.pairs) > BARE_COLUMNS
            is_thin = len(reach) - len(lacking) < (PURE_FULLNESS if is_part else FULLNESS) * len(reach)
            is_lookup = any(
                (len(self.matched[at]) or reach[name][at]) and sizes[at] > SWAMPING * reach[name].sum() > 0
                for name in lacking
            )
            if self.anchor is None or not self.columns[self.anchor].values[start:end].count():
                strays[offer.table.name] = str(self.anchor)
            elif is_thin or is_lookup:
                strays[offer.table.name] = lacking[0]
            elif len(reach) - len(lacking) < LEAST_FULLNESS * len(known):
                strays[offer.table.name] = next(name for name in known if name not in reach)
        return strays

    def after(self, step: Step, offer: Offer, table: Ingredient) -> "Draft | None":
        """The draft with one more step, or None if the step would change nothing and dispute nothing."""
        columns = dict(self.columns)
        for name in step.columns if step.adds_rows else step.fills:
            own = columns[name]
            dtype = shared_dtype([own.dtype if own.filled else None, table.dtype(step.columns[name])])
            columns[name] = own.cast(dtype)
        done = merge(columns, part_of(table, step, {name: own.dtype for name, own in columns.items()}), step)
        if not (done.added or done.filled or done.clashes):
            return None
        taken, ends = (*self.taken, (step, offer)), (*self.ends, height_of(done.columns))
        return replace(self, columns=done.columns, taken=taken, ends=ends, matched=(*self.matched, done.matched))
