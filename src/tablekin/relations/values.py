"""Compare two columns' values: their kinds, what they share, how they look, how they are distributed."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import islice
from math import sqrt

import numpy as np

from tablekin.index import hashing
from tablekin.index.ragged import Array, found_among
from tablekin.reading.table import Kind
from tablekin.relations.columns import Column
from tablekin.relations.wording import counted, figure, quoted

# The share of the smaller column's values, and the number of them, that rule out chance.
SHARED_CONTAINMENT, SHARED_TEXTS, SHARED_NUMBERS = 0.5, 3, 5
ALIKE_MEANING, ALIKE_SHAPE, UNLIKE_MEANING, UNLIKE_SHAPE = 0.55, 0.7, 0.3, 0.6
# Unbounded, the KS test passes any three rows and fails any 100,000.
KS_MIN_ROWS, KS_FLOOR, KS_CEILING = 8, 0.1, 0.35
SEARCHED_EXAMPLES = 6
_PLURALS = {
    Kind.NUMBER: "numbers",
    Kind.DATE: "dates",
    Kind.TEXT: "text",
    Kind.BOOLEAN: "flags",
    Kind.CODE: "codes",
}


class Verdict(StrEnum):
    UNKNOWN = "a column has none"
    CLASH = "kinds that cannot be stacked"
    SHARED = "shared"
    COINCIDENT = "shared, as by unrelated columns too"
    ALIKE = "alike"
    INCONCLUSIVE = "inconclusive"
    UNLIKE = "unlike"


@dataclass(frozen=True, slots=True)
class Overlap:
    """Distinct values in common. The counts are estimates if a column has more values than its profile keeps."""

    shared: int
    telling: int
    hashes: Array
    is_exact: bool


@dataclass(frozen=True, slots=True)
class ValueFinding:
    verdict: Verdict
    steps: tuple[str, ...]
    containment: float = 0.0  # of the column with fewer values in the other
    ks: float | None = None
    domain: str | None = None  # the name of a domain that both are in

    @property
    def agree(self) -> bool:
        return self.verdict in (Verdict.SHARED, Verdict.ALIKE, Verdict.COINCIDENT)


NO_VALUES = ValueFinding(Verdict.UNKNOWN, ())


def overlap(left: Column, right: Column) -> Overlap:
    small, large = sorted((left.values, right.values), key=len)
    hashes = found_among(small, large)
    # A cut column holds every value up to its largest hash, so the count below that point scales up.
    seen = min((int(c.values[-1]) / 2**64 for c in (left, right) if c.distinct > len(c.values)), default=1.0)
    most = min(left.distinct, right.distinct)
    telling = len(hashes) - int(np.count_nonzero(hashes & hashing.COMMONPLACE))
    return Overlap(min(round(len(hashes) / seen), most), min(round(telling / seen), most), hashes, seen == 1.0)


def ks_statistic(left: Array, right: Array) -> float:
    """The largest gap between two distributions, each given by the same number of evenly spaced quantiles."""
    points = np.concatenate([left, right])
    gaps = left.searchsorted(points, "right") - right.searchsorted(points, "right")
    return float(np.abs(gaps).max()) / len(left)


def _shared_step(left: Column, right: Column, common: Overlap) -> str:
    if not common.shared:
        return "no values are shared"
    hashes = sorted(common.hashes[:SEARCHED_EXAMPLES].tolist(), key=lambda found: found & 1)
    examples = list(islice(filter(None, (left.written(found) or right.written(found) for found in hashes)), 2))
    about = "" if common.is_exact else "about "
    step = f"{about}{common.shared:,} of {counted(min(left.distinct, right.distinct), 'value')} shared"
    return f"{step}, such as {' and '.join(quoted(example, 28) for example in examples)}" if examples else step


def _span(column: Column) -> str:
    ends = column.quantiles[0], column.quantiles[-1]
    if column.kind is Kind.DATE:
        low, high = ((datetime(1970, 1, 1) + timedelta(seconds=end)).date().isoformat() for end in ends)
    else:
        low, high = map(figure, ends)
    return low if low == high else f"{low} to {high}"


def _example(column: Column) -> str:
    return quoted(column.samples[0], 28)


def _compare_numbers(left: Column, right: Column, common: Overlap, containment: float) -> ValueFinding:
    if np.isnan(left.quantiles[0]) or np.isnan(right.quantiles[0]):
        return ValueFinding(Verdict.INCONCLUSIVE, ("a column's numbers are all infinite",), containment)
    ks = ks_statistic(left.quantiles[1:-1], right.quantiles[1:-1])
    if common.telling >= SHARED_NUMBERS and containment >= SHARED_CONTAINMENT + max(left.density, right.density):
        return ValueFinding(Verdict.SHARED, (_shared_step(left, right, common),), containment, ks)
    spans = _span(left), _span(right)
    verdict, step = Verdict.INCONCLUSIVE, f"both span {spans[0]}" if spans[0] == spans[1] else " against ".join(spans)
    if min(left.present, right.present) >= KS_MIN_ROWS:
        is_alike = ks <= min(max(1.36 * sqrt(1 / left.present + 1 / right.present), KS_FLOOR), KS_CEILING)
        step += f", distributed {'alike' if is_alike else 'differently'} (KS {ks:.2f})"
        if is_alike:
            is_chance = (left.is_counter and right.is_counter) or max(left.distinct, right.distinct) < 3
            verdict = Verdict.COINCIDENT if is_chance else Verdict.ALIKE
    return ValueFinding(verdict, (step,), containment, ks)


def _shared_domain(left: Column, right: Column) -> str | None:
    """Domains are numbered from the most widely used down."""
    known = left.table.known_domains
    shared = left.domains & right.domains if known and known is right.table.known_domains else ()
    return known.names[min(shared)] if known and shared else None


def _compare_labels(left: Column, right: Column, common: Overlap, containment: float) -> ValueFinding:
    shared, domain = _shared_step(left, right, common), _shared_domain(left, right)
    meaning, shape = float(left.value_vector @ right.value_vector), float(left.shapes @ right.shapes)
    examples = f"{_example(left)} and {_example(right)}"
    if containment >= SHARED_CONTAINMENT:
        is_telling = common.telling >= min(SHARED_TEXTS, max(left.distinct, right.distinct))
        verdict, step = Verdict.SHARED if is_telling else Verdict.COINCIDENT, shared
    elif domain:
        verdict, step = Verdict.SHARED, f"{shared}, but both are in the lake's domain {quoted(domain)}"
    elif shape >= ALIKE_SHAPE and (
        meaning >= ALIKE_MEANING or not (left.value_vector.any() and right.value_vector.any())
    ):
        verdict, step = Verdict.ALIKE, shared if common.shared else f"{shared}, but they look alike: {examples}"
    elif not common.shared and left.kind is not right.kind and shape < UNLIKE_SHAPE:
        verdict, step = Verdict.UNLIKE, f"codes and names cannot be stacked: {examples}"
    elif not common.telling and meaning < UNLIKE_MEANING and shape < UNLIKE_SHAPE:
        verdict, step = Verdict.UNLIKE, f"the values look unlike each other: {examples}"
    else:
        verdict, step = Verdict.INCONCLUSIVE, shared if common.shared else f"{shared}: {examples}"
    return ValueFinding(verdict, (step,), containment, domain=domain)


def lost_zeros(left: Column, right: Column) -> bool:
    """Whether one holds codes such as `01001`, and the other what a spreadsheet leaves of them."""
    codes, numbers = (left, right) if left.kind is Kind.CODE else (right, left)
    if codes.kind is not Kind.CODE or numbers.kind is not Kind.NUMBER or not numbers.density:
        return False
    low, high = numbers.quantiles[[0, -1]]
    return all(map(str.isdecimal, codes.samples)) and any(low <= float(code) <= high for code in codes.samples)


def compare_values(left: Column, right: Column) -> ValueFinding:
    if Kind.EMPTY in (left.kind, right.kind):
        return NO_VALUES
    common = overlap(left, right)
    containment = common.shared / min(left.distinct, right.distinct)
    kinds = {left.kind, right.kind}
    if kinds in ({Kind.NUMBER}, {Kind.DATE}):
        return _compare_numbers(left, right, common, containment)
    if kinds == {Kind.BOOLEAN}:
        return ValueFinding(Verdict.COINCIDENT, ("both hold flags",), containment)
    if kinds <= {Kind.TEXT, Kind.CODE} or containment >= SHARED_CONTAINMENT:
        return _compare_labels(left, right, common, containment)
    if lost_zeros(left, right):
        step = f"they may be one kind of code, but for leading zeros: {_example(left)} and {_example(right)}"
        return ValueFinding(Verdict.ALIKE, (step,), containment)
    first, second = (f"{_PLURALS[column.kind]} ({_example(column)})" for column in (left, right))
    return ValueFinding(Verdict.CLASH, (f"one holds {first} and the other {second}",), containment)
