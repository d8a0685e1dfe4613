"""One table of the lake: its columns, its rows, its correlations, and the tables that it goes with."""

from dataclasses import dataclass
from typing import Any

from tablekin.correlation.across.rows import JoinedCorrelation
from tablekin.correlation.plotted import PairValues
from tablekin.correlation.rows import Correlation
from tablekin.discovery.browsing.rows import ColumnSummary
from tablekin.discovery.joins.rows import Join
from tablekin.discovery.rows import Hit
from tablekin.exploring import measuring
from tablekin.web.explorer import Visit
from tablekin.web.questions import OfPair, OfTable, Paging, PartOfTable, Ranked, RankedByColumn
from tablekin.web.twins import Shown, Twins

routes = Twins()
SHOWN_ROWS, SHOWN_COLUMNS, LISTED_PAIRS = 10, 100, 50


@dataclass(frozen=True)
class TableAnswer:
    table: str
    rows: int
    columns: tuple[ColumnSummary, ...]
    paging: Paging
    notes: tuple[str, ...]


@routes.page("/table", "Describing the table")
def table(visit: Visit, question: PartOfTable) -> Shown[TableAnswer]:
    """A table's columns, each with its kind, its share of missing values and its histogram."""
    found = visit.lake.describe(question.table)
    return Shown(TableAnswer(found.table, found.rows, *question.of(list(found)), found.notes))


@dataclass(frozen=True)
class RowsAnswer:
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]


@routes.page("/rows", "Reading the table")
def rows(visit: Visit, question: OfTable) -> Shown[RowsAnswer]:
    """The first 10 rows of a table's first 100 columns, as they are written."""
    head = visit.lake.holdings.open(question.table).head[:SHOWN_ROWS, :SHOWN_COLUMNS]
    return Shown(RowsAnswer(tuple(head.columns), tuple(head.rows())))


@dataclass(frozen=True)
class CorrelationsAnswer:
    """`pairs` has the 50 strongest findings. `matrix` has a row for each of `columns`, with every measured value."""

    pairs: tuple[Correlation, ...]
    columns: tuple[str, ...]
    matrix: tuple[tuple[float | None, ...], ...]
    notes: tuple[str, ...]


@routes.page("/correlations", "Measuring the pairs of columns")
def correlations(visit: Visit, question: OfTable) -> Shown[CorrelationsAnswer]:
    """The columns of one table that move together."""
    found = measuring.correlations(visit.lake.holdings, question.table)
    matrix = found.matrix()
    answer = CorrelationsAnswer(tuple(found[:LISTED_PAIRS]), tuple(matrix.columns), tuple(matrix.rows()), found.notes)
    return Shown(answer, {"matrix": matrix})


@dataclass(frozen=True)
class PairAnswer:
    table: str
    values: PairValues


@routes.page("/pair", "Reading the two columns")
def pair(visit: Visit, question: OfPair) -> Shown[PairAnswer]:
    """The values of two columns of one table, for a scatter plot or a contingency table."""
    values = measuring.pair(visit.lake.holdings, question.table, question.left, question.right)
    return Shown(PairAnswer(question.table, values), {"headers": visit.headers(question.table)})


@dataclass(frozen=True)
class RelatedAnswer:
    hits: tuple[Hit, ...]
    notes: tuple[str, ...]


@routes.page("/related", "Finding related tables")
def related(visit: Visit, question: Ranked) -> Shown[RelatedAnswer]:
    """The tables that hold the same columns as this one, or related ones."""
    hits = visit.lake.search(question.table, question.k)
    return Shown(RelatedAnswer(tuple(hits), hits.notes))


@dataclass(frozen=True)
class JoinsAnswer:
    joins: tuple[Join, ...]
    notes: tuple[str, ...]


@routes.page("/joins", "Finding tables to join")
def joins(visit: Visit, question: RankedByColumn) -> Shown[JoinsAnswer]:
    """The best joins of a table, on any of its columns or on the one given."""
    found = visit.lake.joins(question.table, question.column or None, question.k)
    return Shown(JoinsAnswer(tuple(found), found.notes), {"headers": visit.headers(question.table)})


@dataclass(frozen=True)
class AcrossAnswer:
    correlations: tuple[JoinedCorrelation, ...]
    notes: tuple[str, ...]


@routes.page("/across", "Correlating across joins")
def across(visit: Visit, question: RankedByColumn) -> Shown[AcrossAnswer]:
    """The columns of other tables that move with this table's after a join."""
    found = visit.lake.correlate(question.table, question.column or None, question.k)
    return Shown(AcrossAnswer(tuple(found), found.notes), {"headers": visit.headers(question.table)})
