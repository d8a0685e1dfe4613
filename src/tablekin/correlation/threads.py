"""Spread work on arrays over the cores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from tablekin.reading.stopping import checkpoint

Task = TypeVar("Task")
Result = TypeVar("Result")

# Tasks on fewer cells than this spend their time waiting for the interpreter's lock.
FEWEST_CELLS = 10_000
# Each thread holds its own scratch arrays.
MOST_THREADS = 8


@cache
def _native_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped, unused-ignore]

    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS's own threads spin between products, which doubles the CPU time, and their number changes last digits."""
    limit: AbstractContextManager[object] = _native_pools().limit(limits=1, user_api="blas")
    return limit


def in_threads(function: Callable[[Task], Result], tasks: Sequence[Task], cells_a_step: int) -> Iterator[Result]:
    """Results in the order of the tasks. `cells_a_step` is the size of the arrays that a task works on."""
    if cells_a_step < FEWEST_CELLS:
        for task in tasks:
            checkpoint()
            yield function(task)
        return
    from concurrent.futures import ThreadPoolExecutor

    from tablekin.index.runner import cores, in_order

    workers = min(cores(), MOST_THREADS)
    with one_blas_thread(), ThreadPoolExecutor(workers) as pool:
        yield from in_order(lambda task: pool.submit(copy_context().run, function, task), tasks, workers)
