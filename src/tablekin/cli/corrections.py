"""The `correct` and `teach` commands."""

from typing import Any

from click import argument, command, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.groups import Commands
from tablekin.cli.output import note, show

teach = Commands("teach", help="Add your own synonyms and abbreviations.")


@command
@options.lake_argument
@options.column_pair
@option("--as", "relation", metavar="RELATION", help="The right relation, such as narrower.")
@options.flag("--reject", help="The columns are independent.")
@options.format_option()
@options.corrected_lake
def correct(
    lake: str,
    left_table: str,
    left_column: str,
    right_table: str,
    right_column: str,
    relation: str | None,
    reject: bool,
    output_format: str,
    **opening: Any,
) -> None:
    """Confirm, relabel or reject the relation of two columns.

    With neither --as nor --reject, the inferred relation is confirmed.

    \b
    Examples:
      tablekin correct examples/lake city_crime.csv town city_safety.csv City
      tablekin correct examples/lake 2026/tuition.csv housing_cost cost_of_living.parquet avg_rent --as alternative
    """
    if reject and relation:
        raise tk.UsageError("Give either --as or --reject.")
    opened = tk.Lake(lake, **opening)
    pair, relation = ((left_table, left_column), (right_table, right_column)), "independent" if reject else relation
    show(opened.confirm(*pair) if relation is None else opened.correct(*pair, relation), output_format)
    note(f"Saved in {opened.corrections}.")


def _teach(lake: "tk.Lake", left: str, right: str, output_format: str) -> None:
    show(tk.relate(left, right, corrections=lake.corrections), output_format)
    note(f"Saved in {lake.corrections}.")


@teach.command
@options.lake_argument
@argument("words", nargs=-1, required=True, help="Two or more words or phrases.")
@options.format_option()
@options.together(options.idle_store, options.corrections)
def synonyms(lake: str, words: tuple[str, ...], output_format: str, **opening: Any) -> None:
    """Record that some words mean the same in a lake's column names.

    \b
    Example:
      tablekin teach synonyms examples/lake university campus
    """
    opened = tk.Lake(lake, **opening)
    opened.add_synonyms(*words)
    _teach(opened, words[0], words[1], output_format)


@teach.command
@options.lake_argument
@argument("short", help="The abbreviation.")
@argument("long", help="What it stands for.")
@options.format_option()
@options.together(options.idle_store, options.corrections)
def abbreviation(lake: str, short: str, long: str, output_format: str, **opening: Any) -> None:
    """Record what an abbreviation stands for in a lake's column names.

    \b
    Example:
      tablekin teach abbreviation examples/lake coli "cost of living index"
    """
    opened = tk.Lake(lake, **opening)
    opened.add_abbreviation(short, long)
    _teach(opened, short, long, output_format)
