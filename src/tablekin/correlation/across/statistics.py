"""How much a coefficient over joined rows can be trusted, given that those rows may not be independent."""

import numpy as np
import polars as pl

from tablekin.correlation.pairs import Floats, Whole
from tablekin.correlation.pearson import standardised
from tablekin.correlation.rows import Method

Z_95 = 1.959963984540054
# Fieller, Hartley and Pearson (1957): ranks widen the variance of Fisher's z by this much.
RANK_VARIANCE = 1.06
NEARLY_ONE = 1 - 1e-15
FEWEST_CHANGES, WEAK_CHANGES, PERSISTENT = 5, 0.2, 0.25
# Thousands of pairs share a trend, so the changes of some agree by chance at any usual level.
CLEAR_Z = 3.5


def fisher(value: Floats) -> Floats:
    return np.arctanh(np.clip(value, -NEARLY_ONE, NEARLY_ONE))


def error_of(rows: Floats, method: Method) -> Floats:
    """The standard error of Fisher's z."""
    return np.sqrt((RANK_VARIANCE if method is Method.SPEARMAN else 1) / np.maximum(rows - 3, 1e-9))


def likeness(values: Floats, labels: Whole) -> float:
    """The share of the variance that lies between labels, less what chance puts there. The labels are sorted."""
    starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
    if not 1 < len(starts) < len(values) or not (spread := np.ptp(values)):
        return 0.0
    centred = (values - values.mean()) / spread
    between = np.add.reduceat(centred, starts) ** 2 @ (1 / np.diff(starts, append=len(values))) / (centred @ centred)
    return float(max(1 - (1 - between) * (len(values) - 1) / (len(values) - len(starts)), 0))


def independent_rows(x: Floats, y: Floats, labels: Whole | None) -> float:
    """The rows, divided by Moulton's factor: thirty alike years of a country count as little more than one."""
    if labels is None:
        return len(x)
    sizes = np.bincount(labels)
    return float(len(x) / (1 + (sizes @ sizes / len(x) - 1) * likeness(x, labels) * likeness(y, labels)))


def coefficient(x: Floats, y: Floats) -> float:
    """Pearson's, and 0 where it is undefined."""
    left, right = standardised(x), standardised(y)
    return 0.0 if left is None or right is None else min(max(float(left @ right), -1.0), 1.0)


def ranks(values: Floats) -> Floats:
    return pl.Series(values).rank().to_numpy()


def _bears_out(x: Floats, y: Floats, sign: float, rows: int) -> bool:
    """By ranks, since one shock that both happen to share would carry the plain coefficient."""
    value = sign * coefficient(ranks(x), ranks(y)) if rows >= FEWEST_CHANGES else 0
    return value >= WEAK_CHANGES and float(fisher(np.array(value))) * (rows - 3) ** 0.5 >= CLEAR_Z


def is_trend(x: Floats, y: Floats, labels: Whole, times: Floats, sign: float) -> bool:
    """Whether both drift, while neither their changes nor their differences at one time clearly move together."""
    later = np.flatnonzero(labels[1:] == labels[:-1]) + 1
    if len(later) < FEWEST_CHANGES or min(coefficient(v[later], v[later - 1]) for v in (x, y)) < PERSISTENT:
        return False
    _, moments, sizes = np.unique(times, return_inverse=True, return_counts=True)
    x_apart, y_apart = (values - (np.bincount(moments, values) / sizes)[moments] for values in (x, y))
    # Rates, since over a longer gap any two trends both change more.
    x_rate, y_rate = ((v[later] - v[later - 1]) / (times[later] - times[later - 1]) for v in (x, y))
    is_shared = sizes[moments] > 1
    return not (
        _bears_out(x_apart[is_shared], y_apart[is_shared], sign, len(x) - len(sizes))
        or _bears_out(x_rate, y_rate, sign, len(later))
    )
