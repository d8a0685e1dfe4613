"""The rows that correlation across joins answers with."""

from dataclasses import dataclass
from enum import StrEnum

from tablekin.correlation.rows import Method, Status


class Aggregate(StrEnum):
    """How the rows of one key become one value."""

    MEAN = "mean"
    MEDIAN = "median"
    SUM = "sum"
    MIN = "min"
    MAX = "max"


@dataclass(frozen=True, slots=True)
class JoinedCorrelation:
    """How your column `left` moves with the column `right` of `other_table`, joined on `key` and `other_key`.

    `rows` counts the keys where both have a value. `aggregation` and `other_aggregation` say how each side's
    repeated keys became one value, and are None where none repeats. `independent_rows` is smaller than `rows` where
    the rows of one label, such as a country's years, are alike; the p-value and the 95% interval from `low` to `high`
    rest on it. `strength`, the end of that interval nearer to 0, ranks the rows.

    `is_copy` marks your own column over again, and `is_trend` a pair that only drifts together over time.
    `also_in` names the columns, each as `table: column`, that hold the same values as `right`.
    """

    left: str
    right: str
    other_table: str
    key: tuple[str, ...]
    other_key: tuple[str, ...]
    method: Method
    value: float
    low: float
    high: float
    p_value: float
    rows: int
    independent_rows: int
    aggregation: str | None
    other_aggregation: str | None
    status: Status
    strength: float
    significant: bool
    is_copy: bool
    is_trend: bool
    note: str
    also_in: tuple[str, ...]
