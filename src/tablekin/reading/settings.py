"""`tablekin.toml`: files to leave out, and how to read those that would be misread."""

import io
import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tablekin.errors import UsageError
from tablekin.reading.table import NO_OPTIONS, Kind, Options

FILE_NAME = "tablekin.toml"
_KINDS = [kind.value for kind in Kind if kind is not Kind.EMPTY]
# A pattern for the tables within one file, with their options.
Rules = tuple[tuple[str, Options], ...]


def _is_encoding(name: Any) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except (LookupError, TypeError, ValueError):
        return False
    return True


_ACCEPTED: dict[str, tuple[Callable[[Any], bool], str]] = {
    "encoding": (_is_encoding, "the name of an encoding, such as 'cp1250'"),
    "separator": (
        lambda value: isinstance(value, str) and len(value) == 1 and value.isascii() and value not in '"\r\n\0',
        "one character, such as ';'",
    ),
    "header_row": (lambda value: type(value) is int and value >= 0, "a row's number from 1, or 0 for no header"),
    "decimal": (lambda value: value in (".", ","), "'.' or ','"),
    "date_order": (lambda value: value in ("day-first", "month-first"), "'day-first' or 'month-first'"),
    "kinds": (
        lambda value: isinstance(value, Mapping) and all(kind in _KINDS for kind in value.values()),
        f"column names with one of {', '.join(_KINDS)} each",
    ),
}


def checked_options(stated: Mapping[str, Any]) -> Options:
    given = {name: value for name, value in stated.items() if value is not None}
    for name, value in given.items():
        if name not in _ACCEPTED:
            raise UsageError(f"{name!r} is not a setting; choose from {', '.join(_ACCEPTED)}.")
        if not _ACCEPTED[name][0](value):
            raise UsageError(f"{name} must be {_ACCEPTED[name][1]}, not {value!r}.")
    if "kinds" in given:
        given["kinds"] = {name: Kind(kind) for name, kind in given["kinds"].items()}
    return Options(**given)


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _fits_path(path: str, pattern: str) -> bool:
    """A pattern also covers everything under a folder that it fits, and one without a slash fits at any depth."""
    pattern = pattern.removeprefix("./").removeprefix("**/").rstrip("/")
    parts = path.split("/")
    folders = ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
    return any(_fits(name, pattern) for name in (folders if "/" in pattern else parts))


def options_for(part: str, rules: Rules) -> Options:
    options = NO_OPTIONS
    for pattern, stated in rules:
        if _fits(part, pattern):
            options |= stated
    return options


@dataclass(frozen=True)
class Settings:
    """Patterns with their options; later ones win. `prefix` leads from the settings' folder to the files'."""

    patterns: Rules = ()
    prefix: str = ""

    @classmethod
    def parse(cls, data: bytes, where: str) -> "Settings":
        try:
            document = tomllib.loads(data.decode("utf-8-sig"))
            excluded, files = document.pop("exclude", []), document.pop("files", {})
            if not (isinstance(excluded, list) and all(isinstance(pattern, str) for pattern in excluded)):
                raise UsageError('exclude must be a list of patterns, such as ["drafts/*"].')
            if not (isinstance(files, dict) and all(isinstance(stated, dict) for stated in files.values())):
                raise UsageError('settings for some files go under a heading such as [files."2019/*.csv"].')
            patterns = [(pattern, checked_options(stated)) for pattern, stated in [("*", document), *files.items()]]
        except ValueError as error:
            raise UsageError(f"In {where}: {error}") from error
        return cls((*patterns, *((pattern, Options(excluded=True)) for pattern in excluded)))

    def rules(self, name: str) -> Rules:
        """Those about one file. A pattern such as `book.xlsx#Sales` is about some of its tables."""
        rules = []
        for pattern, options in self.patterns:
            file, mark, part = pattern.partition("#")
            if options != NO_OPTIONS and _fits_path(self.prefix + name, pattern):
                rules.append(("*", options))
            elif mark and _fits_path(self.prefix + name, file):
                rules.append((part, options))
        return tuple(rules)


def nearest(folder: Path, known: dict[Path, Settings]) -> Settings:
    """The settings for a folder's files: its own, or else those of the closest folder above it."""
    if folder not in known:
        path = folder / FILE_NAME
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises in a folder that may not be searched
            try:
                known[folder] = Settings.parse(path.read_bytes(), str(path))
            except OSError as error:
                raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
        else:
            above = nearest(folder.parent, known) if folder.parent != folder else Settings()
            known[folder] = Settings(above.patterns, f"{above.prefix}{folder.name}/")
    return known[folder]
