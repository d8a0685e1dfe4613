"""Everything that is found out about a pair of columns, before a relation is chosen."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from tablekin.language import phrases
from tablekin.relations import evidence
from tablekin.relations.algebra import EQUIVALENT, INDEPENDENT, Relation
from tablekin.relations.columns import Column
from tablekin.relations.context import Context
from tablekin.relations.corrections import Corrections
from tablekin.relations.names import NameFinding, compare_names
from tablekin.relations.values import NO_VALUES, ValueFinding, Verdict, compare_values
from tablekin.relations.wording import quoted

NO_CORRECTIONS = Corrections()


class Sight(StrEnum):
    """What there is to go by."""

    BOTH = "names and values"
    NAMES = "names only"
    VALUES = "values only"


@dataclass(frozen=True, slots=True)
class Inference:
    """A relation, its steps and, where something measures it, the chance that it is right."""

    relation: Relation
    steps: tuple[str, ...]
    confidence: float | None = None
    is_implied: bool = False  # a table supplied a word that one name leaves out


def nameless_step(*names: str) -> str:
    nameless = list(dict.fromkeys(quoted(name) for name in names if not phrases.meaningful_words(name)))
    return (
        f"{' and '.join(nameless)} {'say' if len(nameless) > 1 else 'says'} nothing"
        if nameless
        else "names are left aside"
    )


def find_names(
    left: str, right: str, corrections: Corrections, *about: frozenset[str]
) -> tuple[NameFinding | None, tuple[str, str]]:
    """Compare two names in the user's own vocabulary. Also gives the names as they were compared."""
    plain = compare_names(left, right, *about)
    (own_left, left_steps), (own_right, right_steps) = corrections.rewrite(left), corrections.rewrite(right)
    names = compare_names(own_left, own_right, *about) if left_steps or right_steps else None
    # A synonym adds a meaning to a word, and takes none away.
    if names is None or (plain and plain.relation is not INDEPENDENT and names.relation is not EQUIVALENT):
        return plain, (left, right)
    return replace(names, sentences=(*dict.fromkeys(left_steps + right_steps), *names.sentences)), (own_left, own_right)


@dataclass(frozen=True)
class Findings:
    left: Column
    right: Column
    texts: tuple[str, str]
    names: NameFinding | None
    context: Context
    values: ValueFinding

    @classmethod
    def of(
        cls,
        left: Column,
        right: Column,
        context: Context,
        corrections: Corrections = NO_CORRECTIONS,
        sight: Sight = Sight.BOTH,
    ) -> "Findings":
        names, texts = find_names(left.name, right.name, corrections, left.table.about, right.table.about)
        values = NO_VALUES if sight is Sight.NAMES else compare_values(left, right)
        return cls(left, right, texts, None if sight is Sight.VALUES else names, context, values)

    @property
    def sight(self) -> Sight:
        if self.names is None:
            return Sight.VALUES
        return Sight.NAMES if self.values.verdict is Verdict.UNKNOWN else Sight.BOTH

    @property
    def steps(self) -> tuple[str, ...]:
        return (*(self.names.steps if self.names else [nameless_step(*self.texts)]), *self.values.steps)

    @cached_property
    def evidence(self) -> evidence.Evidence:
        found = evidence.table_evidence(self.left, self.right, self.context, by_names=self.names is not None)
        found |= evidence.value_evidence(self.left, self.right, self.values)
        if self.names:
            found |= evidence.name_evidence(*self.texts, self.names)
        return found | evidence.joint_evidence(self.left, self.right, self.names, self.context, self.values)

    def conclude(self, relation: Relation, closing: list[str], confidence: float | None = None) -> Inference:
        return Inference(relation, (*self.steps, *closing), confidence, bool(self.names and self.names.is_implied))
