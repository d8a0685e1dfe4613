"""Judge a column with too many levels for a sample by its twins: the pairs of rows that share a level.

Most levels of such a column occur once in a sample, where it seems to determine everything. If it truly determines
another column, then twins agree on that one as well.
"""

import math
from typing import NamedTuple

import numpy as np

from tablekin.correlation.budget.estimates import SURE, Sample
from tablekin.correlation.levels import centred_ranks
from tablekin.correlation.pairs import Whole

MOST_TWINS, FEWEST_TWINS = 4000, 3


class Likeness(NamedTuple):
    """How much more alike twins are than any two rows: 0 for no more, 1 for always the same."""

    seen: float = math.nan
    most: float = 1.0


def _twins(sample: Sample, at: int) -> list[tuple[Whole, Whole]]:
    """One set has a pair for each level, so that a huge level cannot hide the rest; one has a pair for each row."""
    if ("twins", at) not in sample.memo:
        codes = sample.columns.coded(at)[0][:]
        shuffled = np.random.default_rng(0).permutation(np.flatnonzero(codes))
        order = shuffled[np.argsort(codes[shuffled], kind="stable")]
        repeats = np.flatnonzero(codes[order[1:]] == codes[order[:-1]])
        firsts = repeats[np.diff(repeats, prepend=-2) > 1]
        sets = [found[:: len(found) // MOST_TWINS + 1] for found in (firsts, repeats)]
        sample.memo["twins", at] = [(order[found], order[found + 1]) for found in sets]
    twins: list[tuple[Whole, Whole]] = sample.memo["twins", at]
    return twins


def _summary(sample: Sample, at: int) -> tuple[float, np.ndarray]:
    """The chance that any two rows differ, and the ranks of the levels, scaled to a variance of one."""
    if ("summary", at) not in sample.memo:
        counts = sample.columns.coded(at)[1][:].astype(np.int64)
        rows, ranks = max(int(counts.sum()), 2), centred_ranks(counts)
        differ = 1 - float(counts @ (counts - 1)) / (rows * (rows - 1)) if len(counts) > 2 else 0
        sample.memo["summary", at] = differ, ranks / (math.sqrt(ranks * ranks @ counts / rows) or 1)
    summary: tuple[float, np.ndarray] = sample.memo["summary", at]
    return summary


def _of_levels(first: Whole, second: Whole, differ: float) -> Likeness:
    """Cohen's kappa, bounded by Wilson's interval."""
    count, misses = len(first), int(np.count_nonzero(first != second))
    fewest = (misses + SURE**2 / 2 - SURE * math.sqrt(misses * (count - misses) / count + SURE**2 / 4)) / (
        count + SURE**2
    )
    return Likeness(1 - misses / count / differ if count * differ >= FEWEST_TWINS else math.nan, 1 - fewest / differ)


def _of_ranks(first: np.ndarray, second: np.ndarray, differ: float) -> Likeness:
    gaps = np.square(first - second) / 2
    error = max(float(gaps.std()), 1) / math.sqrt(len(gaps))
    seen = 1 - float(gaps.mean())
    return Likeness(seen if len(gaps) * differ >= FEWEST_TWINS else math.nan, min(seen + SURE * error, 1))


def likeness(sample: Sample, at: int, given: int, by_rank: bool = False) -> Likeness:
    codes, (differ, ranks), found = sample.columns.coded(at)[0][:], _summary(sample, at), []
    for rows, others in _twins(sample, given) if differ else ():
        first, second = codes[rows], codes[others]
        if not (present := (first > 0) & (second > 0)).any():
            return Likeness()
        first, second = first[present], second[present]
        found.append(_of_ranks(ranks[first], ranks[second], differ) if by_rank else _of_levels(first, second, differ))
    seen = max((each.seen for each in found if not math.isnan(each.seen)), default=math.nan)
    return Likeness(seen, max((each.most for each in found), default=1))
