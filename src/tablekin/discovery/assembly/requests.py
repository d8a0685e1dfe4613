"""From what the user asks for to a plan with its tables at hand: a new one, or one that was saved."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from tablekin.discovery.assembly.drafts import Draft
from tablekin.discovery.assembly.ingredients import ingredient
from tablekin.discovery.assembly.notes import ONLY_OWN_ROWS, notes_on_plan
from tablekin.discovery.assembly.pairing import judged
from tablekin.discovery.assembly.plan import Plan, Reason
from tablekin.discovery.assembly.planning import Planner
from tablekin.discovery.assembly.running import Recipe
from tablekin.discovery.assembly.scouting import Scout, Wishes
from tablekin.discovery.holdings import Holdings
from tablekin.errors import NotFoundError, UsageError
from tablekin.reading import places
from tablekin.relations.columns import ProfiledTable, profile_input
from tablekin.relations.judge import Judge


def _lake_name(holdings: Holdings, table: Any) -> str:
    if not isinstance(table, str | os.PathLike):
        raise UsageError(f"A source is the name of a table of the lake, not {type(table).__name__}.")
    if (number := holdings.number(table)) is None:
        name = os.fspath(table)
        raise NotFoundError.among(f"The lake has no table {name!r}.", name, sorted(holdings.snapshot.numbers))
    return holdings.snapshot.names[number]


def _lake_names(holdings: Holdings, tables: Any) -> tuple[str, ...]:
    several = tables if isinstance(tables, Iterable) and not isinstance(tables, str) else [tables]
    return tuple(_lake_name(holdings, table) for table in several)


def _picks(holdings: Holdings, target: ProfiledTable, picks: Any) -> dict[str, tuple[str, str]]:
    if not isinstance(picks, Mapping) or not all(
        isinstance(name, str) and isinstance(pick, tuple | list) and len(pick) == 2 and isinstance(pick[1], str)
        for name, pick in picks.items()
    ):
        raise UsageError('Give picks as {"Fees": ("tuition.csv", "annual_fee")}.')
    checked = {}
    for name, (table, column) in picks.items():
        source = holdings.profile(_lake_name(holdings, table))[0]
        checked[target.column(name).name] = source.name, source.column(column).name
    return checked


def _address(holdings: Holdings, target: Any, profiled: ProfiledTable) -> str | None:
    """What a plan can find the target by later. An address may hold a password, so it is never kept."""
    is_named = isinstance(target, str | os.PathLike) and not places.is_remote(target)
    return profiled.address if is_named or holdings.number(target) is not None else None


def planned(
    holdings: Holdings, judge: Judge, target: Any, sources: Any, exclude: Any, picks: Any, add_rows: bool | None
) -> tuple[Recipe, list[str]]:
    """A new plan, and notes on what it leaves out."""
    own, number = ingredient(holdings, target), holdings.number(target)
    profiled = holdings.profile(target)[0]
    if profiled.headers != list(own.styles):
        profiled = profile_input(own.raw, holdings.snapshot.domains)[0]
    own.prepare(own.styles)
    start = Draft(profiled, {name: own.cells(name) for name in own.styles}, own.height)
    if add_rows is False and not own.height:
        raise UsageError("The target has no rows, so there is nothing to fill unless rows are added.")
    empty = [name for name in start.columns if own.height and not start.coverage(name)]
    wishes = Wishes(
        not empty if add_rows is None else add_rows,
        bool(add_rows),
        None if sources is None else _lake_names(holdings, sources),
        frozenset((*_lake_names(holdings, exclude), *([] if number is None else [holdings.snapshot.names[number]]))),
        _picks(holdings, profiled, picks),
    )
    planner = Planner(Scout(holdings, judge, wishes), wishes)
    draft = planner.plan(start)
    # Rows with an empty column are a question about those rows, unless only other rows have values in it.
    is_question = bool(empty) and add_rows is None
    if is_question and not any(map(draft.coverage, empty)):
        wider = Planner(replace(planner.scout), replace(wishes, adds_rows=True))
        grown = wider.plan(start)
        # A column that is empty in the tables that hold the target's rows, too, asks nothing.
        is_blank = grown.is_confirmed and all(any(name in step.columns for step, _ in grown.taken) for name in empty)
        if is_blank or any(map(grown.coverage, empty)):
            planner, draft, is_question = wider, grown, False
    for name, (table, column) in wishes.picks.items():
        is_used = any(step.table == table and step.columns.get(name) == column for step, _ in draft.taken)
        if not is_used and name in draft.gaps:
            refusal = planner.scout.passed_over.get(table)
            why = refusal.why if refusal else "it has no key that matches rows which lack that value"
            raise UsageError(f"Cannot fill {name!r} from {table!r}: {why}. Pick its key too, or edit a saved plan.")
    reasons = tuple(
        Reason(step.table, source, name, offer.pairs[name].relation, offer.pairs[name].steps)
        for step, offer in draft.taken
        for name, source in step.columns.items()
    )
    address = _address(holdings, target, profiled) if own.height else None
    plan = Plan(tuple(own.styles), tuple(step for step, _ in draft.taken), address, bool(own.height), reasons)
    notes = [*notes_on_plan(planner, draft), *[ONLY_OWN_ROWS] * is_question]
    return Recipe(plan, own if own.height else None, {name: planner.scout.tables[name] for name in draft.used}), notes


def replayed(holdings: Holdings, judge: Judge, target: Any, plan: Plan) -> Recipe:
    """A saved plan with the tables as they are now. It does what it says, whatever the columns' relations."""
    given = plan.target if target is None else target
    if given is None and plan.needs_target:
        raise UsageError("The plan starts from the rows of a target that it cannot name, so give that target again.")
    own = None if given is None else ingredient(holdings, given)
    if own and own.styles.keys().isdisjoint(plan.columns):
        raise UsageError(f"The target has none of the plan's columns, such as {plan.columns[0]!r}.")
    steps = tuple(replace(step, table=_lake_name(holdings, step.table)) for step in plan.steps)
    tables = {name: ingredient(holdings, name) for name in dict.fromkeys(step.table for step in steps)}
    known = {(reason.table, reason.source_column, reason.column): reason for reason in plan.reasons}
    reasons, names = {}, profile_input(plan.columns, holdings.snapshot.domains)[0]
    profiled = cache(lambda table: profile_input(tables[table].raw, holdings.snapshot.domains)[0])
    for step in steps:
        for name, source in step.columns.items():
            tables[step.table].require(source)
            if (pair := (step.table, source, name)) not in known:
                found = judged(names.columns[plan.columns.index(name)], profiled(step.table).column(source), judge)
                known[pair] = Reason(*pair, found.relation, ("the plan says so", *found.steps))
            reasons[pair] = known[pair]
    own = own if own and own.height else None
    address = _address(holdings, given, holdings.profile(given)[0]) if own else None
    return Recipe(Plan(plan.columns, steps, address, own is not None, tuple(reasons.values())), own, tables)
