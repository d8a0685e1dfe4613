"""Read delimited text."""

import csv
import io
from pathlib import Path

import charset_normalizer
import polars as pl

from tablekin.errors import ReadError
from tablekin.reading.separators import find_separator, first_records
from tablekin.reading.table import RawTable, unique_names

_NO_SEPARATOR = "\x1f"


def decode(data: bytes) -> str:
    # The first encoding that fits is right. Judging how tidy the text looks misreads real UTF-8, so the
    # other arguments turn that off.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    return str(
        charset_normalizer.from_bytes(
            data, cp_isolation=encodings, threshold=9, steps=1, chunk_size=1, preemptive_behaviour=False
        ).best()
    )


def _grid(text: str, separator: str) -> pl.DataFrame:
    """Every record as a row of text, as wide as the widest."""
    width = max(map(len, first_records(text, separator)), default=1)
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    try:
        return pl.read_csv(
            text.encode(), has_header=False, separator=separator, schema=schema, missing_columns="insert"
        )
    except pl.exceptions.PolarsError:
        # polars refuses stray quotes and overlong rows, which spreadsheets and the csv module accept.
        records = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        width = max(map(len, records))
        padded = [record + [""] * (width - len(record)) for record in records]
        return pl.DataFrame(padded, schema=dict.fromkeys(map(str, range(width)), pl.String), orient="row")


def read_delimited(path: Path, name: str) -> RawTable:
    text = decode(path.read_bytes())
    if "\0" in text[:4096]:
        raise ReadError("it holds binary data, not delimited text")
    if "\n" not in text[:-1]:
        text = text.replace("\r", "\n")
    if not text or text.isspace():
        raise ReadError("it is empty")
    grid = _grid(text.lstrip("\r\n"), find_separator(text) or _NO_SEPARATOR)
    body = grid.slice(1)
    body.columns = unique_names(grid.row(0))
    if all(column.has_nulls() for column in body):
        body = body.filter(~pl.all_horizontal(pl.all().is_null()))
    return RawTable(name, body)
