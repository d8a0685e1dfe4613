"""The `advise` command."""

from typing import Any

from click import argument, command, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.output import show, show_text


@command
@argument("address", help="A postgresql:// address.")
@option("--budget", metavar="SECONDS", default=30.0, help="Stop sampling after this long.")
@option("--table", metavar="NAME", multiple=True, help="Look at this table only; may be repeated.")
@option("--per-table", metavar="N", default=10, help="The most statistics to advise for one table.")
@options.flag("--sql", help="Print a script for psql, with the evidence in comments.")
@options.folder_option("--model", help="Order the work with a model from `tablekin train correlations`.")
@options.format_option()
@options.idle_store
def advise(address: str, table: tuple[str, ...], sql: bool, output_format: str, **question: Any) -> None:
    """Print the CREATE STATISTICS statements that would mend PostgreSQL's row estimates. It changes nothing.

    \b
    Examples:
      tablekin advise postgresql://me@localhost/shop
      tablekin advise postgresql://me@localhost/shop --table orders --budget 10 --sql > statistics.sql
    """
    if sql and output_format != "table":
        raise tk.UsageError("--sql is a format of its own: leave out either it or --format.")
    advice = tk.advise(address, tables=list(table) or None, **question)
    if sql:
        show_text(advice.sql, advice.notes)
    else:
        show(advice, output_format)
