"""The calls that need no lake."""

from typing import Any

from tablekin.discovery import match as matching
from tablekin.discovery.rows import Match
from tablekin.errors import require_positive
from tablekin.reading.conversion import typed
from tablekin.reading.inputs import open_input
from tablekin.reading.table import Table
from tablekin.relations.columns import profile_input
from tablekin.relations.judge import Judge
from tablekin.views import summaries
from tablekin.views.results import Explanation, Results


def read(source: Any) -> Table:
    """Read a file or a data frame, and decide each column's kind from all of its values."""
    return typed(open_input(source))


def relate(left: str, right: str) -> Explanation:
    """Relate two column names, with no table or values to go by.

    >>> relate("annual tuition fee", "fee").relation
    'narrower'
    """
    found = Judge().relate(left, right)
    return Explanation(left, right, found.relation, found.steps)


def match(left: Any, right: Any, k: int = 1) -> Results[Match]:
    """For each column of `left`, its `k` best candidates in `right`, the best first.

    Each table is a path, a data frame or a list of column names. A column with no real partner still gets
    candidates, marked `independent`.
    """
    require_positive("k", k)
    (left_table, left_notes), (right_table, right_notes) = profile_input(left), profile_input(right)
    return Results(
        matching.match(left_table, right_table, k, Judge()), Match, summaries.of_matches, left_notes + right_notes
    )
