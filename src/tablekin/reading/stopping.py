"""Let one thread call off the long work of another, at the points where that work can be dropped."""

from contextvars import ContextVar
from threading import Event

stop_signal: ContextVar[Event | None] = ContextVar("stop_signal", default=None)


class Stopped(BaseException):
    """Like `KeyboardInterrupt`, it must pass the handlers that turn a parser's failure into a reason."""


def checkpoint() -> None:
    if (signal := stop_signal.get()) and signal.is_set():
        raise Stopped
