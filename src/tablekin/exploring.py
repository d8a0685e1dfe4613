"""Overviews, descriptions, lookups and reports: the public calls."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tablekin import joining
from tablekin.correlation import findings
from tablekin.correlation.opening import columns_in_memory
from tablekin.correlation.plotted import PairValues, excerpt, pair_values, varied
from tablekin.correlation.rows import Method
from tablekin.discovery.assembly.saving import save, vacant
from tablekin.discovery.browsing import finding
from tablekin.discovery.browsing.columns import summarise
from tablekin.discovery.browsing.inventory import inventory_of
from tablekin.discovery.browsing.rows import Finding
from tablekin.discovery.holdings import Holdings
from tablekin.discovery.search import search
from tablekin.errors import UsageError, require_positive
from tablekin.reading.inputs import open_input
from tablekin.reading.places import Location
from tablekin.reading.settings import checked_options
from tablekin.reading.table import RawTable
from tablekin.relations.columns import ProfiledTable, profile_input
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted
from tablekin.views import reports
from tablekin.views.correlations import Correlations
from tablekin.views.overviews import Description, Overview, of_findings
from tablekin.views.results import Results

MOST_JOINED, LIKELY_KEY, LONGEST_TEXT = 10_000, 0.5, 500
MEASURED_ROWS, MEASURED_COLUMNS, THRESHOLD = 50_000, 300, 0.5
DRAWN_PAIRS, RELATED_TABLES = 6, 8


def overview(holdings: Holdings, judge: Judge, *, joins: bool | None) -> Overview:
    inventory, notes = inventory_of(holdings), []
    if not inventory.sizes:
        joins, notes = False, ["There are no readable tables in the lake."]
    elif joins is None and not (joins := len(inventory.sizes) <= MOST_JOINED):
        notes = [f"Among more than {MOST_JOINED:,} tables, joins are sought only on request (--joins or joins=True)."]
    references = tuple(joining.keys(holdings, judge, threshold=LIKELY_KEY)) if joins else ()
    tables = inventory.tables(references)
    return Overview(
        holdings.place.label, tables, inventory.skipped, inventory.domains, inventory.stacks, references, notes
    )


def _described(table: ProfiledTable, notes: Iterable[str]) -> Description:
    return Description(table.name, table.rows, map(summarise, table.columns), notes)


def _profile(holdings: Holdings, table: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
    profiled, notes = holdings.profile(table)
    is_held = holdings.number(table) is not None
    return profiled, notes + (inventory_of(holdings).notes.get(profiled.name, ()) if is_held else ())


def describe(holdings: Holdings, table: Any) -> Description:
    return _described(*_profile(holdings, table))


def find(holdings: Holdings, text: str, *, k: int) -> Results[Finding]:
    require_positive("k", k)
    if not isinstance(text, str) or not 0 < len(text.strip()) <= LONGEST_TEXT:
        raise UsageError(f"Give some text to find, of 1 to {LONGEST_TEXT} characters.")
    found = finding.find(inventory_of(holdings), text.strip(), k)
    notes = [f"Showing the best {k:,} of {counted(found.total, 'table')} (-k or k=)."] if found.total > k else []
    if found.is_commonplace and any(map(str.isalnum, text)):
        notes.append("Values such as small or round numbers, days and flags are too common to be looked up.")
    return Results(found.findings, Finding, of_findings, notes)


def pair(holdings: Holdings, table: Any, left: str, right: str) -> PairValues:
    """The values of two columns of a table, for a picture."""
    return pair_values(holdings.open(table), left, right)


def _measurable(raw: RawTable) -> tuple[RawTable, tuple[str, ...]]:
    """With notes on what was cut, which quote no values."""
    part, is_cut = excerpt(raw, raw.head.columns[:MEASURED_COLUMNS], MEASURED_ROWS)
    limits = {f"{MEASURED_ROWS:,} rows": is_cut, f"{MEASURED_COLUMNS} columns": raw.head.width > MEASURED_COLUMNS}
    return part, tuple(f"Correlations are of the first {limit}." for limit, applies in limits.items() if applies)


def _measured(part: RawTable, cuts: tuple[str, ...]) -> Correlations:
    found = findings.find(part.name, columns_in_memory(part), Method.AUTO, THRESHOLD, None)
    return Correlations([found], Method.AUTO, THRESHOLD, found.notes + cuts, of_lake=False)


def correlations(holdings: Holdings, table: Any) -> Correlations:
    """The correlations of a table, quickly: over its first 50,000 rows and 300 columns, with a note if it has more."""
    return _measured(*_measurable(holdings.open(table)))


def _table_report(described: Description, raw: RawTable, values: bool, **related: Any) -> str:
    part, cuts = _measurable(raw)
    found = _measured(part, cuts)
    distinct = {column.column: column.distinct for column in described}
    pairs = [(row, pair_values(part, row.left, row.right)) for row in varied(found, distinct, DRAWN_PAIRS) if values]
    return reports.of_table(reports.TableReport(described, found, pairs, notes=cuts, **related), values)


def _write(output: Location, overwrite: bool, page: str) -> Path:
    return save(output, overwrite, lambda draft: draft.write_text(page, encoding="utf-8"))


def report_path(output: Location, overwrite: bool) -> Path:
    """The path, if a report may be written there. Its ending keeps a slip from replacing a table."""
    located = vacant(output, overwrite)
    if located.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"Cannot write {str(output)!r}: a report's name must end in .html.")
    return located


def report(
    holdings: Holdings,
    judge: Judge,
    output: Location,
    table: Any,
    *,
    values: bool,
    joins: bool | None,
    overwrite: bool,
) -> Path:
    report_path(output, overwrite)
    if table is None:
        return _write(output, overwrite, reports.of_lake(overview(holdings, judge, joins=joins), values))
    profiled, notes = _profile(holdings, table)
    hits = search(holdings.snapshot, profiled, RELATED_TABLES, judge, holdings.number(table)).hits
    seeks_joins = profiled.rows and joins is not False
    joined = joining.joins(holdings, judge, table, None, RELATED_TABLES, verify=True) if seeks_joins else ()
    page = _table_report(_described(profiled, notes), holdings.open(table), values, hits=hits, joins=joined)
    return _write(output, overwrite, page)


def report_file(
    table: Any, output: Location, *, values: bool = True, overwrite: bool = False, encoding: str | None = None
) -> Path:
    """Write the report on a file or a data frame that is in no lake. The options are those of `Lake.report`."""
    report_path(output, overwrite)
    raw = open_input(table, options=checked_options({"encoding": encoding}))
    return _write(output, overwrite, _table_report(_described(*profile_input(raw)), raw, values))
