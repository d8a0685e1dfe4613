"""Work on one table, a step at a time. Each step is the one that promises the most findings a second."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from tablekin.correlation.budget import categories, coefficients, ordering
from tablekin.correlation.budget.clock import Clock
from tablekin.correlation.budget.costs import Pace, Price
from tablekin.correlation.budget.estimates import Sample
from tablekin.correlation.budget.ledger import EXACT, Ledger
from tablekin.correlation.budget.report import Progress
from tablekin.correlation.budget.stores import Store, rows_at
from tablekin.correlation.findings import Findings, floor_of, judge
from tablekin.correlation.pairs import Flags, Floats, Whole, distinct
from tablekin.correlation.planning import MEASURES, plan, position_of
from tablekin.correlation.prediction.schemas import Predictor, Schema, column_type
from tablekin.correlation.prediction.timely import SHARE_FOR_NAMES
from tablekin.correlation.rows import Method
from tablekin.reading.table import Kind

# The shares of the time left that a step, and the drawing of a sample, may take.
STEP_SHARE, DRAW_SHARE, DEAR_DRAW_SHARE = 0.25, 0.45, 0.1
SHORTEST_STEP, LONGEST_STEP, LONGEST_FIRST_DRAW = 0.02, 3.0, 15.0
# A step takes only pairs that promise at least this share of what its best pair does.
LEAST_PROMISE, LEAST_WORTH = 0.03, 0.1
# Where pairs are counted: a table keeps its turn down to this share of the next table's promise, and its steps grow.
RIVAL_SHARE, BATCHES_TO_DOUBLE = 0.8, 8
MOST_ROWS_TO_FIND_UNIQUE = 100_000


@dataclass(eq=False)
class Job:
    """What was asked for. `pairs_left` is how many more pairs may be looked at."""

    method: Method
    threshold: float
    column: str | None
    clock: Clock
    pairs_left: float
    predictor: Callable[[], Predictor]
    pace: Pace = field(default_factory=Pace)

    @property
    def counts_pairs(self) -> bool:
        return math.isfinite(self.pairs_left)

    @property
    def uses_samples(self) -> bool:
        """A limit on pairs alone asks for exact values."""
        return self.clock.is_limited or not self.counts_pairs


class _Step(NamedTuple):
    """Pairs in the order of their promise, and the sample to measure them on."""

    promise: float
    ledger: Ledger
    look: int
    which: Whole
    promises: Floats


class TableWork:
    """`progress` is replaced whole after each step, so another thread may read it at any time."""

    def __init__(self, job: Job, store: Store) -> None:
        self._job, self._store, self.name = job, store, store.name
        self._ledgers: list[Ledger] = []
        self._ready: dict[tuple[int, bool], Flags] = {}
        self._next: _Step | None = None
        self._reserved, self._is_open = 0.0, True
        store.start(min(DRAW_SHARE * job.clock.left(), LONGEST_FIRST_DRAW))
        self._planned_for = store.latest
        self._plan()

    def _plan(self) -> None:
        """The kinds decide the measures, and more rows may change them. Pairs whose kinds stand keep their results."""
        job, columns, before = self._job, self._store.latest, self._planned_for
        planned = plan(columns.kinds, job.method, position_of(job.column, columns, job.method))
        ledgers = [Ledger(method, pairs, job.threshold) for method, pairs in planned.items()]
        for ledger, earlier in product(ledgers, self._ledgers if before.names == columns.names else ()):
            if ledger.method is earlier.method:
                ledger.take_over(earlier, np.array(before.kinds) == np.array(columns.kinds))
        self._ledgers, self._planned_for, self._is_ordered = ledgers, columns, False
        self._ready.clear()
        self._publish(Findings(self._store.name, columns.names, [], [], [], 0, Counter(), columns.notes))

    def _follow_kinds(self) -> bool:
        now, before = self._store.latest, self._planned_for
        if changed := (now.names, now.kinds) != (before.names, before.kinds):
            self._plan()
        return changed

    def _publish(self, exact: Findings) -> None:
        waiting = not all(ledger.is_exact().all() for ledger in self._ledgers)
        self.progress = Progress(exact, [ledger.snapshot() for ledger in self._ledgers] if waiting else ())
        seconds = self.progress.seconds_to_list()
        self._job.clock.reserve += seconds - self._reserved
        self._reserved = seconds

    def _futile(self, ledger: Ledger) -> Flags:
        """Pairs with an empty column, and those given a unique one, which names favour but which are no findings."""
        columns, pairs = self._store.latest, ledger.pairs
        is_empty = np.array([kind is Kind.EMPTY for kind in columns.kinds])
        is_unique = np.zeros_like(is_empty)
        is_cheap = self._job.counts_pairs and self._store.is_open and columns.height <= MOST_ROWS_TO_FIND_UNIQUE
        if is_cheap and ledger.method in (Method.THEIL, Method.ETA):
            is_unique[list(filter(columns.is_unique, distinct(pairs.right)))] = True
        futile: Flags = is_empty[pairs.left] | is_empty[pairs.right] | is_unique[pairs.right]
        return futile

    def _order(self) -> None:
        columns = self._store.latest
        schema = Schema(self._store.name, tuple(columns.names), tuple(map(column_type, columns.dtypes)))
        predictor, seconds = self._job.predictor(), SHARE_FOR_NAMES * self._job.clock.left() / len(self._ledgers)
        for ledger in self._ledgers:
            ledger.prior = ordering.by_names(predictor, schema, ledger.pairs, ledger.method, seconds)
            ledger.prior[self._futile(ledger)] = ordering.LEAST_CHANCE
            ledger.chance = ordering.updated(ledger, len(columns.names))
        self._is_ordered = True

    def _readiness(self, method: Method, look: int) -> Flags:
        width = len(self._planned_for.names)
        return self._ready.setdefault((look, method is Method.PEARSON), np.zeros(width, np.bool_))

    def _price(self, method: Method, look: int) -> Price:
        rows = self._store.height if look == EXACT else rows_at(look)
        return self._job.pace.price(method, look == EXACT, rows, self._readiness(method, look))

    def _seconds_to_finish(self) -> float:
        waiting = (self._price(each.method, EXACT).total(each.pairs[~each.is_exact()]) for each in self._ledgers)
        return self._store.opening + sum(waiting)

    def finish_if_quick(self, seconds: float) -> None:
        """Where all pairs take no longer than this, neither names nor samples can save anything."""
        if self._seconds_to_finish() <= seconds and sum(len(e.pairs) for e in self._ledgers) <= self._job.pairs_left:
            self._store.whole()
            self._follow_kinds()
            for ledger in self._ledgers:
                self._job.pairs_left -= len(ledger.pairs)
                self._measure(ledger, np.arange(len(ledger.pairs)))
            self._judge()

    def _next_look(self, look: int) -> int:
        later = range(look + 1, look + 4) if self._job.uses_samples else ()
        return next(filter(self._store.has_sample, later), EXACT)

    def _steps(self, ledger: Ledger) -> Iterator[_Step]:
        job, worth, left = self._job, ledger.worth(), self._job.clock.left()
        is_feasible = self._store.opening + self._price(ledger.method, EXACT).alone(ledger.pairs) <= left
        strong, weak = ledger.outcomes()
        # A larger sample adds little to a pair that is settled, if it can be measured exactly instead.
        skips_samples = is_feasible & (strong | (weak & (self._seconds_to_finish() < left)))
        following = np.array([*map(self._next_look, range(ledger.looks[~ledger.is_exact()].max() + 1))])
        # Nor does a dear sample, where the twins agree but the levels are too many to give a value.
        is_dear = np.array([self._store.is_dear(look) for look in range(1, len(following) + 1)])
        skips_samples |= is_feasible & is_dear.take(ledger.looks, mode="clip") & ledger.is_hinted()
        target = np.where(skips_samples, EXACT, following.take(ledger.looks, mode="clip"))
        is_allowed = (ledger.looks > 0) | (job.pairs_left > 0)
        is_waiting = ~ledger.is_exact() & ((target != EXACT) | is_feasible) & is_allowed
        for look in distinct(target[is_waiting]):
            which = np.flatnonzero(is_waiting & (target == look))
            promises = worth[which]
            if not job.counts_pairs:
                promises = promises / self._price(ledger.method, look).shared(
                    ledger.pairs[which], promises / promises.max()
                )
            order = np.argsort(-promises, kind="stable")
            yield _Step(float(promises[order[0]]), ledger, look, which[order], promises[order])

    def promise(self) -> float:
        """Of the next step; 0 if there is none."""
        waiting = [ledger for ledger in self._ledgers if not ledger.is_exact().all()]
        if waiting and not self._is_ordered:
            self._order()
        steps = (step for ledger in waiting for step in self._steps(ledger))
        self._next = max(steps, key=lambda step: step.promise, default=None)
        return self._next.promise if self._next else 0

    def _batch(self, step: _Step, rival: float) -> tuple[Whole, float]:
        """As many of a step's pairs as should be measured before the order is looked at again, and their cost."""
        job, ledger, left = self._job, step.ledger, self._job.clock.left()
        least = rival * RIVAL_SHARE if job.counts_pairs else LEAST_PROMISE * step.promise
        which = step.which[: max(np.count_nonzero(step.promises >= least), 1)]
        if job.counts_pairs:
            allowed = min(job.pairs_left, 1 + int(np.count_nonzero(ledger.looks)) // BATCHES_TO_DOUBLE)
            which = which[np.cumsum(ledger.looks[which] == 0) <= allowed]
        elif step.look == EXACT:
            # An open pair must not wait for settled ones, however cheap they seem.
            which = which[(worth := ledger.worth()[which]) >= LEAST_WORTH * worth[0]]
        price = self._price(ledger.method, step.look)
        totals = price.running_total(ledger.pairs[which])
        if job.uses_samples:
            # One matrix product gives all of Pearson's pairs for the price of their columns.
            if ledger.method is Method.PEARSON and step.look == EXACT and not job.counts_pairs:
                everything = np.arange(len(ledger.pairs))
                if (seconds := price.total(ledger.pairs)) < STEP_SHARE * left and len(step.which) > len(price.ready):
                    return everything, seconds
            seconds = max(min(STEP_SHARE * left, LONGEST_STEP), SHORTEST_STEP, 1.1 * totals[0])
            which = which[totals <= seconds]
        return which, float(totals[len(which) - 1])

    def step(self, rival: float) -> None:
        """Take the step that `promise` found. `rival` is the promise of the best other table."""
        if not (step := self._next):
            return
        job, store, ledger, look = self._job, self._store, step.ledger, step.look
        if look == EXACT and not store.is_open:
            store.whole()
            self._follow_kinds()
            return
        if not job.pairs_left and not ledger.looks[step.which[0]]:
            return  # another table has used up the pairs
        which, expected = self._batch(step, rival)
        sample = None if look == EXACT else self._sample(step, which)
        if self._follow_kinds() or (look != EXACT and not sample):
            return
        started = time.monotonic()
        job.pairs_left -= int(np.count_nonzero(ledger.looks[which] == 0))
        if sample:
            self._estimate(ledger, which, look, sample)
        else:
            self._measure(ledger, which)
            self._judge()
        job.pace.learn(ledger.method, look == EXACT, expected, time.monotonic() - started)
        self._readiness(ledger.method, look)[ledger.pairs[which].columns()] = True
        ledger.chance = ordering.updated(ledger, len(self._planned_for.names))

    def _sample(self, step: _Step, which: Whole) -> Sample | None:
        """A new sample takes in the columns of the pairs that are likely to follow."""
        store, needed = self._store, step.ledger.pairs[which].columns()
        if not store.holds(step.look, needed):
            likely = np.union1d(which, step.which[step.promises >= LEAST_PROMISE * step.promise])
            needed = step.ledger.pairs[likely if store.is_dear(step.look) else ~step.ledger.is_exact()].columns()
        left = self._job.clock.left()
        # A dear sample must not take the time of the exact steps that would settle the same pairs.
        has_rival = (
            store.is_dear(step.look) and store.opening + 4 * self._price(step.ledger.method, EXACT).column < left
        )
        return store.sample(step.look, needed, (DEAR_DRAW_SHARE if has_rival else DRAW_SHARE) * left)

    def _estimate(self, ledger: Ledger, which: Whole, look: int, sample: Sample) -> None:
        if ledger.method in (Method.PEARSON, Method.SPEARMAN):
            found = coefficients.estimate(sample, ledger.pairs[which], ledger.method)
        else:
            found = categories.estimate(sample, ledger.pairs[which], ledger.method, ledger.aim)
        ledger.note_estimates(which, look, found)
        self._publish(self.progress.exact)

    def _measure(self, ledger: Ledger, which: Whole) -> None:
        which, whole = np.sort(which), replace(self._store.whole(), pairs_planned=len(ledger.pairs))
        pairs, is_part = ledger.pairs[which], len(which) < len(ledger.pairs)
        if is_part and ledger.method is not Method.PEARSON:
            whole.each(whole.coded, pairs.columns())  # so that later steps need not sort them again
        ledger.note_exact(which, MEASURES[ledger.method](whole, pairs, floor_of(ledger.threshold)))
        if is_part and ledger.method in (Method.THEIL, Method.ETA):
            for at in filter(whole.is_unique, pairs.columns()):
                ledger.rule_out_given(at)

    def _judge(self) -> None:
        job, store = self._job, self._store
        known = {ledger.method: ledger.exact() for ledger in self._ledgers if ledger.is_exact().any()}
        planned = {method: pairs for method, (pairs, _) in known.items()}
        measured = {method: found for method, (_, found) in known.items()}
        screened = sum(int(np.count_nonzero((ledger.looks > 0) & ~ledger.is_exact())) for ledger in self._ledgers)
        self._publish(
            judge(store.name, store.whole(), store.remarks, job.method, job.threshold, planned, measured, screened)
        )

    def close(self) -> None:
        if self._is_open:
            self._is_open, self._ledgers, self._next = False, [], None
            self._store.close()
            del self._planned_for
