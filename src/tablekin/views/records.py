"""Rows as plain data: dictionaries, JSON and CSV."""

import csv
import dataclasses
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any, get_args, get_type_hints

Record = dict[str, Any]
_FORMULA = re.compile(r"(?!-[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?\Z)(?:\s*[=+\-@]|[\t\r])")


def plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str) and not value.isascii():
        # A file's name need not be valid UTF-8, but the text of a frame must.
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {name: plain(getattr(value, name)) for name in value.__dataclass_fields__}
    return value


def _jsonable(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return list(map(_jsonable, value))
    if isinstance(value, Mapping):
        return {plain(key): _jsonable(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {name: _jsonable(getattr(value, name)) for name in value.__dataclass_fields__}
    return plain(value)


def to_json(data: Any, indent: int | None = 2) -> str:
    """Of records or rows. A cell such as a date is written as its text."""
    return json.dumps(_jsonable(data), indent=indent, default=str)


def _nested_fields(row_type: type) -> dict[str, list[str]]:
    """The fields that hold rows of their own, with those rows' fields."""
    hints = {name: get_args(hint) for name, hint in get_type_hints(row_type).items()}
    return {
        name: list(args[0].__dataclass_fields__)
        for name, args in hints.items()
        if args and dataclasses.is_dataclass(args[0])
    }


def _flattened(record: Record, nested: dict[str, list[str]]) -> Iterator[list[Any]]:
    outer = [value for name, value in record.items() if name not in nested]
    inner = [list(row.values()) for name in nested for row in record[name]]
    return (outer + row for row in inner or [[]])


def csv_cell(value: Any) -> Any:
    text = "; ".join(map(str, value)) if isinstance(value, list) else value
    return f"'{text}" if isinstance(text, str) and _FORMULA.match(text) else text


def csv_line(cells: Iterable[Any]) -> str:
    output = io.StringIO()
    # The default line end makes the writer quote a lone carriage return too, which would else start a row.
    csv.writer(output).writerow(map(csv_cell, cells))
    return output.getvalue().removesuffix("\r\n") + "\n"


def to_csv(records: list[Record], row_type: type) -> str:
    """A row that holds rows is repeated for each. Text that a spreadsheet would run gets a leading apostrophe."""
    nested = _nested_fields(row_type)
    header = [name for name in get_type_hints(row_type) if name not in nested]
    header += [f"{outer}.{name}" for outer, names in nested.items() for name in names]
    rows = [header, *(row for record in records for row in _flattened(record, nested))]
    return "".join(map(csv_line, rows))
