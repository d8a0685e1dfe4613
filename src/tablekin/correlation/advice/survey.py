"""Spend a budget on a database: a small sample of each table, then larger ones where they promise most."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from tablekin.correlation.advice.catalogue import Catalogue, Column, Table
from tablekin.correlation.advice.links import Examined, examine
from tablekin.correlation.advice.sampling import Size, draw, size_of
from tablekin.correlation.advice.session import OutOfTimeError, RefusedError
from tablekin.correlation.pairs import Floats, Pairs
from tablekin.correlation.prediction.schemas import Predictor
from tablekin.correlation.prediction.sources import schema_of
from tablekin.correlation.prediction.timely import SHARE_FOR_NAMES, chances_within
from tablekin.correlation.rows import Method
from tablekin.reading.declared import declared_table

FEWEST_ROWS = 1000
# The second sample is the size of ANALYZE's own, so it shows what the statistics would hold.
FIRST_ROWS, FULL_ROWS = 3_000, 30_000
# A table with more columns gets fewer rows.
USUAL_WIDTH = 100
TINY = f"under {FEWEST_ROWS:,} rows"
TOO_NARROW = "fewer than two columns that could have statistics"


@dataclass(eq=False)
class Case:
    """What is known of a table so far. With neither `found` nor `skipped`, the time did not reach it."""

    table: Table
    columns: list[Column]
    skipped: str = ""
    chances: Floats | None = None  # by the names, for each pair
    size: Size | None = None
    found: Examined | None = None
    asked_rows: int = 0
    seconds: float = 0

    def pairs(self) -> Pairs:
        pairs = Pairs(*np.triu_indices(len(self.columns), 1))
        return pairs if self.chances is None else pairs[np.argsort(-self.chances, kind="stable")]

    def first_rows(self) -> int:
        return max(self._for_width(FIRST_ROWS), FIRST_ROWS // 3)

    def full_rows(self) -> int:
        return max(self._for_width(FULL_ROWS), FIRST_ROWS)

    def _for_width(self, rows: int) -> int:
        return rows * USUAL_WIDTH // max(len(self.columns), USUAL_WIDTH)

    def is_final(self) -> bool:
        """Whether it has had all the rows that it would get with any budget."""
        found = self.found
        is_whole = found is not None and found.sample_rows == found.table_rows
        return found is not None and not found.unchecked and (is_whole or self.asked_rows >= self.full_rows())

    def promise(self) -> float:
        """A wrong estimate costs more on a larger table, and what was measured outweighs what names suggest."""
        rows = self.found.table_rows if self.found else self.table.stated_rows
        named = 0 if self.chances is None else float(self.chances.max())
        return math.log(rows + FEWEST_ROWS) * (1 + named + 2 * bool(self.found and self.found.links))


def cases_of(catalogue: Catalogue) -> list[Case]:
    cases = []
    for table in catalogue.tables:
        columns = [column for column in table.columns if column.is_readable and column.takes_statistics]
        cases.append(Case(table, columns, table.unfit or (TOO_NARROW if len(columns) < 2 else "")))
    return cases


def _chances(case: Case, predictor: Predictor, seconds: float) -> Floats:
    """In the likelier direction of each pair."""
    schema = schema_of(declared_table(case.table.name, [(column.name, column.type) for column in case.columns]))
    chances = chances_within(predictor, schema, case.pairs().both_ways(), Method.THEIL, seconds)
    return np.asarray(chances.reshape(2, -1).max(axis=0))


def _look(connection: Any, case: Case, rows: int, target: int, deadline: float) -> None:
    try:
        size = case.size = case.size or size_of(connection, case.table, deadline)
        if size.rows < FEWEST_ROWS:
            case.skipped = TINY
            return
        started = time.monotonic()
        sample = draw(connection, case.table, case.columns, size, rows, deadline)
    except OutOfTimeError:
        return
    except RefusedError as error:
        case.skipped = "" if case.found else str(error)
        return
    if not sample.hashes.height:
        case.skipped = TINY
        return
    found = examine(case.table, case.columns, sample, case.pairs(), target, deadline)
    if not case.found or found.unchecked <= case.found.unchecked:
        case.found, case.asked_rows, case.seconds = found, rows, time.monotonic() - started


def _affordable_rows(case: Case, seconds: float) -> int:
    """For a further look, or 0 if there is no time for one that adds much."""
    if not case.found or case.found.unchecked:
        return case.first_rows()
    rows = int(min(case.asked_rows * seconds / max(case.seconds, 1e-6), case.full_rows()))
    return rows if rows >= min(2 * case.asked_rows, case.full_rows()) else 0


def _waiting(cases: list[Case]) -> list[Case]:
    return sorted((case for case in cases if not case.skipped and not case.is_final()), key=Case.promise, reverse=True)


def survey(connection: Any, cases: list[Case], predictor: Predictor, target: int, deadline: float) -> None:
    """Fills in the cases as it goes, so that they hold what is known if it is interrupted."""

    def after(share: float) -> float:
        now = time.monotonic()
        return now + share * (deadline - now)

    names_until = after(SHARE_FOR_NAMES)
    for case in _waiting(cases):
        if (seconds := names_until - time.monotonic()) > 0:
            case.chances = _chances(case, predictor, seconds)
    first = _waiting(cases)
    for case in first:
        # One slow table must leave time for the others.
        _look(connection, case, case.first_rows(), target, deadline if case is first[-1] else after(0.5))
    for case in _waiting(cases):
        if rows := _affordable_rows(case, deadline - time.monotonic()):
            _look(connection, case, rows, target, deadline)
