"""Estimate, from the index alone, how strongly each amount of the lake could move with the user's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np

from tablekin.correlation.across.sides import Keyed
from tablekin.correlation.across.statistics import CLEAR_Z, PERSISTENT, Z_95, error_of, fisher, likeness
from tablekin.correlation.findings import FEWEST_ROWS
from tablekin.correlation.levels import narrowed
from tablekin.correlation.pairs import Flags, Floats
from tablekin.correlation.rows import Method
from tablekin.index.profiles import Rows
from tablekin.index.ragged import Array, bounds_of, spans
from tablekin.index.sketches import Sketches
from tablekin.index.snapshot import Snapshot

CELLS_AT_ONCE = 200_000
FEWEST_SAMPLED = 3
# In Fisher's z: the spread of coefficients in a lake, and the error that even a whole sketch has, from its rounding
# and from means of some of the rows.
PRIOR_SPREAD, SKETCH_ERROR = 1.0, 0.05
# How many standard errors a pair is given the benefit of, up to a limit: a lake has many tiny samples.
OPTIMISM, MOST_BENEFIT = 1.5, 0.3
# How far the variance that a sample missed is taken to lie in the join, and the most that is believed.
HIDDEN_WEIGHT, MOST_HIDDEN = 1.0, 100.0
# How far an estimate by a label and a time moves up to that by the label, if it has this many labels.
RAISING, GUIDED_LABELS = 0.7, 3
# The likeness within labels that is assumed of the other column.
USUAL_LIKENESS = 0.8
# Pairs that only drift together are listed last, so they are read last.
TREND_HANDICAP = 100.0


@dataclass(frozen=True)
class Estimates(Rows):
    """A row for each pair of the user's amount `left` and another table's amount `right`, by each way to join them.

    `sides` are positions among the user's keys, and `sketches` among the table's sketches. In Fisher's z, `reach` is
    the size that the pair will have if its sample understated it, and its hope is the strength that would give it.
    """

    tables: Array
    sketches: Array
    sides: Array
    left: Array
    right: Array
    sampled: Array
    shares: Array
    labels: Array
    values: Array
    reach: Array
    hopes: Array


def _coefficients(x: Floats, y: Floats, pairs: Array, count: int) -> tuple[Floats, Array]:
    """For sorted `pairs`, the coefficient of each one's values, and their number."""
    bounds = pairs.searchsorted(np.arange(count + 1))
    rows = np.diff(bounds)
    filled = np.flatnonzero(rows)
    values, starts, n = np.zeros(count), bounds[filled], rows[filled]
    if len(filled):
        # Measured from its first value, a constant is exactly 0.
        x, y = x - np.repeat(x[starts], n), y - np.repeat(y[starts], n)
        sx, sy, sxx, syy, sxy = (np.add.reduceat(part, starts) for part in (x, y, x * x, y * y, x * y))
        with np.errstate(all="ignore"):
            values[filled] = (sxy - sx * sy / n) / np.sqrt((sxx - sx * sx / n) * (syy - sy * sy / n))
    return np.where(np.isfinite(values), values, 0), rows


def _ranked(values: Floats, pairs: Array) -> Floats:
    """Average ranks within each of the sorted `pairs`. They go on from the pair before, which no coefficient minds."""
    order = np.argsort(values)
    order = order[np.argsort(narrowed(pairs)[order], kind="stable")]
    ordered, ranks = values[order], np.empty(len(values))
    starts = np.flatnonzero(np.append(True, (ordered[1:] != ordered[:-1]) | (pairs[1:] != pairs[:-1])))
    ties = np.diff(starts, append=len(values))
    ranks[order] = np.repeat(starts + ties / 2, ties)
    return ranks


def _reach(values: Floats, sampled: Array, shares: Floats, method: Method) -> Floats:
    error = (1 - shares) * error_of(sampled.astype(float), method) ** 2 + SKETCH_ERROR**2
    trust = PRIOR_SPREAD**2 / (PRIOR_SPREAD**2 + error)
    return np.asarray(np.abs(fisher(values)) * trust + np.minimum(OPTIMISM * np.sqrt(error * trust), MOST_BENEFIT))


def _hidden(whole: Floats, x: Floats, places: Array, pairs: Array, shares: Floats) -> Floats:
    """What Fisher's z would gain from extreme rows of the user's, such as `World`, that a sample has missed."""
    cells = np.flatnonzero((shares < 1)[pairs])
    sample, pairs = x[places[cells]] - whole.mean(), pairs[cells]
    rows = np.maximum(np.bincount(pairs, minlength=len(shares)), 1)
    mean, square = (np.bincount(pairs, part, len(shares)) / rows for part in (sample, sample * sample))
    ratio = whole.var() / np.maximum(square - mean * mean, 1e-300)
    return np.asarray(HIDDEN_WEIGHT * np.log(np.clip(ratio, 1, MOST_HIDDEN)) / 2 * (shares < 1))


def _trends(x: Floats, y: Floats, times: Floats, pairs: Array, later: Array, values: Floats, shares: Floats) -> Flags:
    """Whether each pair only seems to drift together. `later` are the cells that follow another of their series."""
    count = len(shares)
    drift = np.minimum(*(_coefficients(v[later], v[later - 1], pairs[later], count)[0] for v in (x, y)))
    later = later[drift[pairs[later]] >= PERSISTENT]
    gaps, pairs = times[later] - times[later - 1], pairs[later]
    x_rates, y_rates = (_ranked((v[later] - v[later - 1]) / gaps, pairs) for v in (x, y))
    changes, steps = _coefficients(x_rates, y_rates, pairs, count)
    clarity = fisher(changes * np.sign(values)) * np.sqrt(np.maximum(steps / shares - 3, 0))
    return (drift >= PERSISTENT) & (clarity < CLEAR_Z - 1)


def _judged(
    mine: Keyed, x: Floats, places: Array, y: Floats, pairs: Array, shares: Floats, method: Method, least: float
) -> tuple[Floats, Array, Array, Floats, Floats]:
    """Each pair's coefficient, sampled rows and labels, reach and hope. Each `y` has a place among the user's keys."""
    is_known = ~np.isnan(x)
    alike = likeness(x[is_known], mine.labels[is_known]) if mine.labels is not None and is_known.any() else 0
    if not is_known.all():
        kept = np.flatnonzero(is_known[places])
        places, y, pairs = places[kept], y[kept], pairs[kept]
    x = x / (np.nanmax(np.abs(x), initial=0) or 1)
    hidden = _hidden(x[is_known], x, places, pairs, shares) if method is Method.PEARSON and len(pairs) else 0
    x = x[places]
    if method is Method.SPEARMAN:
        x, y = _ranked(x, pairs), _ranked(y, pairs)
    values, sampled = _coefficients(x, y, pairs, len(shares))
    reach = _reach(values, sampled, shares, method) + hidden * values**2
    independent, labels, is_trend = sampled / shares, sampled, np.zeros(len(shares), np.bool_)
    if mine.labels is not None and len(pairs):
        owners = mine.labels[places]
        follows = np.append(False, (owners[1:] == owners[:-1]) & (pairs[1:] == pairs[:-1]))
        starts = np.flatnonzero(~follows)
        sizes = np.diff(starts, append=len(pairs))
        others = np.bincount(pairs[starts], sizes * (sizes - 1), len(shares)) / np.maximum(sampled, 1) / shares
        labels = np.bincount(pairs[starts], minlength=len(shares))
        is_series = labels == 1
        independent = independent / (1 + others * alike * USUAL_LIKENESS * ~is_series)
        if mine.times is not None:
            # Most series drift, so a short sample does not get the benefit of the doubt.
            is_trend = is_series & (shares < 1) & (sampled <= FEWEST_ROWS)
            is_open = is_series & ~is_trend & (reach >= least) & _is_enough(sampled, shares)
            if len(later := np.flatnonzero(follows & is_open[pairs])):
                is_trend |= _trends(x, y, mine.times[places], pairs, later, values, shares)
    hopes = reach - Z_95 * error_of(np.maximum(independent, 4), method) - TREND_HANDICAP * is_trend
    return values, sampled, labels, reach, hopes


def _is_enough(sampled: Array, shares: Floats) -> Flags:
    return (sampled >= FEWEST_SAMPLED) & (sampled >= FEWEST_ROWS * shares)


def _of_sketches(
    sketches: Sketches,
    chosen: Array,
    bounds: Array,
    places: Array,
    offsets: Array,
    mine: Keyed,
    method: Method,
    least: float,
) -> Iterator[tuple[Array, ...]]:
    """The `chosen` sketches share keys with `mine`: between its `bounds`, each has their places and its own offsets."""
    tables = sketches.owners[chosen]
    widths = sketches.amounts.bounds[tables + 1] - sketches.amounts.bounds[tables]
    which, right = np.repeat(np.arange(len(chosen)), widths), spans(np.zeros_like(widths), widths)
    sketch, shared = chosen[which], np.diff(bounds)[which]
    cells = spans(bounds[which], shared)
    firsts = sketches.mean_bounds[sketch] + right * sketches.sizes.items[sketch]
    y = sketches.means.items[np.repeat(firsts, shared) + offsets[cells]].astype(float)
    known = np.flatnonzero(np.isfinite(y))
    y, places, pairs = y[known], places[cells[known]], np.repeat(np.arange(len(which)), shared)[known]
    shares, own = sketches.shares.items[sketch].astype(float), sketch - sketches.sizes.bounds[tables[which]]
    for left, x in enumerate(mine.values):
        values, sampled, labels, reach, hopes = _judged(mine, x, places, y, pairs, shares, method, least)
        kept = _is_enough(sampled, shares)
        yield tuple(
            a[kept]
            for a in (tables[which], own, np.full_like(own, left), right, sampled, shares, labels, values, reach, hopes)
        )


def estimate(
    snapshot: Snapshot, sides: Sequence[Keyed], own: int | None, method: Method, least: float = 0
) -> Estimates:
    """Only the sketches that the inverted lists name are looked at, and for trends only where they reach `least`."""
    found = [Estimates(*(np.empty(0, np.intp) for _ in fields(Estimates)))]
    for start, sketches, postings in snapshot.sketches():
        for side, mine in enumerate(sides):
            places, items = postings.find(mine.hashes)
            # Sorted as one number, by sketch and then by place.
            holders = sketches.hash_bounds.searchsorted(items, "right") - 1
            order = np.argsort(holders * len(mine.hashes) + places)
            places, offsets = places[order], (items - sketches.hash_bounds[holders])[order]
            touched, firsts, shared = np.unique(holders[order], return_index=True, return_counts=True)
            tables, shares = sketches.owners[touched], sketches.shares.items[touched].astype(float)
            kept = _is_enough(shared, shares) & snapshot.live[tables + start] & (tables + start != own)
            rows = spans(firsts[kept], shared[kept])
            touched, bounds, places, offsets = touched[kept], bounds_of(shared[kept]), places[rows], offsets[rows]
            batches = np.cumsum(shared[kept] * sketches.amounts.lengths[tables[kept]]) // CELLS_AT_ONCE
            for first, end in pairwise([*np.flatnonzero(np.diff(batches, prepend=-1)).tolist(), len(batches)]):
                parts = _of_sketches(
                    sketches, touched[first:end], bounds[first : end + 1], places, offsets, mine, method, least
                )
                found += [Estimates(t + start, s, np.full_like(s, side), *rest) for t, s, *rest in parts]
    return Estimates.join(found)


def guided(estimates: Estimates, sides: Sequence[Keyed]) -> Estimates:
    """A sketch by country and year holds few of a table's rows, so that by country has a say in its estimates."""
    keys, reach = [side.key for side in sides], estimates.reach.copy()
    parts = estimates.tables, estimates.left, estimates.right
    pairs = np.ravel_multi_index(parts, [part.max(initial=0) + 1 for part in parts])
    for side, key in enumerate(keys):
        if len(key) > 1 and key[:1] in keys:
            fine = np.flatnonzero(
                (estimates.sides == side) & (estimates.shares < 1) & (estimates.labels >= GUIDED_LABELS)
            )
            coarse = np.flatnonzero((estimates.sides == keys.index(key[:1])) & (estimates.sampled >= FEWEST_ROWS))
            if len(coarse := coarse[np.argsort(pairs[coarse], kind="stable")]):
                guides = coarse.take(pairs[coarse].searchsorted(pairs[fine]), mode="clip")
                fine, guides = (rows[pairs[guides] == pairs[fine]] for rows in (fine, guides))
                reach[fine] += RAISING * np.maximum(reach[guides] - reach[fine], 0)
    return replace(estimates, reach=reach, hopes=estimates.hopes + reach - estimates.reach)
