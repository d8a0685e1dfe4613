"""How to fine-tune, which can be said and checked without torch."""

from dataclasses import dataclass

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
        if not self.learning_rate > 0:
            raise UsageError(f"The learning rate must be above zero, not {self.learning_rate!r}.")
