"""The command that assembles a table."""

import re
from pathlib import Path
from typing import Any

from click import command, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.output import note, show

# The table ends at the first colon after a file's suffix or a sheet's name, since column names hold colons too.
_PICK = re.compile(r"(.+?)=(.+?\.\w+(?:#[^:]+)?|[^:]+):(.+)", re.DOTALL)


def _picks(picks: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    parsed = {}
    for pick in picks:
        if not (found := _PICK.fullmatch(pick)):
            raise tk.UsageError(f'--pick takes COLUMN=TABLE:COLUMN, such as "Fees=tuition.csv:fee", not {pick!r}.')
        parsed[found[1]] = found[2].strip(), found[3]
    return parsed


@command
@options.lake_argument
@options.target_or_columns
@options.file_option("-o", "--output", help="Write the table to a .csv or .parquet file.")
@option("--source", metavar="TABLE", multiple=True, help="Use only this table; repeat it, the most trusted first.")
@option("--exclude", metavar="TABLE", multiple=True, help="Never use this table; may be repeated.")
@option(
    "--pick", metavar="COLUMN=TABLE:COLUMN", multiple=True, help="Fill a column from this one alone; may be repeated."
)
@option(
    "--add-rows/--no-add-rows",
    default=None,
    help="Whether to add rows to the target's. By default yes, unless it has a wholly empty column. "
    "Saying yes also takes rows of another origin.",
)
@options.file_option("--plan", help="Run a saved plan.")
@options.file_option("--save-plan", help="Save the plan, to edit and run again.")
@options.file_option("--sql", help="Save a query that gives the table in DuckDB.")
@options.flag("--overwrite", help="Replace files that exist.")
@options.flag("--exact", help="In CSV, put no apostrophe before text that a spreadsheet would run.")
@options.all_option
@options.format_option()
@options.judged_lake
def assemble(
    lake: str,
    target: str | None,
    columns: list[str] | None,
    output: Path | None,
    source: tuple[str, ...],
    exclude: tuple[str, ...],
    pick: tuple[str, ...],
    add_rows: bool | None,
    plan: Path | None,
    save_plan: Path | None,
    sql: Path | None,
    overwrite: bool,
    exact: bool,
    full: bool,
    output_format: str,
    **opening: Any,
) -> None:
    """Build a target table from the lake, and say where each column came from.

    \b
    Examples:
      tablekin assemble examples/lake examples/university_report.csv -o report.csv
      tablekin assemble examples/lake --columns "university, city, safety index" --save-plan plan.json
      tablekin assemble examples/lake --plan plan.json -o report.parquet --sql report.sql
    """
    from tablekin.discovery.assembly.saving import vacant
    from tablekin.views.assembly import table_path

    if (target is not None and columns is not None) or (target is None and columns is None and plan is None):
        raise tk.UsageError("Give a TARGET, --columns or --plan, as in: tablekin assemble LAKE report.csv")
    # A refusal comes before the work, and before any other file is written.
    paths = [table_path(output, overwrite)] if output else []
    paths += [vacant(path, overwrite) for path in (save_plan, sql) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise tk.UsageError("--output, --save-plan and --sql each need a file of their own.")
    wanted, picks = target if columns is None else columns, _picks(pick)
    result = tk.Lake(lake, **opening).assemble(
        wanted, sources=source or None, exclude=exclude, picks=picks, add_rows=add_rows, plan=plan
    )
    notes = result.write(output, overwrite, exact=exact) if output else ()
    notes += result.write_sql(sql, overwrite) if sql else ()
    if save_plan:
        result.plan.save(save_plan, overwrite)
    show(result, output_format, full)
    note(*notes, *(f"Wrote {path}." for path in paths))
