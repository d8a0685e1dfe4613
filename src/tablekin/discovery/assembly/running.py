"""Run a plan, and keep account of where every cell came from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from tablekin.discovery.assembly.cells import Cells, Columns, height_of
from tablekin.discovery.assembly.ingredients import Ingredient, shared_dtype
from tablekin.discovery.assembly.merging import Merged, merge, spelled_key
from tablekin.discovery.assembly.plan import Plan, Step
from tablekin.discovery.assembly.rows import TARGET, AssembledColumn, Conflict, Origin, StepReport
from tablekin.index.ragged import Array
from tablekin.relations.wording import counted, quoted

LISTED_CONFLICTS, ALIKE_NOTES = 10_000, 3
UNMATCHED_EXAMPLES, SEARCHED_EXAMPLES = 3, 50
_EMPTY = -1


@dataclass(frozen=True, eq=False)
class Recipe:
    """A plan with its tables at hand. `target` is None if it has no rows."""

    plan: Plan
    target: Ingredient | None
    tables: Mapping[str, Ingredient]

    def parts(self) -> list[tuple[Ingredient, Step]]:
        """The target's own rows are the first step."""
        steps = [(self.tables[step.table], step) for step in self.plan.steps]
        if self.target is None:
            return steps
        own = {name: name for name in self.plan.columns if name in self.target.styles}
        return [(self.target, Step(TARGET, own, adds_rows=True)), *steps]

    def dtypes(self) -> dict[str, pl.DataType]:
        """A key that is only looked up has no say in its column's type, so the target's numbers stay numbers."""
        found: dict[str, list[pl.DataType | None]] = {name: [] for name in self.plan.columns}
        for table, step in self.parts():
            for name in step.columns if step.adds_rows else step.fills:
                found[name].append(table.dtype(step.columns[name]))
        return {name: shared_dtype(dtypes) for name, dtypes in found.items()}


@dataclass(frozen=True, eq=False)
class Built:
    frame: pl.DataFrame
    row_sources: pl.Series
    columns: list[AssembledColumn]
    steps: list[StepReport]
    conflicts: list[Conflict]
    notes: list[str]


def dtypes_of_part(table: Ingredient, step: Step, dtypes: Mapping[str, pl.DataType]) -> dict[str, pl.DataType]:
    return {
        name: dtypes[name] if step.adds_rows or name not in step.on else table.styles[source].dtype
        for name, source in step.columns.items()
    }


def part_of(table: Ingredient, step: Step, dtypes: Mapping[str, pl.DataType]) -> Columns:
    return {name: table.cells(step.columns[name], dtype) for name, dtype in dtypes_of_part(table, step, dtypes).items()}


def _conflicts(
    clashes: list[tuple[Step, str, pl.DataFrame]], columns: Columns, owners: Mapping[str, Array], tables: list[str]
) -> Iterator[Conflict]:
    room = LISTED_CONFLICTS
    for step, name, found in clashes:
        for row, low, high in found.head(room).iter_rows():
            kept = columns[name].values[row]
            text, owner = (None, None) if kept is None else (str(kept), tables[owners[name][row]])
            offered = tuple(dict.fromkeys((str(low), str(high))))
            yield Conflict(row, spelled_key(columns, step.on, row), name, text, owner, offered, step.table)
        room = max(room - found.height, 0)


def _reading_notes(recipe: Recipe) -> Iterator[str]:
    """The files of a series tend to have the same note, but for its figures."""
    alike = defaultdict[str, dict[str, None]](dict)
    for table, step in recipe.parts():
        for note in table.notes(step.columns.values()):
            alike[re.sub(r"(?<= )[\d,]+(?= )", "", note)].setdefault(f"{table.name}: {note}" if table.name else note)
    for notes in alike.values():
        yield from islice(notes, ALIKE_NOTES)
        if len(notes) > ALIKE_NOTES:
            yield f"Likewise in {counted(len(notes) - ALIKE_NOTES, 'more table')}."


def _notes(recipe: Recipe, dtypes: Mapping[str, pl.DataType], conflicts: int) -> Iterator[str]:
    yield from _reading_notes(recipe)
    as_text = {}
    for table, step in recipe.parts():
        for name, dtype in dtypes_of_part(table, step, dtypes).items():
            if dtype == pl.String and table.dtype(step.columns[name]) not in (None, dtype):
                as_text[name] = f"{quoted(name)} is text, since its sources hold different kinds of value."
    yield from as_text.values()
    if conflicts > LISTED_CONFLICTS:
        yield f"Only the first {LISTED_CONFLICTS:,} of {counted(conflicts, 'conflict')} are listed."


def _report(step: Step, done: Merged) -> StepReport:
    examples: dict[str, None] = {}
    for row in done.unmatched[:SEARCHED_EXAMPLES].tolist():
        examples[spelled_key(done.columns, step.on, row)] = None
        if len(examples) == UNMATCHED_EXAMPLES:
            break
    before = height_of(done.columns) - done.added
    return StepReport(step.table, step.on, before, len(done.matched), done.added, done.unused, tuple(examples))


def _described(recipe: Recipe, name: str, owners: Array, disputed: int) -> AssembledColumn:
    """`owners` has, for each cell, the number of the part that gave it."""
    first, steps = int(recipe.target is not None), recipe.plan.steps
    cells = np.bincount(owners[owners != _EMPTY], minlength=first + len(steps) + 1).tolist()
    reasons = {(reason.table, reason.source_column): reason for reason in recipe.plan.reasons if reason.column == name}
    origins = tuple(
        Origin(step.table, reason.source_column, reason.relation, count, reason.steps)
        for step, count in zip(steps, cells[first:], strict=False)
        if name in step.columns and (count or name not in step.on)
        for reason in [reasons[step.table, step.columns[name]]]
    )
    return AssembledColumn(name, sum(cells) / max(len(owners), 1), sum(cells), cells[0] * first, disputed, origins)


def run(recipe: Recipe) -> Built:
    parts, dtypes = recipe.parts(), recipe.dtypes()
    columns: Columns = {name: Cells(pl.Series(dtype=dtype)) for name, dtype in dtypes.items()}
    # A cell belongs to the step that added its row, unless a later one filled it.
    fillings: dict[str, list[tuple[int, Array]]] = {name: [] for name in columns}
    reports, clashes = [], []
    for number, (table, step) in enumerate(parts):
        done = merge(columns, part_of(table, step, dtypes), step)
        columns = done.columns
        for name, rows in done.filled.items():
            fillings[name].append((number, rows))
        clashes += [(step, name, found) for name, found in done.clashes.items()]
        reports.append(_report(step, done))

    frame = pl.DataFrame([cells.values.alias(name).rechunk() for name, cells in columns.items()])
    adders = np.repeat(np.arange(len(parts), dtype=np.int32), [report.added for report in reports])
    owners, described = {}, []
    for name, cells in columns.items():
        owners[name] = np.where(cells.values.is_null().to_numpy(), _EMPTY, adders)
        for number, rows in fillings[name]:
            owners[name][rows] = number
        disputed = sum(found.height for _, clashing, found in clashes if clashing == name)
        described.append(_described(recipe, name, owners[name], disputed))
    tables = [step.table for _, step in parts]
    return Built(
        frame,
        pl.Series("source", tables, pl.String).gather(adders),
        described,
        reports[recipe.target is not None :],
        list(_conflicts(clashes, columns, owners, tables)),
        list(_notes(recipe, dtypes, sum(column.conflicts for column in described))),
    )
