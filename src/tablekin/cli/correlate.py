"""The `correlate` command."""

from collections.abc import Mapping
from typing import Any

from click import argument, command, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.output import show, show_text

# The options that only some of the three ways to correlate take, named as the arguments of their calls.
_ACROSS = ("key", "aggregate", "k", "max_tables")
_MEASURING = ("budget", "max_pairs", "matrix")
_NAMING = ("columns", "dialect")


@command
@argument("data", required=False, help="A file, or a folder, bucket or database of tables.")
@option(
    "--method",
    metavar="NAME",
    default="auto",
    help="pearson, spearman, theil, eta, or auto to pick by the columns' kinds.",
)
@option(
    "--threshold", type=float, metavar="0..1", help="The least strength to keep, 0.5 unless given; 0 keeps every pair."
)
@option("--column", metavar="NAME", help="Rank this column against the rest.")
@option("--lake", metavar="LAKE", help="Join the table DATA to this lake's, and correlate with them.")
@option("--key", metavar="NAME", multiple=True, help="With --lake: the column to join on; twice for a key of two.")
@option("--aggregate", metavar="NAME", help="With --lake: mean, median, sum, min or max of a repeated key's rows.")
@options.k_option(None, "With --lake: how many columns to show, 10 unless given.")
@option("--max-tables", type=int, metavar="N", help="With --lake: read at most N tables in full.")
@options.flag("--matrix", help="Print the value of every pair of one table as a square.")
@option("--budget", type=float, metavar="SECONDS", help="Answer within this time, the likeliest pairs first.")
@option("--max-pairs", type=int, metavar="N", help="Measure only the N likeliest pairs.")
@options.flag("--names-only", help="Predict from the names, reading no rows; the threshold is the least probability.")
@options.columns_option("With --names-only: names separated by commas, in place of DATA.")
@option("--dialect", metavar="NAME", help="With --names-only: the dialect of a .sql file of CREATE TABLE statements.")
@options.folder_option("--model", help="Judge names with a model from `tablekin train correlations`.")
@options.all_option
@options.format_option()
@options.together(options.corrected_lake, options.cluster)
def correlate(data: str | None, lake: str | None, refresh: bool, full: bool, output_format: str, **rest: Any) -> None:
    """Find the columns that move together, in a file, in each table of a lake, or across joins.

    \b
    Examples:
      tablekin correlate examples/lake/city_crime.csv
      tablekin correlate examples/lake --method spearman --threshold 0.8
      tablekin correlate examples/lake/city_safety.csv --column Rank --threshold 0
      tablekin correlate examples/lake --budget 10
      tablekin correlate city_safety.csv --lake examples/lake --column "Safety Index"
      tablekin correlate --names-only --columns "maker, model, price, price with tax"
    """
    # What is not given is left to the default of the call.
    given = {name: value for name, value in rest.items() if value not in (None, ()) and value is not False}
    if lake is not None:
        show(_across(data, lake, refresh, given), output_format, full)
        return
    _refuse(given, (*_ACROSS, "corrections"), "needs --lake")
    if "names_only" in given:
        show(_predicted(data, given), output_format, full)
    elif "matrix" in given:
        _show_matrix(_measured(data, given), output_format)
    else:
        show(_measured(data, given), output_format, full)


def _refuse(given: Mapping[str, Any], names: tuple[str, ...], relation: str) -> None:
    for name in names:
        if name in given:
            raise tk.UsageError(f"{'-k' if name == 'k' else '--' + name.replace('_', '-')} {relation}.")


def _among(given: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: given[name] for name in names if name in given}


def _across(data: str | None, lake: str, refresh: bool, given: Mapping[str, Any]) -> "tk.Results[Any]":
    _refuse(given, (*_MEASURING, "names_only", *_NAMING, "model"), "does not go with --lake")
    if data is None:
        raise tk.UsageError("--lake needs DATA: a file, or the name of a table of the lake.")
    opened = tk.Lake(lake, refresh=refresh, **_among(given, "store", "encoding", "corrections", "cluster"))
    return opened.correlate(data, **_among(given, "column", "method", "threshold", *_ACROSS))


def _predicted(data: str | None, given: Mapping[str, Any]) -> "tk.Results[Any]":
    _refuse(given, (*_MEASURING, "cluster"), "does not go with --names-only")
    if (data is None) != ("columns" in given):
        raise tk.UsageError("--names-only takes either DATA or --columns.")
    method = "pearson" if given["method"] == "auto" else given["method"]
    question = _among(given, "threshold", "column", "model", "dialect", "encoding")
    return tk.predict(given.get("columns", data), method, **question)


def _measured(data: str | None, given: Mapping[str, Any]) -> "tk.Correlations":
    _refuse(given, _NAMING, "needs --names-only")
    if data is None:
        raise tk.UsageError("Give DATA: a file, or a folder, bucket or database of tables.")
    names = "method", "threshold", "column", "budget", "max_pairs", "model", "encoding", "cluster"
    return tk.correlate(data, **_among(given, *names))


def _show_matrix(found: "tk.Correlations", output_format: str) -> None:
    from tablekin.views import matrices

    if not found.tables and not found.complete:
        raise tk.UsageError("The budget ran out before there was a matrix to show. Give a larger one.")
    if len(found.tables) != 1:
        raise tk.UsageError("--matrix is for one table: give a file, not a folder.")
    render = {"table": matrices.to_text, "json": matrices.to_json, "csv": matrices.to_csv}
    matrix = found.matrix()
    notes = found.notes[1:] if matrix.width > 1 else ["There is no pair of columns to measure."]
    show_text(render[output_format](matrix), notes)
