"""A pair of columns on its real join: its value, its tests, and what kind of finding it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tablekin.correlation.across import statistics
from tablekin.correlation.across.sides import Joined
from tablekin.correlation.across.statistics import ranks
from tablekin.correlation.columns import Columns
from tablekin.correlation.findings import FEWEST_ROWS
from tablekin.correlation.pairs import Flags, Floats, Pairs, Whole
from tablekin.correlation.planning import MEASURES
from tablekin.correlation.remarks import NEARLY_PERFECT, Remarks
from tablekin.correlation.rows import Method
from tablekin.correlation.tails import coefficient_p_values
from tablekin.reading.table import Kind

# Two columns are one if they share this much of the shorter one's keys and agree on as many of those.
SAME_SHARE = 0.8
# So are two of one name that correlate this well: one source, rounded or revised.
SAME_SOURCE = 0.999
WEAK_RANKS = 0.5
SCREENING_ERROR = 1e-6


def _agree(x: Floats, y: Floats, are_namesakes: bool) -> bool:
    is_equal = np.isclose(x, y, rtol=1e-6, atol=0)
    # Columns that are mostly one value, such as 0, agree there by chance.
    telling = x != np.median(x)
    if telling.any() and min(is_equal.mean(), is_equal[telling].mean()) >= SAME_SHARE:
        return True
    return are_namesakes and statistics.coefficient(ranks(x), ranks(y)) >= SAME_SOURCE


@dataclass(frozen=True, eq=False)
class Candidate:
    """`x` and `y` are the columns `left` and `right` at the `places` of the user's keys where both have a value."""

    left: str
    right: str
    table: str
    other_key: tuple[str, ...]
    join: Joined
    method: Method
    places: Whole
    x: Floats
    y: Floats

    @cached_property
    def _measured(self) -> tuple[Floats, Floats]:
        return self._ranks if self.method is Method.SPEARMAN else (self.x, self.y)

    @cached_property
    def _ranks(self) -> tuple[Floats, Floats]:
        return ranks(self.x), ranks(self.y)

    @cached_property
    def value(self) -> float:
        return statistics.coefficient(*self._measured)

    @cached_property
    def independent_rows(self) -> float:
        labels = self.join.mine.labels
        return statistics.independent_rows(*self._measured, None if labels is None else labels[self.places])

    @cached_property
    def z(self) -> tuple[float, float]:
        """Fisher's z of the value, and its standard error."""
        error = statistics.error_of(np.array(self.independent_rows), self.method)
        return float(statistics.fisher(np.array(self.value))), float(error)

    @cached_property
    def least_z(self) -> float:
        return abs(self.z[0]) - statistics.Z_95 * self.z[1]

    @cached_property
    def order(self) -> tuple[float, str, str, str]:
        """The strongest first."""
        return -round(self.least_z, 9), self.table, self.right, self.left

    @cached_property
    def _columns(self) -> Columns:
        columns = [pl.Series(self.x), pl.Series(self.y)]
        return Columns([self.left, self.right], [Kind.NUMBER] * 2, len(self.x), columns.__getitem__, {})

    @cached_property
    def chances(self) -> tuple[float, float]:
        """The p-value, and the same raised where a few extreme rows carry the value."""
        tested = MEASURES[self.method](self._columns, Pairs(np.array([0]), np.array([1])), 0)
        p_value, luck = float(tested.p_value.max(initial=0)), float(tested.luck.max(initial=0))
        if (rows := round(self.independent_rows)) < len(self.x):
            p_value = float(coefficient_p_values(np.array([self.value]), np.array([rows]))[0])
        return p_value, max(p_value, luck)

    @cached_property
    def line(self) -> str:
        """How one column is the other over again, if it is."""
        if abs(self.value) >= NEARLY_PERFECT:
            said = Remarks(self._columns).kind_of_finding(self.method, 0, 1, self.value)
            if "copy" in said or "rescaling" in said:
                return said
        return "nearly a copy" if _agree(self.x, self.y, self.left.casefold() == self.right.casefold()) else ""

    @cached_property
    def is_trend(self) -> bool:
        mine = self.join.mine
        if mine.times is None or mine.labels is None or self.line:
            return False
        return statistics.is_trend(
            self.x, self.y, mine.labels[self.places], mine.times[self.places], np.sign(self.value)
        )

    @cached_property
    def rests_on_extremes(self) -> bool:
        return statistics.coefficient(*self._ranks) * self.value < WEAK_RANKS * self.value**2

    def repeats(self, other: "Candidate") -> bool:
        """Whether both say the same: the right columns hold the same values, or both are the left one over again."""
        if self.left != other.left:
            return False
        if self.line and other.line:
            return True
        if self.join.mine is not other.join.mine or abs(abs(self.value) - abs(other.value)) > 0.1:
            return False
        _, here, there = np.intersect1d(self.places, other.places, assume_unique=True, return_indices=True)
        if len(here) < SAME_SHARE * min(len(self.places), len(other.places)):
            return False
        return _agree(self.y[here], other.y[there], self.right.casefold() == other.right.casefold())


def _sizes(x: Floats, others: Floats, is_shared: Flags) -> Floats:
    """The size of Pearson's coefficient of `x` with each of the others; NaN where either is constant."""
    firsts, rows = is_shared.argmax(axis=1), is_shared.sum(axis=1)
    with np.errstate(all="ignore"):
        # Measured from its first shared value, a constant is exactly 0.
        a = np.where(is_shared, x - x[firsts, None], 0)
        b = np.where(is_shared, others - others[np.arange(len(others)), firsts, None], 0)
        a, b = (part / np.abs(part).max(axis=1, keepdims=True) for part in (a, b))
        ab, aa, bb = (np.einsum("ij,ij->i", u, v) - u.sum(1) * v.sum(1) / rows for u, v in ((a, b), (a, a), (b, b)))
        return np.asarray(np.abs(ab) / np.sqrt(aa * bb))


def pairs_of(join: Joined, floor: float) -> Iterator[tuple[int, int, tuple[Whole, Floats, Floats] | None]]:
    """The positions of the pairs that share enough keys and vary on them, with the rows of those near the `floor`."""
    for left, x in enumerate(join.mine.values[:, join.places] if len(join.places) >= FEWEST_ROWS else ()):
        is_shared = ~np.isnan(join.values) & ~np.isnan(x)
        sizes = _sizes(x, join.values, is_shared)
        for right in np.flatnonzero((is_shared.sum(axis=1) >= FEWEST_ROWS) & ~np.isnan(sizes)).tolist():
            if sizes[right] < floor - SCREENING_ERROR:
                yield left, right, None
            else:
                rows = np.flatnonzero(is_shared[right])
                yield left, right, (join.places[rows], x[rows], join.values[right, rows])
