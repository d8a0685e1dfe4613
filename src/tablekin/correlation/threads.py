"""Spread work on arrays over the cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from tablekin.index.blas import one_blas_thread
from tablekin.index.runner import cores, in_order, in_turn

Task = TypeVar("Task")
Result = TypeVar("Result")

# Tasks on fewer cells than this spend their time waiting for the interpreter's lock.
FEWEST_CELLS = 10_000
# Each thread holds its own scratch arrays.
MOST_THREADS = 8


def in_threads(function: Callable[[Task], Result], tasks: Sequence[Task], cells_a_step: int) -> Iterator[Result]:
    """Results in the order of the tasks. `cells_a_step` is the size of the arrays that a task works on."""
    if cells_a_step < FEWEST_CELLS:
        yield from in_turn(function, tasks)
        return
    workers = min(cores(), MOST_THREADS)
    with one_blas_thread, ThreadPoolExecutor(workers) as pool:
        yield from in_order(lambda task: pool.submit(copy_context().run, function, task), tasks, workers)
