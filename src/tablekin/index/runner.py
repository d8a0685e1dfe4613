"""Run tasks on every core of this machine."""

import atexit
import gc
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import Protocol, TypeVar

from tablekin.errors import TablekinError
from tablekin.reading.folders import Folder
from tablekin.reading.sources import Source
from tablekin.reading.stopping import checkpoint

Task = TypeVar("Task")
Result = TypeVar("Result")
Outcome_co = TypeVar("Outcome_co", covariant=True)

# A process must first import everything, which pays only if it then gets this many tasks.
TASKS_A_PROCESS = 8
FEWEST_BYTES_FOR_THREADS = 100_000_000
# More threads would only wait for the interpreter's lock. A caller with more processes is busy with their results.
MOST_THREADS, MOST_WITH_CALLER = 4, 4
# Enough to keep a worker busy behind one slow task, or while the caller stores results. Each result is a few megabytes.
TASKS_AHEAD_A_WORKER, MOST_TASKS_AHEAD = 16, 128
_WORKER_SETTINGS = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")
# A worker needs the same memory for each task, so giving it back to the system in between only costs page faults.
_WORKER_SETTINGS |= {"MALLOC_TRIM_THRESHOLD_": str(2**28), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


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
    """How many processes are worth using; 0 unless two or more are."""
    if (processes := min(cores(), tasks // TASKS_A_PROCESS)) < 2:
        return 0
    from multiprocessing import current_process

    # The workers of multiprocessing and of Dask may not have children.
    return 0 if current_process().daemon else processes


def _start_worker() -> None:
    # A task makes many objects and few cycles, and at the end a search of all modules for garbage is wasted.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _workers(count: int) -> Executor:
    # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in the caller's script.
    import loky

    pool: Executor = loky.ProcessPoolExecutor(count, initializer=_start_worker, env=_WORKER_SETTINGS)
    return pool


@contextmanager
def _team(function: Callable[[Task], Result], processes: int) -> Iterator[Callable[[Task], Pending[Result]]]:
    """The way to submit a task. This process is one of a small team, which saves starting another."""
    if processes > MOST_WITH_CALLER:
        with _workers(processes) as workers:
            yield lambda task: workers.submit(function, task)
        return
    is_free = Lock()

    def run(task: Task) -> Result:
        if not is_free.acquire(blocking=False):
            return workers.submit(function, task).result()
        try:
            return function(task)
        finally:
            is_free.release()

    # Each worker has a second task waiting, so that it is not idle while its result travels.
    with _workers(processes - 1) as workers, ThreadPoolExecutor(2 * processes - 1) as threads:
        yield lambda task: threads.submit(run, task)


def _ahead(workers: int) -> int:
    return max(min(TASKS_AHEAD_A_WORKER * workers, MOST_TASKS_AHEAD), 2 * workers)


def in_processes(
    function: Callable[[Task], Result], tasks: Iterable[Task], processes: int
) -> Generator[Result, None, None]:
    try:
        with _team(function, processes) as submit:
            yield from in_order(submit, tasks, _ahead(processes))
    except BrokenExecutor as error:
        raise TablekinError(
            "A worker process was ended, perhaps for lack of memory. Run again; an index resumes where it stopped."
        ) from error


def in_turn(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    for task in tasks:
        checkpoint()
        yield function(task)


def in_threads(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Generator[Result, None, None]:
    count = min(cores(), MOST_THREADS)
    with ThreadPoolExecutor(count) as threads:
        yield from in_order(lambda task: threads.submit(function, task), tasks, _ahead(count))


def run_locally(
    function: Callable[[Sequence[Source]], Result], tasks: Sequence[Sequence[Source]]
) -> Generator[Result, None, None]:
    """Threads gain only on large tables and on waits for a server. On small files they wait for each other."""
    sources = [source for task in tasks for source in task]
    if processes := processes_for(len(tasks)):
        yield from in_processes(function, tasks, processes)
    elif all(isinstance(s.place, Folder) for s in sources) and sum(s.size for s in sources) < FEWEST_BYTES_FOR_THREADS:
        yield from in_turn(function, tasks)
    else:
        yield from in_threads(function, tasks)
