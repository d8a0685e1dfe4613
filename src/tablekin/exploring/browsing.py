"""Describe a table and find one, from the index alone."""

from collections.abc import Iterable
from typing import Any

from tablekin.discovery.browsing import finding
from tablekin.discovery.browsing.columns import summarise
from tablekin.discovery.browsing.inventory import inventory_of
from tablekin.discovery.browsing.rows import Finding
from tablekin.discovery.holdings import Holdings
from tablekin.errors import UsageError, require_positive
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.wording import counted
from tablekin.views.overviews import Description, of_findings
from tablekin.views.results import Results

LONGEST_TEXT = 500


def described(table: ProfiledTable, notes: Iterable[str]) -> Description:
    return Description(table.name, table.rows, map(summarise, table.columns), notes)


def profile_with_notes(holdings: Holdings, table: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
    profiled, notes = holdings.profile(table)
    is_held = holdings.number(table) is not None
    return profiled, notes + (inventory_of(holdings).notes_on(profiled.name) if is_held else ())


def describe(holdings: Holdings, table: Any) -> Description:
    return described(*profile_with_notes(holdings, table))


def find(holdings: Holdings, text: str, *, k: int) -> Results[Finding]:
    require_positive("k", k)
    if not isinstance(text, str) or not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise UsageError(f"Give some text to find, of 1 to {LONGEST_TEXT} characters.")
    found = finding.find(inventory_of(holdings), text.strip(), k)
    notes = [f"Showing the best {k:,} of {counted(found.total, 'table')} (-k or k=)."] if found.total > k else []
    if found.is_commonplace and any(map(str.isalnum, text)):
        notes.append("Values such as small or round numbers, days and flags are too common to be looked up.")
    return Results(found.findings, Finding, of_findings, notes)
