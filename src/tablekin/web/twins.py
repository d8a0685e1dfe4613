"""One function answers at two addresses: as a page, and as JSON with `.json` added."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, TypeVar, get_args, get_type_hints

from fastapi import APIRouter, Query
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from tablekin.web import rendering
from tablekin.web.explorer import Explorer

Answer = TypeVar("Answer")
Function = TypeVar("Function", bound=Callable[..., Any])
FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": rendering.Failure, "description": "The question cannot be answered; `error` says why."}
}


@dataclass(frozen=True)
class Shown(Generic[Answer]):
    """The twin is the `answer`. The page also gets the `extras`, which are what its pictures and forms are made of."""

    answer: Answer
    extras: dict[str, Any] = field(default_factory=dict)


class Twins(APIRouter):
    def page(self, path: str, label: str) -> Callable[[Function], Function]:
        """For a function from a `Visit` and a `question` to a `Shown`. Its name is its template's."""

        def register(work: Function) -> Function:
            hints = get_type_hints(work)
            asked = hints["question"]

            async def respond(request: Request, question: Any) -> Response:
                is_page = rendering.wants_page(request)
                shown = await Explorer.of(request).ask(request, work, question, label, shows_progress=is_page)
                if not is_page:
                    return await run_in_threadpool(rendering.twin, shown.answer)
                context = {"question": question, "answer": shown.answer, **shown.extras}
                return await run_in_threadpool(rendering.page, request, f"{work.__name__}.html", **context)

            respond.__annotations__["question"] = Annotated[asked, Query()]
            respond.__name__, respond.__doc__ = work.__name__, work.__doc__
            self._add("GET", path, get_args(hints["return"])[0], respond)
            return work

        return register

    def both(self, method: str, path: str, answer: type) -> Callable[[Function], Function]:
        """For an endpoint that makes its own response."""

        def register(endpoint: Function) -> Function:
            self._add(method, path, answer, endpoint)
            return endpoint

        return register

    def _add(self, method: str, path: str, answer: type, endpoint: Callable[..., Any]) -> None:
        described: dict[str, Any] = {"response_model": answer, "responses": FAILURES, "operation_id": endpoint.__name__}
        self.add_api_route(rendering.twin_of(path), endpoint, methods=[method], **described)
        self.add_api_route(path, endpoint, methods=[method], include_in_schema=False)
