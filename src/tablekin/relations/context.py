"""Compare two tables, since a column's name is read in the context of its table."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tablekin.language import glossary, phrases
from tablekin.relations.algebra import BROADER, EQUIVALENT, NARROWER, Relation
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.names import compare_names
from tablekin.relations.wording import listed, quoted

SHARED_SCHEMA, SHARED_COLUMNS = 0.5, 2
ALIKE_COSINE, COMPARABLE_COSINE = 0.72, 0.4
SHARED_CONTENT, SHARED_VALUES = 0.3, 20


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


def _share_content(left: ProfiledTable, right: ProfiledTable) -> bool:
    shared = len(np.intersect1d(left.telling_values, right.telling_values, assume_unique=True))
    return shared >= max(SHARED_VALUES, SHARED_CONTENT * min(len(left.telling_values), len(right.telling_values)))


def compare_tables(left: ProfiledTable, right: ProfiledTable) -> Context:
    if left is right:
        return Context(Kinship.SAME, "they are columns of one table")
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
    cosine = float(left.vector @ right.vector)
    if cosine >= ALIKE_COSINE and (
        left.about & set(right.subject) or right.about & set(left.subject) or not (left.subject and right.subject)
    ):
        return Context(Kinship.ALIKE, "the tables hold the same kind of data")
    if not (left.schema and right.schema) and _share_content(left, right):
        return Context(Kinship.ALIKE, "the tables share many values")
    step = "the tables are about different things"
    if left.subject and right.subject:
        step += ", " + " and ".join(quoted(" ".join(list(table.subject.values())[:3])) for table in (left, right))
    return Context(Kinship.COMPARABLE if cosine >= COMPARABLE_COSINE else Kinship.REMOTE, step)
