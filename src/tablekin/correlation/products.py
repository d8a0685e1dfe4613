"""Correlation coefficients from blocked matrix products, over the rows that each pair shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tablekin.correlation.columns import Reader
from tablekin.correlation.pairs import Flags, Floats, Pairs, Whole, distinct
from tablekin.correlation.threads import in_threads

TILE_COLUMNS = 512
# A block should stay in the processor's cache, yet be long enough to pay for a call on each of its columns.
BLOCK_CELLS, SHORTEST_BLOCK = 400_000, 1024
MOST_STRIPES, BLOCKS_A_STRIPE = 16, 5
# A sum of squares that centring shrinks below this share has lost too many digits.
LEAST_SHARE_LEFT = 1e-4
SMALLEST_SQUARES, LARGEST_SQUARES = 1e-140, 1e140


@dataclass(frozen=True, slots=True)
class _Block:
    """Some rows of some columns, shifted to near zero. A missing value is 0, and False in `present`."""

    values: Floats
    totals: Floats
    present: Flags | None

    def weights(self) -> NDArray[np.float32]:
        return np.ones(self.values.shape, np.float32) if self.present is None else self.present.astype(np.float32)


@dataclass(slots=True)
class _Sums:
    """Matrices with a row for each left column and a column for each right one, or shapes that broadcast to it."""

    rows: Floats
    products: Floats
    left: Floats
    left_squares: Floats
    right: Floats
    right_squares: Floats

    def parts(self) -> list[Floats]:
        return [self.rows, self.products, self.left, self.left_squares, self.right, self.right_squares]

    def add(self, other: "_Sums") -> "_Sums":
        return _Sums(
            *(
                np.add(mine, theirs, out=mine if mine.size > theirs.size else None)
                for mine, theirs in zip(self.parts(), other.parts(), strict=True)
            )
        )


def _first_finite(read: Reader, height: int) -> float:
    start, length = 0, 16
    while start < height:
        values = read(slice(start, start + length))
        if len(finite := values[np.isfinite(values)]):
            return float(finite[0])
        start, length = start + length, min(8 * length, BLOCK_CELLS)
    return 0.0


def _read_block(readers: Sequence[Reader], shifts: Sequence[float], rows: slice, scratch: Floats) -> _Block:
    values = scratch[: len(readers) * (rows.stop - rows.start)].reshape(len(readers), -1)
    for read, shift, row in zip(readers, shifts, values, strict=True):
        np.subtract(read(rows), shift, row)
    totals = values @ np.ones(values.shape[1])
    if np.isfinite(totals).all():
        return _Block(values, totals, None)
    present = np.isfinite(values)
    # Multiplying the bits clears a NaN without the branch that a masked assignment takes for each cell.
    bits = values.view(np.int64)
    np.multiply(bits, present, out=bits)
    return _Block(values, values @ np.ones(values.shape[1]), present)


def _beside(block: _Block, other: _Block, squares: Floats | None = None) -> tuple[Floats, Floats]:
    """The sums and sums of squares of a block's columns, over the rows where each of the other's has a value."""
    if other.present is None:
        squares = np.einsum("ij,ij->i", block.values, block.values) if squares is None else squares
        return block.totals[:, None], squares[:, None]
    weights = other.present.astype(np.float64).T
    return block.values @ weights, np.square(block.values) @ weights


def _block_sums(left: _Block, right: _Block) -> _Sums:
    products = left.values @ right.values.T
    if left.present is None and right.present is None:
        rows = np.full((1, 1), float(left.values.shape[1]))
    else:
        weights = left.weights()
        rows = (weights @ (weights if right is left else right.weights()).T).astype(np.float64)
    of_left = _beside(left, right, products.diagonal().copy() if right is left else None)
    of_right = of_left if right is left else _beside(right, left)
    return _Sums(rows, products, *of_left, of_right[0].T, of_right[1].T)


def _sums(sides: list[list[int]], readers: Mapping[int, Reader], shifts: Mapping[int, float], height: int) -> _Sums:
    """`sides` holds the left and the right columns, or one list for both."""
    width = sum(map(len, sides))
    length = min(max(BLOCK_CELLS // width, SHORTEST_BLOCK), height)
    blocks = [slice(start, min(start + length, height)) for start in range(0, height, length)]
    # Stripes depend on the table alone, so that the number of cores cannot change how sums are rounded.
    size = max(-(-len(blocks) // MOST_STRIPES), BLOCKS_A_STRIPE)
    stripes = [blocks[start : start + size] for start in range(0, len(blocks), size)]

    def sum_stripe(stripe: list[slice]) -> _Sums:
        sources = [([readers[at] for at in s], [shifts[at] for at in s], np.empty(len(s) * length)) for s in sides]
        total = None
        with np.errstate(all="ignore"):
            for rows in stripe:
                read = [_read_block(side_readers, side_shifts, rows, out) for side_readers, side_shifts, out in sources]
                sums = _block_sums(read[0], read[-1])
                total = total.add(sums) if total else sums
        assert total
        return total

    done = in_threads(sum_stripe, stripes, width * length if width * height > BLOCK_CELLS else 0)
    total = next(done)
    for sums in done:
        total = total.add(sums)
    return total


def _coefficients(sums: _Sums) -> Floats:
    spreads = []
    for totals, squares in ((sums.left, sums.left_squares), (sums.right, sums.right_squares)):
        spread = squares - totals * totals / sums.rows
        sound = (spread > LEAST_SHARE_LEFT * squares) & (squares > SMALLEST_SQUARES) & (squares < LARGEST_SQUARES)
        spreads.append(np.where(sound, spread, np.nan))
    value: Floats = (sums.products - sums.left * (sums.right / sums.rows)) / np.sqrt(spreads[0] * spreads[1])
    return value


def coefficients(readers: Mapping[int, Reader], height: int, pairs: Pairs) -> tuple[Floats, Whole]:
    """Each pair's coefficient and shared finite rows. NaN means undefined, or too delicate to be found this way."""
    value, rows = np.full(len(pairs), np.nan), np.zeros(len(pairs), np.int64)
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
        rows[tile] = np.broadcast_to(sums.rows, sums.products.shape).take(cells)
    return np.clip(value, -1, 1, out=value), rows
