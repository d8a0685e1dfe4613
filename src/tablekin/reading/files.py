"""Find the tables of a folder, and open one whatever its format."""

import csv
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tablekin.errors import NotFoundError, ReadError
from tablekin.reading.delimited import read_delimited
from tablekin.reading.frames import read_parquet
from tablekin.reading.table import RawTable

READERS = dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt"), read_delimited)
READERS |= dict.fromkeys((".parquet", ".pq"), read_parquet)


@dataclass(frozen=True, slots=True)
class Source:
    """A file of a lake. Its `version` changes whenever its content may have."""

    name: str
    path: str
    size: int
    version: str


def list_folder(folder: Path) -> Iterator[Source]:
    """Every file that may hold a table, in a fixed order. Hidden files and folders are left out."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        for name in sorted(files):
            if not name.startswith(".") and name[name.rfind(".") :].lower() in READERS:
                path = f"{parent}{os.sep}{name}"
                try:
                    status = os.stat(path)  # noqa: PTH116 - pathlib would triple the cost of a refresh
                except OSError:
                    yield Source(prefix + name, path, 0, "unreadable")
                else:
                    version = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
                    yield Source(prefix + name, path, status.st_size, version)


def open_file(path: Path, name: str) -> RawTable:
    """Read a file. The message of a `ReadError` is the bare reason."""
    try:
        return READERS.get(path.suffix.lower(), read_delimited)(path, name)
    except OSError as error:
        raise ReadError((error.strerror or str(error)).lower()) from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error) as error:
        raise ReadError(f"it is damaged ({str(error).splitlines()[0]})") from error


def open_path(path: Path) -> RawTable:
    """Read a file that the user named."""
    if not path.exists():
        neighbours = [str(path.with_name(near.name)) for near in sorted(path.parent.glob("*")) if near.is_file()]
        raise NotFoundError.among(f"There is no file {str(path)!r}.", str(path), neighbours)
    try:
        return open_file(path, path.name)
    except ReadError as error:
        raise ReadError(f"Cannot read {str(path)!r}: {error}.") from error
