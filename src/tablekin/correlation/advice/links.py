"""Find the pairs of a sample's columns that mislead the planner, and the kind of statistics that mends each."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import polars as pl

from tablekin.correlation import theil
from tablekin.correlation.advice.catalogue import DEPENDENCIES, MCV, NDISTINCT, Column, Table
from tablekin.correlation.advice.planner import Filters, Values
from tablekin.correlation.advice.sampling import Sample
from tablekin.correlation.columns import Columns
from tablekin.correlation.levels import code_values
from tablekin.correlation.pairs import Pairs
from tablekin.reading.table import Kind

# Statistics are worth having for a typical error of LEAST_ERROR that they divide by LEAST_GAIN.
LEAST_ERROR, LEAST_GAIN = 3, 2
# A filter that finds fewer rows gets much the same plan whatever the estimate.
FEWEST_MATCHING_ROWS = 10
FEWEST_TRIED_ROWS = 100
# Of Theil's U beyond chance. Below it, the error cannot reach LEAST_ERROR in a sample of this size.
LEAST_STRENGTH = 0.05
# A list also serves ranges, and values that never occur together, so it wins unless it is this much worse.
LIST_ALLOWANCE = 1.25
LONGEST_LIST = 1000
MOST_AMOUNTS = 100
GLANCED_ROWS, GLANCED_TWINS = 3000, 200
CELLS_A_BATCH, ROWS_OF_OVERHEAD = 400_000, 10_000
_FRACTIONAL = re.compile(r"real|double precision|money|numeric\(\d+,[1-9]\d*\)")
CONSTANT, NEARLY_UNIQUE, AMOUNTS = "constant or empty", "nearly unique", "of fractional amounts"


@dataclass(frozen=True, slots=True)
class Link:
    """`kind` mends filters, with a list of `target` entries where the server's usual length is too short."""

    left: int
    right: int
    kind: str
    target: int | None
    error: float
    error_after: float
    group_error: float
    needs_ndistinct: bool
    matching_rows: float
    degrees: tuple[float, ...]  # the share of rows in which left determines right, and the reverse

    @property
    def gain(self) -> float:
        return self.error / self.error_after


@dataclass(slots=True)
class Examined:
    """`covered` pairs have statistics already, and `beyond_help` ones are misjudged with any."""

    sample_rows: int
    table_rows: int
    passed_over: list[str]  # a reason for each such column
    links: list[Link] = field(default_factory=list)
    covered: int = 0
    beyond_help: int = 0
    unchecked: int = 0


def _flaw(column: Column, values: Values, table_rows: int) -> str:
    counts = values.counts[1:]
    if len(counts) < 2:
        return CONSTANT
    if len(counts) > MOST_AMOUNTS and _FRACTIONAL.fullmatch(column.type):
        return AMOUNTS  # these are filtered by range, where extended statistics do not help
    # A value seen twice in a small sample of a large table may stand for thousands of rows.
    twins = np.average(counts - 1, weights=counts) * table_rows / len(values.codes)
    return NEARLY_UNIQUE if twins < 1 else ""


def _remedy(filters: Filters, target: int, present: set[str]) -> tuple[str, int | None, float]:
    """The planner ignores dependencies between columns that a list covers, so it is one kind or the other."""
    by_list, by_dependencies = filters.error_with_list(target), filters.error_with_dependencies()
    best: tuple[str, int | None, float] = (MCV, None, by_list)
    if by_list > LIST_ALLOWANCE * by_dependencies and DEPENDENCIES not in present:
        best = (DEPENDENCIES, None, by_dependencies)
    # A longer list slows both ANALYZE and planning, so it must earn its place.
    length = min(100 * math.ceil(filters.combinations * 1.1 / 100), LONGEST_LIST)
    if length > target and LEAST_GAIN * (by_longer := filters.error_with_list(length)) <= best[2]:
        return MCV, length, by_longer
    return best


def _judge(found: Examined, left: int, right: int, filters: Filters, target: int, present: set[str]) -> None:
    if filters.tried_rows < FEWEST_TRIED_ROWS or (error := filters.error()) < LEAST_ERROR:
        return
    if (matching := filters.matching_rows()) < FEWEST_MATCHING_ROWS:
        return
    kind, length, after = _remedy(filters, target, present)
    error = filters.error_with_dependencies() if DEPENDENCIES in present else error
    if MCV not in present and error >= max(LEAST_ERROR, LEAST_GAIN * after):
        groups = filters.group_error, filters.group_error >= LEAST_GAIN and NDISTINCT not in present
        found.links.append(Link(left, right, kind, length, error, after, *groups, matching, filters.degrees()))
    elif present & {MCV, DEPENDENCIES}:
        found.covered += 1
    else:
        found.beyond_help += 1


def _related(coded: Columns, pairs: Pairs) -> Pairs:
    measured = theil.measure(coded, pairs.both_ways(), LEAST_STRENGTH)
    return pairs[np.unique(measured.strong[measured.strength >= LEAST_STRENGTH] % len(pairs))]


def _by_promise(values: Sequence[Values], pairs: Pairs, deadline: float) -> Pairs:
    """First the pairs where rows that agree in one column also agree in the other; the rest keep their order.

    It is far quicker than measuring them, and decides what a wide table yields within its time.
    """
    shuffled = np.random.default_rng(0).permutation(len(values[0].codes))[:GLANCED_ROWS]
    codes = np.stack([column.codes[shuffled] for column in values], axis=1)
    by_chance = np.array([np.square(column.counts / len(column.codes)).sum() for column in values])
    excess = np.zeros((len(values), len(values)), np.float32)
    for at in takewhile(lambda _: time.monotonic() < deadline, pairs.columns()):
        order = np.argsort(codes[:, at], kind="stable")
        if len(twins := np.flatnonzero(np.diff(codes[order, at]) == 0)):
            twins = twins[:: len(twins) // GLANCED_TWINS + 1]
            agreeing = (codes[order[twins]] == codes[order[twins + 1]]).mean(axis=0)
            excess[at] = (agreeing - by_chance) / np.maximum(1 - by_chance, 0.1)
    promise = np.maximum(excess, excess.T)[pairs.left, pairs.right]
    return pairs[np.argsort(-np.trunc(5 * promise.clip(0)), kind="stable")]


def examine(
    table: Table, columns: Sequence[Column], sample: Sample, pairs: Pairs, target: int, deadline: float
) -> Examined:
    """The pairs come in the order that their names suggest, and are taken until the deadline."""
    rows, names = sample.hashes.height, [column.name for column in columns]
    values = [Values.of(code_values(hashes)[0], sample.table_rows, target) for hashes in sample.hashes]
    flaws = [_flaw(column, coded, sample.table_rows) for column, coded in zip(columns, values, strict=True)]
    is_fit = np.array([not flaw for flaw in flaws])
    pairs = _by_promise(values, pairs[is_fit[pairs.left] & is_fit[pairs.right]], deadline)
    # NULL counts as a value here, since columns that are filled together mislead the planner too.
    coded = Columns(names, [Kind.CODE] * len(names), rows, lambda at: pl.Series(values[at].codes), {})
    found = Examined(rows, sample.table_rows, [flaw for flaw in flaws if flaw])
    step = CELLS_A_BATCH // (rows + ROWS_OF_OVERHEAD) + 1
    for start in range(0, len(pairs), step):
        if time.monotonic() >= deadline:
            found.unchecked = len(pairs) - start
            break
        for left, right in _related(coded, pairs[np.arange(start, min(start + step, len(pairs)))]).listed():
            filters = Filters(values[left], values[right], sample.table_rows)
            _judge(found, left, right, filters, target, table.kinds_on(names[left], names[right]))
    return found
