"""The index on disk: segment files, and one small manifest that is replaced atomically to say which count."""

import json
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
from xxhash import xxh3_64_hexdigest

from tablekin.errors import StoreError
from tablekin.index import arrayfile
from tablekin.index.segment import FORMAT, Batch, Segment, write_segment

MANIFEST, LOCK, SEGMENTS = "manifest.tablekin", "lock.tablekin", "segment-*.tablekin"
OPENING_ATTEMPTS = 20
# Opening checks a larger segment only if its file was touched, since that means reading all of it.
ALWAYS_VERIFIED_BYTES = 16_000_000


@dataclass(frozen=True)
class Version:
    """One whole state of the index. `pending` segments are the work of a refresh that did not finish."""

    segments: tuple[Segment, ...] = ()
    pending: tuple[Segment, ...] = ()
    identity: str = ""  # of the disk that the lake was on


def _checksum(manifest: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(json.dumps({**manifest, "checksum": None}, sort_keys=True).encode())


def default_folder(lake: str) -> Path:
    label = "".join(char for char in Path(lake).name if char.isalnum())[:40]
    return platformdirs.user_cache_path("tablekin") / f"{label}-{xxh3_64_hexdigest(os.fsencode(lake))}"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _segment(self, listed: dict[str, Any], thorough: bool) -> Segment:
        path = self.folder / listed["file"]
        status = path.stat()
        if thorough or status.st_size <= ALWAYS_VERIFIED_BYTES or status.st_mtime_ns != listed["modified"]:
            arrayfile.verify(path)
        return Segment.open(path, frozenset(listed["dropped"]))

    def _listed(self, segment: Segment) -> dict[str, Any]:
        modified = (self.folder / segment.file).stat().st_mtime_ns
        return {"file": segment.file, "modified": modified, "dropped": sorted(segment.dropped)}

    def _open(self, text: bytes, thorough: bool) -> Version:
        manifest = json.loads(text)
        if manifest["format"] > FORMAT:
            raise StoreError(
                f"The index in {self.folder} was written by a newer tablekin (format {manifest['format']}; this one "
                f"reads up to {FORMAT}). Upgrade tablekin, or choose another store."
            )
        if manifest["checksum"] != _checksum(manifest):
            raise ValueError("the manifest does not match its checksum")
        segments, pending = (tuple(self._segment(s, thorough) for s in manifest[k]) for k in ("segments", "pending"))
        return Version(segments, pending, manifest["identity"])

    def load(self, thorough: bool = False) -> Version | None:
        """The current version, or None if no index was ever written here. `thorough` checks every byte."""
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
                return self._open(text, thorough)
        raise self._damaged()

    def _damaged(self) -> StoreError:
        return StoreError(f"The index in {self.folder} is damaged. Build it again with `tablekin index --rebuild`.")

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

    def unite(self, segments: Sequence[Segment]) -> Segment:
        """Copy their live entries into a new segment. They are verified first, so no damage gets a fresh checksum."""
        try:
            for segment in segments:
                arrayfile.verify(self.folder / segment.file)
        except ValueError as error:
            raise self._damaged() from error
        return self.add(Batch.join([segment.live() for segment in segments]))

    def commit(self, version: Version) -> Version:
        manifest = {
            "format": FORMAT,
            "identity": version.identity,
            "segments": [self._listed(segment) for segment in version.segments],
            "pending": [self._listed(segment) for segment in version.pending],
        }
        draft = self.folder / f"{MANIFEST}.draft"
        with os.fdopen(arrayfile.create_private(draft), "w") as file:
            json.dump(manifest | {"checksum": _checksum(manifest)}, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / MANIFEST)
        self._flush_names()
        used = {segment.file for segment in (*version.segments, *version.pending)}
        for path in self.folder.glob(SEGMENTS):
            if path.name not in used:
                # Windows cannot remove a file that a reader has mapped; a later commit will.
                with suppress(PermissionError):
                    path.unlink()
        return version

    def _flush_names(self) -> None:
        """The new manifest must survive a power cut before the old segments go. Not every system can promise it."""
        with suppress(OSError):
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
