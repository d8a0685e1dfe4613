"""Summarise one column, or two side by side, from their profiles."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from tablekin.discovery.browsing.rows import ColumnSummary, Comparison, Scale
from tablekin.index.digest import QUANTILES
from tablekin.index.hashing import SECONDS_A_DAY
from tablekin.index.ragged import Array
from tablekin.reading.table import Kind
from tablekin.relations.columns import Column
from tablekin.relations.values import overlap
from tablekin.relations.wording import figure

BINS, COMMON_VALUES = 16, 6
# Values are drawn on a logarithmic scale if most of them would else be crowded into this part of the range.
CROWDED, MOST = 1 / 8, 0.75
LEAST_RATIO = 50
_EPOCH = datetime(1970, 1, 1)
_MOMENTS = (datetime.min - _EPOCH).total_seconds(), (datetime(9999, 12, 31) - _EPOCH).total_seconds()


def written(number: float, kind: Kind, with_time: bool = False) -> str:
    """A number, or a moment given in seconds."""
    if kind is not Kind.DATE:
        return figure(number)
    moment = _EPOCH + timedelta(seconds=min(max(number, _MOMENTS[0]), _MOMENTS[1]))
    return moment.isoformat(" ", "minutes") if with_time else moment.date().isoformat()


def log_floor(numbers: Array) -> float | None:
    """The smallest positive one, if the numbers could go on a logarithmic scale."""
    floor = float(numbers[numbers > 0].min(initial=np.inf))
    return floor if numbers.min() >= 0 and numbers.max() / LEAST_RATIO >= floor else None


def is_crowded(numbers: Array) -> bool:
    """Whether a long tail presses most of some numbers against the lowest."""
    low, high = float(numbers.min()), float(numbers.max())
    return bool(low < np.quantile(numbers, MOST, method="lower") < low + CROWDED * (high - low))


def _has_range(column: Column) -> bool:
    return column.kind in (Kind.NUMBER, Kind.DATE) and bool(np.isfinite(column.quantiles).all())


@dataclass(frozen=True, slots=True)
class _Bins:
    low: float
    high: float
    count: int
    floor: float | None  # the smallest positive value, if the scale is logarithmic

    @classmethod
    def of(cls, quantiles: Array, kind: Kind) -> "_Bins":
        low, high = float(quantiles.min()), float(quantiles.max())
        if low == high or (high - low < 1.5 * BINS and (quantiles == quantiles.round()).all()):
            return cls(low, high, int(high - low) + 1, None)
        is_log = kind is Kind.NUMBER and is_crowded(quantiles)
        return cls(low, high, BINS, log_floor(quantiles) if is_log else None)

    @property
    def scale(self) -> Scale:
        return "linear" if self.floor is None else "log"

    def shares(self, quantiles: Array) -> tuple[float, ...]:
        """The minimum and maximum weigh a little, so that a lone outlier shows."""
        points = np.concatenate([[self.low, self.high], quantiles])
        # Halving keeps the range of the largest floats finite.
        points = points / 2 if self.floor is None else np.log(np.maximum(points, self.floor))
        places = (points[2:] - points[0]) / ((points[1] - points[0]) or 1) * self.count
        bins = np.minimum(places.astype(np.intp), self.count - 1)
        weights = np.bincount(bins, [0.05, *[1] * QUANTILES, 0.05], self.count)
        return tuple((weights / weights.sum()).round(4).tolist())


def _ends(quantiles: Array, kind: Kind, *numbers: float) -> list[str]:
    is_brief = kind is Kind.DATE and np.ptp(quantiles) < 3 * SECONDS_A_DAY and (quantiles % SECONDS_A_DAY).any()
    return [written(float(number), kind, bool(is_brief)) for number in numbers]


def summarise(column: Column) -> ColumnSummary:
    rows, known = column.table.rows, column.table.known_domains
    domain = known.names[min(column.domains)] if known and column.domains else None
    missing = 1 - column.present / rows if rows else 0.0
    found = ColumnSummary(
        column.name, column.kind, column.present, missing, column.distinct, None, None, None, (), "linear", (), domain
    )
    if not _has_range(column):
        return replace(found, common=tuple(column.samples[:COMMON_VALUES]) if column.present else ())
    quantiles, bins = column.quantiles, _Bins.of(column.quantiles, column.kind)
    low, median, high = _ends(quantiles, column.kind, bins.low, quantiles[QUANTILES // 2], bins.high)
    return replace(found, low=low, median=median, high=high, histogram=bins.shares(quantiles), scale=bins.scale)


def _examples(column: Column, other: Column) -> tuple[list[str], list[str]]:
    """The samples that the other column holds, and those that it surely lacks."""
    hashes = column.table.profiles.columns.sample_hashes[column.position]
    is_held = np.isin(hashes, other.values)
    is_known = (other.distinct <= len(other.values)) | (hashes <= other.values.max(initial=0))
    held, lacking = (np.flatnonzero(which)[:COMMON_VALUES].tolist() for which in (is_held, is_known & ~is_held))
    return [column.samples[at] for at in held], [column.samples[at] for at in lacking]


def compare(left: Column, right: Column) -> Comparison:
    """What two columns share, and how their values are distributed."""
    common = overlap(left, right) if left.present and right.present else None
    (both, left_only), (more, right_only) = _examples(left, right), _examples(right, left)
    found = Comparison(
        summarise(left),
        summarise(right),
        common.shared if common else 0,
        common.is_exact if common else True,
        tuple(both if len(both) >= len(more) else more),
        tuple(left_only),
        tuple(right_only),
    )
    if left.kind is not right.kind or not (_has_range(left) and _has_range(right)):
        return found
    quantiles = np.concatenate([left.quantiles, right.quantiles])
    bins = _Bins.of(quantiles, left.kind)
    low, high = _ends(quantiles, left.kind, bins.low, bins.high)
    return replace(
        found,
        left=replace(found.left, histogram=bins.shares(left.quantiles), scale=bins.scale),
        right=replace(found.right, histogram=bins.shares(right.quantiles), scale=bins.scale),
        low=low,
        high=high,
    )
