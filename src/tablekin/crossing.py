"""The call that finds correlated columns across joins: wiring only."""

from collections.abc import Sequence
from typing import Any

from tablekin.correlation.across.question import ask
from tablekin.correlation.across.report import notes_of, row_of
from tablekin.correlation.across.rows import Aggregate, JoinedCorrelation
from tablekin.correlation.across.search import search
from tablekin.correlation.rows import Method
from tablekin.discovery.holdings import Holdings
from tablekin.errors import StoreError, UsageError, require_column_name, require_one_of, require_positive, require_share
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted
from tablekin.views.across import of_joined
from tablekin.views.results import Results

METHODS = {"auto": Method.PEARSON, "pearson": Method.PEARSON, "spearman": Method.SPEARMAN}
FEWEST_TABLES, TABLES_A_ROW = 64, 4


def correlate(
    holdings: Holdings,
    judge: Judge,
    table: Any,
    column: str | None,
    k: int,
    *,
    method: str,
    threshold: float,
    key: str | Sequence[str] | None,
    aggregate: str,
    max_tables: int | None,
) -> Results[JoinedCorrelation]:
    require_positive("k", k)
    most_read = max(FEWEST_TABLES, TABLES_A_ROW * k) if max_tables is None else max_tables
    require_positive("max_tables", most_read)
    measure = METHODS[require_one_of("Across joins, method", method, list(METHODS))]
    aggregated = require_one_of("Across joins, aggregate", aggregate, list(Aggregate))
    threshold = require_share("threshold", threshold)
    require_column_name(column)
    names = [key] if isinstance(key, str) else key
    if names is not None and not (isinstance(names, Sequence) and all(isinstance(name, str) for name in names)):
        raise UsageError(f"key must be a column's name or a list of two, not {key!r}.")
    snapshot = holdings.snapshot
    if snapshot.unsketched and snapshot.unsketched == snapshot.live.sum():
        raise StoreError("This index is from before correlation across joins. Refresh it with `tablekin index`.")

    question = ask(holdings, table, column, names, measure, aggregated)
    outcome = search(holdings, judge, question, k, threshold, most_read)
    notes = list(notes_of(outcome, question, threshold))
    if snapshot.unsketched:
        notes.append(f"Left out {counted(snapshot.unsketched, 'table')} whose earlier profile has no sketches.")
    return Results((row_of(finding, question) for finding in outcome.findings), JoinedCorrelation, of_joined, notes)
