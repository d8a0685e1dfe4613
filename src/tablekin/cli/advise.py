"""The `advise` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tablekin as tk
from tablekin.cli.options import Format, FormatOption
from tablekin.cli.output import note, show


def advise(
    address: Annotated[str, Argument(metavar="ADDRESS", help="A postgresql:// address.")],
    budget: Annotated[float, Option(metavar="SECONDS", help="Stop sampling after this long.")] = 30.0,
    table: Annotated[list[str] | None, Option(metavar="NAME", help="Look at this table only; may be repeated.")] = None,
    per_table: Annotated[int, Option(metavar="N", help="The most statistics to advise for one table.")] = 10,
    sql: Annotated[bool, Option("--sql", help="Print a script for psql, with the evidence in comments.")] = False,
    model: Annotated[
        Path | None, Option(metavar="DIR", help="Order the work with a model from `tablekin train correlations`.")
    ] = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Print the CREATE STATISTICS statements that would mend PostgreSQL's row estimates. It changes nothing.

    \b
    Examples:
      tablekin advise postgresql://me@localhost/shop
      tablekin advise postgresql://me@localhost/shop --table orders --budget 10 --sql > statistics.sql
    """
    if sql and output_format is not Format.TABLE:
        raise tk.UsageError("--sql is a format of its own: leave out either it or --format.")
    advice = tk.advise(address, budget=budget, tables=table or None, model=model, per_table=per_table)
    if not sql:
        show(advice, output_format)
        return
    print(advice.sql, end="", flush=True)
    for message in advice.notes:
        note(message)
