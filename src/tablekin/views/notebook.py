"""What a notebook shows of a result: its picture if it has one, and else its summary."""

from collections.abc import Callable, Sequence
from typing import Any

from tablekin.discovery.browsing.rows import ColumnSummary
from tablekin.discovery.joins.rows import Reference
from tablekin.discovery.rows import Hit
from tablekin.views.html import sections
from tablekin.views.pictures.comparisons import comparison
from tablekin.views.pictures.grids import search_grid
from tablekin.views.pictures.histograms import column_table
from tablekin.views.pictures.maps import lake_map
from tablekin.views.pictures.markup import Content, details, more, note, tag
from tablekin.views.pictures.names import marked_names
from tablekin.views.results import ColumnExplanation, Explanation
from tablekin.views.summary import Section

SHOWN_COLUMNS = 200
_PICTURES: dict[type, Callable[[Sequence[Any]], Content]] = {Hit: search_grid, Reference: lake_map}


def of_rows(rows: Sequence[Any], summary: Sequence[Section]) -> Content:
    row_type = type(rows[0]) if rows else object
    if row_type is ColumnSummary:
        return column_table(rows[:SHOWN_COLUMNS]), more(len(rows) - SHOWN_COLUMNS, "column")
    if row_type in _PICTURES and (picture := _PICTURES[row_type](rows)):
        return picture, details("The reasons", sections(summary))
    return sections(summary)


def of_explanation(found: Explanation) -> Content:
    steps = tag("ol", (tag("li", step) for step in found.steps))
    if not isinstance(found, ColumnExplanation):
        return marked_names(found.left, found.right, found.relation), steps
    left, right = found.values.left, found.values.right
    confidence = "" if found.score is None else f", with confidence {found.score:.2f}"
    return (
        tag("p", tag("strong", found.left), " and ", tag("strong", found.right), confidence),
        marked_names(left.column, right.column, found.relation),
        steps,
        note(f"Weighing most: {'; '.join(found.evidence)}.") if found.evidence else None,
        comparison(found.values) if left.present and right.present else None,
    )
