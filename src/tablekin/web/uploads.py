"""Tables that users bring: files, held for a while in a private folder, and typed names."""

import re
import secrets
import shutil
import tempfile
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from starlette.exceptions import HTTPException

from tablekin.errors import TablekinError, UsageError
from tablekin.reading import files
from tablekin.reading.inputs import open_input
from tablekin.reading.table import Options, RawTable
from tablekin.relations.columns import profile_input
from tablekin.web.served import Guest
from tablekin.web.settings import Settings

# What the corrections file calls the tables that have no path.
UPLOADED, TYPED = "(upload)/", "(typed names)"
# All uploads together may take this many times the limit for one. The least recently used make room.
ROOM, MOST_UPLOADS = 10, 100
LONGEST_NAME_BYTES = 200


def typed(text: str) -> Guest:
    """A header row pasted from a spreadsheet has tabs, and its names may hold commas."""
    names = [name.strip() for name in re.split(r"[\t\r\n]" if re.search(r"[\t\n]", text.strip()) else ",", text)]
    if not any(names):
        raise UsageError("Type some column names, separated by commas.")
    raw = open_input(list(filter(None, names)))
    return Guest(TYPED, lambda: raw, profile_input(raw)[0])


def _safe_name(offered: str) -> str:
    name = re.sub(r'[\x00-\x1f<>:"|?*#\ud800-\udfff]', "_", re.split(r"[/\\]", offered)[-1]).lstrip(". ~")
    name = name.encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore")
    if not files.holds_tables(name):
        raise UsageError(f"Cannot tell the format of {offered!r}. Upload a CSV, Excel, Parquet, JSON or SQLite file.")
    return name


@dataclass(eq=False)
class Upload:
    id: str
    path: Path
    size: int
    options: Options
    used: float = field(default_factory=time.monotonic)

    def _read(self) -> RawTable:
        return open_input(self.path, options=self.options)

    @cached_property
    def guest(self) -> Guest:
        try:
            profiled, notes = profile_input(self._read())
        except TablekinError as error:
            raise type(error)(str(error).replace(str(self.path), self.path.name)) from None
        return Guest(UPLOADED + profiled.name, self._read, profiled, notes)


class Uploads:
    def __init__(self, settings: Settings, options: Options) -> None:
        self._settings, self._options = settings, options
        self._folder = tempfile.TemporaryDirectory(prefix="tablekin-uploads-", ignore_cleanup_errors=True)
        self._uploads: dict[str, Upload] = {}
        self._lock = Lock()

    @property
    def folder(self) -> Path:
        return Path(self._folder.name)

    def add(self, offered_name: str, content: BinaryIO) -> Upload:
        upload_id = secrets.token_hex(12)
        path = self.folder / upload_id / _safe_name(offered_name)
        try:
            path.parent.mkdir()
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            shutil.rmtree(path.parent, ignore_errors=True)
            raise HTTPException(507, f"Cannot keep the upload: {error.strerror}.") from error
        upload = Upload(upload_id, path, path.stat().st_size, self._options)
        with self._lock:
            self._uploads[upload_id] = upload
        self.sweep()
        return upload

    def get(self, upload_id: str) -> Upload:
        if not (upload := self._uploads.get(upload_id)):
            raise HTTPException(410, "That upload has been removed. Upload the file again; its corrections still hold.")
        upload.used = time.monotonic()
        return upload

    def guest(self, upload_id: str) -> Guest:
        """A file that cannot be read is not kept."""
        try:
            return self.get(upload_id).guest
        except TablekinError:
            self.remove(upload_id)
            raise

    def remove(self, upload_id: str) -> None:
        with self._lock:
            upload = self._uploads.pop(upload_id, None)
        if upload:
            shutil.rmtree(upload.path.parent, ignore_errors=True)

    def sweep(self) -> None:
        with self._lock:
            uploads = sorted(self._uploads.values(), key=lambda upload: -upload.used)
        room = ROOM * self._settings.upload_bytes
        for count, upload in enumerate(uploads, 1):
            room -= upload.size
            if room < 0 or count > MOST_UPLOADS or time.monotonic() - upload.used > self._settings.upload_seconds:
                self.remove(upload.id)

    def close(self) -> None:
        self._folder.cleanup()
