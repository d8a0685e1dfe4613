"""Draw random rows from a large file of delimited text, by reading short stretches at random places."""

import csv
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from tablekin.reading import limits
from tablekin.reading.delimited import read_delimited
from tablekin.reading.failures import explained
from tablekin.reading.packing import Scratch
from tablekin.reading.sampling import GROUPS, POOL_CELLS, Draw, spread
from tablekin.reading.sources import with_options
from tablekin.reading.stopping import checkpoint
from tablekin.reading.table import Options, RawTable

# Every sample starts with the file's own first lines, so that its header is found as the file's would be.
OPENING_LINES = 200
# The last lines may be totals and footnotes.
CLOSING_LINES = 20
ROWS_A_STRETCH, MOST_STRETCHES = 8, 8192
SECONDS_A_BYTE = 50e-9


def _whole_records(lines: list[bytes], separator: str, width: int) -> list[bytes]:
    """A stretch may start or end within a quoted cell of several lines."""
    if not any(line.count(b'"') % 2 for line in lines):
        return lines
    kept, start = [], 0
    texts = [line.decode("latin-1") for line in lines]
    while start < len(lines):
        reader = csv.reader(islice(texts, start, None), delimiter=separator, strict=True)
        try:
            is_record = len(next(reader)) == width
        except csv.Error:
            is_record = False
        kept += lines[start : start + reader.line_num] if is_record else []
        start += reader.line_num if is_record else 1
    return kept


class TextSampler:
    def __init__(self, path: Path, options: Options) -> None:
        self._path, self._options = path, replace(options, in_memory=True)
        with explained(), path.open("rb") as file:
            lines = [file.readline(limits.PIECE_BYTES // OPENING_LINES) for _ in range(OPENING_LINES)]
            self._size = path.stat().st_size
        # Lines cannot be found by their bytes in UTF-16, nor at all where they end with a bare return.
        self.is_usable = all(line.endswith(b"\n") and b"\0" not in line for line in lines)
        while lines and sum(line.count(b'"') for line in lines) % 2:
            lines.pop()
        self._opening = b"".join(lines)
        self.is_usable &= 2 * len(lines) > OPENING_LINES
        self.height = self._drawn = 0
        if self.is_usable:
            self._first = self._read([self._opening])
            self._row_bytes = len(self._opening) / max(self._first.head.height, 1)
            self.height = int(self._size / self._row_bytes)

    def _read(self, chunks: list[bytes]) -> RawTable:
        scratch = Scratch()
        with explained():
            raw = read_delimited(scratch.write(chunks, self._path.suffix), self._options)
        return with_options(raw, self._options)

    def _stretch(self, file: BinaryIO, start: int, length: int) -> bytes:
        """The lines that start within it, so that a long line is no likelier to be drawn than a short one."""
        file.seek(start)
        length -= len(file.readline(limits.LINE_BYTES))
        lines = [line for line in file.readlines(length) if line.endswith(b"\n")] if length > 0 else []
        layout = self._first.layout
        return b"".join(_whole_records(lines, layout.separator or "\1", layout.width) if layout else lines)

    def draw(self, rows: int, names: list[str] | None, seconds: float) -> Draw | None:
        if self._drawn:
            rows = int(min(rows, seconds / (self._row_bytes * SECONDS_A_BYTE), POOL_CELLS / self._first.head.width))
            if rows < 2 * self._drawn:
                return None
        is_multiline = self._opening.count(b"\n") > 1.05 * self._first.head.height
        count = max(min(rows // (ROWS_A_STRETCH * (4 if is_multiline else 1)), MOST_STRETCHES), GROUPS)
        length = int(rows / count * self._row_bytes)
        span = self._size - len(self._opening) - length - int(CLOSING_LINES * self._row_bytes)
        checkpoint()
        with explained(), self._path.open("rb") as file:
            chunks = [
                self._stretch(file, len(self._opening) + at, length) for at in spread(max(span, 1), count).tolist()
            ]
        raw = self._read([self._opening, *chunks])
        head = raw.head.slice(self._first.head.height)
        if raw.head.columns != self._first.head.columns or head.height < GROUPS:
            return None
        self._row_bytes, self._drawn = sum(map(len, chunks)) / head.height, rows
        self.height = int(self._size / self._row_bytes)
        return Draw(replace(raw, head=head, notes=()), GROUPS, count)
