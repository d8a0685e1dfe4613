"""The checks that every request passes, and the headers that every response carries."""

import hmac
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tablekin.web.links import here, link
from tablekin.web.rendering import refusal, wants_page
from tablekin.web.settings import MEGABYTE, Settings

HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    # With no-referrer, browsers would also hide the origin of the explorer's own forms.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
# Room for any form but a file, and for the wrapping around a file.
FORM_BYTES = 64_000


def is_token(settings: Settings, offered: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), (settings.token or "").encode())


def cookie_of(settings: Settings) -> tuple[str, str]:
    """Its name and value. Cookies ignore ports, so the name tells explorers apart, and the value is not the token."""
    name, value = (hmac.new((settings.token or "").encode(), use, "sha256").hexdigest() for use in (b"name", b"value"))
    return f"tablekin-{name[:8]}", value


def _is_admitted(settings: Settings, request: Request) -> bool:
    path = request.scope["path"]
    if settings.token is None or path == "/login" or path.startswith("/static/"):
        return True
    name, value = cookie_of(settings)
    scheme, _, offered = request.headers.get("authorization", "").partition(" ")
    has_cookie = hmac.compare_digest(request.cookies.get(name, "").encode(errors="replace"), value.encode())
    return has_cookie or (scheme.lower() == "bearer" and is_token(settings, offered))


def _is_foreign(request: Request) -> bool:
    """Another site may link to a page, and no more. A program that is no browser sends neither header."""
    headers = request.headers
    if request.method in ("GET", "HEAD") and headers.get("sec-fetch-dest", "document") == "document":
        return False
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc.lower() != headers["host"].lower()
    except ValueError:
        return True


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    def _limit(self, request: Request) -> tuple[int, str]:
        if request.scope["path"] not in ("/uploads", "/uploads.json"):
            return FORM_BYTES, "The form is too large."
        return self._settings.upload_bytes + FORM_BYTES, too_large(self._settings)

    def _refusal(self, request: Request) -> Response | None:
        if not self._settings.answers(request.headers.get("host", "")):
            return Response(
                "This explorer does not go by that name. Add it with --allow-host.", 421, None, "text/plain"
            )
        if _is_foreign(request):
            return refusal(request, 403, "The request came from another site, so it was refused.")
        if not _is_admitted(self._settings, request):
            if request.method == "GET" and wants_page(request):
                return RedirectResponse(link("/login", next=here(request)), 303)
            response = refusal(request, 401, "Send the token in the header 'Authorization: Bearer TOKEN'.")
            response.headers["www-authenticate"] = "Bearer"
            return response
        limit, reason = self._limit(request)
        length = request.headers.get("content-length", "")
        return refusal(request, 413, reason) if length.isdecimal() and int(length) > limit else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        room, reason = self._limit(request)

        async def counted() -> Message:
            """A body need not state its length."""
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room < 0:
                raise HTTPException(413, reason)
            return message

        async def sealed(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers["cache-control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        return await (self._refusal(request) or self._app)(scope, counted, sealed)


def too_large(settings: Settings) -> str:
    return (
        f"The file is larger than {settings.upload_bytes / MEGABYTE:g} MB. "
        "Upload its first rows, or start the explorer with a higher --max-upload."
    )
