"""An assembled table: its rows, where they came from, and the ways to save it."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from tablekin.discovery.assembly.rows import TARGET, AssembledColumn, Conflict, StepReport
from tablekin.discovery.assembly.running import Built, Recipe
from tablekin.discovery.assembly.saving import save, vacant
from tablekin.errors import UsageError
from tablekin.reading.files import PARQUET
from tablekin.relations.wording import counted, listed
from tablekin.views import records
from tablekin.views.pictures.markup import percent
from tablekin.views.results import Results
from tablekin.views.summary import Cell, Section

if TYPE_CHECKING:
    from tablekin.discovery.assembly.sql import Script

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_CHARACTERS = 10, 8, 30
SHOWN_SOURCES, SHOWN_STEPS, SHOWN_CONFLICTS = 3, 12, 5
_COPIES = "assembled_sources"
_PIECE_ROWS = 50_000


def table_path(path: str | os.PathLike[str], overwrite: bool) -> Path:
    """The path, if an assembled table may be written there."""
    located = vacant(path, overwrite)
    if located.suffix.lower() not in (".csv", *PARQUET):
        raise UsageError(f"Cannot write {os.fspath(path)!r}: its name must end in .csv or .parquet.")
    return located


def _shortened(cell: Any, full: bool) -> str:
    text = "" if cell is None else str(cell)
    return text if full or len(text) <= SHOWN_CHARACTERS else f"{text[: SHOWN_CHARACTERS - 1]}…"


def _more(count: int, noun: str) -> tuple[str, ...]:
    return (f"and {counted(count, f'more {noun}')}",) if count > 0 else ()


def _preview(frame: pl.DataFrame, full: bool) -> Section:
    shown = frame if full else frame[:SHOWN_ROWS, :SHOWN_COLUMNS]
    return Section(
        "Table",
        f"{counted(frame.height, 'row')}, {counted(frame.width, 'column')}",
        tuple(_shortened(name, full) for name in shown.columns),
        tuple(tuple(_shortened(cell, full) for cell in row) for row in shown.iter_rows()),
        _more(frame.height - shown.height, "row") + _more(frame.width - shown.width, "column"),
        folds=True,
    )


def _origins(column: AssembledColumn, full: bool) -> Iterator[tuple[Cell, ...]]:
    giving = [origin for origin in column.sources if origin.cells]
    shown = column.sources if full else giving[:SHOWN_SOURCES] or column.sources[:1]
    rows: list[tuple[Cell, ...]] = [(f"{column.given:,}", "", TARGET)] if column.given else []
    rows += [
        (f"{o.cells:,}", o.relation, f"{o.table}: {o.column}" + (f" ({'; '.join(o.steps)})" if full else ""))
        for o in shown
    ]
    rows += [
        (f"{sum(o.cells for o in giving[len(shown) :]):,}", "", more)
        for more in _more(len(giving) - len(shown), "table")
    ]
    for at, row in enumerate(rows or [("0", "", "no source")]):
        yield (*(("", "") if at else (column.column, percent(column.coverage))), *row)


def of_columns(columns: Sequence[AssembledColumn], full: bool) -> list[Section]:
    rows = tuple(row for column in columns for row in _origins(column, full))
    return [Section("Sources", header=("column", "filled", "cells", "relation", "from"), rows=rows)]


def _outcome(step: StepReport) -> str:
    if not step.on:
        return f"added {counted(step.added, 'row')}"
    parts = [f"on {listed(step.on)}: matched {step.matched:,} of {counted(step.rows, 'row')}"]
    if step.unmatched and not step.added:
        parts[0] += f", but not {listed(map(repr, step.unmatched))}"
    parts += [f"added {step.added:,}"] if step.added else []
    parts += [f"left out {step.unused:,} of its own that matched nothing"] if step.unused else []
    return "; ".join(parts)


def of_steps(steps: Sequence[StepReport], full: bool) -> list[Section]:
    shown = steps if full else steps[:SHOWN_STEPS]
    rows = tuple((f"{n}.", step.table, _outcome(step)) for n, step in enumerate(shown, 1))
    return [Section("Steps", rows=rows, remarks=_more(len(steps) - len(shown), "step"))] if steps else []


def _dispute(conflict: Conflict) -> str:
    kept = "left empty" if conflict.kept is None else f"kept {conflict.kept!r} from {conflict.kept_from}"
    return f"{kept}; {conflict.table} has {listed(map(repr, conflict.offered))}"


def of_conflicts(conflicts: Sequence[Conflict], full: bool, total: int | None = None) -> list[Section]:
    shown, total = conflicts if full else conflicts[:SHOWN_CONFLICTS], total or len(conflicts)
    rows = tuple((conflict.key, conflict.column, _dispute(conflict)) for conflict in shown)
    return [
        Section(
            "Conflicts", f"{total:,}" if total else "none", rows=rows, remarks=_more(total - len(shown), "conflict")
        )
    ]


class Assembly(Results[AssembledColumn]):
    """An assembled table. As a sequence, it has a row for each column, with its coverage and sources.

    `frame` is the table, in polars, and `row_sources` names the table that gave each row. `steps` says what each source
    did to the rows, and `conflicts` lists the cells on which sources disagree. `plan` can be saved, edited and run
    again, and `sql` gives the same table in DuckDB.
    """

    def __init__(self, recipe: Recipe, built: Built, notes: Sequence[str] = ()) -> None:
        super().__init__(built.columns, AssembledColumn, of_columns, (*notes, *built.notes))
        self._recipe, self.plan, self.frame = recipe, recipe.plan, built.frame
        self.row_sources = built.row_sources
        self.steps = Results(built.steps, StepReport, of_steps)
        self.conflicts = Results(built.conflicts, Conflict, of_conflicts)

    def summary(self, full: bool = False) -> list[Section]:
        disputed = sum(column.conflicts for column in self)
        conflicts = of_conflicts(self.conflicts, full, disputed) if disputed else []
        return [_preview(self.frame, full), *super().summary(full), *self.steps.summary(full), *conflicts]

    def _script(self, folder: Path) -> "Script":
        from tablekin.discovery.assembly.sql import script_of

        return script_of(self._recipe, folder)

    @cached_property
    def _shown_script(self) -> "Script":
        return self._script(Path(_COPIES))

    @property
    def sql(self) -> str:
        """One query for DuckDB. Its opening comments name any source that DuckDB cannot read as tablekin does."""
        return self._shown_script.text

    @property
    def sql_needs_copies(self) -> bool:
        """Whether the query reads copies of large sources, so that it runs only once `write_sql` has saved them."""
        return bool(self._shown_script.copies)

    def write_sql(self, path: str | os.PathLike[str], overwrite: bool = False) -> tuple[str, ...]:
        """Save the query and, in a folder beside it, any copies that it reads. Gives the notes on such sources."""
        located = vacant(path, overwrite).absolute()
        script = self._script(folder := located.with_name(f"{located.stem}_sources"))
        if script.copies and not folder.is_dir():
            try:
                folder.mkdir()
            except OSError as error:
                raise UsageError(f"Cannot make the folder {str(folder)!r}: {error.strerror}.") from error
        for copy in script.copies:
            vacant(copy, overwrite)
        for copy, frame in script.copies.items():
            save(copy, overwrite, frame.write_parquet)
        save(path, overwrite, lambda draft: draft.write_bytes(script.text.encode(errors="backslashreplace")))
        return script.notes

    def csv_lines(self, exact: bool = False) -> Iterator[str]:
        """The table as CSV, a piece at a time. Unless `exact`, text that a spreadsheet would run gets an apostrophe."""
        frame = self.frame if exact else self._guarded[0]
        for start in range(0, max(frame.height, 1), _PIECE_ROWS):
            if not start:
                header = self.frame.columns if exact else map(records.csv_cell, self.frame.columns)
                yield pl.DataFrame([list(header)], orient="row").write_csv(include_header=False)
            yield frame.slice(start, _PIECE_ROWS).write_csv(include_header=False)

    @cached_property
    def _guarded(self) -> tuple[pl.DataFrame, int]:
        """The table's cells with their formulas made harmless, and how many cells and headers that changed."""
        columns, changed = [], sum(records.csv_cell(name) != name for name in self.frame.columns)
        for column in (own.alias(str(at)) for at, own in enumerate(self.frame)):
            if column.dtype == pl.String:
                rows = column.str.contains(r"^[\s\x1c-\x1f]*[=+\-@\t\r]").arg_true()
                harmless = pl.Series(list(map(records.csv_cell, column.gather(rows))), dtype=pl.String)
                changed += int((harmless != column.gather(rows)).sum())
                column = column.clone().scatter(rows, harmless)
            columns.append(column)
        return pl.DataFrame(columns), changed

    def write(self, path: str | os.PathLike[str], overwrite: bool = False, *, exact: bool = False) -> tuple[str, ...]:
        """Write the table as `.csv` or `.parquet`. Gives a note if CSV changed any text, which `exact` prevents."""
        if table_path(path, overwrite).suffix.lower() in PARQUET:
            save(path, overwrite, self.frame.write_parquet)
            return ()
        save(path, overwrite, partial(self._write_csv, exact))
        if exact or not self._guarded[1]:
            return ()
        return (
            f"Put an apostrophe before {counted(self._guarded[1], 'cell')} that a spreadsheet would run as a formula. "
            "Parquet, --exact and exact=True keep them as they are.",
        )

    def _write_csv(self, exact: bool, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(self.csv_lines(exact))
