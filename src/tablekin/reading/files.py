"""Open the tables of a file, whatever its format."""

import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tablekin.errors import ReadError
from tablekin.reading import limits, sqlite, workbooks
from tablekin.reading.columnar import read_arrow, read_parquet
from tablekin.reading.delimited import read_delimited
from tablekin.reading.documents import read_json, read_json_lines
from tablekin.reading.failures import explained
from tablekin.reading.packing import UNPACKERS, Scratch, unpacked
from tablekin.reading.table import Opener, Options, RawTable

PARQUET = (".parquet", ".pq", ".parq")
# Formats of one table, and of several.
READERS: dict[str, Callable[[Path, Options], RawTable]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv", ".txt"), read_delimited),
    **dict.fromkeys(PARQUET, read_parquet),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), read_arrow),
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    ".json": read_json,
}
COLLECTIONS: dict[str, Callable[[Path], Iterator[tuple[str, Opener]]]] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), workbooks.sheets),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), sqlite.tables),
}
_ARCHIVE = ".zip"
_SIGNATURES = {b"PAR1\x15": ".parquet", b"ARROW1\0": ".arrow", sqlite.MAGIC: ".sqlite", b"PK\3\4": ".xlsx"}


def suffix_of(name: str) -> str:
    return name[name.rfind(".") :].lower() if "." in name else ""


def is_hidden(name: str) -> bool:
    """Besides dot files: the lock files of Office, and the resource forks in archives made on a Mac."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db")


def holds_tables(name: str) -> bool:
    suffix = suffix_of(name)
    if suffix in UNPACKERS:
        suffix = suffix_of(name[: -len(suffix)])
    return suffix in READERS or suffix in COLLECTIONS or suffix == _ARCHIVE


def true_suffix(path: Path, suffix: str) -> str:
    """Exports are often misnamed: a workbook as `.csv`, or text as `.xls`."""
    with path.open("rb") as file:
        start = file.read(16)
    if suffix == ".xls" and not start.startswith((b"\xd0\xcf", b"PK", b"\x09")):
        return ".csv"
    if READERS.get(suffix, read_delimited) is read_delimited and suffix not in (*COLLECTIONS, _ARCHIVE):
        return next((known for signature, known in _SIGNATURES.items() if start.startswith(signature)), suffix)
    return suffix


def _refuse(error: ReadError, options: Options) -> RawTable:
    raise error


def _members(path: Path, scratch: Scratch) -> Iterator[tuple[str, Opener]]:
    with zipfile.ZipFile(path) as archive:
        members = {
            member.filename: member
            for member in archive.infolist()
            if holds_tables(member.filename) and not any(map(is_hidden, member.filename.removeprefix("./").split("/")))
        }
        size = path.stat().st_size
        limits.check_expansion(sum(member.file_size for member in members.values()), size)
        for name, member in members.items():
            try:
                with explained():
                    if member.flag_bits & 1:
                        raise ReadError("it is protected by a password")
                    copy = scratch.write(unpacked(archive.open(member), size), suffix_of(name))
                    for part, opener in openers(copy, name, scratch, packed_size=member.compress_size):
                        yield f"{name}#{part}" if part else name, opener
            except ReadError as error:
                yield name, partial(_refuse, error)


def openers(path: Path, name: str, scratch: Scratch, packed_size: int | None = None) -> Iterator[tuple[str, Opener]]:
    """Each table of a file, with its name within it: a sheet's, say, or "" where the format holds just one."""
    suffix = suffix_of(name)
    if suffix in UNPACKERS:
        stream, suffix = UNPACKERS[suffix](path), suffix_of(name[: -len(suffix)])
        size = path.stat().st_size if packed_size is None else packed_size
        path, packed_size = scratch.write(unpacked(stream, size), suffix if suffix in READERS else ""), size
    suffix = true_suffix(path, suffix)
    if suffix == _ARCHIVE:
        if packed_size is not None:
            raise ReadError("it is an archive inside an archive, which is not opened")
        yield from _members(path, scratch)
    elif suffix in COLLECTIONS:
        yield from COLLECTIONS[suffix](path)
    else:
        yield "", partial(READERS.get(suffix, read_delimited), path)
