"""Search for a target, see why two columns relate, and correct that."""

import difflib
from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Form, UploadFile
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from tablekin.discovery.browsing.rows import Comparison
from tablekin.discovery.rows import Hit, Match
from tablekin.relations.algebra import Relation
from tablekin.views.results import Explanation
from tablekin.web.explorer import Explorer, Visit, name_of
from tablekin.web.guard import too_large
from tablekin.web.links import link
from tablekin.web.questions import Correcting, Explaining, Searching
from tablekin.web.rendering import outcome
from tablekin.web.twins import Shown, Twins

routes = Twins()


@dataclass(frozen=True)
class SearchAnswer:
    """`relations` counts the matches of each relation before any filter."""

    target: str
    columns: tuple[str, ...]
    hits: tuple[Hit, ...]
    relations: dict[Relation, int]
    notes: tuple[str, ...]


@routes.page("/search", "Searching the lake")
def search(visit: Visit, question: Searching) -> Shown[SearchAnswer]:
    """The tables that best fill a target, with a relation and its reasons for each column."""
    if not question.target:
        return Shown(SearchAnswer("", (), (), {}, ()))
    target = visit.target(question)
    found = visit.lake.search(target, question.k)
    counts = Counter(match.relation for hit in found for match in hit.columns)
    wanted = question.relation or list(Relation)
    kept = (replace(hit, columns=tuple(m for m in hit.columns if m.relation in wanted)) for hit in found)

    def why(hit: Hit, match: Match) -> str:
        return link("/why", **question.target, column=match.left, other_table=hit.table, other_column=match.right)

    answer = SearchAnswer(
        name_of(target),
        tuple(visit.headers(target)),
        tuple(hit for hit in kept if hit.columns or not question.relation),
        {relation: counts[relation] for relation in Relation if counts[relation] or relation in question.relation},
        found.notes,
    )
    return Shown(answer, {"why": why, "is_full": len(found) == question.k})


@dataclass(frozen=True)
class WhyAnswer:
    target: str
    column: str
    other_table: str
    other_column: str
    explanation: Explanation
    is_corrected: bool
    values: Comparison


def _closest(name: str, names: list[str]) -> str:
    return max(names, key=lambda other: difflib.SequenceMatcher(None, name.casefold(), other.casefold()).ratio())


@routes.page("/why", "Comparing the two columns")
def why(visit: Visit, question: Explaining) -> Shown[WhyAnswer]:
    """How a column of the target relates to one of a lake table, step by step, and how their values compare."""
    target, others = visit.target(question), visit.headers(question.other_table)
    other = question.other_table, question.other_column or _closest(question.column, others)
    found = visit.lake.explain((target, question.column), other)
    left, right = found.values.left.column, found.values.right.column
    answer = WhyAnswer(name_of(target), left, question.other_table, right, found, found.is_corrected, found.values)
    return Shown(answer, {"headers": visit.headers(target), "other_headers": others})


def _record(explorer: Explorer, correction: Correcting) -> Explanation:
    visit = explorer.visit()
    sides = (visit.target(correction), correction.column), (correction.other_table, correction.other_column)
    return visit.lake.correct(*sides, correction.relation)


@routes.both("POST", "/corrections", Explanation)
async def correct(request: Request, correction: Annotated[Correcting, Form()]) -> Response:
    """Record the relation of two columns in the lake's corrections file. From then on it wins over inference."""
    await Explorer.of(request).opened(request)
    explanation = await run_in_threadpool(_record, Explorer.of(request), correction)
    return outcome(request, explanation, link("/why", **correction.model_dump(exclude={"relation"})))


@dataclass(frozen=True)
class UploadAnswer:
    """Pass `upload` to the addresses that take a target."""

    upload: str
    name: str


@routes.both("POST", "/uploads", UploadAnswer)
def upload(request: Request, file: UploadFile) -> Response:
    """Hold a file as a target. It is removed after an hour without use, and when the explorer stops."""
    explorer = Explorer.of(request)
    if (file.size or 0) > explorer.settings.upload_bytes:
        raise HTTPException(413, too_large(explorer.settings))
    held = explorer.uploads.add(file.filename or "", file.file)
    return outcome(request, UploadAnswer(held.id, held.path.name), link("/search", upload=held.id))


@routes.both("POST", "/uploads/remove", UploadAnswer)
def remove_upload(request: Request, upload: Annotated[str, Form()]) -> Response:
    """Remove an upload now."""
    uploads = Explorer.of(request).uploads
    name = uploads.get(upload).path.name
    uploads.remove(upload)
    return outcome(request, UploadAnswer(upload, name), "/search")
