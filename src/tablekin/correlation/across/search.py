"""Read the most promising tables, until no other could enter the answer."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import heapify, heappop, heappush

import numpy as np

from tablekin.correlation.across import trust
from tablekin.correlation.across.candidates import Candidate, pairs_of
from tablekin.correlation.across.estimates import TREND_HANDICAP, Estimates, estimate, guided
from tablekin.correlation.across.question import Question
from tablekin.correlation.across.rows import Aggregate
from tablekin.correlation.across.selection import Finding, Selection, fewest_errors
from tablekin.correlation.across.sides import Keyed, joined_sides
from tablekin.correlation.across.statistics import Z_95, error_of
from tablekin.correlation.rows import Method
from tablekin.discovery.holdings import Holdings
from tablekin.errors import ReadError
from tablekin.index.ragged import Array
from tablekin.index.roles import Key
from tablekin.index.sketches import NO_COLUMN, SPELLINGS
from tablekin.relations.judge import Judge

# Of tables whose sketches give the very same estimate, only this many are read.
MOST_TWINS = 5
# Looking at a table's profile costs a small part of reading it.
LOOKS_A_READ = 50
READ_AT_ONCE = 4
# A table is read if it comes this near the threshold, in Fisher's z.
REACH_SLACK = 0.1
# Sketches are rounded, so they cannot tell a larger value from 1.
MOST_TOLD = 0.999


@dataclass(eq=False)
class Outcome:
    """`tests` counts every pair that was estimated or measured. The rest count tables, or give a reason for each."""

    findings: list[Finding] = field(default_factory=list)
    tests: int = 0
    joinable: int = 0
    read: int = 0
    coincidences: int = 0
    twins: int = 0
    unread: int = 0  # that could still have entered the answer
    unreadable: list[str] = field(default_factory=list)


class _Prospect:
    """A table that the sketches name. `rows` are its estimates, the most hopeful first."""

    def __init__(self, holdings: Holdings, question: Question, estimates: Estimates, rows: Array, judge: Judge) -> None:
        self.number, self._holdings, self._question = int(estimates.tables[rows[0]]), holdings, question
        self._table, self._sketches = holdings.profiled(self.number), holdings.snapshot.sketches_of(self.number)
        self._keys = [tuple(at for at in key if at != NO_COLUMN) for key in self._sketches.keys.items.tolist()]
        ways = list(zip(estimates.sides[rows].tolist(), estimates.sketches[rows].tolist(), strict=True))
        orders = {way: self._orders(question.sides[way[0]], self._keys[way[1]], judge) for way in dict.fromkeys(ways)}
        self.joins = [(question.sides[side], key) for (side, _), keys in orders.items() for key in keys]
        self.rows = rows[[bool(orders[way]) for way in ways]]
        self.is_coincidence = not self.joins and any(question.sides[side].times is None for side, _ in orders)

    def _orders(self, mine: Keyed, key: Key, judge: Judge) -> list[Key]:
        table, labels = self._question.table, len(mine.key) - (mine.times is not None)
        if len(key) != len(mine.key):
            return []
        if labels:
            return trust.trusted(table, mine.key, self._table, key, labels, judge)
        are_labelled = (
            any(side.key[1:] == mine.key for side in self._question.sides),
            any(other[1:] == key for other in self._keys),
        )
        is_fit = trust.joins_on_time(table.columns[mine.key[0]], self._table.columns[key[0]], are_labelled)
        return [key] if is_fit or self._question.has_given_key else []

    def verified(self, threshold: float) -> Iterator[Candidate | None]:
        """One for each pair measured; None stands for a pair below the threshold."""
        raw, names, question = self._holdings.opened(self.number), self._table.headers, self._question
        if raw.head.columns != names:
            raise ReadError(f"Cannot use {self._table.name!r}: its columns have changed since it was indexed.")
        spellings, amounts = (
            [SPELLINGS[at] for at in self._sketches.spellings.items],
            self._sketches.amounts.items.tolist(),
        )
        rights = [names[at] for at in amounts]
        for join in joined_sides(raw, spellings, amounts, self.joins, question.aggregate):
            key = tuple(names[at] for at in join.key)
            own_key = question.names_of(join.mine.key)
            for left, right, rows in pairs_of(join, threshold if question.method is Method.PEARSON else 0):
                mine, other = question.lefts[left], rights[right]
                if mine not in own_key and other not in key:
                    yield Candidate(mine, other, self._table.name, key, join, question.method, *rows) if rows else None


def _estimates(holdings: Holdings, question: Question, k: int, threshold: float) -> Estimates:
    """Pairs that cannot reach the threshold, or stand out among so many, have no hope, but still count as tried."""
    is_screened = bool(threshold) and question.aggregate is Aggregate.MEAN
    least = math.atanh(min(threshold, MOST_TOLD)) - REACH_SLACK if is_screened else 0
    found = estimate(holdings.snapshot, question.sides, question.number, question.method, least)
    found = guided(found, question.sides).take(np.flatnonzero(found.sides < question.asked))
    if not is_screened:
        return found
    most_rows = (found.sampled + Z_95 * np.sqrt(found.sampled * (1 - found.shares))) / found.shares
    beyond_chance = fewest_errors(k, len(most_rows)) * error_of(most_rows, question.method) - REACH_SLACK
    return replace(found, hopes=np.where(found.reach < np.maximum(beyond_chance, least), -np.inf, found.hopes))


def _by_table(estimates: Estimates) -> tuple[Array, Array]:
    """The estimates in the order of tables and then of hope, and the bounds of each table's."""
    order = np.lexsort((-estimates.hopes, estimates.tables))
    return order, np.append(np.flatnonzero(np.diff(estimates.tables[order], prepend=-1)), len(order))


def _bar(findings: Sequence[Finding], question: Question, k: int, threshold: float) -> float:
    """The hope below which a table is not worth reading."""
    if question.aggregate is not Aggregate.MEAN:
        return -np.inf  # the sketches hold means, which say little of other aggregates
    if len(findings) < k or not findings[-1].significant:
        return -np.inf
    return findings[-1].best.least_z - TREND_HANDICAP * findings[-1].best.is_trend


def search(holdings: Holdings, judge: Judge, question: Question, k: int, threshold: float, most_read: int) -> Outcome:
    estimates = _estimates(holdings, question, k, threshold)
    order, bounds = _by_table(estimates)
    outcome, selection = Outcome(tests=len(order), joinable=len(bounds) - 1), Selection(k, threshold)
    hopes = estimates.hopes[order[bounds[:-1]]]
    best, unseen = np.split(np.argsort(-hopes, kind="stable"), [most_read * LOOKS_A_READ])
    # A table comes up twice: to have its joins judged, and then, by the hope that is left, to be read.
    waiting = list(zip((-hopes[best]).tolist(), best.tolist(), strict=True))
    heapify(waiting)
    prospects: dict[int, _Prospect] = {}
    twins: Counter[tuple[float, ...]] = Counter()
    bar = -np.inf
    while waiting and -waiting[0][0] > bar and outcome.read < most_read:
        _, at = heappop(waiting)
        if at not in prospects:
            prospect = prospects[at] = _Prospect(
                holdings, question, estimates, order[bounds[at] : bounds[at + 1]], judge
            )
            outcome.tests -= int(bounds[at + 1] - bounds[at]) - len(prospect.rows)
            outcome.coincidences += prospect.is_coincidence
            outcome.joinable -= not prospect.joins
            if prospect.joins:
                heappush(waiting, (-estimates.hopes[prospect.rows[0]], at))
            continue
        prospect = prospects.pop(at)
        twins[signature := tuple(estimates.values[prospect.rows].tolist())] += 1
        if twins[signature] > MOST_TWINS:
            outcome.twins += 1
            continue
        try:
            candidates = list(prospect.verified(threshold))
        except ReadError as error:
            outcome.unreadable.append(str(error))
            continue
        outcome.read += 1
        outcome.tests += len(candidates) - len(prospect.rows)
        selection.add(filter(None, candidates))
        if outcome.read % READ_AT_ONCE == 0:
            bar = _bar(selection.findings(outcome.tests), question, k, threshold)
    outcome.findings = selection.findings(outcome.tests)
    bar = max(_bar(outcome.findings, question, k, threshold), 0)
    outcome.unread = sum(-hope >= bar for hope, _ in waiting) + int(np.count_nonzero(hopes[unseen] >= bar))
    return outcome
