"""Whatever a caller may pass for a table."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from tablekin.errors import UsageError
from tablekin.reading.files import open_path
from tablekin.reading.frames import from_frame
from tablekin.reading.table import RawTable, unique_names


def open_input(given: Any) -> RawTable:
    """Open a path, a data frame, or a list of column names, which is a table with no rows."""
    if isinstance(given, str | os.PathLike):
        return open_path(Path(given).expanduser())
    if isinstance(given, list | tuple):
        if not all(isinstance(name, str) for name in given):
            raise UsageError("A list of column names must hold only text.")
        given = pl.DataFrame(schema=dict.fromkeys(unique_names(given), pl.String))
    raw = from_frame(given, "")
    if not raw.head.width:
        raise UsageError("The table has no columns.")
    return raw
