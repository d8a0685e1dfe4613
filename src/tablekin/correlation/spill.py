"""A temporary file that holds what does not fit in memory."""

import io
import threading
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray


class Spill:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def keep(self, array: NDArray[Any]) -> "Spilled":
        with self._lock:
            offset = self._file.seek(0, io.SEEK_END)
            self._file.write(np.ascontiguousarray(array).data)
        return Spilled(self, offset, len(array), array.dtype)

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def keep_series(self, series: pl.Series) -> "Spilled":
        return self.keep(np.frombuffer(series.to_frame().write_ipc_stream(None).getbuffer(), np.uint8))


@dataclass(frozen=True, slots=True)
class Spilled:
    """An array on disk. Slicing reads it; a memory map would instead stay resident once it was touched."""

    spill: Spill
    offset: int
    length: int
    dtype: np.dtype[Any]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        start, stop, _ = rows.indices(self.length)
        size = self.dtype.itemsize
        return np.frombuffer(self.spill.read(self.offset + start * size, (stop - start) * size), self.dtype)

    def series(self) -> pl.Series:
        return pl.read_ipc_stream(self.spill.read(self.offset, self.length)).to_series()


Kept = NDArray[Any] | Spilled
