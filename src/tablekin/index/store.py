"""The index on disk: segment files, and one small manifest that is replaced atomically to say which count."""

import json
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from xxhash import xxh3_64_hexdigest

from tablekin.errors import StoreError
from tablekin.index.arrayfile import create_private
from tablekin.index.segment import Batch, Segment, write_segment

FORMAT = 1
MANIFEST, LOCK, SEGMENTS = "manifest.tablekin", "lock.tablekin", "segment-*.tablekin"
OPENING_ATTEMPTS = 5


@dataclass(frozen=True)
class Version:
    """One whole state of the index. `pending` segments are the work of a refresh that did not finish."""

    segments: tuple[Segment, ...] = ()
    pending: tuple[Segment, ...] = ()


def default_folder(lake: str) -> Path:
    label = "".join(char for char in Path(lake).name if char.isalnum())[:40]
    return platformdirs.user_cache_path("tablekin") / f"{label}-{xxh3_64_hexdigest(os.fsencode(lake))}"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _open(self, text: bytes) -> Version:
        manifest = json.loads(text)
        if manifest["format"] > FORMAT:
            raise StoreError(
                f"The index in {self.folder} was written by a newer tablekin (format {manifest['format']}; this one "
                f"reads up to {FORMAT}). Upgrade tablekin, or choose another store."
            )
        segments = [Segment.open(self.folder / s["file"], frozenset(s["dropped"])) for s in manifest["segments"]]
        return Version(tuple(segments), tuple(Segment.open(self.folder / file) for file in manifest["pending"]))

    def load(self) -> Version | None:
        """The current version, or None if no index was ever written here."""
        text = None
        for _ in range(OPENING_ATTEMPTS):
            try:
                previous, text = text, (self.folder / MANIFEST).read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                return None
            except OSError as error:
                raise StoreError(f"Cannot open the index in {self.folder}: {error.strerror}.") from error
            if text == previous:
                break
            # A refresh may have replaced the manifest and removed its segments in the meantime.
            with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
                return self._open(text)
        raise StoreError(f"The index in {self.folder} is damaged. Build it again with `tablekin index --rebuild`.")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock that lets one process at a time write. Readers need none."""
        import filelock  # it imports asyncio, which a mere search should not wait for

        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with filelock.FileLock(self.folder / LOCK, mode=0o600):
                yield
        except OSError as error:
            raise StoreError(f"Cannot write the index in {self.folder}: {error.strerror}.") from error

    def add(self, batch: Batch) -> Segment:
        path = self.folder / SEGMENTS.replace("*", uuid.uuid4().hex)
        try:
            write_segment(path, batch)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        return Segment.open(path)

    def commit(self, segments: Sequence[Segment], pending: Sequence[Segment] = ()) -> Version:
        manifest = {
            "format": FORMAT,
            "segments": [{"file": segment.file, "dropped": sorted(segment.dropped)} for segment in segments],
            "pending": [segment.file for segment in pending],
        }
        draft = self.folder / f"{MANIFEST}.draft"
        with os.fdopen(create_private(draft), "w") as file:
            json.dump(manifest, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / MANIFEST)
        used = {segment.file for segment in (*segments, *pending)}
        for path in self.folder.glob(SEGMENTS):
            if path.name not in used:
                # Windows cannot remove a file that a reader has mapped; a later commit will.
                with suppress(PermissionError):
                    path.unlink()
        return Version(tuple(segments), tuple(pending))
