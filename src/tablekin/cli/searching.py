"""The commands `index`, `domains`, `search`, `explain`, `match` and `relate`."""

from typing import Any

from click import argument, command

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.output import show


@command
@options.lake_argument
@options.flag("--rebuild", help="Read every file again.")
@options.all_option
@options.format_option()
@options.together(options.store, options.encoding, options.cluster)
def index(lake: str, rebuild: bool, full: bool, output_format: str, **opening: Any) -> None:
    """Bring a lake's index up to date, and report on its files.

    \b
    Examples:
      tablekin index examples/lake
      tablekin index examples/lake --format csv
    """
    show(tk.Lake(lake, **opening).index(rebuild=rebuild), output_format, full)


@command
@options.lake_argument
@options.all_option
@options.format_option()
@options.indexed_lake
def domains(lake: str, full: bool, output_format: str, **opening: Any) -> None:
    """List the sets of values that several columns draw from.

    \b
    Example:
      tablekin domains examples/lake
    """
    show(tk.Lake(lake, **opening).domains(), output_format, full)


@command
@options.lake_argument
@options.target_or_columns
@options.k_option(10, "How many tables to show.")
@options.all_option
@options.format_option()
@options.judged_lake
def search(
    lake: str, target: str | None, columns: list[str] | None, k: int, full: bool, output_format: str, **opening: Any
) -> None:
    """Find the tables that can fill a target, and explain each column.

    \b
    Examples:
      tablekin search examples/lake examples/university_report.csv
      tablekin search examples/lake city_safety.csv -k 3
      tablekin search examples/lake --columns "university, tuition, city"
    """
    if (target is None) == (columns is None):
        raise tk.UsageError("Give either a TARGET or --columns, as in: tablekin search LAKE report.csv")
    show(tk.Lake(lake, **opening).search(target if columns is None else columns, k), output_format, full)


@command
@options.lake_argument
@options.column_pair
@options.format_option()
@options.judged_lake
def explain(
    lake: str,
    left_table: str,
    left_column: str,
    right_table: str,
    right_column: str,
    output_format: str,
    **opening: Any,
) -> None:
    """Say how one column relates to another, step by step.

    \b
    Example:
      tablekin explain examples/lake examples/university_report.csv Ranking regional_rankings.csv "Regional Rank"
    """
    show(tk.Lake(lake, **opening).explain((left_table, left_column), (right_table, right_column)), output_format)


@command
@argument("left", help="A file.")
@argument("right", help="The file in which to look for its columns.")
@options.k_option(1, "How many candidates to show for each left column.")
@options.format_option()
@options.together(options.idle_store, options.encoding, options.rules, options.model, options.corrections)
def match(output_format: str, **question: Any) -> None:
    """Match the columns of two files. It needs no index.

    \b
    Example:
      tablekin match examples/university_report.csv examples/lake/university_rankings.csv
    """
    show(tk.match(**question), output_format)


@command
@argument("left", help="A column name.")
@argument("right", help="Another.")
@options.format_option()
@options.together(options.idle_store, options.rules, options.corrections)
def relate(output_format: str, **question: Any) -> None:
    """Say how two column names relate, from the names alone.

    \b
    Example:
      tablekin relate "annual tuition fee" fee
    """
    show(tk.relate(**question), output_format)
