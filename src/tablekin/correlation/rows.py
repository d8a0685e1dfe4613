"""The rows that correlation answers with."""

from dataclasses import dataclass
from enum import StrEnum


class Method(StrEnum):
    """A measure. `auto` picks one for each pair, and `eta` relates an ordered column to a category."""

    AUTO = "auto"
    PEARSON = "pearson"
    SPEARMAN = "spearman"
    THEIL = "theil"
    ETA = "eta"

    def __repr__(self) -> str:
        return repr(self.value)


class Status(StrEnum):
    EXACT = "exact"
    UNDEFINED = "undefined"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, slots=True)
class Correlation:
    """How two columns of `table` move together, over the `rows` where both have a value.

    `value` is the plain measure; for Theil's U it is U(left given right). `strength`, from 0 to 1, ranks pairs:
    it is the size of the value, less what chance alone gives to columns with many levels. `significant` says
    whether the pair stands out from chance, given how many pairs were tested.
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
