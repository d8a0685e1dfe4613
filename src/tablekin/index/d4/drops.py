"""D4's steepest drop, for many descending lists of scores at once. `owners` says which list a score is in."""

import numpy as np

from tablekin.index.ragged import Array, sort_with_order

# Scores are compared as whole numbers of this unit, since equal gaps are common with small counts.
UNIT = 2 * 3 * 5 * 7 * 11 * 13 * 720
TOLERANCE = 2


def descending(owners: Array, scores: Array) -> tuple[Array, Array]:
    """The order that sorts by owner and then by falling score, and the scores in that order as whole units."""
    units = np.rint(scores * UNIT).astype(np.int64)
    order = sort_with_order((owners.astype(np.int64) + 1) * (UNIT + 1) - units)[1]
    return order, units[order]


def _drops(owners: Array, units: Array) -> tuple[Array, Array, Array]:
    """For each score: the gap after it, whether no later gap of its list is steeper, and its list's last score."""
    is_last = np.diff(owners, append=-1) != 0
    gaps = np.where(is_last, -1, units - np.roll(units, -1))
    # The offset restarts the running maximum, which goes backwards, at each list.
    shifted = gaps - owners.astype(np.int64) * 2 * UNIT
    steepest = (shifted >= np.maximum.accumulate(shifted[::-1])[::-1] - TOLERANCE) | is_last
    return gaps, steepest, np.repeat(units[is_last], np.diff(np.flatnonzero(is_last), prepend=-1))


def earlier_in_list(owners: Array, counts: Array) -> Array:
    """The sum of the counts before each item of its list."""
    before = np.cumsum(counts) - counts
    return np.asarray(before - np.maximum.accumulate(np.where(np.diff(owners, prepend=-1) != 0, before, 0)))


def block_starts(owners: Array, units: Array) -> Array:
    """The positions at which blocks start, by the full-signature, final-drop and minor-drop rules."""
    gaps, steepest, lasts = _drops(owners, units)
    ends = np.flatnonzero(steepest)
    starts = np.append(0, ends + 1)[: len(ends)]
    is_first = np.diff(owners[starts], prepend=-1) != 0
    is_minor = ~is_first & (units[starts] - units[ends] > gaps[ends] + TOLERANCE)
    runs_to_end = (units[starts] < 2 * lasts[starts] - TOLERANCE) | (lasts[starts] > gaps[ends] + TOLERANCE) | is_minor
    return np.asarray(starts[earlier_in_list(owners[starts], runs_to_end) == 0])


def above_first_drop(owners: Array, units: Array) -> Array:
    """Which scores lie above their list's steepest drop, the final fall to zero included."""
    gaps, steepest, lasts = _drops(owners, units)
    return np.asarray((earlier_in_list(owners, steepest & (gaps + TOLERANCE >= lasts)) == 0) & (units > 0))
