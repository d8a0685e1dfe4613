"""Rows of unequal length in two flat arrays, which can be memory-mapped."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Array = NDArray[Any]
Positions = NDArray[np.intp]


def bounds_of(lengths: Array | Sequence[int]) -> Positions:
    bounds = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def spans(starts: Array, lengths: Array) -> Positions:
    """The ranges `start .. start + length`, end to end."""
    bounds = bounds_of(lengths)
    positions: Positions = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)
    return positions


def ranks_within(owners: Array) -> Positions:
    """For sorted owners, each item's position among those with the same owner."""
    sizes = np.bincount(owners)
    return spans(np.zeros_like(sizes), sizes)


@dataclass(frozen=True, slots=True)
class Ragged:
    items: Array
    bounds: Positions

    @classmethod
    def grouped(cls, items: Array, owners: Array, rows: int) -> "Ragged":
        """From items sorted by the row that owns them."""
        return cls(items, bounds_of(np.bincount(owners, minlength=rows)))

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> "Ragged":
        encoded = [text.encode(errors="surrogateescape") for text in texts]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), bounds_of([len(text) for text in encoded]))

    @classmethod
    def join(cls, parts: Sequence["Ragged"]) -> "Ragged":
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.items for part in parts]), bounds_of(lengths))

    @property
    def lengths(self) -> Positions:
        return np.diff(self.bounds)

    @property
    def owners(self) -> Positions:
        return np.repeat(np.arange(len(self)), self.lengths)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, row: int) -> Array:
        return self.items[self.bounds[row] : self.bounds[row + 1]]

    def gather(self, rows: Array) -> "Ragged":
        """The given rows, item by item: best for many short rows from anywhere."""
        starts = self.bounds[rows]
        lengths = self.bounds[rows + 1] - starts
        return Ragged(self.items[spans(starts, lengths)], bounds_of(lengths))

    def where(self, keep: Array) -> "Ragged":
        """The same rows, with only the items marked true."""
        return Ragged(self.items[keep], bounds_of(keep)[self.bounds])

    def between(self, start: int, end: int) -> "Ragged":
        bounds = self.bounds[start : end + 1]
        return Ragged(self.items[bounds[0] : bounds[-1]], bounds - bounds[0])

    def take(self, rows: Array) -> "Ragged":
        """The given rows, a run of neighbours at a time: best for whole tables."""
        starts = self.bounds[rows]
        lengths = self.bounds[rows + 1] - starts
        firsts = np.flatnonzero(np.diff(rows, prepend=-2) != 1)
        ends = (starts + lengths)[np.append(firsts[1:], len(rows))[: len(firsts)] - 1]
        runs = [self.items[start:end] for start, end in zip(starts[firsts].tolist(), ends.tolist(), strict=True)]
        return Ragged(np.concatenate([self.items[:0], *runs]), bounds_of(lengths))

    def hashes(self, seed: int = 0) -> Array:
        """Of each row of bytes."""
        data = self.items.tobytes()
        rows = pairwise(self.bounds.tolist())
        return np.array([xxh3_64_intdigest(data[start:end], seed) for start, end in rows], np.uint64)

    def text(self, row: int) -> str:
        return self[row].tobytes().decode(errors="surrogateescape")

    def texts(self) -> list[str]:
        data, rows = self.items.tobytes(), pairwise(self.bounds.tolist())
        if data.isascii():  # then bytes are characters, and one decoding serves all rows
            text = data.decode()
            return [text[start:end] for start, end in rows]
        return [data[start:end].decode("utf-8", "surrogateescape") for start, end in rows]


def found_among(values: Array, among: Array) -> Array:
    """Those of the values that are in the sorted array `among`."""
    return np.asarray(values[among.take(among.searchsorted(values), mode="clip") == values])
