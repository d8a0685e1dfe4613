"""The rows that correlation answers with."""

from dataclasses import dataclass

from tablekin.reading.enums import PlainEnum


class Method(PlainEnum):
    """A measure. `auto` picks one for each pair, and `eta` relates an ordered column to a category."""

    AUTO = "auto"
    PEARSON = "pearson"
    SPEARMAN = "spearman"
    THEIL = "theil"
    ETA = "eta"


class Status(PlainEnum):
    """Only a budget gives pairs that are `estimated`, from a sample, or `unchecked`, with no value at all."""

    EXACT = "exact"
    ESTIMATED = "estimated"
    UNCHECKED = "unchecked"
    UNDEFINED = "undefined"


@dataclass(frozen=True, slots=True)
class Correlation:
    """How two columns of `table` move together, over the `rows` where both have a value.

    `value` is the plain measure; for Theil's U it is U(left given right). `strength`, from 0 to 1, ranks pairs:
    it is the size of the value, less what chance alone gives to columns with many levels. `significant` says
    whether the pair stands out from chance, given how many pairs were tested.

    An estimate has the ends of its 95% interval in `low` and `high`, the rows of its sample in `rows`, and no
    p-value. It is `significant` only if a far wider interval still clears the threshold.
    """

    left: str
    right: str
    method: Method
    value: float | None
    p_value: float | None
    rows: int
    status: Status
    note: str
    strength: float | None
    significant: bool
    table: str
    low: float | None = None
    high: float | None = None
