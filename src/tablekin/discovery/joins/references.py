"""Find the lake's references: for each column, the one key that it most likely points at."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tablekin.discovery.joins import evidence, naming
from tablekin.discovery.joins.longkeys import composite_references
from tablekin.discovery.joins.lookup import KeptReferences, Lookup
from tablekin.discovery.joins.nominees import LEAST_CONTAINMENT, nominate
from tablekin.discovery.joins.reader import KeyReader
from tablekin.discovery.joins.rows import Cardinality, Reference, Status
from tablekin.discovery.joins.sides import NEARLY_UNIQUE, OWN_KEY, TWINS, KeyColumn, Role
from tablekin.index import hashing
from tablekin.reading.stopping import checkpoint
from tablekin.relations.judge import Judge

LIKELY, ROUNDING = 0.5, 0.001
DISTANT_NAME = 0.62
FEW_VALUES = 10
COMMONPLACE_RUN = 10 ** (hashing.TELLING_DIGITS - 1)


class Claim(NamedTuple):
    column: KeyColumn
    key: KeyColumn
    score: float
    pointer: naming.Pointer
    common: evidence.Sharing
    by_values: float


def _standing(column: KeyColumn) -> tuple[float, int, str]:
    """Of two unique columns with the same values, the one that stands lower refers to the other."""
    return round(column.ownership, 2), -len(column.side.name), column.side.name


def _names_its_owner(column: KeyColumn, key: KeyColumn, pointer: naming.Pointer) -> bool:
    return pointer is naming.NAMES_TABLE and column.named_ownership < key.named_ownership


def _may_refer(column: KeyColumn, key: KeyColumn, pointer: naming.Pointer) -> bool:
    """A unique column may be the key itself. The order of standing keeps references from going round in circles."""
    if column.uniqueness < NEARLY_UNIQUE or _names_its_owner(column, key, pointer):
        return True
    if column.distinct == key.distinct or column.ownership > key.ownership + 0.15:
        return _standing(column) < _standing(key)
    return column.distinct < key.distinct


def _keyness(key: KeyColumn, is_namesake: bool) -> float:
    keyness = 0.6 + 0.4 * key.ownership if key is key.side.primary else 0.45 + 0.5 * key.ownership
    return min(keyness + 0.08 * (is_namesake and key.role is Role.IDENTIFIER), 1) * key.uniqueness**4


def _weigh(column: KeyColumn, key: KeyColumn, judge: Judge, is_close: bool) -> Claim | None:
    if evidence.is_rejected(column, key, judge):
        return None
    pointer = evidence.points_at(column, key, judge)
    if not pointer.strength and key.is_number and (not is_close or key.distinct >= key.high):
        return None  # Only names can speak for a run from 1, or for numbers far apart.
    common = evidence.sharing(column, key)
    containment = common.shared / column.distinct
    if containment < LEAST_CONTAINMENT or not _may_refer(column, key, pointer):
        return None
    by_names, by_values = pointer.strength, evidence.value_trust(column, key, common)
    if pointer is evidence.CORRECTED:
        return Claim(column, key, containment, pointer, common, by_values)
    yields = is_close and pointer in (naming.SAME_NAME, naming.NAMES_TABLE) and column.ownership < key.ownership
    if column.is_own_key and not yields and (column.is_number or by_names < naming.SAME_NAME.strength):
        # Every table may number its own rows, and by the same name as another.
        by_names *= by_values > 0.5 and by_names >= naming.SAME_NAME.strength
    if column.side.likeness(key.side) >= TWINS and not _names_its_owner(column, key, pointer):
        return None
    if not is_close:
        # Far apart, a name needs the support of the table's, and numbers need names.
        by_names *= DISTANT_NAME if key.ownership >= OWN_KEY or by_values > 0.5 else DISTANT_NAME / 2
        by_values *= 1 if not key.is_number or by_names > 0.2 else 0.4
    if not by_names and not key.is_number and common.shared < min(FEW_VALUES, key.distinct / FEW_VALUES):
        # Any long list of words holds a few of another column's.
        by_values *= 0.7
    if column.role is Role.PERIOD:
        is_calendar = key is key.side.primary and key.position == 0 and is_close and not key.is_number
        by_values *= is_calendar
    elif column.is_number and column.role is Role.NUMBER and not by_names:
        by_values *= (0.5 if column.reading.is_count else 1) * containment**8
    score = evidence.either(by_names, by_values) * containment ** (2 - by_names)
    score *= _keyness(key, pointer is naming.SAME_NAME)
    return Claim(column, key, score, pointer, common, by_values)


def _distant_ceiling(key: KeyColumn) -> float:
    """The most that `_weigh` gives from afar. Values never speak for a period, or for a short run from 0 or 1."""
    is_run = key.is_number and key.low in (0, 1) and key.high - key.low + 1 == key.distinct < COMMONPLACE_RUN
    has_weak_name_only = (is_run or key.role is Role.PERIOD) and key.ownership < OWN_KEY
    return _keyness(key, True) * (DISTANT_NAME / 2 if has_weak_name_only else 1)


def _reason(claim: Claim) -> str:
    column, key, shared = claim.column, claim.key, claim.common.shared
    about = "" if claim.common.is_exact else "about "
    found = f"{about}all" if shared == column.distinct else f"{about}{shared:,} of"
    found = f"{found} its {column.distinct:,} values are" if column.distinct > 1 else "its one value is"
    unique = "unique" if key.is_unique else "nearly unique"
    steps = [evidence.worded(claim.pointer, column, key)] if claim.pointer.strength else []
    steps.append(f"{found} in the key, which is {unique}")
    if column.is_number and claim.by_values >= 0.5:
        steps.append("such numbers are unlikely to agree by chance")
    return "; ".join(steps)


def _reference(claim: Claim) -> Reference:
    column, key = claim.column, claim.key
    return Reference(
        column.side.name,
        column.name,
        key.side.name,
        key.name,
        round(claim.score, 4),
        claim.common.shared / column.distinct,
        Cardinality.of(column.is_unique, key.is_unique),
        Status.EXACT if claim.common.is_exact else Status.ESTIMATED,
        _reason(claim),
        (column.name,),
        (key.name,),
    )


def _merit(claim: Claim) -> tuple[float, int, tuple[float, int, str], int]:
    """Of equally good keys, the smallest is the tightest fit."""
    return round(claim.score, 3), -claim.key.distinct, _standing(claim.key), -claim.key.position


def _single(lookup: Lookup, judge: Judge, least: float) -> Iterator[Reference]:
    """The best claim of each column, if it scores the `least`. Keys are tried until none is left that could win."""
    # Columns come table by table and are then done with, but a key is met again and again, all through the lake.
    side_of, key_of = lru_cache(1)(lookup.new_side), cache(lookup.column)
    ceiling_of = cache(lambda key: _distant_ceiling(key_of(key)))
    close = {table for tables in lookup.small_folders() for table in tables}
    # From afar, a claim scores no more than its containment to the power of 2 - DISTANT_NAME.
    for number, nominees in nominate(lookup, judge, max(least, 0) ** (1 / (2 - DISTANT_NAME))):
        checkpoint()
        (table, position), claims, bar = lookup.place(number), [], least
        is_bounded = table not in close and not judge.corrections.relations
        for nominee in sorted(nominees, key=ceiling_of, reverse=True):
            if is_bounded and ceiling_of(nominee) < bar - ROUNDING:
                break
            column, key = side_of(table)[position], key_of(nominee)
            if claim := _weigh(column, key, judge, lookup.are_close(column.side, key.side)):
                claims.append(claim)
                bar = max(bar, claim.score)
        leaders = [claim for claim in claims if claim.score >= bar - ROUNDING]
        if leaders and round((best := max(leaders, key=_merit)).score, 4) >= least:
            yield _reference(best)


def references(lookup: Lookup, judge: Judge, reader: KeyReader, least: float) -> list[Reference]:
    """All that score the `least`, and maybe weaker ones; the surest first.

    They are kept for the next question, until the index or the corrections change.
    """
    least, kept = min(least, LIKELY), lookup.references
    if kept is None or kept.corrections != judge.corrections or kept.least > least:
        single = list(_single(lookup, judge, least))
        placed = {(found.table, found.column) for found in single if found.score >= LIKELY}
        longer = list(composite_references(lookup, judge, reader, placed))
        parts = {(found.table, found.column) for found in longer}
        found = [found for found in single if (found.table, found.column) not in parts] + longer
        found.sort(key=lambda r: (-r.score, r.table, r.columns, r.key_table))
        lookup.references = kept = KeptReferences(judge.corrections, least, found)
    return kept.found
