"""The commands `overview`, `describe`, `find` and `report`."""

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
    NoRefreshOption,
    StoreOption,
)
from tablekin.cli.output import note, show

commands = Typer(rich_markup_mode=None)
JoinsOption = Annotated[
    bool | None, Option("--joins/--no-joins", help="Look for joins, or not. By default, in up to 10,000 tables.")
]


@commands.command()
def overview(
    lake: LakeArgument,
    joins: JoinsOption = None,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Sum up a lake: its tables, keys, stacks and domains.

    \b
    Example:
      tablekin overview examples/lake
    """
    opened = tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding, corrections=corrections)
    show(opened.overview(joins=joins), output_format, full)


@commands.command()
def describe(
    lake: LakeArgument,
    table: Annotated[str, Argument(metavar="TABLE", help="A file, or the name of a table of the lake.")],
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
) -> None:
    """List a table's columns, with their kinds, gaps and values.

    \b
    Example:
      tablekin describe examples/lake enrolment.csv
    """
    show(tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding).describe(table), output_format, full)


@commands.command()
def find(
    lake: LakeArgument,
    text: Annotated[str, Argument(metavar="TEXT", help="Words of a table's or a column's name, or a value.")],
    k: Annotated[int, Option("-k", "--k", min=1, help="How many tables to show.")] = 20,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Find tables by name, column or value.

    \b
    Example:
      tablekin find examples/lake tuition
    """
    show(tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding).find(text, k=k), output_format)


@commands.command()
def report(
    lake: Annotated[str, Argument(metavar="LAKE", help="A folder of tables, an address, or a single file.")],
    table: Annotated[str | None, Argument(metavar="[TABLE]", help="Report on this table, not the lake.")] = None,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="The file to write.")] = Path("report.html"),
    no_values: Annotated[bool, Option("--no-values", help="Leave out all cell values.")] = False,
    joins: JoinsOption = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Write one HTML file with the pictures of a lake or a table.

    \b
    Examples:
      tablekin report examples/lake -o lake.html
      tablekin report examples/lake enrolment.csv -o enrolment.html --no-values
      tablekin report examples/university_report.csv -o file.html
    """
    from tablekin import exploring
    from tablekin.reading import places

    # Before the index is built, which may take long.
    exploring.report_path(output, overwrite)
    is_file = not places.is_lake(lake) and (places.is_remote(lake) or places.local_file(lake) or Path(lake).suffix)
    if table is None and is_file:
        written = exploring.report_file(lake, output, values=not no_values, overwrite=overwrite, encoding=encoding)
    else:
        opened = tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding, corrections=corrections)
        written = opened.report(output, table, values=not no_values, joins=joins, overwrite=overwrite)
    note(f"Wrote {written}.")
