"""Compare two tables, since a column's name is read in the context of its table."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from tablekin.index.ragged import found_among
from tablekin.language import glossary, phrases
from tablekin.reading.table import Kind
from tablekin.relations.algebra import BROADER, EQUIVALENT, NARROWER, Relation
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.names import compare_names
from tablekin.relations.values import overlap
from tablekin.relations.wording import listed, quoted

SHARED_SCHEMA, SHARED_COLUMNS, SHARED_ROWS = 0.5, 2, 0.5
ALIKE_COSINE, COMPARABLE_COSINE = 0.72, 0.4
SHARED_CONTENT, SHARED_VALUES, SAMPLED_VALUES = 0.3, 40, 512


class Kinship(Enum):
    SAME = auto()
    TWIN = auto()  # they have mostly the same columns
    ALIKE = auto()  # their rows stand for the same kind of thing
    COMPARABLE = auto()
    REMOTE = auto()


@dataclass(frozen=True, slots=True)
class Context:
    """How two tables compare. `relation` is not `equivalent` where one title narrows the other."""

    kinship: Kinship
    step: str
    relation: Relation = EQUIVALENT
    cosine: float = 1.0
    shared_schema: float = 1.0
    similar_titles: float = 1.0
    shared_content: float = 1.0

    @property
    def is_related(self) -> bool:
        return self.kinship in (Kinship.SAME, Kinship.TWIN, Kinship.ALIKE)


def _narrowed_title(left: ProfiledTable, right: ProfiledTable) -> Context | None:
    """`primary_schools` narrows `schools`. A period or a copy's number does not, and long titles are too noisy."""
    shorter, longer = sorted((left.title, right.title), key=lambda title: len(phrases.parse(title).terms))
    general, special = phrases.parse(shorter).terms, phrases.parse(longer).terms
    if len(general) != 1 or len(special) != 2 or general[0].key != special[1].key or not phrases.things(shorter):
        return None
    qualifier = special[0]
    if not phrases.is_adjective(qualifier) or qualifier.key in glossary.VERSIONS:
        return None
    found = compare_names(left.title, right.title)
    if found is None or found.relation not in (NARROWER, BROADER):
        return None
    return Context(Kinship.ALIKE, f"the table {quoted(longer)} narrows {quoted(shorter)}", found.relation)


def _shared_content(left: ProfiledTable, right: ProfiledTable) -> float:
    """The share of the smaller table's telling values that the other holds, judged on a sample."""
    small, large = sorted(
        (left.telling_values, right.telling_values), key=lambda values: (len(values), values[:64].tobytes())
    )
    sample = small[:SAMPLED_VALUES]
    shared = len(found_among(sample, large))
    return shared / max(len(sample), SHARED_VALUES)


def _jaccard(left: frozenset[object], right: frozenset[object]) -> float:
    return len(left & right) / max(len(left | right), 1)


def compare_tables(left: ProfiledTable, right: ProfiledTable) -> Context:
    if left is right:
        return Context(Kinship.SAME, "they are columns of one table")
    cosine, content = float(left.vector @ right.vector), _shared_content(left, right)
    return replace(
        _kinship(left, right, cosine, content),
        cosine=cosine,
        shared_schema=_jaccard(left.schema, right.schema),
        similar_titles=_jaccard(left.path_words, right.path_words),
        shared_content=content,
    )


def _kinship(left: ProfiledTable, right: ProfiledTable, cosine: float, content: float) -> Context:
    if narrowed := _narrowed_title(left, right):
        return narrowed
    shared = left.schema & right.schema
    telling = any(set(map(phrases.stem, words)) - glossary.DEPENDENT - glossary.COMMONPLACE for words in shared)
    if telling and len(shared) >= max(SHARED_COLUMNS, SHARED_SCHEMA * len(left.schema | right.schema)):
        return Context(Kinship.TWIN, f"the tables share {len(shared)} column names")
    if subjects := left.subject.keys() & right.subject.keys():
        return Context(
            Kinship.ALIKE,
            f"both tables are about {listed(quoted(left.subject[key]) for key in sorted(subjects))}",
        )
    keys = left.subject_column, right.subject_column
    if (
        keys[0]
        and keys[1]
        and keys[0].kind is Kind.TEXT is keys[1].kind
        and overlap(keys[0], keys[1]).telling >= max(3, SHARED_ROWS * min(left.rows, right.rows))
    ):
        return Context(Kinship.ALIKE, "the rows of both tables stand for the same things")
    if cosine >= ALIKE_COSINE and (
        left.about & set(right.subject) or right.about & set(left.subject) or not (left.subject and right.subject)
    ):
        return Context(Kinship.ALIKE, "the tables hold the same kind of data")
    if not (left.schema and right.schema) and content >= SHARED_CONTENT:
        return Context(Kinship.ALIKE, "the tables share many values")
    step = "the tables are about different things"
    if left.subject and right.subject:
        step += ", " + " and ".join(quoted(" ".join(list(table.subject.values())[:3])) for table in (left, right))
    return Context(Kinship.COMPARABLE if cosine >= COMPARABLE_COSINE else Kinship.REMOTE, step)
