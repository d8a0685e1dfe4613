"""Play the planner on a sample: how far off is it for `a = x AND b = y`, with and without extended statistics?

The filters are those that the sample's own rows satisfy, and an error is their geometric mean of the factor between
the estimated and the true number of rows. The rules are those of PostgreSQL's selfuncs.c, dependencies.c and mcv.c.
"""

from dataclasses import dataclass

import numpy as np

from tablekin.correlation.pairs import Floats, Whole

# How many rows of a group it takes before they are trusted over independence; the sample picks one.
PRIOR_ROWS = 4.0 ** np.arange(-4, 9)
FEWEST_ALIKE = 20


@dataclass(frozen=True, slots=True, eq=False)
class Values:
    """A sampled column. Code 0 is NULL, which `counts` includes.

    For each code, `unseen` is its likely share of the rows that were not drawn, and `assumed` the planner's share.
    """

    codes: Whole
    counts: Whole
    unseen: Floats
    assumed: Floats
    distinct: float

    @classmethod
    def of(cls, codes: Whole, table_rows: int, target: int) -> "Values":
        counts, rows = np.bincount(codes), len(codes)
        unseen, distinct = _discounted(counts) / rows, _distinct(counts, table_rows)
        assumed = (counts + unseen * (table_rows - rows)) / table_rows
        # Beyond its list of common values, the planner takes all to be equally common.
        if len(rest := 1 + np.argsort(-counts[1:], kind="stable")[target:]):
            assumed[rest] = counts[rest].sum() / rows / max(distinct - target - bool(counts[0]), len(rest))
        return cls(codes, counts, unseen, assumed, distinct)


def _discounted(counts: Whole) -> Floats:
    """By Good and Turing's rule, since a rare value that was drawn at all was lucky, and one drawn twice more so."""
    alike = np.bincount(counts, minlength=counts.max() + 2)
    following = alike[counts + 1]
    return np.where(following >= FEWEST_ALIKE, (counts + 1) * following / alike[counts], np.maximum(counts - 1, 0.5))


def _distinct(counts: Whole, table_rows: int) -> float:
    """In the whole table, by the estimator of Haas and Stokes that ANALYZE uses."""
    rows, singles = int(counts.sum()), int(np.count_nonzero(counts == 1))
    return rows * int(np.count_nonzero(counts)) / (rows - singles + singles * rows / table_rows)


class Filters:
    """Arrays have an entry for each pair of values in the sample; `_tried` picks those that make a filter."""

    def __init__(self, left: Values, right: Values, table_rows: int) -> None:
        self._rows, self._table_rows = len(left.codes), table_rows
        keys = left.codes.astype(np.int64) * len(right.counts) + right.codes
        keys, self._together = np.unique(keys, return_counts=True)
        x, y = np.divmod(keys, len(right.counts))
        self._apart, self._assumed = (left.counts[x], right.counts[y]), (left.assumed[x], right.assumed[y])
        self._unseen = left.unseen[x], right.unseen[y]
        self._independent = self._assumed[0] * self._assumed[1]
        # A value that was drawn once says nothing of what else it occurs with.
        self._tried = (x > 0) & (y > 0) & (np.minimum(*self._apart) > (self._rows < table_rows))
        self._weights = self._together[self._tried]
        self.tried_rows, self.combinations = int(self._weights.sum()), _distinct(self._together, table_rows)
        self._matching = self._true_rows(int(right.distinct > left.distinct))
        # The planner multiplies the columns' numbers of values, but stops at a tenth of the rows.
        groups = min(left.distinct * right.distinct, max(table_rows / 10, left.distinct, right.distinct))
        self.group_error = max(groups / self.combinations, 1)

    def _true_rows(self, finer: int) -> Floats:
        """Each filter's rows in the sample, plus those expected in the rest of the table, given its `finer` column.

        Scaling up the sample's count would make any rare pair of values look linked. So each row is left out of its
        own count, which is then drawn towards independence as far as best predicts the rows that were left out.
        """
        together = self._together[self._tried]
        if self._rows >= self._table_rows or not self.tried_rows:
            return together.astype(np.float64)
        given, other = self._unseen[finer][self._tried], self._unseen[1 - finer][self._tried]
        rest = self._apart[finer][self._tried] - 1
        guesses = ((together - 1 + prior * other) / (rest + prior) for prior in PRIOR_ROWS)
        best = max(guesses, key=lambda guess: self._mean(np.log(guess)))
        matching: Floats = together + given * best * (self._table_rows - self._rows)
        return matching

    def _mean(self, values: Floats) -> float:
        # Not a dot product: on a busy machine, waking the threads of BLAS costs more than the sum.
        return float((self._weights * values).sum()) / max(self.tried_rows, 1)

    def _typical(self, factors: Floats) -> float:
        return float(np.exp(self._mean(np.abs(np.log(factors)))))

    def _error(self, shares: Floats) -> float:
        return self._typical(np.maximum(shares[self._tried] * self._table_rows, 1) / self._matching)

    def degrees(self) -> tuple[float, ...]:
        """The share of the filters in which the left value fixes the right one, and the reverse."""
        return tuple(self._mean((self._together == apart)[self._tried].astype(np.float64)) for apart in self._apart)

    def matching_rows(self) -> float:
        return self._typical(self._matching)

    def error(self) -> float:
        return self._error(self._independent)

    def error_with_dependencies(self) -> float:
        # As in ANALYZE, the share of rows whose value in one column comes with a single value in the other.
        degree = max(int(self._together[self._together == apart].sum()) for apart in self._apart) / self._rows
        return self._error(degree * np.minimum(*self._assumed) + (1 - degree) * self._independent)

    def error_with_list(self, length: int) -> float:
        """With an `mcv` list of the commonest pairs of values. The others are still taken as independent."""
        listed = np.argsort(-self._together, kind="stable")[:length]
        if self._rows < self._table_rows and self.combinations > length:
            listed = listed[self._together[listed] > 1]  # one drawn once is no more common than those never drawn
        shares = np.minimum(self._independent, 1 - self._together[listed].sum() / self._rows)
        shares[listed] = self._together[listed] / self._rows
        return self._error(shares)
