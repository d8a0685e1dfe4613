"""The `tablekin` command."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

import tablekin as tk
from tablekin.cli import assembling, joining, learning, reporting, serving
from tablekin.cli import corrections as correcting
from tablekin.cli.advise import advise
from tablekin.cli.correlate import correlate
from tablekin.cli.options import (
    AllOption,
    ClusterOption,
    CorrectionsOption,
    EncodingOption,
    Format,
    FormatOption,
    LakeArgument,
    LeftColumnArgument,
    LeftTableArgument,
    ModelOption,
    NoRefreshOption,
    RightColumnArgument,
    RightTableArgument,
    Rules,
    RulesOption,
    StoreOption,
    listed_names,
)
from tablekin.cli.output import note, show
from tablekin.errors import without_secrets


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """The parser quotes a misplaced argument in its complaint, and that may be an address with a password."""
        try:
            return super().invoke(ctx)
        except Exception as error:
            if hasattr(error, "message"):
                error.message = without_secrets(str(error.message))
            raise


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tablekin {tk.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find out how the columns in your data lake are related, and why.

    \b
    Example:
      tablekin search examples/lake examples/university_report.csv
    """


@app.command()
def index(
    lake: LakeArgument,
    rebuild: Annotated[bool, Option("--rebuild", help="Read every file again.")] = False,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    encoding: EncodingOption = None,
    cluster: ClusterOption = None,
) -> None:
    """Bring a lake's index up to date, and report on its files.

    \b
    Examples:
      tablekin index examples/lake
      tablekin index examples/lake --format csv
    """
    show(tk.Lake(lake, store, encoding=encoding, cluster=cluster).index(rebuild=rebuild), output_format, full)


@app.command()
def search(
    lake: LakeArgument,
    target: Annotated[
        str | None, Argument(metavar="[TARGET]", help="A file, or the name of a table of the lake.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="NAMES", help="Column names, separated by commas, in place of TARGET.")
    ] = None,
    k: Annotated[int, Option("-k", "--k", min=1, help="How many tables to show.")] = 10,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    rules: RulesOption = Rules.DEFAULT,
    model: ModelOption = None,
    corrections: CorrectionsOption = None,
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
    wanted = target if columns is None else listed_names(columns)
    opened = tk.Lake(
        lake, store, refresh=not no_refresh, encoding=encoding, rules=rules.value, model=model, corrections=corrections
    )
    show(opened.search(wanted, k), output_format, full)


@app.command()
def explain(
    lake: LakeArgument,
    left_table: LeftTableArgument,
    left_column: LeftColumnArgument,
    right_table: RightTableArgument,
    right_column: RightColumnArgument,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    rules: RulesOption = Rules.DEFAULT,
    model: ModelOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Say how one column relates to another, step by step.

    \b
    Example:
      tablekin explain examples/lake examples/university_report.csv Ranking regional_rankings.csv "Regional Rank"
    """
    opened = tk.Lake(
        lake, store, refresh=not no_refresh, encoding=encoding, rules=rules.value, model=model, corrections=corrections
    )
    show(opened.explain((left_table, left_column), (right_table, right_column)), output_format)


@app.command()
def relate(
    left: Annotated[str, Argument(metavar="LEFT", help="A column name.")],
    right: Annotated[str, Argument(metavar="RIGHT", help="Another.")],
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    rules: RulesOption = Rules.DEFAULT,
    corrections: CorrectionsOption = None,
) -> None:
    """Say how two column names relate, from the names alone.

    \b
    Example:
      tablekin relate "annual tuition fee" fee
    """
    show(tk.relate(left, right, rules=rules.value, corrections=corrections), output_format)


@app.command()
def match(
    left: Annotated[str, Argument(metavar="LEFT", help="A file.")],
    right: Annotated[str, Argument(metavar="RIGHT", help="The file in which to look for its columns.")],
    k: Annotated[int, Option("-k", "--k", min=1, help="How many candidates to show for each left column.")] = 1,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    encoding: EncodingOption = None,
    rules: RulesOption = Rules.DEFAULT,
    model: ModelOption = None,
    corrections: CorrectionsOption = None,
) -> None:
    """Match the columns of two files. It needs no index.

    \b
    Example:
      tablekin match examples/university_report.csv examples/lake/university_rankings.csv
    """
    show(
        tk.match(left, right, k, rules=rules.value, model=model, corrections=corrections, encoding=encoding),
        output_format,
    )


@app.command()
def domains(
    lake: LakeArgument,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
) -> None:
    """List the sets of values that several columns draw from.

    \b
    Example:
      tablekin domains examples/lake
    """
    show(tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding).domains(), output_format, full)


app.add_typer(joining.commands)
app.add_typer(assembling.commands)
app.command()(correlate)
app.command()(advise)
app.add_typer(serving.commands)
app.add_typer(reporting.commands)
app.command()(correcting.correct)
app.add_typer(correcting.teach, name="teach")
app.add_typer(learning.train, name="train")
app.add_typer(learning.evaluate, name="evaluate")


def main() -> None:
    # A command makes many objects and few cycles, so the usual collections take time and free little.
    gc.set_threshold(100_000)
    # Work is shared out in tasks, and the threads of BLAS would only spin from the moment that it is loaded.
    if "numpy" not in sys.modules:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows would otherwise refuse the relation symbols.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="tablekin")
    except tk.TablekinError as error:
        note(f"Error: {error}")
        sys.exit(2 if isinstance(error, tk.UsageError) else 1)
    finally:
        # The process is ending, so a last search of all modules for garbage is wasted.
        atexit.register(gc.freeze)
