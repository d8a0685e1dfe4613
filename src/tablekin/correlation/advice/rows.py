"""The row that `advise` answers with."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Advice:
    """One statistics object worth creating. Run `statement`, then `analyze`.

    The figures are estimated from `sampled_rows` of the table's `rows`, for filters that set two of the `columns`
    to values that occur together. Such a filter typically finds `matching_rows`. The planner's estimate is typically
    off by a factor of `error`, and would be off by `error_after`. It overestimates the groups of a GROUP BY on
    two of them by a factor of up to `group_error`.
    """

    table: str
    columns: tuple[str, ...]
    kinds: tuple[str, ...]
    error: float
    error_after: float
    group_error: float
    matching_rows: int
    rows: int
    sampled_rows: int
    note: str
    statement: str
    analyze: str
