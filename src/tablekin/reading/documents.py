"""Read JSON and JSON Lines. Nested fields become columns named by their path, and lists stay in one cell."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tablekin.errors import ReadError
from tablekin.reading import limits
from tablekin.reading.grids import NoTableError, table_in
from tablekin.reading.separators import SAMPLE_RECORDS
from tablekin.reading.table import Options, RawTable, unique_names
from tablekin.reading.text import Text
from tablekin.reading.wording import quoted

# A field's path stays a tuple until the end, since `{"a.b": 1}` and `{"a": {"b": 2}}` are different columns.
Field = tuple[str, ...]
Record = dict[Field, str | None]
_NUMBERS_ARE_PLAIN = Options(decimal=".")


def _spelled(value: Any) -> str | None:
    if value is None:
        return None
    if type(value) in (int, float):
        return repr(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # An escape can spell half of a surrogate pair, which no text can hold.
    return text if text.isascii() else text.encode(errors="replace").decode()


def _flatten(value: Any, path: Field, record: Record) -> Record:
    if isinstance(value, dict):
        limits.check_depth(len(path) + 1)
        for key, item in value.items():
            _flatten(item, (*path, key), record)
    else:
        record[path or ("value",)] = _spelled(value)
    return record


def _fields(records: Iterable[Record]) -> list[Field]:
    """In the order first seen. A null in place of an object is no column of its own."""
    has_value: dict[Field, bool] = {}
    for record in records:
        for field, value in record.items():
            has_value[field] = value is not None or has_value.get(field, False)
        limits.check(len(has_value), limits.COLUMNS, "columns")
    parents = {field[:depth] for field in has_value for depth in range(1, len(field))}
    fields = [field for field, valued in has_value.items() if valued or field not in parents]
    if not fields:
        raise NoTableError("it holds no JSON records")
    return fields


def _frame(records: Sequence[Record], fields: Sequence[Field]) -> pl.DataFrame:
    limits.check_grid(len(records), len(fields))
    names = unique_names([_spelled(".".join(field)) for field in fields])
    cells = ([record.get(field) for record in records] for field in fields)
    return pl.DataFrame([pl.Series(name, column, pl.String) for name, column in zip(names, cells, strict=True)])


def read_json_lines(path: Path, options: Options) -> RawTable:
    text = Text(path, options.encoding)
    broken: set[int] = set()

    def batches() -> Iterator[list[Record]]:
        number = 0
        for piece in text:
            records = []
            for line in piece.removesuffix("\n").split("\n"):
                number += 1
                try:
                    records.append(_flatten(json.loads(line), (), {}))
                except ValueError:
                    if line.strip():
                        broken.add(number)
            if len(broken) > max(1, number / 10):
                raise ReadError(f"it is not JSON Lines: line {min(broken):,} and others are not valid JSON")
            yield records

    is_held = options.in_memory or path.stat().st_size <= limits.PIECE_BYTES
    read = list(batches()).__iter__ if is_held else batches
    fields = _fields(record for batch in read() for record in batch)
    raw = RawTable.of_pieces(
        lambda: (_frame(batch, fields) for batch in read()), replace(options, in_memory=bool(is_held))
    )
    if broken:
        raw = raw.noting(f"Left out lines that are not valid JSON: {quoted([str(line) for line in sorted(broken)])}.")
    return replace(raw, notes=text.notes + raw.notes, options=_NUMBERS_ARE_PLAIN)


def _lists(document: dict[str, Any], path: Field = ()) -> Iterator[tuple[str, list[Any]]]:
    """The lists of records or rows in an object, with their paths."""
    limits.check_depth(len(path))
    for key, value in document.items():
        if isinstance(value, dict):
            yield from _lists(value, (*path, key))
        elif isinstance(value, list) and value and all(isinstance(item, dict | list) for item in value):
            yield ".".join((*path, key)), value


def _rows_of_object(document: dict[str, Any]) -> tuple[list[Any], tuple[str, ...]]:
    """The rows of a document that is an object, in any of the shapes that pandas and web services write."""
    values = list(document.values())
    header, rows = document.get("columns"), document.get("data")
    if isinstance(header, list) and isinstance(rows, list) and all(isinstance(name, str | int) for name in header):
        return [dict(zip(unique_names(list(map(str, header))), row, strict=True)) for row in rows], ()
    if values and all(isinstance(value, dict) and value for value in values):
        if all(value.keys() == values[0].keys() and all(map(str.isdigit, value)) for value in values):
            return [{name: column[row] for name, column in document.items()} for row in values[0]], ()
        if len(values) > 1 and all(2 * len(value.keys() & values[0].keys()) >= len(value) for value in values):
            key = unique_names([*{name for value in values for name in value}, "key"])[-1]
            return [{key: name} | value for name, value in document.items()], ()
    if lists := dict(_lists(document)):
        longest = max(lists, key=lambda name: len(lists[name]))
        others = [name for name in lists if name != longest]
        note = f"The table is the list {longest!r}" + (f"; left out {quoted(others)}." if others else ".")
        return lists[longest], (note,)
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)], ()
    raise NoTableError("it holds no list of JSON records")


def read_json(path: Path, options: Options) -> RawTable:
    text = Text(path, options.encoding)
    start = next(iter(text)).lstrip()
    if not start:
        raise ReadError("it is empty")
    first_line, _, rest = start.partition("\n")
    if first_line.startswith("{") and first_line.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        return read_json_lines(path, options)
    limits.check(path.stat().st_size, limits.DOCUMENT_BYTES, "bytes in a JSON document (JSON Lines has none)")
    try:
        document = json.loads("".join(text))
    except json.JSONDecodeError as error:
        raise ReadError(f"it is not valid JSON ({error})") from error
    rows, notes = _rows_of_object(document) if isinstance(document, dict) else (document, ())
    if not isinstance(rows, list):
        raise NoTableError("it holds no list of JSON records")
    if rows and all(isinstance(row, list) for row in rows):
        cells: list[Record] = [{(str(at),): _spelled(cell) for at, cell in enumerate(row)} for row in rows]
        first = [[cell or "" for cell in row.values()] for row in cells[:SAMPLE_RECORDS]]
        raw = table_in([_frame(cells, _fields(cells))].__iter__, first, options)
    else:
        records = [_flatten(row, (), {}) for row in rows]
        raw = RawTable("", _frame(records, _fields(records)))
    return replace(raw, notes=text.notes + notes + raw.notes, options=_NUMBERS_ARE_PLAIN)
