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


def sort_with_order(keys: Array) -> tuple[Array, Positions]:
    """Whole numbers from 0 up, sorted, and their stable `argsort`: several times quicker than numpy's."""
    spare_bits, row_bits = 64 - int(keys.max(initial=1)).bit_length(), np.uint64(2 ** len(keys).bit_length() - 1)
    # With its row in the low bits of each key, a plain sort will do.
    packed = keys.astype(np.uint64)
    packed <<= np.uint64(spare_bits)
    packed &= ~row_bits
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= row_bits
    order = packed.view(np.intp)
    keys = keys.take(order)
    # A few keys may differ only in the bits that they gave up. A merge sort mends that in about one pass.
    if (keys[1:] < keys[:-1]).any():
        mended = np.argsort(keys, kind="stable")
        return keys[mended], order[mended]
    return keys, order


def run_bounds(ordered: Array) -> Positions:
    """The bounds of the runs of equal items."""
    is_bound = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_bound[1:-1])
    return np.flatnonzero(is_bound)


def sorted_once(parts: Sequence[Array]) -> Array:
    """The distinct items of all parts, in order. Many times faster than np.unique, which hashes."""
    items = np.concatenate(parts)
    items.sort()
    return np.asarray(items[run_bounds(items)[:-1]])


def runs_of_work(costs: Array, most: int) -> list[slice]:
    """Runs of items that cost about `most` together."""
    return [slice(*ends) for ends in pairwise(run_bounds(np.cumsum(costs) // most).tolist())]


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
        kept = np.flatnonzero(keep)
        return Ragged(self.items[kept], kept.searchsorted(self.bounds))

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
