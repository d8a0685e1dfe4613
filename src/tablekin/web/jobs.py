"""Work that runs off the server's loop, reports its progress, and can be stopped."""

import asyncio
import secrets
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from threading import Event
from typing import Any, Generic, Literal, TypeVar

from starlette.exceptions import HTTPException

from tablekin.errors import NotFoundError
from tablekin.reading.stopping import Stopped, checkpoint, stop_signal

Result = TypeVar("Result")

# More threads than cores gain no speed, but a few slow questions must not hold up the quick ones.
THREADS, MOST_UNFINISHED = 6, 200
# An answer is kept for the reload that follows its progress bar, and for the downloads that follow its preview.
KEPT_ANSWERS, ANSWER_SECONDS, FAILURE_SECONDS = 24, 300, 3
ABANDONED_SECONDS = 15

_current: ContextVar["Job[Any] | None"] = ContextVar("job", default=None)


@dataclass(frozen=True)
class Progress:
    """How far a piece of work has come. `total` is 0 where its size is unknown."""

    id: str
    label: str
    state: Literal["running", "done", "stopped", "failed"]
    step: str
    done: int
    total: int
    seconds: float


def advance(step: str, done: int = 0, total: int = 0) -> None:
    """Say what this thread's job is doing, and end it here if it was stopped."""
    checkpoint()
    if job := _current.get():
        job.step = step, done, total


class Job(Generic[Result]):
    """Apart from `step`, it is touched only on the server's loop."""

    def __init__(self, label: str, work: Callable[[], Result], pool: ThreadPoolExecutor) -> None:
        self.id, self.label, self.step = secrets.token_urlsafe(9), label, ("Waiting for other work", 0, 0)
        self.started = self.wanted = time.monotonic()
        self.ended: float | None = None
        self.error: BaseException | None = None
        self._stop, self._over = Event(), asyncio.Event()
        self._future = asyncio.get_running_loop().run_in_executor(pool, copy_context().run, self._run, work)
        self._future.add_done_callback(self._end)

    def _run(self, work: Callable[[], Result]) -> Result:
        _current.set(self)
        stop_signal.set(self._stop)
        try:
            advance("")
            return work()
        except Stopped:
            raise HTTPException(409, "The work was stopped.") from None

    def _end(self, future: "asyncio.Future[Result]") -> None:
        self.error = None if future.cancelled() else future.exception()
        self.ended = self.ended or time.monotonic()
        self._over.set()

    def stop(self) -> None:
        """Those who wait are let go at once. The thread ends at its next checkpoint."""
        if not self.ended:
            self._stop.set()
            self.ended = time.monotonic()
            self._over.set()

    @property
    def is_stopped(self) -> bool:
        return self._stop.is_set()

    @property
    def progress(self) -> Progress:
        seconds = round((self.ended or time.monotonic()) - self.started, 1)
        if self.is_stopped or not self.ended:
            return Progress(self.id, self.label, "stopped" if self.is_stopped else "running", *self.step, seconds)
        return Progress(self.id, self.label, "failed" if self.error else "done", *self.step, seconds)

    async def wait(self, seconds: float) -> bool:
        """Whether it ended in that time."""
        self.wanted = time.monotonic()
        try:
            async with asyncio.timeout(None if self.ended else seconds):
                return await self._over.wait()
        except TimeoutError:
            return False

    def result(self) -> Result:
        if self.is_stopped:
            raise HTTPException(409, "The work was stopped.")
        return self._future.result()


class Jobs:
    """Those who ask the same question share one job."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(THREADS, "tablekin-question")
        self._indexer = ThreadPoolExecutor(1, "tablekin-refresh")
        self._jobs: dict[Hashable, Job[Any]] = {}
        self.refresh: Job[Any] | None = None

    def start(self, key: Hashable, label: str, work: Callable[[], Result]) -> Job[Result]:
        self.sweep()
        if key not in self._jobs:
            if sum(not job.ended for job in self._jobs.values()) >= MOST_UNFINISHED:
                raise HTTPException(503, "Too many questions are waiting. Try again in a moment.")
            self._jobs[key] = Job(label, work, self._pool)
        return self._jobs[key]

    def start_refresh(self, work: Callable[[], Result]) -> Job[Result]:
        if self.refresh is None or self.refresh.ended:
            self.refresh = Job("Indexing the lake", work, self._indexer)
        return self.refresh

    def all(self) -> list[Job[Any]]:
        return [job for job in (self.refresh, *self._jobs.values()) if job]

    def find(self, job_id: str) -> Job[Any]:
        for job in self.all():
            if job.id == job_id:
                return job
        raise NotFoundError("That work is over.")

    def sweep(self) -> None:
        """Stop the work that nobody waits for, and let go of old answers."""
        now, kept = time.monotonic(), 0
        for key, job in sorted(self._jobs.items(), key=lambda item: -(item[1].ended or now)):
            if now - job.wanted > ABANDONED_SECONDS:
                job.stop()
            if job.ended:
                kept += 1
                age = now - job.ended
                is_spare = age > FAILURE_SECONDS and (job.error or kept > KEPT_ANSWERS)
                if job.is_stopped or is_spare or age > ANSWER_SECONDS:
                    del self._jobs[key]

    def stop_all(self) -> None:
        for job in self.all():
            job.stop()

    def close(self) -> None:
        self.stop_all()
        for pool in (self._pool, self._indexer):
            pool.shutdown(wait=False, cancel_futures=True)
