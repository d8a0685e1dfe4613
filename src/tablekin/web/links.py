"""The addresses of pages."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote, urlencode

from starlette.requests import Request


def link(path: str, /, **query: Any) -> str:
    """Parts that are None or empty are left out. A list repeats its name."""
    given = {name: value for name, value in query.items() if value not in (None, "", [], ())}
    # A file's name need not be valid UTF-8.
    encoded = urlencode(given, doseq=True, safe="/,", errors="backslashreplace")
    return f"{path}?{encoded}" if encoded else path


def linker(path: str, /, *names: str, **fixed: Any) -> Callable[..., str]:
    """For a picture, which calls it with a value for each of the `names`."""
    return lambda *values: link(path, **fixed, **dict(zip(names, values, strict=True)))


def here(request: Request, path: str | None = None) -> str:
    """The request's own address, or another path with its query."""
    query = request.scope["query_string"].decode("latin-1")
    return (path or quote(request.scope["path"])) + (f"?{query}" if query else "")


def local(address: str) -> str:
    """The address if it stays on this server, or else the first page."""
    return address if re.fullmatch(r"/(?![/\\])[!-~]*", address) else "/"
