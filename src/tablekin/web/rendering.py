"""Responses: a page from its template, or its JSON twin."""

import json
import re
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import PurePosixPath
from typing import Any

import jinja2
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from tablekin.relations.algebra import Relation
from tablekin.relations.wording import counted
from tablekin.views import html, records
from tablekin.views.correlations import decimal
from tablekin.views.pictures import comparisons, grids, heatmaps, histograms, maps, names, pairs
from tablekin.views.pictures.markup import percent
from tablekin.web.explorer import Explorer
from tablekin.web.links import here, link, linker

# What a relation says of the left column, in the form for corrections.
MEANINGS = {
    Relation.EQUIVALENT: "the same property of the same kind of thing",
    Relation.NARROWER: "the first is a special case of the second",
    Relation.BROADER: "the second is a special case of the first",
    Relation.NEGATION: "they exclude each other and make up the whole",
    Relation.ALTERNATIVE: "siblings, such as a start date and an end date",
    Relation.OVERLAP: "some cases count under both",
    Relation.INDEPENDENT: "none of these",
}
# A note names its options in brackets, as in "(--pick or picks=)". A page has controls for them.
_OPTIONS = re.compile(r" \(--?[a-z-]+ or [a-z_]+=\w*\)")
# Advice that a page must give in other words. A test holds each to the note that it comes from.
_ADVICE = {
    "the index report says why": "the Files page says why",
    "; a threshold of 0 keeps them": "",
    "Build it with `tablekin index` or `lake.index()`": "Refresh the index to build it",
}


def _reworded(note: str) -> str:
    for advice, on_a_page in _ADVICE.items():
        note = note.replace(advice, on_a_page)
    return _OPTIONS.sub("", note)


def _breakable(name: str) -> Markup:
    """A long name may wrap between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[_/])(?![_/])", name))


@dataclass(frozen=True)
class Failure:
    error: str


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("tablekin.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {
    "counted": counted,
    "figure": "{:,}".format,
    "share": percent,
    "decimal": decimal,
    "reworded": _reworded,
    "breakable": _breakable,
}
_templates.globals |= {
    "link": link,
    "linker": linker,
    "meanings": MEANINGS,
    "sections": html.sections,
    "dumps": json.dumps,
}
_templates.globals |= {
    module.__name__.rpartition(".")[2]: module
    for module in (comparisons, grids, heatmaps, histograms, maps, names, pairs)
}


def wants_page(request: Request) -> bool:
    return not PurePosixPath(request.scope["path"]).suffix


def twin_of(path: str) -> str:
    return "/lake.json" if path == "/" else f"{path}.json"


def page(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    path = request.scope["path"]
    text = _templates.get_template(template).render(
        explorer=Explorer.of(request), path=path, here=here(request), twin=here(request, twin_of(path)), **context
    )
    return Response(text.encode(errors="backslashreplace"), status, media_type="text/html")


def twin(answer: Any, status: int = 200) -> Response:
    return Response(records.to_json(answer, indent=None), status, media_type="application/json")


def outcome(request: Request, answer: Any, onward: str) -> Response:
    """After a change, a browser moves on to a page, and a program gets the answer."""
    return RedirectResponse(onward, 303) if wants_page(request) else twin(answer)


def refusal(request: Request, status: int, reason: str) -> Response:
    if request.scope["path"].endswith(".json"):
        return twin(Failure(reason), status)
    heading = {400: "That did not work", 409: "Stopped", 410: "The upload is gone"}.get(status)
    # A request that is refused here has shown no token, so it may learn nothing about the lake.
    bare = status in (401, 403)
    context = {"heading": heading or HTTPStatus(status).phrase, "reason": reason, "bare": bare}
    return page(request, "error.html", status, offers_refresh=status in (409, 503), **context)
