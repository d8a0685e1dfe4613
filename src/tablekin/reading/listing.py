"""Make sources of the files of a folder or bucket. Some folders are one table: Delta tables, and Parquet in parts."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from tablekin.reading import files
from tablekin.reading.columnar import read_delta, read_parts
from tablekin.reading.settings import Rules, options_for
from tablekin.reading.sources import Place, Source
from tablekin.reading.table import Opener

DELTA_LOG = "_delta_log/"
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")
_PARTITION = re.compile(r"(?:^|/)[^/=]+=[^/]*/")
# As Spark, Dask, Arrow, DuckDB, Hive and Hugging Face name the first of several parts.
_FIRST_PART = re.compile(r"part[-_.]?\d|(?:(?:data|chunk|file)[-_.]?)?0+[-_.]|.*-0+-of-\d|[0-9a-f-]{32,}")


class File(NamedTuple):
    key: str
    size: int
    version: str


def is_listed(name: str) -> bool:
    """Whether a file holds tables, or shows that its folder is one."""
    return files.holds_tables(name) or name in _MARKERS


def is_parquet(key: str) -> bool:
    return files.suffix_of(key) in files.PARQUET


def _in_parts(folder: str, names: Sequence[str]) -> bool:
    """Numbered names alone are not enough: `2019.parquet` and `2020.parquet` may be unlike."""
    parts = [name for name in names if is_parquet(name)]
    if not parts:
        return False
    if is_parquet(folder.rstrip("/")) or any(name in _MARKERS for name in names):
        return True
    stems = {re.sub(r"[0-9a-f-]{32,}|\d+", "", name) for name in parts}
    return len(stems) == 1 and bool(_FIRST_PART.match(min(parts))) and (len(parts) > 1 or bool(folder))


def _table_folders(keys: Sequence[str]) -> dict[str, str]:
    """For each file that is part of a larger table, that table's folder with a final slash."""
    deltas = {key[: key.index(DELTA_LOG)] for key in keys if f"/{DELTA_LOG}" in f"/{key}"}
    prefixes, folders = tuple(deltas), dict[str, str]()
    siblings: dict[str, list[str]] = {}
    for key in keys:
        if key.startswith(prefixes) and (is_parquet(key) or DELTA_LOG in key):
            folders[key] = min((delta for delta in deltas if key.startswith(delta)), key=len)
        elif is_parquet(key) and (partition := _PARTITION.search(key)):
            folders[key] = key[: partition.start() + 1] if partition.start() else ""
        elif is_parquet(key) or key.endswith(_MARKERS):
            name = key.rpartition("/")[2]
            siblings.setdefault(key.removesuffix(name), []).append(name)
    for folder, names in siblings.items():
        if _in_parts(folder, names):
            folders |= {folder + name: folder for name in names if is_parquet(name)}
    return folders


def folder_source(place: Place, name: str, folder: str, members: Sequence[File], rules: Rules = ()) -> Source:
    version = xxh3_64_hexdigest(ascii(members).encode())
    parts = tuple(member.key.removeprefix(folder) for member in members)
    return Source(name, place, folder, sum(member.size for member in members), version, parts, rules)


def sources_among(place: Place, listed: Iterable[File], rules_of: Callable[[str], Rules]) -> list[Source]:
    """Spark's `_temporary` holds output that is not yet part of any table."""
    found = sorted(file for file in listed if "_temporary/" not in file.key)
    folders = _table_folders([file.key for file in found])
    sources, members = [], dict[str, list[File]]()
    for file in found:
        rules = rules_of(file.key)
        if rules and options_for("", rules).excluded:
            continue
        if file.key in folders:
            members.setdefault(folders[file.key], []).append(file)
        elif not file.key.endswith(_MARKERS):
            sources.append(Source(file.key, place, file.key, file.size, file.version, rules=rules))
    for folder, parts in members.items():
        name = folder.rstrip("/") or Path(place.label).name
        sources.append(folder_source(place, name, folder, parts, rules_of(folder.rstrip("/"))))
    return sources


def folder_opener(
    source: Source, fetch: Callable[[str], Path], address: str, storage: dict[str, str] | None = None
) -> Iterator[tuple[str, Opener]]:
    """`fetch` gives a local file for a key, and `address` is that of the source's folder."""
    if any(part.startswith(DELTA_LOG) for part in source.parts):
        yield "", lambda options: read_delta(address, storage, options)
    else:
        yield "", lambda options: read_parts({part: fetch(source.key + part) for part in source.parts}, options)
