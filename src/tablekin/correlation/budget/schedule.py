"""Share a budget among tables: whichever promises the most findings for its cost goes next."""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import polars as pl

from tablekin.correlation.budget import ordering
from tablekin.correlation.budget.costs import SECONDS_A_BYTE, SECONDS_A_PAIR, SECONDS_A_TABLE
from tablekin.correlation.budget.stores import Store
from tablekin.correlation.budget.tables import Job, TableWork
from tablekin.correlation.findings import Findings
from tablekin.correlation.opening import open_table
from tablekin.correlation.rows import Status
from tablekin.correlation.wording import skipped
from tablekin.errors import NotFoundError, ReadError, UsageError
from tablekin.reading.glimpses import likely_names
from tablekin.reading.samplers import sampler_of, size_of
from tablekin.reading.sampling import FrameSampler
from tablekin.reading.sources import Source, one_table, tables_of
from tablekin.reading.stopping import checkpoint
from tablekin.reading.table import RawTable
from tablekin.relations.wording import counted

MOST_UNCHECKED_LISTED = 1000
# A table that takes no more seconds than this, and no more than this share of the time left, is measured whole.
QUICK_SECONDS, QUICK_SHARE, QUICK_SHARE_IN_A_LAKE = 2.0, 0.3, 0.02
# The share of the budget that may go on reading the names of a lake's tables.
GLANCE_SHARE = 0.1
# A smaller table is measured in little more time than it takes to judge its names.
BYTES_WORTH_A_GLANCE = 1_000_000
# Of a table whose names are not known: the findings to expect, and the chance of its best pair.
USUAL_FINDINGS, USUAL_CHANCE = 1.5, 0.3
# A table with a sampler gives its first findings after about as long as it takes to read this many bytes.
FIRST_SAMPLE_BYTES = 4_000_000


class Schedule:
    """Its `run_` methods are the work for a `Clock`. The others say what is known, and may be called at any time."""

    def __init__(self, job: Job) -> None:
        self._job, self._turns = job, itertools.count()
        self._queue: list[tuple[float, int, TableWork | Source]] = []
        self._works: list[tuple[int, TableWork]] = []
        self._places: dict[str, int] = {}
        self._unopened = 0
        self.is_lake = False
        self.skipped: list[tuple[int, str]] = []
        self.names_seen: dict[str, None] = {}
        self.lacking = 0

    def run_on_frame(self, given: Any) -> None:
        is_frame = isinstance(given, pl.DataFrame) or hasattr(given, "iloc")
        sampler = FrameSampler(given) if is_frame and len(getattr(given, "columns", ())) else None
        self._run_alone(Store("", partial(open_table, given), sampler if self._job.uses_samples else None, 0))

    def run_on_source(self, source: Source, part: str | None) -> None:
        self._run_alone(self._store(source, part) or Store.of(one_table(source, part)))

    def run_on_lake(self, sources: list[Source]) -> None:
        self.is_lake, self._unopened = True, len(sources)
        self._places = {source.name: place for place, source in enumerate(sources)}
        job, allowed = self._job, GLANCE_SHARE * self._job.clock.left() + self._job.clock.spent()
        sizes = [min(size_of(source), FIRST_SAMPLE_BYTES) for source in sources]
        is_short = job.counts_pairs or job.clock.left() < 4 * sum(map(_opening_seconds, sizes))
        for size, source in sorted(zip(sizes, sources, strict=True), key=lambda each: each[0]):
            checkpoint()
            names = likely_names(source) if is_short and job.clock.spent() < allowed else []
            self._wait(source, self._promise_of(source, names, size))
        self._run()

    def _promise_of(self, source: Source, names: list[str], size: int) -> float:
        job = self._job
        best, expected, seconds = USUAL_CHANCE, USUAL_FINDINGS, _opening_seconds(size)
        if names:
            judges = job.predictor if job.counts_pairs or size >= BYTES_WORTH_A_GLANCE else None
            chances = ordering.at_a_glance(judges, source.name, names, job.method)
            best, expected = float(chances.max(initial=0)), float(chances.sum())
            seconds += SECONDS_A_PAIR * len(names) ** 2 / 2
            if job.column is not None and job.column not in map(str.strip, names):
                best = expected = 0
        return ordering.LEAST_CHANCE + (best if job.counts_pairs else expected / seconds)

    def _store(self, source: Source, part: str | None = None) -> Store | None:
        if part is None and (sampler := sampler_of(source)):
            opening = _opening_seconds(size_of(source))
            return Store(source.name, partial(one_table, source, None), sampler, opening)
        return None

    def _run_alone(self, store: Store) -> None:
        self._begin(store, 0)
        self._run()

    def _wait(self, task: TableWork | Source, promise: float) -> None:
        if promise:
            heapq.heappush(self._queue, (-promise, next(self._turns), task))
        elif isinstance(task, TableWork):
            task.close()

    def _begin(self, store: Store, place: int) -> None:
        try:
            work = TableWork(self._job, store)
        except BaseException:
            self.names_seen |= dict.fromkeys(store.names)
            store.close()
            raise
        self.names_seen |= dict.fromkeys(store.names)
        self._places[store.name] = place
        self._works.append((place, work))
        share = QUICK_SHARE_IN_A_LAKE if self.is_lake else QUICK_SHARE
        if not (self.is_lake and self._job.counts_pairs):
            work.finish_if_quick(min(QUICK_SECONDS, share * self._job.clock.left()))
        self._wait(work, work.promise())

    @contextmanager
    def _skipping(self, name: str, place: int) -> Iterator[None]:
        """One bad table does not end the work on a lake."""
        try:
            yield
        except (ReadError, UsageError) as error:
            if not self.is_lake:
                raise
            self.skipped.append((place, skipped(name, error)))
            failed = [work for _, work in self._works if work.name == name]
            self._works = [(at, work) for at, work in self._works if work.name != name]
            for work in failed:
                work.close()

    def _open(self, source: Source) -> None:
        place, store = self._places[source.name], self._store(source)
        tables: Iterator[tuple[str, Store | RawTable | ReadError]]
        tables = iter([(source.name, store)]) if store else tables_of(source)
        for name, table in tables:
            with self._skipping(name, place):
                if isinstance(table, ReadError):
                    raise table
                store = Store.of(table) if isinstance(table, RawTable) else table
                try:
                    self._begin(store, place)
                except NotFoundError:
                    self.lacking += 1
        self._unopened -= 1

    def _run(self) -> None:
        try:
            while self._queue:
                checkpoint()
                task = heapq.heappop(self._queue)[2]
                if isinstance(task, Source):
                    if self._job.pairs_left:
                        self._open(task)
                    continue
                with self._skipping(task.name, self._places[task.name]):
                    task.step(-self._queue[0][0] if self._queue else 0)
                    self._wait(task, task.promise())
        finally:
            for _, work in self._works:
                work.close()

    def outcome(self) -> tuple[list[Findings], str]:
        """The findings in the lake's order, and why they are not whole, if they are not."""
        unopened = self._unopened if self.is_lake else int(not self._works)
        known = [work.progress for _, work in sorted(self._works, key=lambda each: each[0])]
        waiting = sum(bool(progress.ledgers) for progress in known)
        listed = max(MOST_UNCHECKED_LISTED // max(waiting, 1), 1) if self._job.threshold else None
        counts: Counter[Status] = Counter()
        for progress in known:
            counts.update(progress.counts())
        return [progress.findings(listed) for progress in known], self._shortfall(counts, unopened)

    def _shortfall(self, counts: Counter[Status], unopened: int) -> str:
        if not (unopened or counts[Status.ESTIMATED] or counts[Status.UNCHECKED]):
            return ""
        cause = "Interrupted" if self._job.clock.interrupted else "The budget ran out"
        if unopened and not self.is_lake:
            return f"{cause} before the data was opened."
        statuses = ", ".join(f"{counts[each]:,} {each}" for each in (Status.EXACT, Status.ESTIMATED, Status.UNCHECKED))
        return f"{cause}. Pairs: {statuses}." + (f" Not opened: {counted(unopened, 'table')}." if unopened else "")


def _opening_seconds(size: int) -> float:
    return SECONDS_A_TABLE + SECONDS_A_BYTE * size
