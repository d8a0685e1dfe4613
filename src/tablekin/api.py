"""The calls that need no lake."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tablekin.discovery import match as matching
from tablekin.discovery.rows import Match
from tablekin.errors import UsageError, require_positive
from tablekin.judging import make_judge
from tablekin.reading.conversion import typed
from tablekin.reading.inputs import open_input
from tablekin.reading.places import Location
from tablekin.reading.settings import checked_options
from tablekin.reading.table import Table
from tablekin.relations.columns import profile_input
from tablekin.views import summaries
from tablekin.views.results import Explanation, Results


def read(
    source: Any,
    sheet: str | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    kinds: Mapping[str, str] | None = None,
) -> Table:
    """Find the table in a file, address or data frame, and decide each column's kind from all of its values.

    `sheet` names a table of a workbook, archive or database. The other arguments are the settings of
    `tablekin.toml`, and win over that file.
    """
    stated = {"encoding": encoding, "separator": separator, "header_row": header_row, "kinds": kinds}
    options = checked_options(stated | {"decimal": decimal, "date_order": date_order})
    return typed(open_input(source, sheet, replace(options, in_memory=True)))


def relate(left: str, right: str, *, rules: str = "default", corrections: Location | None = None) -> Explanation:
    """Relate two column names, with no table or values to go by.

    >>> relate("annual tuition fee", "fee").relation
    'narrower'
    """
    if not isinstance(left, str) or not isinstance(right, str):
        raise UsageError("Both names must be text.")
    found = make_judge(rules, None, corrections).relate(left, right)
    return Explanation(left, right, found.relation, found.steps)


def match(
    left: Any,
    right: Any,
    k: int = 1,
    *,
    rules: str = "default",
    model: Location | None = None,
    corrections: Location | None = None,
    encoding: str | None = None,
) -> Results[Match]:
    """For each column of `left`, its `k` best candidates in `right`, the best first.

    Each table is a path, a data frame or a list of column names. A column with no real partner still gets
    candidates, marked `independent`. The other arguments are those of `Lake`.
    """
    require_positive("k", k)
    options, judge = checked_options({"encoding": encoding}), make_judge(rules, model, corrections)
    (left_table, left_notes), (right_table, right_notes) = (
        profile_input(table, options=options) for table in (left, right)
    )
    return Results(
        matching.match(left_table, right_table, k, judge), Match, summaries.of_matches, left_notes + right_notes
    )
