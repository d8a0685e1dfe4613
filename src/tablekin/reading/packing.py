"""Unpack compressed files into private temporary ones, so that every reader starts from a plain file."""

import bz2
import gzip
import lzma
import os
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from tablekin.reading import limits
from tablekin.reading.stopping import checkpoint


def _open_zstd(path: Path) -> Any:
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd").open(path)


UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
    ".zstd": _open_zstd,
}


class Scratch:
    """Temporary files that last as long as this object, which a table in pieces holds on to."""

    def write(self, chunks: Iterable[bytes], suffix: str = "") -> Path:
        descriptor, name = tempfile.mkstemp(suffix, "tablekin-")
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as file:
            for chunk in chunks:
                checkpoint()
                file.write(chunk)
        return Path(name)


def unpacked(stream: Any, packed_size: int) -> Iterator[bytes]:
    size = 0
    with stream:
        while chunk := stream.read(1 << 20):
            size += len(chunk)
            limits.check_expansion(size, packed_size)
            yield chunk
