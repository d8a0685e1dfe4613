"""Arguments and options that commands share."""

import csv
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


class Rules(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


LakeArgument = Annotated[
    str, Argument(metavar="LAKE", help="A folder of tables, or an s3:// or postgresql:// address.")
]
FormatOption = Annotated[Format, Option("--format", help="How to print the result.")]
StoreOption = Annotated[Path | None, Option(metavar="DIR", help="Keep the index here, not in your cache folder.")]
NoRefreshOption = Annotated[bool, Option("--no-refresh", help="Use the index as it is, without looking for changes.")]
AllOption = Annotated[bool, Option("--all", help="Shorten nothing in the table format.")]
EncodingOption = Annotated[
    str | None, Option(metavar="NAME", help="The encoding of every text file, such as cp1250, if they are misread.")
]
ClusterOption = Annotated[
    str | None, Option(metavar="ADDRESS", help="Read the lake on this Dask scheduler's workers: tcp://HOST:PORT.")
]
RulesOption = Annotated[Rules, Option(help="The rules that decide relations; paper is for comparison.")]
ModelOption = Annotated[
    Path | None, Option(metavar="DIR", help="Decide relations with a model from `tablekin train relations`.")
]
CorrectionsOption = Annotated[Path | None, Option(metavar="FILE", help="Your own file of corrections.")]
LeftTableArgument = Annotated[str, Argument(metavar="LEFT_TABLE", help="A file, or the name of a table of the lake.")]
LeftColumnArgument = Annotated[str, Argument(metavar="LEFT_COLUMN")]
RightTableArgument = Annotated[str, Argument(metavar="RIGHT_TABLE")]
RightColumnArgument = Annotated[str, Argument(metavar="RIGHT_COLUMN")]


def listed_names(columns: str) -> list[str]:
    """The names of `--columns`. One with a comma goes in double quotes."""
    lines = csv.reader(columns.splitlines(), skipinitialspace=True)
    return [name.strip() for line in lines for name in line if name.strip()]
