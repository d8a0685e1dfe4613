"""The public call that assembles a table: wiring only."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tablekin.discovery.assembly.plan import Plan
from tablekin.discovery.assembly.requests import planned, replayed
from tablekin.discovery.assembly.running import run
from tablekin.discovery.holdings import Holdings
from tablekin.errors import UsageError
from tablekin.index.blas import one_blas_thread
from tablekin.reading.places import Location
from tablekin.relations.judge import Judge
from tablekin.views.assembly import Assembly


@one_blas_thread
def assemble(
    holdings: Holdings,
    judge: Judge,
    target: Any,
    *,
    sources: Sequence[Location] | None,
    exclude: Sequence[Location],
    picks: Mapping[str, tuple[Location, str]] | None,
    add_rows: bool | None,
    plan: Plan | Location | None,
) -> Assembly:
    if add_rows not in (None, True, False):
        raise UsageError(f"add_rows must be True, False or None, not {add_rows!r}.")
    if plan is None:
        if target is None:
            raise UsageError("Give a target, which may be a list of column names, or a saved plan.")
        recipe, notes = planned(holdings, judge, target, sources, exclude or (), picks or {}, add_rows)
        return Assembly(recipe, run(recipe), notes)
    if sources is not None or exclude or picks or add_rows is not None:
        raise UsageError("A plan has its sources already. Edit it, or leave it out to choose others.")
    if not isinstance(plan, Plan | str | os.PathLike):
        raise UsageError(f"plan must be a Plan or the path of a saved one, not {type(plan).__name__}.")
    recipe = replayed(holdings, judge, target, plan if isinstance(plan, Plan) else Plan.load(plan))
    return Assembly(recipe, run(recipe))
