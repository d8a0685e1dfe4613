"""Assemble a target from chosen sources, and download the table, its SQL or its plan."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import Query
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tablekin.discovery.assembly.rows import AssembledColumn, Conflict, StepReport
from tablekin.discovery.rows import Hit
from tablekin.errors import UsageError
from tablekin.views import assembly as summaries
from tablekin.views.assembly import Assembly
from tablekin.web.explorer import Explorer, Visit, name_of
from tablekin.web.questions import Assembling
from tablekin.web.twins import FAILURES, Shown, Twins

routes = Twins()
PREVIEWED_ROWS, LISTED_CONFLICTS, OFFERED_TABLES = 10, 50, 12
_ADDS_ROWS = {"auto": None, "add": True, "keep": False}


@dataclass(frozen=True)
class AssemblyAnswer:
    """`preview` has the first 10 of the table's `rows`, and `conflicts` the first 50. `candidates` may be sources."""

    target: str
    rows: int
    columns: tuple[AssembledColumn, ...]
    preview: tuple[tuple[Any, ...], ...]
    steps: tuple[StepReport, ...]
    conflicts: tuple[Conflict, ...]
    candidates: tuple[Hit, ...]
    notes: tuple[str, ...]


def _pick(text: str) -> tuple[str, tuple[str, str]]:
    try:
        parts = json.loads(text)
    except (ValueError, RecursionError):
        parts = None
    match parts:
        case [str(column), str(table), str(source)]:
            return column, (table, source)
    raise UsageError(f'A pick is a JSON list, such as ["Fees", "tuition.csv", "fee"], not {text!r}.')


def _options(built: Assembly, hits: tuple[Hit, ...], picks: Mapping[str, tuple[str, str]]) -> dict[str, Any]:
    """For each column, the sources that could be picked for it."""
    options = {column.column: [(origin.table, origin.column) for origin in column.sources[:10]] for column in built}
    offers = [(match.left, (hit.table, match.right)) for hit in hits for match in hit.columns]
    for column, source in (*offers, *picks.items()):
        if column in options and source not in options[column]:
            options[column].append(source)
    return options


@routes.page("/assemble", "Assembling the table")
def assemble(visit: Visit, question: Assembling) -> Shown[AssemblyAnswer]:
    """Build the target from the lake, and say where each column came from."""
    target, picks = visit.target(question), dict(map(_pick, filter(None, question.pick)))
    sources = list(dict.fromkeys(filter(None, question.source)))
    built = visit.lake.assemble(target, sources=sources or None, picks=picks, add_rows=_ADDS_ROWS[question.rows])
    hits = tuple(visit.lake.search(target, OFFERED_TABLES))
    answer = AssemblyAnswer(
        name_of(target),
        built.frame.height,
        tuple(built),
        tuple(built.frame.head(PREVIEWED_ROWS).rows()),
        tuple(built.steps),
        tuple(built.conflicts[:LISTED_CONFLICTS]),
        hits,
        built.notes,
    )
    used = list(dict.fromkeys(step.table for step in built.steps))
    disputed = sum(column.conflicts for column in built)
    extras = {
        "built": built,
        "chosen": sources,
        "used": used,
        "offered": list(dict.fromkeys([*sources, *used, *(hit.table for hit in hits)])),
        "picks": picks,
        "options": _options(built, hits, picks),
        "summary": summaries.of_steps(answer.steps, False)
        + (summaries.of_conflicts(answer.conflicts, True, disputed) if disputed else []),
    }
    return Shown(answer, extras)


def _csv(built: Assembly) -> tuple[Response, str]:
    return StreamingResponse(built.csv_lines(), media_type="text/csv"), ".csv"


def _parquet(built: Assembly) -> tuple[Response, str]:
    built.frame.write_parquet(content := io.BytesIO())
    return Response(content.getbuffer(), media_type="application/vnd.apache.parquet"), ".parquet"


def _sql(built: Assembly) -> tuple[Response, str]:
    query = built.sql.encode(errors="backslashreplace")
    if not built.sql_needs_copies:
        return Response(query, media_type="application/sql"), ".sql"
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("assembled.sql", query)
        for path, frame in built._shown_script.copies.items():
            frame.write_parquet(copy := io.BytesIO())
            archive.writestr(path.as_posix(), copy.getvalue())
    return Response(content.getbuffer(), media_type="application/zip"), "-sql.zip"


def _plan(built: Assembly) -> tuple[Response, str]:
    return Response(built.plan.to_json(), media_type="application/json"), "-plan.json"


_FORMS: dict[str, Callable[[Assembly], tuple[Response, str]]] = {
    "csv": _csv,
    "parquet": _parquet,
    "sql": _sql,
    "plan": _plan,
}


@routes.get("/assemble.{form}", response_class=Response, responses=FAILURES, operation_id="download")
async def download(
    request: Request, form: Literal["csv", "parquet", "sql", "plan"], question: Annotated[Assembling, Query()]
) -> Response:
    """The assembled table, its query for DuckDB, or its plan. A query that reads copies comes with them, as a zip."""
    shown = await Explorer.of(request).ask(request, assemble, question)
    response, ending = await run_in_threadpool(_FORMS[form], shown.extras["built"])
    stem = re.sub(r"[^\w-]+", "_", PurePosixPath(shown.answer.target).stem)[:100]
    name = "-".join(filter(None, (stem, "assembled"))) + ending
    response.headers["content-disposition"] = f"attachment; filename*=UTF-8''{quote(name)}"
    return response
