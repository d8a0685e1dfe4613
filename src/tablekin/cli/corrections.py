"""The `correct` and `teach` commands."""

from typing import Annotated

from typer import Argument, Option, Typer

import tablekin as tk
from tablekin.cli.options import (
    CorrectionsOption,
    EncodingOption,
    Format,
    FormatOption,
    LakeArgument,
    LeftColumnArgument,
    LeftTableArgument,
    NoRefreshOption,
    RightColumnArgument,
    RightTableArgument,
    StoreOption,
)
from tablekin.cli.output import note, show

teach = Typer(no_args_is_help=True, rich_markup_mode=None, help="Add your own synonyms and abbreviations.")


def correct(
    lake: LakeArgument,
    left_table: LeftTableArgument,
    left_column: LeftColumnArgument,
    right_table: RightTableArgument,
    right_column: RightColumnArgument,
    relation: Annotated[
        str | None, Option("--as", metavar="RELATION", help="The right relation, such as narrower.")
    ] = None,
    reject: Annotated[bool, Option("--reject", help="The columns are independent.")] = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    corrections: CorrectionsOption = None,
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
    opened = tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding, corrections=corrections)
    pair, relation = ((left_table, left_column), (right_table, right_column)), "independent" if reject else relation
    show(opened.confirm(*pair) if relation is None else opened.correct(*pair, relation), output_format)
    note(f"Saved in {opened.corrections}.")


def _teach(lake: "tk.Lake", left: str, right: str, output_format: Format) -> None:
    show(tk.relate(left, right, corrections=lake.corrections), output_format)
    note(f"Saved in {lake.corrections}.")


@teach.command()
def synonyms(
    lake: LakeArgument,
    words: Annotated[list[str], Argument(metavar="WORDS...", help="Two or more words or phrases.")],
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Record that some words mean the same in a lake's column names.

    \b
    Example:
      tablekin teach synonyms examples/lake university campus
    """
    opened = tk.Lake(lake, store, corrections=corrections)
    opened.add_synonyms(*words)
    _teach(opened, words[0], words[1], output_format)


@teach.command()
def abbreviation(
    lake: LakeArgument,
    short: Annotated[str, Argument(metavar="SHORT")],
    long: Annotated[str, Argument(metavar="LONG")],
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Record what an abbreviation stands for in a lake's column names.

    \b
    Example:
      tablekin teach abbreviation examples/lake coli "cost of living index"
    """
    opened = tk.Lake(lake, store, corrections=corrections)
    opened.add_abbreviation(short, long)
    _teach(opened, short, long, output_format)
