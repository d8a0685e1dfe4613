"""What a sample says about the value that a pair has on all rows."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tablekin.correlation.columns import Columns
from tablekin.correlation.pairs import Floats, Whole

# In standard errors: the 95% interval, and the far wider one on which a pair is kept or dropped unverified.
USUAL, SURE = 1.96, 4.0
# The hint for two columns that are the same in the sample; any other is at most 1.
A_COPY = 2.0


class Estimate(NamedTuple):
    """`low` and `high` hold the plain value 95% of the time; all three are NaN if the sample cannot tell it.

    `least` and `most` bound the strength all but surely. `hint` is the chance of a finding where a sample that
    cannot tell the value still points one way.
    """

    value: Any = math.nan
    low: Any = math.nan
    high: Any = math.nan
    strength: Any = math.nan
    least: Any = 0.0
    most: Any = 1.0
    rows: Any = 0
    hint: Any = math.nan


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of a table of `population` rows. Errors are found by leaving out one of its `groups` at a time.

    Neighbouring rows are in the same group, so a table that is sorted or clustered widens the intervals.
    """

    columns: Columns
    population: int
    groups: int
    stretches: int
    memo: dict[Any, Any] = field(default_factory=dict)

    def group_of_rows(self) -> Whole:
        if "groups" not in self.memo:
            self.memo["groups"] = np.arange(self.columns.height) * self.groups // self.columns.height
        groups: Whole = self.memo["groups"]
        return groups

    def bounds(self) -> list[int]:
        return [-(-group * self.columns.height // self.groups) for group in range(self.groups + 1)]

    def reach(self, errors: float) -> float:
        """The quantile of Student's t that matches one of the normal distribution, by Cornish and Fisher's series."""
        z, freedom = errors, self.groups - 1
        return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)

    def missed(self, errors: float) -> float:
        """The share of the table that may lie between the stretches and be unlike all of them."""
        return errors / (4 * self.stretches) if self.stretches else 0.0


def jackknife_error(without_each_group: Floats) -> Any:
    """The groups lie along the first axis."""
    return np.sqrt((len(without_each_group) - 1) * without_each_group.var(axis=0))
