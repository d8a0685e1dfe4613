"""The seven relations of natural logic, and the operations on them."""

from collections.abc import Iterable
from functools import reduce

from tablekin.errors import UsageError
from tablekin.reading.enums import PlainEnum


class Relation(PlainEnum):
    """How the left column's concept compares with the right one's."""

    EQUIVALENT = "equivalent"
    NARROWER = "narrower"
    BROADER = "broader"
    NEGATION = "negation"
    ALTERNATIVE = "alternative"
    OVERLAP = "overlap"
    INDEPENDENT = "independent"

    @property
    def symbol(self) -> str:
        return _SYMBOLS[self]

    @property
    def converse(self) -> "Relation":
        """The relation with left and right swapped."""
        return _CONVERSES.get(self, self)


EQUIVALENT, NARROWER, BROADER, NEGATION, ALTERNATIVE, OVERLAP, INDEPENDENT = tuple(Relation)
_SYMBOLS = dict(zip(Relation, "≡⊏⊐^|⌣#", strict=True))
_CONVERSES = {NARROWER: BROADER, BROADER: NARROWER}
_LEVELS = {EQUIVALENT: 0, NARROWER: 1, BROADER: 1, NEGATION: 1, OVERLAP: 2, ALTERNATIVE: 3, INDEPENDENT: 4}


def _merge_two(first: Relation, second: Relation) -> Relation:
    if first is not second and _LEVELS[first] == _LEVELS[second]:
        return OVERLAP
    return max(first, second, key=_LEVELS.__getitem__)


def merge(relations: Iterable[Relation]) -> Relation:
    """One relation for a pair of names from those of their parts (the RNLI paper's Figure 3).

    It is the least upper bound in the order ≡ < {⊏, ⊐, ^} < ⌣ < | < #.
    """
    return reduce(_merge_two, relations, EQUIVALENT)


def parse_relation(text: object, where: str = "") -> Relation:
    """A relation from its word, its symbol or the RNLI paper's abbreviation, in any letter case."""
    for relation, short in zip(Relation, ("eq", "fwd", "rev", "neg", "alt", "cov", "ind"), strict=True):
        if str(text).strip().casefold() in (relation.value, relation.symbol, short):
            return relation
    raise UsageError(f"{where}{text!r} is not a relation. Choose from {', '.join(Relation)}.")
