"""Arguments and options that commands share."""

import csv
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

import click
from click import argument, option

Function = Callable[..., None]
Decorator = Callable[[Function], Function]
PATH = click.Path(path_type=Path)
FORMATS = ("table", "json", "csv")
TABLE_HELP = "A file, or the name of a table of the lake."

flag = partial(option, is_flag=True)
file_option = partial(option, type=PATH, metavar="FILE")
folder_option = partial(option, type=PATH, metavar="DIR")


def together(*decorators: Decorator) -> Decorator:
    return lambda function: reduce(lambda decorated, decorate: decorate(decorated), reversed(decorators), function)


def negative_flag(name: str, help: str) -> Decorator:
    """`--no-verify` gives the command `verify=False`."""
    return flag(f"--no-{name}", name, callback=lambda _context, _option, given: not given, help=help)


def k_option(default: int | None, help: str) -> Decorator:
    return option("-k", "--k", type=click.IntRange(min=1), metavar="N", default=default, help=help)


def format_option(*further: str) -> Decorator:
    choices = click.Choice([*FORMATS, *further])
    return option("--format", "output_format", type=choices, default="table", help="How to print the result.")


def _listed_names(_context: Any, _option: Any, columns: str | None) -> list[str] | None:
    """A name with a comma goes in double quotes."""
    if columns is None:
        return None
    lines = csv.reader(columns.splitlines(), skipinitialspace=True)
    return [name.strip() for line in lines for name in line if name.strip()]


def columns_option(help: str) -> Decorator:
    return option("--columns", metavar="NAMES", callback=_listed_names, help=help)


lake_argument = argument("lake", help="A folder of tables, or an s3:// or postgresql:// address.")
target_or_columns = together(
    argument("target", required=False, help=TABLE_HELP),
    columns_option("Column names, separated by commas, in place of TARGET."),
)
column_pair = together(
    argument("left_table", help=TABLE_HELP),
    argument("left_column", help="One of its columns."),
    argument("right_table", help="Another table, or the same."),
    argument("right_column", help="One of its columns."),
)
all_option = flag("--all", "full", help="Shorten nothing in the table format.")
# So that a script can pass the same options to every command.
idle_store = folder_option("--store", expose_value=False, help="Has no effect: this command uses no index.")

# These are named as the arguments of `Lake`, so a command passes them on as they come.
store = folder_option("--store", help="Keep the index here, not in your cache folder.")
refresh = negative_flag("refresh", "Use the index as it is, without looking for changes.")
encoding = option(
    "--encoding", metavar="NAME", help="The encoding of every text file, such as cp1250, if they are misread."
)
cluster = option(
    "--cluster", metavar="ADDRESS", help="Read the lake on this Dask scheduler's workers: tcp://HOST:PORT."
)
rules = option(
    "--rules",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="The rules that decide relations; paper is for comparison.",
)
model = folder_option("--model", help="Decide relations with a model from `tablekin train relations`.")
corrections = file_option("--corrections", help="Your own file of corrections.")
indexed_lake = together(store, refresh, encoding)
corrected_lake = together(indexed_lake, corrections)
judged_lake = together(indexed_lake, rules, model, corrections)
