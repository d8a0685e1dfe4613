"""Compare two columns' values: their kinds, what they share, how they look, how they are distributed."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from math import sqrt

import numpy as np

from tablekin.index import hashing
from tablekin.index.ragged import Array
from tablekin.reading.table import Kind
from tablekin.relations.columns import Column
from tablekin.relations.wording import counted, figure, quoted

# The share of the smaller column's values, and the number of them, that rule out chance.
SHARED_CONTAINMENT, SHARED_TEXTS, SHARED_NUMBERS = 0.5, 3, 5
ALIKE_MEANING, ALIKE_SHAPE, UNLIKE_MEANING, UNLIKE_SHAPE = 0.55, 0.7, 0.3, 0.6
# Unbounded, the KS test passes any three rows and fails any 100,000.
KS_MIN_ROWS, KS_FLOOR, KS_CEILING = 8, 0.1, 0.35
_PLURALS = {
    Kind.NUMBER: "numbers",
    Kind.DATE: "dates",
    Kind.TEXT: "text",
    Kind.BOOLEAN: "flags",
    Kind.CODE: "codes",
}


class Verdict(Enum):
    UNKNOWN = auto()  # a column has no values
    CLASH = auto()  # the kinds cannot be stacked
    SHARED = auto()
    COINCIDENT = auto()  # what is shared is shared by unrelated columns too
    ALIKE = auto()  # little is shared, but the values look the same
    INCONCLUSIVE = auto()
    UNLIKE = auto()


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


def overlap(left: Column, right: Column) -> Overlap:
    small, large = sorted((left.values, right.values), key=len)
    hashes = small[large.take(large.searchsorted(small), mode="clip") == small]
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
    known, hashes = left.samples | right.samples, common.hashes[:64].tolist()
    examples = [known[found] for found in sorted(hashes, key=lambda found: found & 1) if found in known][:2]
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
    return quoted(next(iter(column.samples.values()), ""), 28)


def _compare_numbers(left: Column, right: Column, common: Overlap, containment: float) -> tuple[Verdict, list[str]]:
    counters = left.is_counter and right.is_counter
    if common.telling >= SHARED_NUMBERS and containment >= SHARED_CONTAINMENT + max(left.density, right.density):
        return Verdict.SHARED, [_shared_step(left, right, common)]
    if np.isnan(left.quantiles[0]) or np.isnan(right.quantiles[0]):
        return Verdict.INCONCLUSIVE, ["the numbers are all infinite"]
    spans = _span(left), _span(right)
    ranges = f"both span {spans[0]}" if spans[0] == spans[1] else f"{spans[0]} against {spans[1]}"
    if min(left.present, right.present) < KS_MIN_ROWS:
        return Verdict.INCONCLUSIVE, [ranges]
    statistic = ks_statistic(left.quantiles[1:-1], right.quantiles[1:-1])
    critical = min(max(1.36 * sqrt(1 / left.present + 1 / right.present), KS_FLOOR), KS_CEILING)
    if statistic > critical:
        return Verdict.INCONCLUSIVE, [f"{ranges}, distributed differently (KS {statistic:.2f})"]
    verdict = Verdict.COINCIDENT if counters or max(left.distinct, right.distinct) < 3 else Verdict.ALIKE
    return verdict, [f"{ranges}, distributed alike (KS {statistic:.2f})"]


def _compare_labels(left: Column, right: Column, common: Overlap, containment: float) -> tuple[Verdict, list[str]]:
    shared = _shared_step(left, right, common)
    if containment >= SHARED_CONTAINMENT:
        telling = common.telling >= min(SHARED_TEXTS, max(left.distinct, right.distinct))
        return Verdict.SHARED if telling else Verdict.COINCIDENT, [shared]
    meaning, shape = float(left.value_vector @ right.value_vector), float(left.shapes @ right.shapes)
    has_words = left.value_vector.any() and right.value_vector.any()
    examples = f"{_example(left)} and {_example(right)}"
    if shape >= ALIKE_SHAPE and (meaning >= ALIKE_MEANING or not has_words):
        return Verdict.ALIKE, [shared if common.shared else f"{shared}, but they look alike: {examples}"]
    if not common.shared and left.kind is not right.kind and shape < UNLIKE_SHAPE:
        return Verdict.UNLIKE, [f"codes and names cannot be stacked: {examples}"]
    if not common.telling and meaning < UNLIKE_MEANING and shape < UNLIKE_SHAPE:
        return Verdict.UNLIKE, [f"the values look unlike each other: {examples}"]
    return Verdict.INCONCLUSIVE, [shared if common.shared else f"{shared}: {examples}"]


def compare_values(left: Column, right: Column) -> ValueFinding:
    if Kind.EMPTY in (left.kind, right.kind):
        return ValueFinding(Verdict.UNKNOWN, ())
    common = overlap(left, right)
    containment = common.shared / min(left.distinct, right.distinct)
    kinds = {left.kind, right.kind}
    if kinds in ({Kind.NUMBER}, {Kind.DATE}):
        verdict, steps = _compare_numbers(left, right, common, containment)
    elif kinds == {Kind.BOOLEAN}:
        verdict, steps = Verdict.COINCIDENT, ["both hold flags"]
    elif kinds <= {Kind.TEXT, Kind.CODE} or containment >= SHARED_CONTAINMENT:
        verdict, steps = _compare_labels(left, right, common, containment)
    else:
        first, second = (f"{_PLURALS[column.kind]} ({_example(column)})" for column in (left, right))
        verdict, steps = Verdict.CLASH, [f"one holds {first} and the other {second}"]
    return ValueFinding(verdict, tuple(steps), containment)
