"""Score a join: how far to believe in it, times how much use it is."""

from dataclasses import dataclass
from typing import Any

from tablekin.discovery.joins import evidence, naming
from tablekin.discovery.joins.rows import Status
from tablekin.discovery.joins.sides import NEARLY_UNIQUE, KeyColumn, Role, Side
from tablekin.relations.algebra import BROADER, EQUIVALENT, NARROWER, Relation
from tablekin.relations.judge import Judge

# Of the side with fewer keys, a join must match this share.
FEWEST_SHARED = 0.2
# What a join keeps of its score if a better one is with the same table, or with one that has the same columns, and
# if the two tables that it joins have the same columns.
REPEAT, LOOKALIKE, TWIN = 0.6, 0.85, 0.5
# What it keeps if its key is unique only as it happens, as an address may be.
UNOWNED = 0.85
COINCIDENCE = 0.3
DISTANT = 0.7
_NAMED_RELATIONS = {naming.NAMES_TABLE: EQUIVALENT, naming.NAMES_ROLE: NARROWER, naming.ENDS_IN_TABLE: NARROWER}


@dataclass(frozen=True, slots=True)
class Figures:
    """What a join does."""

    shared: int
    distinct: int
    other_distinct: int
    uniqueness: float
    other_uniqueness: float
    rows: int
    matched_rows: int
    status: Status

    @classmethod
    def even(cls, shared: int, distinct: int, other_distinct: int, unique: float, other_unique: float) -> "Figures":
        """An estimate, as if every key had as many rows as any other."""
        rows, matched = round(shared / unique / other_unique), round(shared / unique)
        return cls(shared, distinct, other_distinct, unique, other_unique, rows, matched, Status.ESTIMATED)

    @property
    def containment(self) -> float:
        return self.shared / max(self.distinct, 1)

    @property
    def other_containment(self) -> float:
        return self.shared / max(self.other_distinct, 1)

    @property
    def is_enough(self) -> bool:
        return max(self.containment, self.other_containment) >= FEWEST_SHARED

    @property
    def multiplies(self) -> bool:
        """Whether both sides repeat their keys, beyond a few strays."""
        return max(self.uniqueness, self.other_uniqueness) < NEARLY_UNIQUE


def _larger(left: Any, right: Any) -> Any:
    """For arrays and plain numbers alike, on which np.maximum is slow."""
    return (left + right + abs(left - right)) / 2


def usefulness(containment: Any, other_containment: Any, unique: Any, other_unique: Any, shared: Any) -> Any:
    """High where most keys match, one side has each once, and there are more than a few. Takes arrays too."""
    coverage = 0.6 * containment + 0.3 * _larger(containment, other_containment) + 0.1 * other_containment
    keyness = 0.25 + 0.65 * _larger(unique, other_unique) ** 2 + 0.1 * other_unique
    return coverage * keyness * shared / (shared + 0.5)


@dataclass(frozen=True, slots=True, eq=False)
class Link:
    """A join between two sides, on `pairs` of their columns. `trust` is the chance that it is no coincidence."""

    pairs: tuple[tuple[KeyColumn, KeyColumn], ...]
    trust: float
    reasons: tuple[str, ...]
    figures: Figures
    # What the names say, where one points at the other's table.
    named_relation: Relation | None = None

    @property
    def left(self) -> Side:
        return self.pairs[0][0].side

    @property
    def right(self) -> Side:
        return self.pairs[0][1].side

    @property
    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return tuple(left.name for left, _ in self.pairs), tuple(right.name for _, right in self.pairs)

    def score(self, as_key: bool = False) -> float:
        """With `as_key`, what it would score if more columns made one side unique."""
        f = self.figures
        use = usefulness(f.containment, f.other_containment, as_key or f.uniqueness, f.other_uniqueness, f.shared)
        owned = 1 if len(self.pairs) > 1 or as_key else max(c.ownership * c.uniqueness for c in self.pairs[0])
        use *= UNOWNED + (1 - UNOWNED) * owned
        return float(self.trust * use * (1 - (1 - TWIN) * self.left.likeness(self.right) ** 2))


def link(left: KeyColumn, right: KeyColumn, judge: Judge, is_close: bool) -> Link | None:
    """Two columns as a join, by their profiles, or None if they share too little. Close tables lie in one folder."""
    common = evidence.sharing(left, right)
    if not common.shared or evidence.is_rejected(left, right, judge):
        return None
    figures = Figures.even(common.shared, left.distinct, right.distinct, left.uniqueness, right.uniqueness)
    if not figures.is_enough:
        return None
    pointers = [(evidence.points_at(*ends, judge), ends) for ends in ((left, right), (right, left))]
    pointer, ends = max(pointers, key=lambda found: found[0].strength)
    by_names = pointer.strength
    if not is_close and pointer is not evidence.CORRECTED:
        # Two tables far apart that each number their own rows are likely to mean different rows.
        by_names *= DISTANT / 2 if left.is_own_key and right.is_own_key else DISTANT
    trust = evidence.either(by_names, evidence.value_trust(left, right, common))
    reasons = [evidence.worded(pointer, *ends)] if pointer.strength else []
    if left.role is Role.PERIOD is right.role and trust < 0.6:
        reasons.append("only the period links them")
    elif trust < COINCIDENCE:
        reasons.append("unrelated columns often share such values, so this may be a coincidence")
    relation = _NAMED_RELATIONS.get(pointer) if trust >= DISTANT else None
    if relation is NARROWER and ends[0] is right:
        relation = BROADER
    return Link(((left, right),), max(trust, 0.01), tuple(reasons), figures, relation)
