"""A lake that is a folder on this machine."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tablekin.errors import UnavailableError
from tablekin.reading import files, listing, settings
from tablekin.reading.listing import File
from tablekin.reading.packing import Scratch
from tablekin.reading.sources import Source
from tablekin.reading.table import Opener


def _version(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _file(entry: os.DirEntry[str], key: str) -> File | None:
    status = entry.stat()
    version = _version(status)
    if key.lower().endswith((".sqlite", ".sqlite3", ".db")):
        # Commits reach the write-ahead log long before the database's own file.
        with suppress(FileNotFoundError):
            log = Path(f"{os.path.realpath(entry.path)}-wal").stat()
            version += f":{log.st_size}:{log.st_mtime_ns}"
    return File(key, status.st_size, version) if stat.S_ISREG(status.st_mode) else None


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def label(self) -> str:
        return str(self.path)

    def identity(self) -> str:
        with suppress(OSError):
            status = self.path.stat()
            return f"{status.st_dev}:{status.st_ino}"
        return ""

    def end_of(self, key: str, size: int, *, last: bool = False) -> bytes:
        """The first bytes of a file, or its last."""
        with (self.path / key).open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0) if last else 0)
            return file.read(size)

    def walk(self) -> tuple[list[File], dict[str, str]]:
        """The files, and the reason for each path that is out of reach.

        Each folder is entered once, so link loops end, and real folders come first, so they keep their names.
        """
        found, faults, waiting = [], {}, deque([""])
        # A link to a folder above would bring in everything beside the lake.
        seen = {str(parent) for parent in self.path.parents}
        while waiting:
            prefix = waiting.popleft()
            try:
                if (real := os.path.realpath(self.path / prefix)) in seen:
                    continue
                seen.add(real)
                entries = sorted(os.scandir(real), key=lambda entry: entry.name)
            except OSError as error:
                if not prefix:
                    raise UnavailableError(str(error.strerror).lower()) from error
                faults[prefix.rstrip("/")] = str(error.strerror).lower()
                continue
            for entry in (entry for entry in entries if not files.is_hidden(entry.name)):
                key = prefix + entry.name
                try:
                    if entry.is_dir():
                        (waiting.append if entry.is_symlink() else waiting.appendleft)(f"{key}/")
                    elif listing.is_listed(entry.name):
                        found.append(_file(entry, key))
                    elif entry.is_symlink() and "." not in entry.name:
                        entry.stat()  # it may lead to a folder on a disk that is not mounted
                except OSError as error:
                    if error.errno != errno.ELOOP:
                        faults[key] = str(error.strerror).lower()
        return list(filter(None, found)), faults

    def plain_file(self, key: str) -> Source | None:
        """A file's source, found without listing what may be a huge folder. None if it may be part of a larger one."""
        path = self.path / key
        if listing.is_parquet(key) or not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on an overlong name
            return None
        status, rules = path.stat(), settings.nearest(path.parent, {}).rules(path.name)
        is_excluded = settings.options_for("", rules).excluded
        return None if is_excluded else Source(key, self, key, status.st_size, _version(status), rules=rules)

    def sources(self) -> list[Source]:
        known: dict[Path, settings.Settings] = {}
        by_folder: dict[str, settings.Settings] = {}

        def rules_of(key: str) -> settings.Rules:
            folder, _, name = key.rpartition("/")
            if folder not in by_folder:
                by_folder[folder] = settings.nearest(self.path / folder, known)
            return by_folder[folder].rules(name)

        found, faults = self.walk()
        sources = listing.sources_among(self, found, rules_of)
        faults = {key: why for key, why in faults.items() if not settings.options_for("", rules_of(key)).excluded}
        for position, source in enumerate(sources):
            # A table in parts is not read while some of them are out of reach.
            if source.parts and (lost := [key for key in faults if key.startswith(source.key)]):
                sources[position] = replace(source, fault=f"{lost[0]}: {faults[lost[0]]}")
        return sources + [Source(key, self, key, fault=why) for key, why in faults.items()]

    def openers(self, source: Source, scratch: Scratch) -> Iterator[tuple[str, Opener]]:
        if source.parts:
            return listing.folder_opener(source, self.path.joinpath, (self.path / source.key).as_uri())
        return files.openers(self.path / source.key, source.key, scratch)
