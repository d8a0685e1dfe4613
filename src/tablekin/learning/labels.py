"""Labelled pairs of columns, from a table or a corrections file."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from tablekin.errors import ReadError
from tablekin.index.domains import ColumnRef
from tablekin.reading.inputs import open_input
from tablekin.relations.algebra import parse_relation
from tablekin.relations.corrections import Corrections, Label

FIELDS = ("left_table", "left_column", "right_table", "right_column", "relation")


def read_fields(path: Path, fields: Sequence[str]) -> list[list[str]]:
    raw = open_input(path)
    headers = {name.casefold(): name for name in raw.head.columns}
    if missing := [field for field in fields if field not in headers]:
        raise ReadError(f"{path} needs the columns {', '.join(fields)}, but has no {missing[0]}.")
    # As written, and not as typed values: a column may be called 2019 or NA.
    cells = pl.concat(raw.pieces()).select(pl.col(headers[field]).cast(pl.String).fill_null("") for field in fields)
    return [[cell.strip() for cell in row] for row in cells.rows()]


def _read_table(path: Path) -> list[Label]:
    return [
        Label(ColumnRef(*row[:2]), ColumnRef(*row[2:4]), parse_relation(row[4], f"{path}, row {number}: "))
        for number, row in enumerate(read_fields(path, FIELDS), 1)
    ]


def read_labels(paths: Iterable[Path]) -> list[Label]:
    """A pair that is labelled twice, in either order, keeps its last label."""
    labels = {}
    for path in paths:
        if not path.is_file():
            raise ReadError(f"There is no file {str(path)!r}.")
        for label in Corrections.load(path).labels if path.suffix == ".toml" else _read_table(path):
            labels[frozenset((label.left, label.right))] = label
    if not labels:
        raise ReadError("There are no labelled pairs.")
    return list(labels.values())
