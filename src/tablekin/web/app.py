"""The explorer as an ASGI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

import tablekin
from tablekin.errors import NotFoundError, StoreError, TablekinError, UnavailableError, UsageError
from tablekin.web import rendering
from tablekin.web.explorer import Explorer, UnfinishedError
from tablekin.web.guard import HEADERS, Guard
from tablekin.web.routes import access, assembling, lake, searching, tables, working
from tablekin.web.served import ServedLake
from tablekin.web.settings import Settings

SWEEP_SECONDS = 5
_STATUSES = {NotFoundError: 404, UsageError: 400, StoreError: 503, UnavailableError: 503, TablekinError: 422}


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, UnfinishedError):
        return rendering.page(request, "waiting.html", 202, job=error.job)
    if isinstance(error, HTTPException):
        reason = "There is no such page." if error.status_code == 404 else error.detail
        return rendering.refusal(request, error.status_code, reason)
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][min(len(fault['loc']) - 1, 1)]}: {fault['msg']}." for fault in error.errors())
        return rendering.refusal(request, 400, " ".join(faults))
    if isinstance(error, TablekinError):
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        return rendering.refusal(request, status, str(error))
    response = rendering.refusal(request, 500, "That is a fault in tablekin. The terminal that runs it has details.")
    response.headers.update(HEADERS)  # this response does not pass the guard
    return response


async def _sweep(explorer: Explorer) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        explorer.jobs.sweep()
        await asyncio.to_thread(explorer.uploads.sweep)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    explorer: Explorer = app.state.explorer
    if explorer.lake.refreshes:
        explorer.refresh()
    sweeper = asyncio.create_task(_sweep(explorer))
    try:
        yield
    finally:
        sweeper.cancel()
        explorer.close()


def make_app(served: ServedLake, settings: Settings) -> FastAPI:
    app = FastAPI(
        title="tablekin explorer",
        version=tablekin.__version__,
        description="Each address without `.json` is a page that shows the same answer.",
        # FastAPI's own pages for the description load their scripts from the network.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=_lifespan,
    )
    app.state.explorer = Explorer(served, settings)
    for module in (lake, tables, searching, assembling, working, access):
        app.include_router(module.routes)
    app.mount("/static", StaticFiles(packages=[("tablekin.web", "static"), ("tablekin.views", "static")]))
    for kind in (UnfinishedError, HTTPException, RequestValidationError, TablekinError, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, settings=settings)
    return app
