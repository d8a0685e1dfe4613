"""The command that assembles a table."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import tablekin as tk
from tablekin.cli.options import (
    AllOption,
    CorrectionsOption,
    EncodingOption,
    Format,
    FormatOption,
    LakeArgument,
    ModelOption,
    NoRefreshOption,
    Rules,
    RulesOption,
    StoreOption,
    listed_names,
)
from tablekin.cli.output import note, show

commands = Typer(rich_markup_mode=None)
# The table ends at the first colon after a file's suffix or a sheet's name, since column names hold colons too.
_PICK = re.compile(r"(.+?)=(.+?\.\w+(?:#[^:]+)?|[^:]+):(.+)", re.DOTALL)


def _picks(picks: list[str]) -> dict[str, tuple[str, str]]:
    parsed = {}
    for pick in picks:
        if not (found := _PICK.fullmatch(pick)):
            raise tk.UsageError(f'--pick takes COLUMN=TABLE:COLUMN, such as "Fees=tuition.csv:fee", not {pick!r}.')
        parsed[found[1]] = found[2].strip(), found[3]
    return parsed


@commands.command()
def assemble(
    lake: LakeArgument,
    target: Annotated[
        str | None, Argument(metavar="[TARGET]", help="A file, or the name of a table of the lake.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="NAMES", help="Column names, separated by commas, in place of TARGET.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write the table to a .csv or .parquet file.")
    ] = None,
    source: Annotated[
        list[str] | None, Option(metavar="TABLE", help="Use only this table; repeat it, the most trusted first.")
    ] = None,
    exclude: Annotated[list[str] | None, Option(metavar="TABLE", help="Never use this table; may be repeated.")] = None,
    pick: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=TABLE:COLUMN", help="Fill a column from this one alone; may be repeated."),
    ] = None,
    add_rows: Annotated[
        bool | None,
        Option(
            "--add-rows/--no-add-rows",
            help="Whether to add rows to the target's. By default yes, unless it has a wholly empty column.",
        ),
    ] = None,
    plan: Annotated[Path | None, Option(metavar="FILE", help="Run a saved plan.")] = None,
    save_plan: Annotated[Path | None, Option(metavar="FILE", help="Save the plan, to edit and run again.")] = None,
    sql: Annotated[Path | None, Option(metavar="FILE", help="Save a query that gives the table in DuckDB.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace files that exist.")] = False,
    exact: Annotated[
        bool, Option("--exact", help="In CSV, put no apostrophe before text that a spreadsheet would run.")
    ] = False,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    rules: RulesOption = Rules.DEFAULT,
    model: ModelOption = None,
    corrections: CorrectionsOption = None,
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
    wanted = target if columns is None else listed_names(columns)
    opened = tk.Lake(
        lake, store, refresh=not no_refresh, encoding=encoding, rules=rules.value, model=model, corrections=corrections
    )
    result = opened.assemble(
        wanted, sources=source or None, exclude=exclude or (), picks=_picks(pick or []), add_rows=add_rows, plan=plan
    )
    notes = result.write(output, overwrite, exact=exact) if output else ()
    notes += result.write_sql(sql, overwrite) if sql else ()
    if save_plan:
        result.plan.save(save_plan, overwrite)
    show(result, output_format, full)
    for message in (*notes, *(f"Wrote {path}." for path in paths)):
        note(message)
