"""The rows that joins, keys and paths answer with."""

from dataclasses import dataclass

from tablekin.reading.enums import PlainEnum
from tablekin.relations.algebra import Relation


class Cardinality(PlainEnum):
    ONE_TO_ONE = "one-to-one"
    MANY_TO_ONE = "many-to-one"
    ONE_TO_MANY = "one-to-many"
    MANY_TO_MANY = "many-to-many"

    @classmethod
    def of(cls, is_left_unique: bool, is_right_unique: bool) -> "Cardinality":
        return cls(f"{'one' if is_left_unique else 'many'}-to-{'one' if is_right_unique else 'many'}")


class Status(PlainEnum):
    EXACT = "exact"
    ESTIMATED = "estimated"


def key_name(columns: tuple[str, ...]) -> str:
    return " + ".join(columns)


@dataclass(frozen=True, slots=True)
class Join:
    """A way to join `table` with `other_table`. A key of several `columns` has a `column` such as `state + year`.

    `containment` is the share of the table's distinct keys that the other holds, and `other_containment` the reverse.
    `uniqueness` is distinct keys over rows that have one. `rows` is the size of the inner join, and `matched_rows`
    counts the table's rows with a partner. `unmatched` has the commonest keys without one, if the rows were read.
    `score`, from 0 to 1, ranks joins; `steps` are the reasons for it.
    """

    table: str
    column: str
    other_table: str
    other_column: str
    score: float
    relation: Relation
    cardinality: Cardinality
    containment: float
    other_containment: float
    uniqueness: float
    other_uniqueness: float
    distinct: int
    other_distinct: int
    shared: int
    rows: int
    matched_rows: int
    table_rows: int
    status: Status
    unmatched: tuple[str, ...]
    steps: tuple[str, ...]
    columns: tuple[str, ...]
    other_columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reference:
    """A column that refers to another table's key. `containment` is the share of its distinct values found there.

    A key of several columns has a row for each of them; `columns` and `key_columns` give the whole of it.
    """

    table: str
    column: str
    key_table: str
    key_column: str
    score: float
    containment: float
    cardinality: Cardinality
    status: Status
    reason: str
    columns: tuple[str, ...]
    key_columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class JoinPath:
    """Joins that lead through `tables`, from the first to the last.

    `reach` is the share of the first table's rows that arrive, and `rows` is the size of the inner join of
    them all. Both are None unless the rows were read.
    """

    tables: tuple[str, ...]
    score: float
    reach: float | None
    rows: int | None
    joins: tuple[Join, ...]
