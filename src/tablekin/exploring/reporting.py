"""Write the report on a lake, on one of its tables, or on a file."""

from pathlib import Path
from typing import Any

from tablekin import joining
from tablekin.correlation.plotted import pair_values, varied
from tablekin.discovery.assembly.saving import save, vacant
from tablekin.discovery.holdings import Holdings
from tablekin.discovery.search import search
from tablekin.errors import UsageError
from tablekin.exploring.browsing import described, profile_with_notes
from tablekin.exploring.measuring import measurable, measured
from tablekin.exploring.overviews import overview
from tablekin.reading.inputs import open_input
from tablekin.reading.places import Location
from tablekin.reading.settings import checked_options
from tablekin.reading.table import RawTable
from tablekin.relations.columns import profile_input
from tablekin.relations.judge import Judge
from tablekin.views import reports
from tablekin.views.overviews import Description

DRAWN_PAIRS, RELATED_TABLES = 6, 8


def _table_report(columns: Description, raw: RawTable, values: bool, **related: Any) -> str:
    part, cuts = measurable(raw)
    found = measured(part, cuts)
    distinct = {column.column: column.distinct for column in columns}
    pairs = [(row, pair_values(part, row.left, row.right)) for row in varied(found, distinct, DRAWN_PAIRS) if values]
    return reports.of_table(reports.TableReport(columns, found, pairs, notes=cuts, **related), values)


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
    profiled, notes = profile_with_notes(holdings, table)
    hits = search(holdings.snapshot, profiled, RELATED_TABLES, judge, holdings.number(table)).hits
    seeks_joins = profiled.rows and joins is not False
    joined = joining.joins(holdings, judge, table, None, RELATED_TABLES, verify=True) if seeks_joins else ()
    page = _table_report(described(profiled, notes), holdings.open(table), values, hits=hits, joins=joined)
    return _write(output, overwrite, page)


def report_file(
    table: Any, output: Location, *, values: bool = True, overwrite: bool = False, encoding: str | None = None
) -> Path:
    """Write the report on a file or a data frame that is in no lake. The options are those of `Lake.report`."""
    report_path(output, overwrite)
    raw = open_input(table, options=checked_options({"encoding": encoding}))
    return _write(output, overwrite, _table_report(described(*profile_input(raw)), raw, values))
