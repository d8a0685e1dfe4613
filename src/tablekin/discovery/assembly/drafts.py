"""The result so far, as the planner tries its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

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

PROFILED_ROWS = 20_000
# So few columns, such as a country and a year, are those of many kinds of row.
BARE_COLUMNS = 2
# The share of the columns that a table's rows must get: less for one that has no columns but the target's.
FULLNESS, PURE_FULLNESS = 0.85, 0.6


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
    doubts: tuple[str, ...] = ()  # why a table that was taken gave only some of its columns

    @property
    def height(self) -> int:
        return height_of(self.columns)

    @cached_property
    def used(self) -> set[str]:
        return {step.table for step, _ in self.taken}

    @cached_property
    def gaps(self) -> list[str]:
        return [name for name, cells in self.columns.items() if cells.filled < max(cells.height, 1)]

    @cached_property
    def sight(self) -> tuple[bool, ...]:
        """Drafts with values in the same columns pair with a table alike."""
        return (self.height > self.given, *(cells.filled > 0 for cells in self.columns.values()))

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

    def strays(self) -> dict[str, str]:
        """The tables whose rows stayed much emptier than the others, as rows of another kind do, and what they lack."""
        blocks = [
            (offer, {name for name, column in self.columns.items() if column.values[start:end].count()})
            for (_, offer), start, end in zip(self.taken, (self.given, *self.ends), self.ends, strict=False)
            if end > start
        ]
        sourced = {name for step, _ in self.taken for name in step.columns if self.coverage(name)}
        strays = {}
        for offer, names in blocks:
            is_part = offer.is_pure and len(offer.pairs) > BARE_COLUMNS
            lacks_anchor = self.anchor not in names
            names |= offer.pairs.keys() & sourced
            if lacks_anchor or len(names) < (PURE_FULLNESS if is_part else FULLNESS) * len(sourced):
                lacking = (name for name in self.columns if name in sourced - names)
                strays[offer.table.name] = str(self.anchor) if lacks_anchor else next(lacking)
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
