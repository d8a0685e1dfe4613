"""The commands `joins`, `keys` and `paths`."""

from enum import StrEnum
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
)
from tablekin.cli.output import note, show

commands = Typer(rich_markup_mode=None)
_TABLE_HELP = "A file, or the name of a table of the lake."
NoVerifyOption = Annotated[bool, Option("--no-verify", help="Answer from the index alone, with estimated figures.")]


class GraphFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MERMAID = "mermaid"
    DOT = "dot"


@commands.command()
def joins(
    lake: LakeArgument,
    table: Annotated[str, Argument(metavar="TABLE", help=_TABLE_HELP)],
    column: Annotated[
        list[str] | None, Option(metavar="NAME", help="Join on this column. Repeat it for a key of two or three.")
    ] = None,
    k: Annotated[int, Option("-k", "--k", min=1, help="How many joins to show.")] = 10,
    no_verify: NoVerifyOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    rules: RulesOption = Rules.DEFAULT,
    model: ModelOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Find the tables that join with a table, and what each join would do.

    \b
    Examples:
      tablekin joins examples/lake enrolment.csv
      tablekin joins examples/lake city_crime.csv --column town -k 3
    """
    opened = tk.Lake(
        lake, store, refresh=not no_refresh, encoding=encoding, rules=rules.value, model=model, corrections=corrections
    )
    show(opened.joins(table, column or None, k, verify=not no_verify), output_format)


@commands.command()
def keys(
    lake: LakeArgument,
    threshold: Annotated[float, Option(min=0, max=1, help="The lowest score to show.")] = 0.5,
    full: AllOption = False,
    output_format: Annotated[GraphFormat, Option("--format", help="How to print the result.")] = GraphFormat.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """List a lake's keys, and the columns that refer to them.

    \b
    Examples:
      tablekin keys examples/lake
      tablekin keys examples/lake --format mermaid
    """
    opened = tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding, corrections=corrections)
    graph = opened.keys(threshold=threshold)
    if output_format in (GraphFormat.MERMAID, GraphFormat.DOT):
        print(graph.to_dot() if output_format is GraphFormat.DOT else graph.to_mermaid(), flush=True)
        for message in graph.notes:
            note(message)
    else:
        show(graph, Format(output_format), full)


@commands.command()
def paths(
    lake: LakeArgument,
    start: Annotated[str, Argument(metavar="START", help=_TABLE_HELP)],
    end: Annotated[str, Argument(metavar="END", help="Another.")],
    k: Annotated[int, Option("-k", "--k", min=1, help="How many paths to show.")] = 3,
    max_joins: Annotated[int, Option(min=1, max=3, help="The most joins in a path.")] = 3,
    no_verify: NoVerifyOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Find the best ways from one table to another, through up to three joins.

    \b
    Example:
      tablekin paths examples/lake enrolment.csv city_safety.csv
    """
    opened = tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding, corrections=corrections)
    show(opened.paths(start, end, k, max_joins=max_joins, verify=not no_verify), output_format)
