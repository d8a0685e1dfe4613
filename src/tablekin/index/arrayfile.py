"""Named arrays in one file that is memory-mapped on opening: a length, a JSON header, the raw arrays, a checksum."""

import json
import mmap
import os
from collections.abc import Mapping
from math import prod
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

from tablekin.index.ragged import Array

ALIGNMENT, CHECKSUM_BYTES = 64, 8


def create_private(path: Path) -> int:
    """Open a new file that only its owner can read: an index holds sample values."""
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o600)


def write(path: Path, arrays: Mapping[str, Array]) -> None:
    layout, offset = {}, 0
    for name, array in arrays.items():
        layout[name] = (array.dtype.str, array.shape, offset)
        offset += array.nbytes + -array.nbytes % ALIGNMENT
    header = json.dumps(layout).encode()
    header += b" " * (-(8 + len(header)) % ALIGNMENT)
    chunks: list[bytes | memoryview] = [len(header).to_bytes(8, "little") + header]
    for array in arrays.values():
        chunks += [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, bytes(-array.nbytes % ALIGNMENT)]
    checksum = xxh3_64()
    with os.fdopen(create_private(path), "wb") as file:
        for chunk in chunks:
            file.write(chunk)
            checksum.update(chunk)
        file.write(checksum.digest())
        file.flush()
        os.fsync(file.fileno())


def verify(path: Path) -> None:
    """Raises `ValueError` if any byte has changed since the file was written."""
    checksum, left = xxh3_64(), path.stat().st_size - CHECKSUM_BYTES
    with path.open("rb") as file:
        while left > 0 and (chunk := file.read(min(left, 1 << 18))):
            checksum.update(chunk)
            left -= len(chunk)
        if file.read() != checksum.digest():
            raise ValueError(f"{path.name} does not match its checksum")


def read(path: Path) -> dict[str, Array]:
    """Raises `ValueError` or `TypeError` if the file is cut short or is not one of these."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.frombuffer(data, dtype, prod(shape), start + offset).reshape(shape)
        for name, (dtype, shape, offset) in json.loads(data[8:start]).items()
    }
