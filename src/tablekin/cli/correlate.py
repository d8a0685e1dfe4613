"""The `correlate` command."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tablekin as tk
from tablekin.cli.options import (
    AllOption,
    ClusterOption,
    EncodingOption,
    Format,
    FormatOption,
    NoRefreshOption,
    StoreOption,
    listed_names,
)
from tablekin.cli.output import note, show

USUAL_THRESHOLD, USUAL_ROWS = 0.5, 10


def correlate(
    data: Annotated[
        str | None, Argument(metavar="DATA", help="A file, or a folder, bucket or database of tables.")
    ] = None,
    method: Annotated[
        str, Option(metavar="NAME", help="pearson, spearman, theil, eta, or auto to pick by the columns' kinds.")
    ] = "auto",
    threshold: Annotated[
        float | None,
        Option(metavar="0..1", help="The least strength to keep, 0.5 unless given; 0 keeps every pair."),
    ] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="Rank this column against the rest.")] = None,
    lake: Annotated[
        str | None,
        Option("--lake", metavar="LAKE", help="Join the table DATA to this lake's, and correlate with them."),
    ] = None,
    key: Annotated[
        list[str] | None, Option(metavar="NAME", help="With --lake: the column to join on; twice for a key of two.")
    ] = None,
    aggregate: Annotated[
        str | None, Option(metavar="NAME", help="With --lake: mean, median, sum, min or max of a repeated key's rows.")
    ] = None,
    k: Annotated[
        int | None, Option("-k", "--k", min=1, help="With --lake: how many columns to show, 10 unless given.")
    ] = None,
    max_tables: Annotated[int | None, Option(metavar="N", help="With --lake: read at most N tables in full.")] = None,
    matrix: Annotated[bool, Option("--matrix", help="Print the value of every pair of one table as a square.")] = False,
    budget: Annotated[
        float | None, Option(metavar="SECONDS", help="Answer within this time, the likeliest pairs first.")
    ] = None,
    max_pairs: Annotated[int | None, Option(metavar="N", help="Measure only the N likeliest pairs.")] = None,
    names_only: Annotated[
        bool,
        Option("--names-only", help="Predict from the names, reading no rows; the threshold is the least probability."),
    ] = False,
    columns: Annotated[
        str | None, Option(metavar="NAMES", help="With --names-only: names separated by commas, in place of DATA.")
    ] = None,
    dialect: Annotated[
        str | None,
        Option(metavar="NAME", help="With --names-only: the dialect of a .sql file of CREATE TABLE statements."),
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="DIR", help="Judge names with a model from `tablekin train correlations`.")
    ] = None,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    no_refresh: NoRefreshOption = False,
    encoding: EncodingOption = None,
    cluster: ClusterOption = None,
) -> None:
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
    measuring = {"--budget": budget, "--max-pairs": max_pairs, "--matrix": matrix or None}
    if lake is not None:
        naming = {"--names-only": names_only or None, "--columns": columns, "--dialect": dialect, "--model": model}
        _refuse(measuring | naming, "does not go with --lake")
        if data is None:
            raise tk.UsageError("--lake needs DATA: a file, or the name of a table of the lake.")
        joined = tk.Lake(lake, store, refresh=not no_refresh, encoding=encoding, cluster=cluster).correlate(
            data,
            column,
            k or USUAL_ROWS,
            method=method,
            threshold=USUAL_THRESHOLD if threshold is None else threshold,
            key=key,
            aggregate=aggregate or "mean",
            max_tables=max_tables,
        )
        show(joined, output_format, full)
        return
    _refuse({"--key": key, "--aggregate": aggregate, "-k": k, "--max-tables": max_tables}, "needs --lake")
    if names_only:
        _refuse(measuring | {"--cluster": cluster}, "does not go with --names-only")
        given, method = _names_or_data(columns, data), "pearson" if method == "auto" else method
        predicted = tk.predict(
            given, method, threshold=threshold or 0, column=column, model=model, dialect=dialect, encoding=encoding
        )
        show(predicted, output_format, full)
        return
    _refuse({"--columns": columns, "--dialect": dialect}, "needs --names-only")
    if data is None:
        raise tk.UsageError("Give DATA: a file, or a folder, bucket or database of tables.")
    threshold = USUAL_THRESHOLD if threshold is None else threshold
    found = tk.correlate(
        data, method, threshold, column, budget, max_pairs=max_pairs, model=model, encoding=encoding, cluster=cluster
    )
    if matrix:
        _show_matrix(found, output_format)
    else:
        show(found, output_format, full)


def _refuse(options: Mapping[str, object], relation: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise tk.UsageError(f"{name} {relation}.")


def _names_or_data(columns: str | None, data: str | None) -> list[str] | str:
    if columns is not None and data is None:
        return listed_names(columns)
    if columns is None and data is not None:
        return data
    raise tk.UsageError("--names-only takes either DATA or --columns.")


def _show_matrix(found: "tk.Correlations", output_format: Format) -> None:
    from tablekin.views import matrices

    if not found.tables and not found.complete:
        raise tk.UsageError("The budget ran out before there was a matrix to show. Give a larger one.")
    if len(found.tables) != 1:
        raise tk.UsageError("--matrix is for one table: give a file, not a folder.")
    render = {Format.TABLE: matrices.to_text, Format.JSON: matrices.to_json, Format.CSV: matrices.to_csv}
    matrix = found.matrix()
    print(render[output_format](matrix), flush=True)
    for message in found.notes[1:] if matrix.width > 1 else ["There is no pair of columns to measure."]:
        note(message)
