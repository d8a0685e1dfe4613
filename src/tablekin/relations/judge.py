"""Who decides a relation: the user's corrections first, then a trained model if there is one, or else the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from tablekin.errors import UsageError
from tablekin.index.domains import ColumnRef
from tablekin.relations import inference, paper
from tablekin.relations.algebra import EQUIVALENT, INDEPENDENT, Relation
from tablekin.relations.columns import Column
from tablekin.relations.context import Context
from tablekin.relations.corrections import Corrections
from tablekin.relations.findings import NO_CORRECTIONS, Findings, Inference, Sight, find_names, nameless_step

RULES = {"default": inference.infer, "paper": paper.infer}


class Classifier(Protocol):
    def classify(self, pairs: Sequence[tuple[ColumnRef, ColumnRef]]) -> list[tuple[Relation, float]]: ...


@dataclass(frozen=True)
class Judge:
    """Swapping two columns gives exactly the converse, whoever decides."""

    rules: str = "default"
    corrections: Corrections = NO_CORRECTIONS
    model: Classifier | None = None

    def __post_init__(self) -> None:
        if self.rules not in RULES:
            raise UsageError(f"{self.rules!r} names no rules. Choose from {', '.join(RULES)}.")
        if self.model and self.rules != "default":
            raise UsageError("A model takes the place of the rules, so give one or the other.")

    def corrected(self, left: Column, right: Column) -> Relation | None:
        return self.corrections.relations.get((left.ref, right.ref)) if self.corrections.labels else None

    def infer(self, left: Column, right: Column, context: Context, sight: Sight = Sight.BOTH) -> Inference:
        return self._given(left, right) or self._decided(Findings.of(left, right, context, self.corrections, sight))

    def weigh(self, left: Column, right: Column, context: Context) -> tuple[Inference, list[str]]:
        """As `infer`, and with the evidence that weighed most, if weights decided."""
        if given := self._given(left, right):
            return given, []
        answer = self._decided(found := Findings.of(left, right, context, self.corrections))
        return answer, inference.weightiest(found, answer.relation) if answer.confidence and not self.model else []

    def _given(self, left: Column, right: Column) -> Inference | None:
        if left is right:
            return Inference(EQUIVALENT, ("they are the same column",), 1.0)
        relation = self.corrected(left, right)
        return Inference(relation, ("your corrections say so",), 1.0) if relation else None

    def _decided(self, found: Findings) -> Inference:
        if self.model is None:
            return RULES[self.rules](found)
        asked = ColumnRef(found.left.table.name, found.texts[0]), ColumnRef(found.right.table.name, found.texts[1])
        ((relation, chance),) = self.model.classify([asked])
        step = f"the trained model, reading only the tables' and columns' names, says {relation}"
        return found.conclude(relation, [step], round(chance, 4))

    def names_rule_out(self, left: Column, right: Column) -> bool:
        """Whether only shared values could make one column fill the other."""
        if self.model or self.corrected(left, right):
            return False
        names, _ = find_names(left.name, right.name, self.corrections, left.table.about, right.table.about)
        return names is not None and names.relation is INDEPENDENT

    def relate(self, left: str, right: str) -> Inference:
        """Relate two names, with no tables or values."""
        names, texts = find_names(left, right, self.corrections)
        if self.rules == "paper":
            relation = paper.relate_names(*texts)
            return Inference(relation, (f"by heads and modifiers, the names are {relation}",))
        return (
            Inference(names.relation, names.steps) if names else Inference(INDEPENDENT, (nameless_step(left, right),))
        )
