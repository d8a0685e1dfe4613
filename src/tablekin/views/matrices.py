"""A square matrix of correlations as text, JSON or CSV."""

import json

import polars as pl

from tablekin.views import records, text
from tablekin.views.correlations import decimal
from tablekin.views.summary import Section


def to_text(matrix: pl.DataFrame) -> str:
    """Columns are numbered, since their names would make the table too wide to read."""
    header = ("", *(f"{number:>6}" for number in range(1, matrix.width + 1)))
    rows = tuple(
        (f"{number}. {name}", *map(decimal, values))
        for number, (name, values) in enumerate(zip(matrix.columns, matrix.iter_rows(), strict=True), 1)
    )
    return text.render([Section(header=header, rows=rows, folds=True)])


def to_json(matrix: pl.DataFrame) -> str:
    return json.dumps(dict(zip(matrix.columns, matrix.to_dicts(), strict=True)), indent=2, allow_nan=False)


def to_csv(matrix: pl.DataFrame) -> str:
    names = [text.printable(name) for name in matrix.columns]
    rows = ([name, *values] for name, values in zip(names, matrix.iter_rows(), strict=True))
    return "".join(map(records.csv_line, [["", *names], *rows])).rstrip("\n")
