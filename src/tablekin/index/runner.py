"""Run tasks on every core of this machine."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import Protocol, TypeVar

from tablekin.errors import TablekinError

Task = TypeVar("Task")
Result = TypeVar("Result")

# A process must first import everything, which pays only if it then gets this many tasks.
TASKS_A_PROCESS = 12
_ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")


class Runner(Protocol):
    def __call__(self, function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        """Results in the order of the tasks."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _pool(tasks: int) -> tuple[Executor, int]:
    processes = min(cores(), tasks // TASKS_A_PROCESS)
    if processes < 2:
        threads = min(cores(), 4)  # more would only wait for the interpreter's lock
        return ThreadPoolExecutor(threads), threads
    # Unlike multiprocessing, loky needs no `if __name__ == "__main__"` in the caller's script.
    import loky

    return loky.ProcessPoolExecutor(processes, env=_ONE_THREAD), processes


def run_locally(function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Results in the order of the tasks. Only a few are in flight, so memory does not grow with their number."""
    pool, workers = _pool(len(tasks))
    running: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > 3 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor as error:
        raise TablekinError("A worker process was ended, perhaps for lack of memory. Run again to resume.") from error
    finally:
        for future in running:
            future.cancel()
        pool.shutdown()
