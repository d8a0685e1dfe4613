"""Measure each table of a lake, in tasks that need nothing but their arguments."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from tablekin.correlation.findings import Findings, find
from tablekin.correlation.opening import open_columns
from tablekin.correlation.planning import position_of
from tablekin.correlation.rows import Method
from tablekin.correlation.wording import skipped
from tablekin.errors import NotFoundError, ReadError, UsageError
from tablekin.index.blas import one_blas_thread
from tablekin.index.runner import Runner, in_processes, in_tasks, processes_for, run_locally
from tablekin.reading.sources import Source, tables_of
from tablekin.reading.table import RawTable

Result = TypeVar("Result")

# A task is about a tenth of a second's work.
TASK_BYTES, TASK_SOURCES = 1_000_000, 10
# A source this large keeps all cores busy by itself, and several at once would multiply the memory needed.
LARGE_BYTES = 32_000_000


@dataclass
class LakeFindings:
    """`seen` has the names of all columns, and `lacking` counts the tables without the column that was asked for."""

    tables: list[Findings] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seen: dict[str, None] = field(default_factory=dict)
    lacking: int = 0

    def add(self, other: "LakeFindings") -> None:
        self.tables += other.tables
        self.notes += other.notes
        self.seen |= other.seen
        self.lacking += other.lacking


def of_table(raw: RawTable, method: Method, threshold: float, column: str | None) -> Findings:
    if column is not None and column not in raw.head.columns:
        raise NotFoundError.among(f"There is no column {column!r}.", column, raw.head.columns)
    with open_columns(raw) as columns:
        return find(raw.name, columns, method, threshold, position_of(column, columns, method))


def _of_sources(method: Method, threshold: float, column: str | None, sources: Sequence[Source]) -> LakeFindings:
    found = LakeFindings()
    for name, raw in (table for source in sources for table in tables_of(source)):
        try:
            if isinstance(raw, ReadError):
                raise raw
            found.seen |= dict.fromkeys(raw.head.columns)
            if column is None or column in raw.head.columns:
                with one_blas_thread:
                    found.tables.append(of_table(raw, method, threshold, column))
            else:
                found.lacking += 1
        except (ReadError, UsageError) as error:
            found.notes.append(skipped(name, error))
    return found


def _size(task: Sequence[Source]) -> int:
    return sum(source.size for source in task)


def _run_here(
    function: Callable[[Sequence[Source]], Result], tasks: Sequence[Sequence[Source]]
) -> Generator[Result, None, None]:
    """For tasks that come the largest first. Small ones go to worker processes, if there are enough of them.

    Threads would only wait for each other.
    """
    small = [task for task in tasks if _size(task) < LARGE_BYTES]
    # A table of ten tasks' size counts as ten, but the largest cannot be shared out, and so does not count.
    processes = min(processes_for(sum(max(_size(task) // TASK_BYTES, 1) for task in small[1:])), len(small))
    yield from map(function, tasks[: len(tasks) - len(small)])
    yield from in_processes(function, small, processes) if processes else map(function, small)


def of_lake(
    sources: Sequence[Source],
    method: Method,
    threshold: float,
    column: str | None,
    runner: Runner,
    progress: Callable[[int, int], None],
) -> LakeFindings:
    tasks, parts, done = list(in_tasks(sources, TASK_BYTES, TASK_SOURCES)), {}, 0
    # With the smallest last, no worker is left to finish a long task alone.
    order = sorted(range(len(tasks)), key=lambda at: -_size(tasks[at]))
    run = _run_here if runner is run_locally else runner
    progress(done, len(sources))
    with closing(run(partial(_of_sources, method, threshold, column), [tasks[at] for at in order])) as results:
        for at, part in zip(order, results, strict=True):
            parts[at] = part
            done += len(tasks[at])
            progress(done, len(sources))
    found = LakeFindings()
    for at in range(len(tasks)):
        found.add(parts[at])
    return found
