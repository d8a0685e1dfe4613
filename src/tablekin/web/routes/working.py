"""Refresh the index, follow long work, and stop it."""

from collections import Counter
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from tablekin.web import rendering
from tablekin.web.explorer import Explorer
from tablekin.web.jobs import Progress
from tablekin.web.twins import FAILURES, Twins

routes = Twins()
POLL_SECONDS = 0.4


@dataclass(frozen=True)
class RefreshAnswer:
    """How many tables the last refresh read, found unchanged, and skipped."""

    indexed: int
    unchanged: int
    skipped: int
    notes: tuple[str, ...]


@routes.both("GET", "/refresh", RefreshAnswer)
async def last_refresh(request: Request) -> Response:
    """What the last refresh did. It waits for one that is running."""
    explorer, is_page = Explorer.of(request), rendering.wants_page(request)
    answer = RefreshAnswer(0, 0, 0, ("The stored index is in use; it has not been refreshed.",))
    if job := explorer.jobs.refresh:
        await explorer.finish(request, job, shows_progress=is_page)
        counts = Counter(table.status for table in job.result())
        answer = RefreshAnswer(counts["indexed"], counts["unchanged"], counts["skipped"], job.result().notes)
    return rendering.page(request, "refreshed.html", answer=answer) if is_page else rendering.twin(answer)


@routes.both("POST", "/refresh", RefreshAnswer)
async def refresh(request: Request) -> Response:
    """Read the files that were added or changed. Meanwhile, questions are answered from the index as it was."""
    Explorer.of(request).refresh()
    return RedirectResponse("/refresh", 303) if rendering.wants_page(request) else await last_refresh(request)


@routes.get("/jobs.json", response_model=list[Progress], operation_id="jobs")
async def jobs(request: Request) -> Response:
    """The work that is running."""
    return rendering.twin([job.progress for job in Explorer.of(request).jobs.all() if not job.ended])


@routes.get("/jobs/{job_id}.json", response_model=Progress, responses=FAILURES, operation_id="progress")
async def progress(request: Request, job_id: str) -> Response:
    """How far some work has come. It answers when the work ends, or after 0.4 seconds."""
    job = Explorer.of(request).jobs.find(job_id)
    await job.wait(POLL_SECONDS)
    return rendering.twin(job.progress)


@routes.both("POST", "/jobs/{job_id}/stop", Progress)
async def stop(request: Request, job_id: str) -> Response:
    """Stop some work. A stopped refresh leaves the index as it was."""
    job = Explorer.of(request).jobs.find(job_id)
    job.stop()
    return rendering.outcome(request, job.progress, "/")
