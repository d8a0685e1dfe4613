"""Correlation coefficients from blocked matrix products, over the rows that each pair shares."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablekin.correlation.columns import Reader
from tablekin.correlation.pairs import Flags, Floats, Pairs, Whole, distinct
from tablekin.correlation.threads import in_threads

TILE_COLUMNS = 512
# A block should stay in the processor's cache, yet be long enough to pay for a call on each of its columns.
BLOCK_CELLS, SHORTEST_BLOCK = 300_000, 1000
MOST_STRIPES, BLOCKS_A_STRIPE = 16, 10
# In a long block with this share of values present, subtracting the gaps is quicker than multiplying by a mask.
LONG_BLOCK, NEARLY_FULL = 4000, 0.93
# A sum of squares that centring shrinks below this share has lost too many digits.
LEAST_SHARE_LEFT = 1e-4
SMALLEST_SQUARES, LARGEST_SQUARES = 1e-140, 1e140


class _Block:
    """Some rows of some columns, shifted to near zero. A missing value is 0, and False in `present`."""

    def __init__(self, readers: Sequence[Reader], shifts: Sequence[float], length: int) -> None:
        self._sources = list(zip(readers, shifts, strict=True))
        self._scratch = np.empty(3 * len(readers) * length)

    def read(self, rows: slice) -> None:
        width = len(self._sources)
        stacked = self._scratch[: 3 * width * (rows.stop - rows.start)].reshape(3 * width, -1)
        self.values, self._powers, self._weights = stacked[:width], stacked[: 2 * width], stacked[2 * width :]
        for (read, shift), row in zip(self._sources, self.values, strict=True):
            np.subtract(read(rows), shift, row)
        self.totals = self.values @ np.ones(self.values.shape[1])
        self.present = None if np.isfinite(self.totals).all() else np.isfinite(self.values)
        if self.present is not None:
            # Multiplying the bits clears a NaN without the branch that a masked assignment takes for each cell.
            bits = self.values.view(np.int64)
            np.multiply(bits, self.present, out=bits)

    def shared_rows(self, other: "_Block") -> NDArray[np.floating[Any]]:
        if self.present is None and other.present is None:
            return np.full((1, 1), float(self.values.shape[1]))
        if self.present is None or other.present is None:
            return other.shared_rows(self).T if self.present is None else self.present.sum(1, float, keepdims=True)
        # A long block has few columns, for which counting bits is quicker than a product.
        if self.values.shape[1] >= LONG_BLOCK and not self.values.shape[1] % 64:
            bits, other_bits = (np.packbits(p, axis=1).view(np.uint64) for p in (self.present, other.present))
            return np.asarray(np.bitwise_count(bits[:, None] & other_bits).sum(axis=2, dtype=np.uint32), np.float64)
        mine = self.present.astype(np.float32)  # exact, as a block has far fewer than 2**24 rows
        return mine @ (mine if other is self else other.present.astype(np.float32)).T

    def powers_beside(self, other: "_Block", squares: Floats | None = None) -> Floats:
        """A row for each of the other's columns: our sums, then our sums of squares, where it has a value."""
        totals = self.totals if self.present is None else self.values @ np.ones(self.values.shape[1])
        squares = np.einsum("ij,ij->i", self.values, self.values) if squares is None else squares
        whole = np.concatenate([totals, squares])[None, :]
        if other.present is None:
            return whole
        if self.values.shape[1] >= LONG_BLOCK and np.count_nonzero(other.present) >= NEARLY_FULL * other.present.size:
            remaining = whole - self._powers_in_gaps(other.present)
            # Subtracting is sound unless the gaps held nearly all of a sum of squares.
            if (remaining[:, len(squares) :] >= squares / 16).all():
                return remaining
        np.square(self.values, out=self._powers[len(self.values) :])
        np.copyto(other._weights, other.present)
        return other._weights @ self._powers.T

    def _powers_in_gaps(self, present: Flags) -> Floats:
        gaps, length = np.flatnonzero(~present), present.shape[1]
        bounds = np.searchsorted(gaps, np.arange(len(present) + 1) * length)
        gaps -= np.repeat(np.arange(len(present)) * length, np.diff(bounds))
        gapped = np.flatnonzero(np.diff(bounds))
        starts, cells = bounds[gapped], np.empty(len(gaps))
        sums = np.empty((2, len(self.values), len(gapped)))
        for values, totals, squares in zip(self.values, *sums, strict=True):
            np.add.reduceat(values.take(gaps, out=cells, mode="wrap"), starts, out=totals)
            np.add.reduceat(np.square(cells, out=cells), starts, out=squares)
        powers = np.zeros((len(present), 2 * len(self.values)))
        powers[gapped] = sums.reshape(2 * len(self.values), -1).T
        return powers


def _block_sums(left: _Block, right: _Block) -> Iterator[NDArray[np.floating[Any]]]:
    """Products, shared rows, and each side's powers beside the other; the last is left out if the sides are one."""
    yield (products := left.values @ right.values.T)
    yield left.shared_rows(right)
    yield right.powers_beside(left, products.diagonal() if right is left else None)
    if right is not left:
        yield left.powers_beside(right)


def _add(totals: list[Floats], parts: Iterable[NDArray[np.floating[Any]]]) -> None:
    """A part that is the same for all pairs of a column comes as one row, so shapes may differ."""
    for at, part in enumerate(parts):
        if at == len(totals):
            totals.append(part.astype(np.float64, copy=False))
        elif totals[at].shape == part.shape:
            totals[at] += part
        else:
            totals[at] = totals[at] + part


def _first_finite(read: Reader, height: int) -> float:
    start, length = 0, 16
    while start < height:
        values = read(slice(start, start + length))
        if len(finite := values[np.isfinite(values)]):
            return float(finite[0])
        start, length = start + length, min(8 * length, BLOCK_CELLS)
    return 0.0


def _sums(
    sides: list[list[int]], readers: Mapping[int, Reader], shifts: Mapping[int, float], height: int
) -> list[Floats]:
    """`sides` holds the left and the right columns, or one list for both."""
    width = sum(map(len, sides))
    length = min(max(BLOCK_CELLS // width // 64 * 64, SHORTEST_BLOCK), height)
    blocks = [slice(start, min(start + length, height)) for start in range(0, height, length)]
    # Stripes depend on the table alone, so that the number of cores cannot change how sums are rounded.
    size = max(-(-len(blocks) // MOST_STRIPES), BLOCKS_A_STRIPE)
    stripes = [blocks[start : start + size] for start in range(0, len(blocks), size)]

    def sum_stripe(stripe: list[slice]) -> list[Floats]:
        read = [_Block([readers[at] for at in side], [shifts[at] for at in side], length) for side in sides]
        totals: list[Floats] = []
        with np.errstate(all="ignore"):
            for rows in stripe:
                for block in read:
                    block.read(rows)
                _add(totals, _block_sums(read[0], read[-1]))
        return totals

    totals: list[Floats] = []
    for sums in in_threads(sum_stripe, stripes, width * length if width * height > BLOCK_CELLS else 0):
        _add(totals, sums)
    return totals


def _spread(totals: Floats, squares: Floats, rows: Floats) -> Floats:
    spread = squares - totals * totals / rows
    sound = (spread > LEAST_SHARE_LEFT * squares) & (squares > SMALLEST_SQUARES) & (squares < LARGEST_SQUARES)
    return np.where(sound, spread, np.nan)


def _coefficients(sums: list[Floats]) -> Floats:
    products, rows = sums[:2]
    (right, right_squares), (left, left_squares) = np.hsplit(sums[2], 2), np.vsplit(sums[-1].T, 2)
    spreads = _spread(left, left_squares, rows) * _spread(right, right_squares, rows)
    value: Floats = (products - left * (right / rows)) / np.sqrt(spreads)
    return value


def coefficients(readers: Mapping[int, Reader], height: int, pairs: Pairs) -> tuple[Floats, Whole]:
    """Each pair's coefficient and shared finite rows. NaN means undefined, or too delicate to be found this way."""
    value, rows = np.full(len(pairs), np.nan), np.zeros(len(pairs), np.int32)
    shifts = {at: _first_finite(read, height) for at, read in readers.items()}
    for tile in pairs.tiles(TILE_COLUMNS) if height else ():
        chosen = pairs if len(tile) == len(pairs) else pairs[tile]
        sides = [distinct(chosen.left), distinct(chosen.right)]
        both = sorted({*sides[0], *sides[1]})
        if len(both) ** 2 <= 2 * len(sides[0]) * len(sides[1]):
            sides = [both]  # a symmetric product costs half
        place = np.zeros((2, both[-1] + 1), np.intp)
        place[0, sides[0]] = np.arange(len(sides[0])) * len(sides[-1])
        place[1, sides[-1]] = np.arange(len(sides[-1]))
        cells = place[0].take(chosen.left) + place[1].take(chosen.right)
        with np.errstate(all="ignore"):
            sums = _sums(sides, readers, shifts, height)
            value[tile] = _coefficients(sums).take(cells)
        rows[tile] = np.broadcast_to(sums[1], sums[0].shape).take(cells)
    return np.clip(value, -1, 1, out=value), rows
