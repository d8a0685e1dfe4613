"""What one running explorer holds, and how a question becomes a job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from tablekin.errors import UsageError
from tablekin.web.jobs import Job, Jobs
from tablekin.web.questions import Question, Targeted
from tablekin.web.served import Guest, ServedLake
from tablekin.web.settings import Settings
from tablekin.web.uploads import Uploads, typed

Result = TypeVar("Result")
Asked = TypeVar("Asked", bound=Question)
LISTENING_SECONDS = 1.0


@dataclass(frozen=True)
class Visit:
    """What the work on one question may use."""

    lake: ServedLake
    uploads: Uploads

    def target(self, question: Targeted) -> str | Guest:
        if len(question.target) != 1:
            raise UsageError("Give one target: a table of the lake, an upload or column names.")
        if question.upload:
            return self.uploads.guest(question.upload)
        return question.table or typed(question.columns)

    def headers(self, table: str | Guest) -> list[str]:
        return self.lake.holdings.profile(table)[0].headers


def name_of(target: str | Guest) -> str:
    """Typed names have none."""
    return target if isinstance(target, str) else target.profiled.name


class UnfinishedError(Exception):
    """The job is still running, and the page should show its progress."""

    def __init__(self, job: Job[Any]) -> None:
        self.job = job


class Explorer:
    def __init__(self, lake: ServedLake, settings: Settings) -> None:
        self.lake, self.settings = lake, settings
        self.jobs, self.uploads = Jobs(), Uploads(settings, lake.options)

    @staticmethod
    def of(request: Request) -> "Explorer":
        explorer: Explorer = request.app.state.explorer
        return explorer

    def refresh(self) -> Job[Any]:
        return self.jobs.start_refresh(self.lake.index)

    def visit(self) -> Visit:
        return Visit(self.lake.pinned(), self.uploads)

    async def finish(self, request: Request, job: Job[Any], shows_progress: bool) -> None:
        if shows_progress and not await job.wait(self.settings.patience):
            raise UnfinishedError(job)
        while not await job.wait(LISTENING_SECONDS):
            if await request.is_disconnected():
                raise HTTPException(408, "The client left.")

    async def opened(self, request: Request, shows_progress: bool = False) -> None:
        """Only the first refresh is waited for. During a later one, answers come from the index as it was."""
        if self.lake.held_at is None and (first := self.jobs.refresh):
            await self.finish(request, first, shows_progress)
            if first.error and not first.is_stopped:
                raise first.error.with_traceback(None)

    async def ask(
        self,
        request: Request,
        work: Callable[[Visit, Asked], Result],
        question: Asked,
        label: str = "",
        shows_progress: bool = False,
    ) -> Result:
        await self.opened(request, shows_progress)
        key = work, question.model_dump_json(), self.lake.state
        job = self.jobs.start(key, label, lambda: work(self.visit(), question))
        await self.finish(request, job, shows_progress)
        result = job.result()
        if isinstance(question, Targeted) and question.upload:
            self.uploads.get(question.upload)  # a kept answer must not outlive its upload
        return result

    def close(self) -> None:
        self.jobs.close()
        self.uploads.close()
