"""Which columns of some tables are worth judging against the target's. This is far quicker than judging them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tablekin.discovery.alignment import PAIRS_AT_ONCE, TRIED_CONTAINMENT, TRIED_PARTNERS, TRIED_SIMILARITY
from tablekin.discovery.assembly.namesakes import Likeness, namesakes
from tablekin.discovery.similarity import combine, gather_evidence
from tablekin.discovery.steering import steer
from tablekin.index.profiles import Profiles
from tablekin.index.ragged import Array
from tablekin.language import glossary, phrases
from tablekin.relations.columns import Column, ProfiledTable
from tablekin.relations.judge import Judge


@dataclass(frozen=True, slots=True)
class Prospect:
    """For each of the target's columns that has any: its namesake, and the `partners` to try, with their similarity."""

    target: ProfiledTable
    table: ProfiledTable
    named: Mapping[Column, tuple[Column, Likeness]]
    partners: Mapping[Column, Mapping[Column, float]]


def is_dependent(column: Column) -> bool:
    """Whether its name is only a word such as `rank`, which its table completes."""
    return phrases.parse(column.name).keys <= glossary.DEPENDENT


def is_bare(left: Column, right: Column) -> bool:
    return left.name.casefold() != right.name.casefold() and is_dependent(right)


def _prospect(target: ProfiledTable, table: ProfiledTable, similarity: Array, shared: Array, judge: Judge) -> Prospect:
    named, partners = namesakes(target, table), {}
    claimed = {
        right for left, (right, likeness) in named.items() if likeness is Likeness.SAME and not is_bare(left, right)
    }
    closest = np.argsort(-similarity, axis=1, kind="stable")[:, :TRIED_PARTNERS].tolist()
    for left, similar, best in zip(target.columns, similarity, closest, strict=True):
        namesake, likeness = named.get(left, (None, None))
        tried = [namesake] if namesake else []
        for right in (table.columns[at] for at in best if table.columns[at] is not namesake):
            is_open = similar[right.position] >= TRIED_SIMILARITY and right not in claimed
            if judge.corrected(left, right) or (
                is_open
                and likeness is not Likeness.SAME
                and (shared[left.position, right.position] or not judge.names_rule_out(left, right))
            ):
                tried.append(right)
        if tried:
            partners[left] = {right: float(similar[right.position]) for right in tried}
    return Prospect(target, table, named, partners)


def _twin(target: ProfiledTable, table: ProfiledTable) -> Prospect:
    named = namesakes(target, table)
    return Prospect(target, table, named, {left: {right: 1.0} for left, (right, _) in named.items()})


def prospects_of(target: ProfiledTable, tables: Sequence[ProfiledTable], judge: Judge) -> Iterator[Prospect]:
    """Many tables are compared in one call, and those that have all the target's names need no comparing."""
    others, wanted = [], target.profiles.columns
    for table in tables:
        if set(target.headers) <= set(table.headers) and not judge.corrections.labels:
            yield _twin(target, table)
        else:
            others.append(table)
    widest = max((len(table.columns) for table in others), default=1)
    for start in range(0, len(others), step := PAIRS_AT_ONCE // (len(target.columns) * widest) + 1):
        batch = others[start : start + step]
        profiles = Profiles.join([table.profiles for table in batch])
        evidence = gather_evidence(wanted, profiles.columns)
        similarity, shared = combine(evidence, wanted, profiles.columns), evidence.containment >= TRIED_CONTAINMENT
        steer(similarity, target, profiles, [table.address for table in batch], judge.corrections)
        for table, first, end in zip(batch, profiles.bounds, profiles.bounds[1:], strict=False):
            yield _prospect(target, table, similarity[:, first:end], shared[:, first:end], judge)
