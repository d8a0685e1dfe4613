"""Intervals for Theil's U and the correlation ratio, both of which a sample inflates.

A level that was seen in only one group stands for all the levels that were not seen (Good, 1953). The share of
such rows bounds the inflation. Where it is large the pair gets no value, and only its twins can rule it out.
"""

import math
from typing import NamedTuple

import numpy as np

from tablekin.correlation.budget.estimates import A_COPY, SURE, USUAL, Estimate, Sample, jackknife_error
from tablekin.correlation.budget.twins import likeness
from tablekin.correlation.chance import expected_information, rank_kurtosis
from tablekin.correlation.levels import Levels, centred_ranks
from tablekin.correlation.pairs import Floats, Pairs, Whole
from tablekin.correlation.rows import Method
from tablekin.correlation.theil import sizes_of
from tablekin.reading.stopping import checkpoint

GROUP_BITS = 6
# A value that inflation could move by more than this is not given.
WIDEST_DOUBT = 0.15
# With this share of a column's rows in unrepeated levels, no value given it can be told.
MOSTLY_RARE = 0.5
FEWEST_ROWS = 100


class _Entropy(NamedTuple):
    """`slope` is its growth with the logarithm of the rows, and `rare` the share of rows in levels of one group."""

    value: float
    without: Floats
    slope: float
    rare: float


def _entropy(sample: Sample, keys: Whole, groups: Whole) -> _Entropy:
    if "terms" not in sample.memo:
        counts = np.arange(sample.columns.height + 1)
        sample.memo["terms"] = counts * np.log(np.maximum(counts, 1))
    terms, rows = sample.memo["terms"], len(keys)
    tagged: Whole = keys.astype(np.uint32 if int(keys.max()) < 2 ** (32 - GROUP_BITS) else np.int64)
    tagged <<= GROUP_BITS
    tagged |= groups.astype(tagged.dtype)
    tagged.sort()
    edges = np.flatnonzero(np.concatenate([[True], tagged[1:] != tagged[:-1], [True]]))
    parts, tagged = np.diff(edges), tagged[edges[:-1]]
    levels, groups = tagged >> GROUP_BITS, tagged & (2**GROUP_BITS - 1)
    firsts = np.flatnonzero(np.concatenate([[True], levels[1:] != levels[:-1], [True]]))
    sizes, spans = np.diff(edges[firsts]), np.diff(firsts)
    whole, total = np.repeat(sizes, spans), float(terms[sizes].sum())
    lost = np.bincount(groups, terms[whole] - terms[whole - parts], sample.groups)
    rest = np.maximum(rows - np.bincount(groups, parts, sample.groups), 1)
    value, without = math.log(rows) - total / rows, np.log(rest) - (total - lost) / rest
    slope = (value - float(without.mean())) / math.log(sample.groups / (sample.groups - 1))
    return _Entropy(value, without, max(slope, 0), int(sizes[spans == 1].sum()) / rows)


def _alone(sample: Sample, at: int) -> _Entropy | None:
    if ("entropy", at) not in sample.memo:
        codes = sample.columns.coded(at)[0][:]
        present = codes > 0
        found = _entropy(sample, codes[present], sample.group_of_rows()[present]) if present.any() else None
        sample.memo["entropy", at] = found
    entropy: _Entropy | None = sample.memo["entropy", at]
    return entropy


def _is_mostly_rare(sample: Sample, at: int) -> bool:
    return not (entropy := _alone(sample, at)) or entropy.rare > MOSTLY_RARE


def _growth(sample: Sample) -> float:
    """The most that a row's surprise can grow from the sample to the whole."""
    return math.log(max(sample.population / sample.columns.height, math.e))


def _entropies(sample: Sample, left: int, right: int) -> tuple[dict[int, _Entropy], _Entropy, int] | None:
    """Over the shared rows: that of each column, that of both, and the number of rows."""
    (x, x_counts), (y, y_counts) = ([kept[:] for kept in sample.columns.coded(at)] for at in (left, right))
    groups, shared = sample.group_of_rows(), (x > 0) & (y > 0)
    if (rows := int(np.count_nonzero(shared))) < FEWEST_ROWS:
        return None
    if rows < len(x):
        x, y, groups = x[shared], y[shared], groups[shared]
    sides = {
        at: (rows == counts.sum() and _alone(sample, at)) or _entropy(sample, codes, groups)
        for at, codes, counts in ((left, x, x_counts), (right, y, y_counts))
    }
    return sides, _entropy(sample, x.astype(np.int64) * len(y_counts) + y, groups), rows


def _by_chance(left: Levels, right: Levels, rows: int) -> float:
    return expected_information(sizes_of(left.counts_beside(right)), sizes_of(right.counts_beside(left)), rows)


def _uncertainty(sample: Sample, at: int, given: int, x: _Entropy, y: _Entropy, both: _Entropy, rows: int) -> Estimate:
    """U(x given y) is one less the share of x's entropy that is left once y is known."""
    if x.without.min() < 1e-9:
        return Estimate(rows=rows)
    left_over, slope = max(both.value - y.value, 0), max(both.slope - y.slope, 0)
    most_left = left_over + 1.5 * slope + both.rare * _growth(sample)
    lowest, highest = 1 - most_left / x.value, 1 - left_over / (x.value + 1.5 * x.slope + x.rare * _growth(sample))
    error = float(jackknife_error((both.without - y.without) / x.without))

    def margin(errors: float) -> float:
        return sample.reach(errors) * error + errors**2 / 2 * math.log(rows) / (rows * x.value) + sample.missed(errors)

    most = min(highest + margin(SURE), 1)
    if highest - lowest > WIDEST_DOUBT or margin(USUAL) > 2 * WIDEST_DOUBT:
        return Estimate(most=most, rows=rows)
    value = max(min(1 - (left_over + slope) / (x.value + x.slope), highest), lowest, 0)
    least = 0.0
    if lowest > margin(SURE):
        # Chance explains less of all the rows than of a sample, so the sample's figure errs on the safe side.
        beyond = x.value - _by_chance(sample.columns.levels(at), sample.columns.levels(given), rows)
        least = max(1 - most_left / beyond - margin(SURE), 0) if beyond > 0 else 0
    low, high = max(lowest - margin(USUAL), 0), min(highest + margin(USUAL), 1)
    return Estimate(value, low, high, value, least, most, rows)


def _ratio(sample: Sample, at: int, given: int) -> Estimate:
    ordered, category = sample.columns.levels(at), sample.columns.levels(given)
    counts, shared = ordered.counts_beside(category), (ordered.codes > 0) & (category.codes > 0)
    if (rows := int(counts.sum())) < FEWEST_ROWS or counts.max() == rows:
        return Estimate(rows=rows)
    ranks, codes = centred_ranks(counts).take(ordered.codes[shared]), category.codes[shared]
    sizes, groups = np.bincount(codes), sample.group_of_rows()[shared]
    levels, rare = np.count_nonzero(sizes), _entropy(sample, codes, groups).rare
    if levels < 2 or levels == rows:
        return Estimate(rows=rows)
    within, total = np.square(ranks - (np.bincount(codes, ranks) / np.maximum(sizes, 1))[codes]), np.square(ranks)
    within, total = (each.sum() - np.bincount(groups, each, sample.groups) for each in (within, total))
    share, error = 1 - within.sum() / total.sum(), float(jackknife_error(within / np.maximum(total, 1)))
    adjusted = 1 - (1 - share) * (rows - 1) / (rows - levels)
    lowest, telling = 2 * adjusted - share - 2 * rare, rows / rank_kurtosis(counts)

    def interval(errors: float) -> tuple[float, float]:
        margin = sample.reach(errors) * error + errors**2 / telling + sample.missed(errors)
        return math.sqrt(max(lowest - margin, 0)), math.sqrt(min(share + margin, 1))

    least, most = interval(SURE)
    if share - lowest > WIDEST_DOUBT or telling < FEWEST_ROWS / 3:
        return Estimate(most=most, rows=rows)
    value = math.sqrt(max(adjusted, 0))
    return Estimate(value, *interval(USUAL), value, least, most, rows)


def _with_twins(sample: Sample, at: int, given: int, found: Estimate, method: Method, aim: float) -> Estimate:
    """For a pair whose value cannot be told. `needed` is well below the likeness of any pair as strong as `aim`."""
    columns = sample.columns
    if np.array_equal(columns.coded(at)[0][:], columns.coded(given)[0][:]) and columns.are_copies(at, given):
        return found._replace(hint=A_COPY if _alone(sample, at) else math.nan)
    alike = likeness(sample, at, given, by_rank=method is Method.ETA)
    if method is Method.ETA:
        needed = aim * aim / 2
    else:
        x = _alone(sample, at)
        needed = aim / 2 * math.exp(-(1 - aim) * (x.value + x.rare * _growth(sample) if x else 0))
    hint = min(max(alike.seen / max(2 * needed, aim / 2), 0), 1) ** 2 if not math.isnan(alike.seen) else math.nan
    return found._replace(hint=hint, most=min(found.most, aim / 2) if alike.most < needed else found.most)


def estimate(sample: Sample, pairs: Pairs, method: Method, aim: float) -> Estimate:
    sample.columns.each(sample.columns.coded, pairs.columns())
    entropies, rows = {}, []
    for at, given in pairs.listed():
        found, key = Estimate(), (min(at, given), max(at, given))
        if not _is_mostly_rare(sample, given):
            if method is Method.ETA:
                found = _ratio(sample, at, given)
            else:
                if key not in entropies:
                    checkpoint()
                    entropies[key] = _entropies(sample, *key)
                if known := entropies[key]:
                    found = _uncertainty(sample, at, given, known[0][at], known[0][given], *known[1:])
        if math.isnan(found.value) and found.most >= aim:
            found = _with_twins(sample, at, given, found, method, aim)
        rows.append(found)
    return Estimate(*np.array(rows, np.float64).T)
