"""The `correlate` command."""

from typing import Annotated

from typer import Argument, Option

import tablekin as tk
from tablekin.cli.options import AllOption, EncodingOption, Format, FormatOption, StoreOption
from tablekin.cli.output import note, show


def correlate(
    data: Annotated[str, Argument(metavar="DATA", help="A file, or a folder, bucket or database of tables.")],
    method: Annotated[
        str, Option(metavar="NAME", help="pearson, spearman, theil, eta, or auto to pick by the columns' kinds.")
    ] = "auto",
    threshold: Annotated[float, Option(metavar="0..1", help="The least strength to keep; 0 keeps every pair.")] = 0.5,
    column: Annotated[str | None, Option(metavar="NAME", help="Rank this column against the rest.")] = None,
    matrix: Annotated[bool, Option("--matrix", help="Print the value of every pair of one table as a square.")] = False,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Find the columns that move together, in a file or in each table of a lake. It needs no index.

    \b
    Examples:
      tablekin correlate examples/lake/city_crime.csv
      tablekin correlate examples/lake --method spearman --threshold 0.8
      tablekin correlate examples/lake/city_safety.csv --column Rank --threshold 0
    """
    found = tk.correlate(data, method, threshold, column, encoding=encoding)
    if matrix:
        _show_matrix(found, output_format)
    else:
        show(found, output_format, full)


def _show_matrix(found: "tk.Correlations", output_format: Format) -> None:
    from tablekin.views import matrices

    if len(found.tables) != 1:
        raise tk.UsageError("--matrix is for one table: give a file, not a folder.")
    render = {Format.TABLE: matrices.to_text, Format.JSON: matrices.to_json, Format.CSV: matrices.to_csv}
    matrix = found.matrix()
    print(render[output_format](matrix), flush=True)
    for message in found.notes[1:] if matrix.width > 1 else ["There is no pair of columns to measure."]:
        note(message)
