"""The commands `joins`, `keys` and `paths`."""

from typing import Any

from click import FloatRange, IntRange, argument, command, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.output import show, show_text

_verify = options.negative_flag("verify", "Answer from the index alone, with estimated figures.")


@command
@options.lake_argument
@argument("table", help=options.TABLE_HELP)
@option("--column", metavar="NAME", multiple=True, help="Join on this column. Repeat it for a key of two or three.")
@options.k_option(10, "How many joins to show.")
@_verify
@options.format_option()
@options.judged_lake
def joins(
    lake: str, table: str, column: tuple[str, ...], k: int, verify: bool, output_format: str, **opening: Any
) -> None:
    """Find the tables that join with a table, and what each join would do.

    \b
    Examples:
      tablekin joins examples/lake enrolment.csv
      tablekin joins examples/lake city_crime.csv --column town -k 3
    """
    show(tk.Lake(lake, **opening).joins(table, column or None, k, verify=verify), output_format)


@command
@options.lake_argument
@option("--threshold", type=FloatRange(0, 1), metavar="SCORE", default=0.5, help="The lowest score to show.")
@options.all_option
@options.format_option("mermaid", "dot")
@options.corrected_lake
def keys(lake: str, threshold: float, full: bool, output_format: str, **opening: Any) -> None:
    """List a lake's keys, and the columns that refer to them.

    \b
    Examples:
      tablekin keys examples/lake
      tablekin keys examples/lake --format mermaid
    """
    graph = tk.Lake(lake, **opening).keys(threshold=threshold)
    if output_format in options.FORMATS:
        show(graph, output_format, full)
    else:
        show_text(graph.to_dot() if output_format == "dot" else graph.to_mermaid(), graph.notes)


@command
@options.lake_argument
@argument("start", help=options.TABLE_HELP)
@argument("end", help="Another.")
@options.k_option(3, "How many paths to show.")
@option("--max-joins", type=IntRange(1, 3), metavar="N", default=3, help="The most joins in a path.")
@_verify
@options.format_option()
@options.corrected_lake
def paths(
    lake: str, start: str, end: str, k: int, max_joins: int, verify: bool, output_format: str, **opening: Any
) -> None:
    """Find the best ways from one table to another, through up to three joins.

    \b
    Example:
      tablekin paths examples/lake enrolment.csv city_safety.csv
    """
    show(tk.Lake(lake, **opening).paths(start, end, k, max_joins=max_joins, verify=verify), output_format)
