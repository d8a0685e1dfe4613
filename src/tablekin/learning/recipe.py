"""How to fine-tune, which can be said and checked without torch."""

import math
from dataclasses import dataclass
from numbers import Real

from tablekin.errors import UsageError, require_positive


@dataclass(frozen=True, slots=True)
class Recipe:
    """`bfloat16` is about three times as fast on a processor that has it, and far slower on one that does not."""

    encoder: str
    epochs: int
    learning_rate: float
    seed: int = 0
    bfloat16: bool = False

    def __post_init__(self) -> None:
        require_positive("epochs", self.epochs)
        if not isinstance(self.learning_rate, Real) or not 0 < float(self.learning_rate) < math.inf:
            raise UsageError(f"The learning rate must be a number above zero, not {self.learning_rate!r}.")
