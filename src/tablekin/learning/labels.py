"""Labelled pairs of columns, from a CSV file or a corrections file."""

import csv
from collections.abc import Iterable
from pathlib import Path

from tablekin.errors import ReadError
from tablekin.index.domains import ColumnRef
from tablekin.reading.delimited import decode
from tablekin.reading.separators import find_separator
from tablekin.relations.algebra import parse_relation
from tablekin.relations.corrections import Corrections, Label

FIELDS = ("left_table", "left_column", "right_table", "right_column", "relation")


def _read_csv(path: Path) -> list[Label]:
    text = decode(path.read_bytes())
    records = csv.reader(text.splitlines(keepends=True), delimiter=find_separator(text) or ",")
    header = [name.strip().casefold() for name in next(records, [])]
    if missing := [field for field in FIELDS if field not in header]:
        raise ReadError(f"{path} needs the columns {', '.join(FIELDS)}, but has no {missing[0]}.")
    labels = []
    for record in filter(any, records):
        row = dict(zip(header, map(str.strip, record), strict=False))
        left_table, left_column, right_table, right_column, relation = (row.get(field, "") for field in FIELDS)
        left, right = ColumnRef(left_table, left_column), ColumnRef(right_table, right_column)
        labels.append(Label(left, right, parse_relation(relation, f"{path}, line {records.line_num}: ")))
    return labels


def read_labels(paths: Iterable[Path]) -> list[Label]:
    """A pair that is labelled twice, in either order, keeps its last label."""
    labels = {}
    for path in paths:
        if not path.is_file():
            raise ReadError(f"There is no file {str(path)!r}.")
        for label in Corrections.load(path).labels if path.suffix == ".toml" else _read_csv(path):
            labels[frozenset((label.left, label.right))] = label
    if not labels:
        raise ReadError("There are no labelled pairs.")
    return list(labels.values())
