"""Run work on a thread of its own, so that the caller gets its answer on time whatever the work is doing."""

import math
import time
from collections.abc import Callable
from numbers import Real
from threading import Event, Thread

from tablekin.errors import UsageError
from tablekin.reading.stopping import Stopped, stop_signal

# The share of a budget, and the seconds, that are kept for putting the answer together.
KEPT_SHARE, KEPT_SECONDS = 0.01, 0.01
# Even with no time at all, a mistake such as a missing file should be reported.
LEAST_WAIT, LONGEST_WAIT = 0.04, 0.05
# A budget of more seconds than this gets a progress bar.
SHOWN_FROM = 2


def require_seconds(budget: object) -> float:
    if isinstance(budget, bool) or not isinstance(budget, Real) or not float(budget) > 0:
        raise UsageError(f"budget must be a number of seconds above 0, not {budget!r}.")
    return float(budget)


class Clock:
    """`reserve` is the further time that the answer will take to write, which grows with what is known."""

    def __init__(self, seconds: float, started: float) -> None:
        self._started, self._seconds = started, max(seconds * (1 - KEPT_SHARE) - KEPT_SECONDS, LEAST_WAIT)
        self._stop = Event()
        self.reserve, self.interrupted = 0.0, False

    @property
    def is_limited(self) -> bool:
        return math.isfinite(self._seconds)

    def spent(self) -> float:
        return time.monotonic() - self._started

    def left(self) -> float:
        return self._seconds - min(self.reserve, self._seconds / 2) - self.spent()

    def run(self, work: Callable[[], None], advance: Callable[[int, int], None]) -> None:
        """Returns when the work is done, the time is up or Ctrl-C is pressed. Work under way ends soon after."""
        done, failures = Event(), list[BaseException]()

        def guarded() -> None:
            stop_signal.set(self._stop)
            try:
                work()
            except Stopped:
                pass
            except KeyboardInterrupt:  # polars raises it in whichever thread is running a query
                self.interrupted = True
            except BaseException as error:
                failures.append(error)
            finally:
                done.set()

        try:
            # Not a daemon: one that is inside polars when the interpreter ends can hang the process.
            Thread(target=guarded, name="tablekin-budget").start()
            while self.left() > 0 and not done.wait(min(self.left(), LONGEST_WAIT)):
                if self.is_limited and self._seconds > SHOWN_FROM:
                    advance(int(self.spent()), math.ceil(self._seconds))
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            self._stop.set()
        if failures and not self.interrupted:
            raise failures[0]
