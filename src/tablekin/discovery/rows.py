"""The rows that discovery answers with."""

from dataclasses import dataclass

from tablekin.relations.algebra import Relation


@dataclass(frozen=True, slots=True)
class Match:
    """How the `left` column relates to the `right` one. `score`, from 0 to 1, ranks matches.

    `confidence` is the chance that the relation is right; it is None for a bare list of names.
    """

    left: str
    right: str
    relation: Relation
    score: float
    steps: tuple[str, ...]
    confidence: float | None

    @property
    def fills(self) -> bool:
        """Whether the right column's values belong in the left one: it is the same, or a special case."""
        return self.relation in (Relation.EQUIVALENT, Relation.BROADER)


@dataclass(frozen=True, slots=True)
class Hit:
    """A table that can fill the target. In `columns`, `left` is the target's column.

    `near_copy_of` names the target, or the first hit, that holds nearly the same columns and values.
    """

    table: str
    score: float
    columns: tuple[Match, ...]
    filled: int
    target_columns: int
    rows: int
    near_copy_of: str | None
