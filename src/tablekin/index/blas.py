"""Keep matrix products on one thread, in a `with` block or a decorated function."""

from contextlib import ContextDecorator, ExitStack
from functools import cache
from threading import Lock
from typing import Any


@cache
def _native_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped, unused-ignore]

    return ThreadpoolController()


class _BlasLimit(ContextDecorator):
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
