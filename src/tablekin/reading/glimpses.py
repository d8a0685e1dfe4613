"""Open just enough of a file to know its columns: the start of text, or the footer of Parquet."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import polars as pl

from tablekin.errors import ReadError
from tablekin.reading import files, listing, sqlite
from tablekin.reading.buckets import Bucket
from tablekin.reading.columnar import scan_parquet
from tablekin.reading.declared import declared_table
from tablekin.reading.delimited import read_delimited
from tablekin.reading.documents import read_json_lines
from tablekin.reading.failures import explained
from tablekin.reading.folders import Folder
from tablekin.reading.packing import UNPACKERS, Scratch
from tablekin.reading.sources import Source
from tablekin.reading.table import Opener, Options, RawTable

FIRST_BYTES, LONGEST_HEADER = 1_000_000, 64_000
_IN_LINES = [suffix for suffix, read in files.READERS.items() if read in (read_delimited, read_json_lines)]


def _whole_lines(data: bytes) -> bytes:
    end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    return data[: end + (end % 2 and data[end : end + 1] == b"\0")]  # UTF-16 has two bytes for a line's end


def _as_declared(columns: list[tuple[str, str]], options: Options) -> RawTable:
    return declared_table("", columns)


@dataclass(frozen=True)
class _Glimpsed:
    """A folder or bucket whose files are cut short. Formats that cannot be cut are read as usual."""

    place: Folder | Bucket

    @property
    def label(self) -> str:
        return self.place.label

    def identity(self) -> str:
        return self.place.identity()

    def sources(self) -> list[Source]:
        return [glimpsed(source) for source in self.place.sources()]

    def _without_rows(self, scratch: Scratch, key: str) -> Path:
        length = int.from_bytes(self.place.end_of(key, 8, last=True)[:4], "little")
        schema = pl.read_parquet_schema(b"PAR1" + self.place.end_of(key, length + 8, last=True))
        pl.DataFrame(schema=schema).write_parquet(path := scratch.write([], ".parquet"))
        return path

    def _first_lines(self, scratch: Scratch, key: str) -> Path | None:
        packing = files.suffix_of(key) if files.suffix_of(key) in UNPACKERS else ""
        suffix = files.suffix_of(key[: len(key) - len(packing)])
        if suffix not in _IN_LINES:
            return None
        data = self.place.end_of(key, FIRST_BYTES * (4 if packing else 1))
        if packing:
            with UNPACKERS[packing](scratch.write([data])) as stream:
                data = stream.read(FIRST_BYTES)
        if not (data := _whole_lines(data) if len(data) == FIRST_BYTES else data):
            return None
        short = scratch.write([data], suffix)
        return short if files.true_suffix(short, suffix) == suffix else None

    def openers(self, source: Source, scratch: Scratch) -> Iterator[tuple[str, Opener]]:
        key = source.key
        if source.parts and all(map(listing.is_parquet, source.parts)):
            ends = replace(source, parts=(source.parts[0], source.parts[-1]))
            return listing.folder_opener(ends, partial(self._without_rows, scratch), "")
        if source.parts:
            return self.place.openers(source, scratch)
        if isinstance(self.place, Folder) and self.place.end_of(key, len(sqlite.MAGIC)) == sqlite.MAGIC:
            tables = sqlite.declared_columns(self.place.path / key)
            return ((name, partial(_as_declared, columns)) for name, columns in tables.items())
        short = self._without_rows(scratch, key) if listing.is_parquet(key) else self._first_lines(scratch, key)
        return files.openers(short, short.name, scratch) if short else self.place.openers(source, scratch)


def glimpsed(source: Source) -> Source:
    """The same source, whose tables have their first rows at most."""
    return replace(source, place=_Glimpsed(source.place)) if isinstance(source.place, Folder | Bucket) else source


def _first_fields(path: Path) -> list[str]:
    """Nothing if the first line is a title, or is not in UTF-8."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        line = file.readline(LONGEST_HEADER)
    if "\0" in line or "\ufffd" in line:
        return []
    fields = next(csv.reader([line], delimiter=max(",;\t|", key=line.count)), [])
    return fields if sum(bool(field.strip()) for field in fields) > 1 else []


def likely_names(source: Source) -> list[str]:
    """A guess at a local table's column names, or none: far quicker than a glimpse, and enough to order the work."""
    if isinstance(source.place, Folder) and not (source.parts or source.fault):
        path = source.place.path / source.key
        with suppress(ReadError), explained():
            if listing.is_parquet(source.key):
                return scan_parquet(path).collect_schema().names()
            if files.READERS.get(files.suffix_of(source.key)) is read_delimited:
                return _first_fields(path)
    return []
