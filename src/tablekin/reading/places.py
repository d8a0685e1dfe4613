"""From an address to a lake, or to one source."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tablekin.errors import NotFoundError, ReadError, UnavailableError, UsageError
from tablekin.reading import listing, settings
from tablekin.reading.buckets import Bucket
from tablekin.reading.folders import Folder
from tablekin.reading.postgres import Database
from tablekin.reading.sources import Place, Source

Location = str | os.PathLike[str]
_SCHEME = re.compile(r"([a-z][a-z0-9]+)(?:\+\w+)?://", re.IGNORECASE)


def is_remote(location: Location) -> bool:
    return isinstance(location, str) and bool(_SCHEME.match(location))


def place_at(location: Location) -> Place:
    if not isinstance(location, str | os.PathLike):
        raise UsageError(f"A lake is a path or an address, not {type(location).__name__}.")
    address = os.fspath(location)
    scheme = _SCHEME.match(address)
    if not scheme:
        if "\0" in address:
            raise UsageError("A path cannot hold a NUL character.")
        path = Path(os.path.realpath(Path(address).expanduser()))
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong name
            raise UsageError(f"A lake is a folder of tables, but {address!r} is a file.")
        return Folder(path)
    if scheme[1].lower() in ("s3", "s3a"):
        return Bucket.at(address)
    if scheme[1].lower() in ("postgres", "postgresql"):
        return Database.at(address)
    raise UsageError(f"Cannot open {scheme[1]}:// addresses. Give a path, or an s3:// or postgresql:// address.")


def neighbours(path: Path) -> list[str]:
    """What lies beside a path that does not exist, for a suggestion."""
    try:
        return sorted(str(near) for near in path.parent.iterdir() if not near.name.startswith("."))
    except (OSError, ValueError):
        return []


def require_folder(location: Location) -> None:
    if not is_remote(location) and not os.path.isdir(Path(location).expanduser()):  # noqa: PTH112
        name, folders = os.fspath(location), filter(os.path.isdir, neighbours(Path(location)))
        raise NotFoundError.among(f"There is no folder {name!r}.", name, folders)


def list_sources(place: Place) -> list[Source]:
    try:
        return place.sources()
    except UnavailableError as error:
        raise UnavailableError(f"Cannot list {place.label}: {error}.") from None


def _splits(address: str) -> Iterator[tuple[str, str | None]]:
    """A name is literal first. Only then does a `#` in it start the name of a sheet."""
    yield address, None
    yield from ((address[: mark.start()], address[mark.end() :]) for mark in re.finditer("#", address))


def local_file(location: Location) -> tuple[Path, str | None] | None:
    """The file or folder that an address names, if there is one, and the table within it."""
    splits = ((Path(name).expanduser(), part) for name, part in _splits(os.fspath(location)) if name)
    return next(((path, part) for path, part in splits if os.path.exists(path)), None)  # noqa: PTH110


def is_lake(location: Location) -> bool:
    """Whether an address names many tables: a folder, a prefix of a bucket, or a whole database."""
    if not is_remote(location):
        return bool(os.fspath(location)) and os.path.isdir(Path(location).expanduser())  # noqa: PTH112
    if isinstance(place := place_at(location), Bucket):
        return not any(
            listing.is_listed(key) and Bucket(place.bucket, "").one_file(key)
            for key, _ in _splits(place.prefix.rstrip("/"))
        )
    return "#" not in os.fspath(location).rpartition("@")[2]


def name_within(place: Place, table: Location) -> str | None:
    """What a lake calls a table that is given by its path, its address or its name; None for one outside it."""
    if is_remote(table):
        address = os.fspath(table)
        return address.removeprefix(f"{place.label}/") if address.startswith(f"{place.label}/") else None
    located = local_file(table)
    if not located:
        return Path(table).as_posix()
    path, part = located[0].parent.resolve() / located[0].name, located[1]
    if not path.is_relative_to(place.label):
        return Path(table).as_posix() if path.is_dir() else None
    return path.relative_to(place.label).as_posix() + (f"#{part}" if part else "")


def _whole_folder(place: Place, found: list[listing.File], rules: settings.Rules = ()) -> Source:
    is_delta = any(file.key.startswith(listing.DELTA_LOG) for file in found)
    tables = [file for file in found if listing.is_listed(file.key) and "/_" not in f"/{file.key}"]
    if not is_delta and not (tables and all(listing.is_parquet(file.key) for file in tables)):
        raise ReadError(f"Cannot read {place.label!r}: it is a folder, but not a Delta table or one of Parquet files.")
    return listing.folder_source(place, Path(place.label).name, "", sorted(found if is_delta else tables), rules)


def _local_source(address: str) -> tuple[Source, str | None]:
    located = local_file(address)
    if not located:
        raise NotFoundError.among(f"There is no file {address!r}.", address, neighbours(Path(address)))
    path = Path(os.path.abspath(located[0]))  # noqa: PTH100 - a link keeps its own name and suffix
    rules = settings.nearest(path.parent, {}).rules(path.name)
    if path.is_file():
        return Source(path.name, Folder(path.parent), path.name, rules=rules), located[1]
    if not path.is_dir():
        raise ReadError(f"Cannot read {address!r}: it is not a regular file; save it as one first.")
    found, faults = Folder(path).walk()
    for key, reason in faults.items():
        raise UnavailableError(f"Cannot read {str(path / key)!r}: {reason}.")
    return _whole_folder(Folder(path), found, rules), located[1]


def _bucket_source(address: str) -> tuple[Source, str | None]:
    folder = Bucket.at(address)
    try:
        for key, part in _splits(folder.prefix.rstrip("/")):
            if source := Bucket(folder.bucket, "").one_file(key):
                return source, part
        found = folder.walk()
    except UnavailableError as error:
        raise UnavailableError(f"Cannot read {folder.label!r}: {error}.") from None
    if not found:
        raise NotFoundError(f"There is nothing at {folder.label!r}.")
    return _whole_folder(folder, found), None


def source_at(location: Location, part: str | None) -> tuple[Source, str | None]:
    """The source that a user named, and the table within it if they named one."""
    address = os.fspath(location)
    if not is_remote(location):
        source, named = _local_source(address)
    elif isinstance(place_at(address), Bucket):
        source, named = _bucket_source(address)
    else:
        database, named = Database.with_table(address)
        wanted = part if named is None else named
        sources = {source.name: source for source in list_sources(database)}
        if wanted not in sources:
            raise NotFoundError.among(f"Name a table of {database.label} after a #.", wanted or "\0", sources)
        return sources[wanted], None
    return source, named if part is None else part
