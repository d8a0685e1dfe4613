"""Run a plan, and keep account of where every cell came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from tablekin.discovery.assembly.ingredients import Ingredient, shared_dtype
from tablekin.discovery.assembly.merging import Columns, height_of, merge, spelled_key
from tablekin.discovery.assembly.plan import Plan, Step
from tablekin.discovery.assembly.rows import TARGET, AssembledColumn, Conflict, Origin, StepReport
from tablekin.index.ragged import Array
from tablekin.relations.wording import counted, quoted

LISTED_CONFLICTS = 10_000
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
        return {
            name: shared_dtype(
                table.dtype(step.columns[name])
                for table, step in self.parts()
                if name in (step.columns if step.adds_rows else step.fills)
            )
            for name in self.plan.columns
        }


@dataclass(frozen=True, eq=False)
class Built:
    frame: pl.DataFrame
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
    return {
        name: table.values(step.columns[name], dtype) for name, dtype in dtypes_of_part(table, step, dtypes).items()
    }


def _conflicts(
    clashes: list[tuple[Step, str, pl.DataFrame]], columns: Columns, owners: Mapping[str, Array], tables: list[str]
) -> Iterator[Conflict]:
    room = LISTED_CONFLICTS
    for step, name, found in clashes:
        for row, low, high in found.head(room).iter_rows():
            kept = columns[name][row]
            text, owner = (None, None) if kept is None else (str(kept), tables[owners[name][row]])
            offered = tuple(dict.fromkeys((str(low), str(high))))
            yield Conflict(row, spelled_key(columns, step.on, row), name, text, owner, offered, step.table)
        room = max(room - found.height, 0)


def _notes(recipe: Recipe, dtypes: Mapping[str, pl.DataType], conflicts: int) -> Iterator[str]:
    as_text = {}
    for table, step in recipe.parts():
        yield from table.notes(step.columns.values())
        for name, dtype in dtypes_of_part(table, step, dtypes).items():
            if dtype == pl.String and table.dtype(step.columns[name]) not in (None, dtype):
                as_text[name] = f"{quoted(name)} is text, since its sources hold different kinds of value."
    yield from as_text.values()
    if conflicts > LISTED_CONFLICTS:
        yield f"Only the first {LISTED_CONFLICTS:,} of {counted(conflicts, 'conflict')} are listed."


def run(recipe: Recipe) -> Built:
    parts, dtypes = recipe.parts(), recipe.dtypes()
    columns: Columns = {name: pl.Series(dtype=dtype) for name, dtype in dtypes.items()}
    owners = {name: np.empty(0, np.int32) for name in columns}
    reports, clashes = [], []
    for number, (table, step) in enumerate(parts):
        before, done = height_of(columns), merge(columns, part_of(table, step, dtypes), step)
        columns = done.columns
        for name, column in columns.items():
            owners[name] = np.append(owners[name], np.full(done.added, _EMPTY, np.int32))
            owners[name][(owners[name] == _EMPTY) & column.is_not_null().to_numpy()] = number
        clashes += [(step, name, found) for name, found in done.clashes.items() if found.height]
        reports.append(
            StepReport(step.table, step.on, before, done.matched, done.added, done.unused, done.unmatched_examples)
        )

    reasons = {(reason.table, reason.source_column, reason.column): reason for reason in recipe.plan.reasons}
    first, described = int(recipe.target is not None), []
    for name, column in columns.items():
        cells = np.bincount(owners[name][owners[name] != _EMPTY], minlength=len(parts) + 1).tolist()
        origins = tuple(
            Origin(step.table, reason.source_column, reason.relation, count, reason.steps)
            for step, count in zip(recipe.plan.steps, cells[first:], strict=False)
            if name in (step.columns if count else step.fills)
            for reason in [reasons[step.table, step.columns[name], name]]
        )
        disputed = sum(found.height for _, clashing, found in clashes if clashing == name)
        coverage = sum(cells) / max(len(column), 1)
        described.append(AssembledColumn(name, coverage, sum(cells), cells[0] * first, disputed, origins))
    return Built(
        pl.DataFrame([column.alias(name).rechunk() for name, column in columns.items()]),
        described,
        reports[first:],
        list(_conflicts(clashes, columns, owners, [step.table for _, step in parts])),
        list(dict.fromkeys(_notes(recipe, dtypes, sum(column.conflicts for column in described)))),
    )
