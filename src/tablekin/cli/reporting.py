"""The commands `overview`, `describe`, `find` and `report`."""

from pathlib import Path
from typing import Any

from click import argument, command, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.output import note, show

_joins = option("--joins/--no-joins", default=None, help="Look for joins, or not. By default, in up to 10,000 tables.")


@command
@options.lake_argument
@_joins
@options.all_option
@options.format_option()
@options.corrected_lake
def overview(lake: str, joins: bool | None, full: bool, output_format: str, **opening: Any) -> None:
    """Sum up a lake: its tables, keys, stacks and domains.

    \b
    Example:
      tablekin overview examples/lake
    """
    show(tk.Lake(lake, **opening).overview(joins=joins), output_format, full)


@command
@options.lake_argument
@argument("table", help=options.TABLE_HELP)
@options.all_option
@options.format_option()
@options.indexed_lake
def describe(lake: str, table: str, full: bool, output_format: str, **opening: Any) -> None:
    """List a table's columns, with their kinds, gaps and values.

    \b
    Example:
      tablekin describe examples/lake enrolment.csv
    """
    show(tk.Lake(lake, **opening).describe(table), output_format, full)


@command
@options.lake_argument
@argument("text", help="Words of a table's or a column's name, or a value.")
@options.k_option(20, "How many tables to show.")
@options.format_option()
@options.indexed_lake
def find(lake: str, text: str, k: int, output_format: str, **opening: Any) -> None:
    """Find tables by name, column or value.

    \b
    Example:
      tablekin find examples/lake tuition
    """
    show(tk.Lake(lake, **opening).find(text, k=k), output_format)


@command
@argument("lake", help="A folder of tables, an address, or a single file.")
@argument("table", required=False, help="Report on this table, not the lake.")
@options.file_option("-o", "--output", default="report.html", help="The file to write.")
@options.negative_flag("values", "Leave out all cell values.")
@_joins
@options.flag("--overwrite", help="Replace the file if it exists.")
@options.corrected_lake
def report(
    lake: str, table: str | None, output: Path, values: bool, joins: bool | None, overwrite: bool, **opening: Any
) -> None:
    """Write one HTML file with the pictures of a lake or a table.

    \b
    Examples:
      tablekin report examples/lake -o lake.html
      tablekin report examples/lake enrolment.csv -o enrolment.html --no-values
      tablekin report examples/university_report.csv -o file.html
    """
    from tablekin.exploring.reporting import report_file, report_path
    from tablekin.reading import places

    # Before the index is built, which may take long.
    report_path(output, overwrite)
    is_file = not places.is_lake(lake) and (places.is_remote(lake) or places.local_file(lake) or Path(lake).suffix)
    if table is None and is_file:
        written = report_file(lake, output, values=values, overwrite=overwrite, encoding=opening["encoding"])
    else:
        written = tk.Lake(lake, **opening).report(output, table, values=values, joins=joins, overwrite=overwrite)
    note(f"Wrote {written}.")
