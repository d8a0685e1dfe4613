"""What a new plan leaves out or is unsure of, and what the user can do about it."""

from collections.abc import Iterator

from tablekin.discovery.assembly.drafts import Draft
from tablekin.discovery.assembly.planning import LONGEST_SHORTLIST, Planner
from tablekin.discovery.assembly.scouting import Refusal
from tablekin.relations.wording import counted, listed, quoted

NOTED_TABLES = 5
ONLY_OWN_ROWS = (
    "The target has an empty column, so only its own rows were filled. "
    "You can ask for the sources' rows too (--add-rows or add_rows=True)."
)


def _on_tables_left_out(planner: Planner, draft: Draft) -> Iterator[str]:
    reasons, wishes = dict(planner.scout.passed_over), planner.wishes
    for name in wishes.sources or ():
        why = "it has no new rows or values that could be matched with the target's"
        reasons.setdefault(name, Refusal("it is the target, or is excluded" if name in wishes.excluded else why))
    # Those that the user may well have wanted come first.
    left_out = sorted((name for name in reasons if name not in draft.used), key=lambda n: not reasons[n].is_kin)
    shown = len(left_out) if wishes.sources else NOTED_TABLES
    yield from (f"Left out {name}: {reasons[name].why}." for name in left_out[:shown])
    if len(left_out) > shown:
        yield f"Left out {counted(len(left_out) - shown, 'more table')} for such reasons."
    if kin := sum(reasons[name].is_kin for name in left_out):
        yield f"You can ask for the rows of {counted(kin, 'such table')} all the same (--add-rows or add_rows=True)."


def _on_empty_columns(planner: Planner, draft: Draft) -> Iterator[str]:
    if empty := [name for name in draft.columns if not draft.coverage(name)]:
        offered = {name for step, _ in draft.taken for name in step.columns}
        if blank := [name for name in empty if name in offered]:
            yield f"The sources have no values for {listed(map(quoted, blank))}."
        if missing := [name for name in empty if name not in offered]:
            yield f"Found no source for {listed(map(quoted, missing))}. Pick one (--pick or picks=)."
        for column in filter(None, (planner.scout.namesake_of(draft.target, name) for name in missing[:NOTED_TABLES])):
            if column.table.name not in {*planner.scout.passed_over, *draft.used}:
                yield (
                    f"{column.table.name} has {quoted(column.name)}, but it seems to be about other things, "
                    "or the target lacks a key to join it on."
                )


def notes_on_plan(planner: Planner, draft: Draft) -> Iterator[str]:
    if draft.repeated_key:
        yield (
            f"Stacked tables have different rows for the same {listed(map(quoted, draft.repeated_key))}, and no column "
            "tells them apart. The steps and .row_sources say where each row came from."
        )
    yield from _on_tables_left_out(planner, draft)
    yield from draft.doubts
    yield from _on_empty_columns(planner, draft)
    if planner.is_cut_short:
        yield f"Only the best {LONGEST_SHORTLIST:,} tables were tried. Name others as sources (--source or sources=)."
