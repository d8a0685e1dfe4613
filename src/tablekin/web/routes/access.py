"""Exchange the token for a cookie."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from tablekin.web.explorer import Explorer
from tablekin.web.guard import cookie_of, is_token
from tablekin.web.links import local
from tablekin.web.rendering import page

routes = APIRouter(include_in_schema=False)


@routes.get("/login")
def ask_for_token(request: Request, next: str = "/") -> Response:
    if Explorer.of(request).settings.token is None:
        return RedirectResponse(local(next), 303)
    return page(request, "login.html", onward=local(next), is_wrong=False, bare=True)


@routes.post("/login")
def log_in(request: Request, token: Annotated[str, Form()] = "", next: Annotated[str, Form()] = "/") -> Response:
    settings = Explorer.of(request).settings
    if not is_token(settings, token.strip()):
        return page(request, "login.html", 401, onward=local(next), is_wrong=True, bare=True)
    response = RedirectResponse(local(next), 303)
    # Lax, so that a shared address opens from a mail or a chat. The guard refuses all else from other sites.
    response.set_cookie(*cookie_of(settings), httponly=True, samesite="lax", secure=request.url.scheme == "https")
    return response
