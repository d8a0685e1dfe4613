"""Run tasks on every core of this machine."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from typing import Protocol, TypeVar

from tablekin.errors import TablekinError
from tablekin.reading.sources import Source
from tablekin.reading.stopping import checkpoint

Task = TypeVar("Task")
Result = TypeVar("Result")
Outcome_co = TypeVar("Outcome_co", covariant=True)

# A process must first import everything, which pays only if it then gets this many tasks.
TASKS_A_PROCESS = 12
# Enough to keep a worker busy behind one slow task, or while the caller stores results. Each result is a few megabytes.
TASKS_AHEAD_A_WORKER, MOST_TASKS_AHEAD = 16, 128
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")


class Runner(Protocol):
    def __call__(
        self, function: Callable[[Sequence[Source]], Result], tasks: Sequence[Sequence[Source]]
    ) -> Generator[Result, None, None]:
        """Results in the order of the tasks. Closing the generator calls off the rest."""


class Pending(Protocol[Outcome_co]):
    def result(self) -> Outcome_co: ...

    def cancel(self) -> object: ...


def in_order(
    submit: Callable[[Task], Pending[Result]], tasks: Iterable[Task], ahead: int
) -> Generator[Result, None, None]:
    """Results in the order of the tasks. Only `ahead` more are in flight, so memory does not grow with their number."""
    running: deque[Pending[Result]] = deque()

    def first_result() -> Result:
        checkpoint()
        result = running[0].result()
        running.popleft()
        return result

    try:
        for task in tasks:
            running.append(submit(task))
            if len(running) > ahead:
                yield first_result()
        while running:
            yield first_result()
    finally:
        for pending in running:
            pending.cancel()


def in_tasks(sources: Iterable[Source], most_bytes: int, most_sources: int) -> Iterator[list[Source]]:
    """A source that is larger than `most_bytes` has a task to itself."""
    task: list[Source] = []
    size = 0
    for source in sources:
        if task and (size + source.size > most_bytes or len(task) == most_sources):
            yield task
            task, size = [], 0
        task.append(source)
        size += source.size
    if task:
        yield task


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processes_for(tasks: int) -> int:
    """How many worker processes are worth starting. A single one never is."""
    if (processes := min(cores(), tasks // TASKS_A_PROCESS)) < 2:
        return 0
    from multiprocessing import current_process

    # The workers of multiprocessing and of Dask may not have children.
    return 0 if current_process().daemon else processes


def _pool(processes: int) -> tuple[Executor, int]:
    if not processes:
        threads = min(cores(), 4)  # more would only wait for the interpreter's lock
        return ThreadPoolExecutor(threads), threads
    # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in the caller's script.
    import loky

    return loky.ProcessPoolExecutor(processes, env=_ONE_THREAD), processes


def run_locally(
    function: Callable[[Task], Result], tasks: Sequence[Task], processes: int | None = None
) -> Generator[Result, None, None]:
    """Unless told how many `processes` to start, it goes by the number of tasks. With none, it uses threads."""
    pool, workers = _pool(processes_for(len(tasks)) if processes is None else processes)
    ahead = max(min(TASKS_AHEAD_A_WORKER * workers, MOST_TASKS_AHEAD), 2 * workers)
    try:
        yield from in_order(lambda task: pool.submit(function, task), tasks, ahead)
    except BrokenExecutor as error:
        raise TablekinError(
            "A worker process was ended, perhaps for lack of memory. Run again; an index resumes where it stopped."
        ) from error
    finally:
        pool.shutdown()
