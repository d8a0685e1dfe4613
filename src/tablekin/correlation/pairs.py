"""Any set of column pairs, and what a measure says about them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Whole = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
# A perfect pair must reach 1, however its last digit was rounded.
ROUNDING = 1e-12


@dataclass(frozen=True, slots=True, eq=False)
class Pairs:
    """Positions of columns."""

    left: Whole
    right: Whole

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, which: Whole | Flags) -> "Pairs":
        return Pairs(self.left[which], self.right[which])

    @classmethod
    def join(cls, *groups: "Pairs") -> "Pairs":
        return cls(np.concatenate([pairs.left for pairs in groups]), np.concatenate([pairs.right for pairs in groups]))

    def both_ways(self) -> "Pairs":
        """These pairs, and then each of them reversed."""
        return Pairs.join(self, Pairs(self.right, self.left))

    def listed(self) -> list[tuple[int, int]]:
        return list(zip(self.left.tolist(), self.right.tolist(), strict=True))

    def columns(self) -> list[int]:
        return sorted({*distinct(self.left), *distinct(self.right)})

    def tiles(self, width: int) -> list[Whole]:
        """The pairs' positions, in groups that each need at most `width` columns on either side."""
        if not len(self):
            return []
        across = int(max(self.left.max(), self.right.max())) // width + 1
        if across == 1:
            return [np.arange(len(self))]
        tile = (self.left // width).astype(np.min_scalar_type(across * across)) * across
        tile += (self.right // width).astype(tile.dtype)
        order = np.argsort(tile, kind="stable").astype(np.min_scalar_type(len(tile)))
        return list(np.split(order, np.flatnonzero(np.diff(tile[order])) + 1))


def distinct(positions: Whole) -> list[int]:
    present: list[int] = np.flatnonzero(np.bincount(positions)).tolist()
    return present


@dataclass(frozen=True, slots=True, eq=False)
class Measured:
    """The `value` (NaN where undefined) and shared `rows` of every pair, and tests of the `strong` ones.

    `strong` holds the positions of the pairs whose plain value reached the floor that was asked for; the three
    arrays after it follow it. `luck` is the p-value, raised where a few rows carry the whole of a value.
    """

    value: Floats
    rows: Whole
    strong: Whole
    strength: Floats
    p_value: Floats
    luck: Floats

    def only(self, kept: Flags) -> "Measured":
        """With fewer strong pairs."""
        tests = self.strength[kept], self.p_value[kept], self.luck[kept]
        return Measured(self.value, self.rows, self.strong[kept], *tests)
