"""Spread work on arrays over the cores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from contextvars import copy_context
from functools import cache
from threading import Lock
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


class _BlasLimit:
    """The limit holds for the whole process, so of calls that overlap, the first sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._holders, self._limit = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(_native_pools().limit(limits=1, user_api="blas"))
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.close()


# BLAS's own threads spin between products, which doubles the CPU time, and their number changes last digits.
one_blas_thread = _BlasLimit()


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
    with one_blas_thread, ThreadPoolExecutor(workers) as pool:
        yield from in_order(lambda task: pool.submit(copy_context().run, function, task), tasks, workers)
