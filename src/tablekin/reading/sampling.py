"""Draw random rows from a frame or a columnar file, without reading the rest."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import polars as pl

from tablekin.reading import limits
from tablekin.reading.columnar import of_scan
from tablekin.reading.failures import explained
from tablekin.reading.frames import from_frame, simplified
from tablekin.reading.sources import with_options
from tablekin.reading.stopping import checkpoint
from tablekin.reading.table import NO_OPTIONS, Options, RawTable

GROUPS, FEWEST_STRETCHES, MOST_STRETCHES = 32, 8, 128
# Stretches say less than a pass does, so they get less of the time that is offered, and a pass gets more.
STRETCHES_SHARE, PASS_ALLOWANCE = 0.3, 1.5
# A pass over a whole file costs the same for any sample, so it takes one that will serve several draws.
POOL_CELLS = 20_000_000
PASS_CELLS_A_STEP, STRETCHES_AT_ONCE = 120_000_000, 4
# No machine gets through a file's cells faster, so with less time a pass is not even begun.
LEAST_SECONDS_A_CELL, LEAST_SECONDS_A_REMOTE_CELL = 0.3e-9, 10e-9
_ROW = "\0row"


@dataclass(frozen=True, eq=False)
class Draw:
    """Random rows. Cut into `groups` equal runs, the runs are independent of each other.

    `stretches` counts the runs of neighbouring rows that they were read in; it is 0 if each was drawn on its own.
    """

    raw: RawTable
    groups: int = GROUPS
    stretches: int = 0


class Sampler(Protocol):
    height: int

    def draw(self, rows: int, names: list[str] | None, seconds: float) -> Draw | None:
        """About `rows` rows of at least the named columns, or None if that takes well over `seconds`."""


def random_rows(height: int, rows: int) -> np.ndarray:
    return np.random.default_rng(rows).choice(height, min(rows, height), replace=False)


def spread(length: int, count: int) -> np.ndarray:
    """A random place in each of `count` equal parts of `length`, in random order."""
    random = np.random.default_rng(count)
    return ((random.permutation(count) + random.random(count)) * (length / count)).astype(np.int64)


class FrameSampler:
    """For a polars or pandas frame. Only the rows that are drawn get converted."""

    def __init__(self, frame: Any) -> None:
        self._frame, self.height = frame, len(frame)

    def draw(self, rows: int, names: list[str] | None, seconds: float) -> Draw | None:
        if len(names or self._frame.columns) * rows > 2 * POOL_CELLS:
            return None
        frame, chosen = self._frame, random_rows(self.height, rows)
        if isinstance(frame, pl.DataFrame):
            frame = frame[names] if names and set(names) <= set(frame.columns) else frame
            return Draw(from_frame(frame[chosen], ""))
        return Draw(from_frame(frame.iloc[chosen], ""))


class ScanSampler:
    """For Parquet and Arrow files.

    If time allows, one pass picks single rows from the whole file, so its order cannot matter. Otherwise short
    stretches are read, one from each equal part of the file, which touches only the row groups that they lie in.
    """

    def __init__(
        self,
        scan: pl.LazyFrame,
        options: Options = NO_OPTIONS,
        remote: Callable[[], AbstractContextManager[None]] | None = None,
    ) -> None:
        self._scan, self._options, self._remote = scan, options, remote
        with self._reading():
            empty = pl.DataFrame(schema=scan.collect_schema())
            limits.check(empty.width, limits.COLUMNS, "columns")
            self.height: int = scan.select(pl.len()).collect().item()
        self.names = simplified(empty).columns
        # A nested field gives several columns.
        self._fields = [field.name for field in empty for _ in simplified(field.to_frame()).columns]
        self._pool, self._drawn = pl.DataFrame(), False

    @contextmanager
    def _reading(self) -> Iterator[None]:
        checkpoint()
        with explained(), self._remote() if self._remote else nullcontext():
            yield

    def _narrowed(self, names: list[str]) -> tuple[pl.LazyFrame, list[str]]:
        """A scan of the fields that hold these columns, and the names of all the columns that it gives."""
        wanted = set(names)
        fields = {field for name, field in zip(self.names, self._fields, strict=True) if name in wanted}
        given = [name for name, field in zip(self.names, self._fields, strict=True) if field in fields]
        return self._scan.select(pl.nth([at for at, f in enumerate(dict.fromkeys(self._fields)) if f in fields])), given

    def _named(self, raw: RawTable, given: list[str], names: list[str]) -> RawTable:
        raw = raw.mapped(lambda piece: piece.rename(dict(zip(piece.columns, given, strict=True)))[names])
        kinds = {name: kind for name, kind in (self._options.kinds or {}).items() if name in names}
        return with_options(raw, self._options if names == self.names else replace(self._options, kinds=kinds))

    def read(self, names: list[str], in_memory: bool = False) -> RawTable:
        """All rows of some columns."""
        scan, given = self._narrowed(names)
        with self._reading():
            raw = of_scan(scan, Options(in_memory=in_memory))

        def rest() -> Iterator[pl.DataFrame]:
            with self._reading():
                yield from raw.rest() if raw.rest else ()

        return self._named(replace(raw, rest=rest if raw.rest else None), given, names)

    def draw(self, rows: int, names: list[str] | None, seconds: float) -> Draw | None:
        names = names or self.names
        if self._pool.height >= 0.9 * rows and set(names) <= set(self._pool.columns):
            return Draw(self._named(RawTable("", self._pool[names].head(rows)), names, names))
        if rows * len(names) > 2 * POOL_CELLS:
            return None
        scan, given = self._narrowed(names)
        pooled = max(rows, min(POOL_CELLS // len(given), self.height // 4))
        if parts := self._passed_over(scan, len(given), pooled, seconds):
            pool = simplified(pl.concat(parts))
            pool.columns = given
            pool = pool[random_rows(pool.height, pool.height)]
            self._pool = pool if pool.width >= self._pool.width else self._pool
            return Draw(self._named(RawTable("", pool.head(rows)), given, names))
        if self._pool.height or not (
            stretches := self._stretches(scan, rows, seconds * STRETCHES_SHARE, must=not self._drawn)
        ):
            return None
        self._drawn = True
        raw = self._named(RawTable("", simplified(pl.concat(stretches))), given, names)
        return Draw(raw, min(len(stretches), GROUPS), len(stretches))

    def _thinned(self, scan: pl.LazyFrame, start: int, length: int, share: float) -> pl.DataFrame:
        is_drawn = pl.col(_ROW).hash(start) <= pl.lit(min(int(share * 2**64), 2**64 - 1), pl.UInt64)
        with self._reading():
            return scan.slice(start, length).with_row_index(_ROW).filter(is_drawn).collect().drop(_ROW)

    def _passed_over(self, scan: pl.LazyFrame, width: int, rows: int, seconds: float) -> list[pl.DataFrame]:
        """Rows from all over the file, or none as soon as it is plain that the time will not do."""
        if self.height * width * (LEAST_SECONDS_A_REMOTE_CELL if self._remote else LEAST_SECONDS_A_CELL) > seconds:
            return []
        parts, done, pace, deadline = list[pl.DataFrame](), 0, math.inf, time.monotonic() + PASS_ALLOWANCE * seconds
        step = max(PASS_CELLS_A_STEP // width, 1)
        while done < self.height:
            length, started = min(self.height // 20 + 1, step) if len(parts) < 2 else step, time.monotonic()
            parts.append(self._thinned(scan, done, length, rows / self.height))
            # The first part may be slow for reasons that pass.
            done, pace = done + length, min(pace, (time.monotonic() - started) / length)
            is_timed = len(parts) > 1 or pace * length > seconds / 3
            if is_timed and done < self.height / 2 and time.monotonic() + pace * (self.height - done) > deadline:
                return []
        return parts

    def _stretch(self, scan: pl.LazyFrame, start: int, length: int) -> pl.DataFrame:
        # Queries that are collected together would share one scan, of the whole file.
        with self._reading():
            return scan.slice(start, length).collect()

    def _stretches(self, scan: pl.LazyFrame, rows: int, seconds: float, must: bool) -> list[pl.DataFrame]:
        started = time.monotonic()
        self._stretch(scan, self.height // 3, rows // GROUPS)
        affordable = int(min(seconds / (time.monotonic() - started + 1e-6), MOST_STRETCHES))
        if affordable < FEWEST_STRETCHES and not must:
            return []
        count = max(affordable // GROUPS * GROUPS or affordable, FEWEST_STRETCHES)
        length = rows // count
        starts = spread(self.height - length, count).tolist()
        with ThreadPoolExecutor(STRETCHES_AT_ONCE) as pool:
            reads = [pool.submit(copy_context().run, self._stretch, scan, start, length) for start in starts]
            return [read.result() for read in reads]
