"""A table's correlations and the values of a pair, quickly enough for a page."""

from typing import Any

from tablekin.correlation import findings
from tablekin.correlation.opening import columns_in_memory
from tablekin.correlation.plotted import PairValues, excerpt, pair_values
from tablekin.correlation.rows import Method
from tablekin.discovery.holdings import Holdings
from tablekin.reading.table import RawTable
from tablekin.views.correlations import Correlations

MEASURED_ROWS, MEASURED_COLUMNS, THRESHOLD = 50_000, 300, 0.5


def pair(holdings: Holdings, table: Any, left: str, right: str) -> PairValues:
    """The values of two columns of a table, for a picture."""
    return pair_values(holdings.open(table), left, right)


def measurable(raw: RawTable) -> tuple[RawTable, tuple[str, ...]]:
    """With notes on what was cut, which quote no values."""
    part, is_cut = excerpt(raw, raw.head.columns[:MEASURED_COLUMNS], MEASURED_ROWS)
    limits = {f"{MEASURED_ROWS:,} rows": is_cut, f"{MEASURED_COLUMNS} columns": raw.head.width > MEASURED_COLUMNS}
    return part, tuple(f"Correlations are of the first {limit}." for limit, applies in limits.items() if applies)


def measured(part: RawTable, cuts: tuple[str, ...]) -> Correlations:
    found = findings.find(part.name, columns_in_memory(part), Method.AUTO, THRESHOLD, None)
    return Correlations([found], Method.AUTO, THRESHOLD, found.notes + cuts, of_lake=False)


def correlations(holdings: Holdings, table: Any) -> Correlations:
    """The correlations of a table, quickly: over its first 50,000 rows and 300 columns, with a note if it has more."""
    return measured(*measurable(holdings.open(table)))
