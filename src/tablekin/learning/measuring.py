"""The correlation paper's benchmark, from any lake: each pair among a table's first ten columns, measured."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tablekin.correlation.columns import Columns
from tablekin.correlation.opening import open_columns
from tablekin.correlation.pairs import Floats, Pairs
from tablekin.correlation.planning import MEASURES
from tablekin.correlation.prediction.schemas import ColumnType, column_type
from tablekin.correlation.rows import Method
from tablekin.correlation.wording import skipped
from tablekin.errors import NotFoundError, ReadError
from tablekin.learning.families import families_of
from tablekin.reading.table import RawTable
from tablekin.relations.wording import counted

FIRST_COLUMNS = 10
_NUMERIC = (ColumnType.INTEGER, ColumnType.FLOAT)


@dataclass(frozen=True, slots=True)
class MeasuredPair:
    """Two columns of the table `file`, the later one first, over the `rows` where both have a value.

    A measure is None where it is undefined, or a column is not numeric. A table's pairs are measured together, so
    `seconds` is this pair's equal share of the time that each of its measures took.
    """

    file: str
    family: str
    column1: str
    column2: str
    type1: str
    type2: str
    position1: int
    position2: int
    rows: int
    pearson: float | None
    pearson_p: float | None
    spearman: float | None
    spearman_p: float | None
    theil_1_given_2: float | None
    theil_2_given_1: float | None
    seconds: float


def _pairs_of(table: str, columns: Columns) -> Iterator[MeasuredPair]:
    types, pairs = [*map(column_type, columns.dtypes)], Pairs(*np.tril_indices(len(columns.names), -1))
    started = time.perf_counter()
    # No value reaches an infinite floor, so none pays for a test that the benchmark does not hold.
    theil = MEASURES[Method.THEIL](columns, pairs.both_ways(), np.inf)
    seconds = np.full(len(pairs), (time.perf_counter() - started) / len(pairs))

    is_numeric = np.array([kind in _NUMERIC for kind in types])
    numeric = np.flatnonzero(is_numeric[pairs.left] & is_numeric[pairs.right])
    coefficients: Floats = np.full((4, len(pairs)), np.nan)
    if len(numeric):
        started = time.perf_counter()
        for at, method in ((0, Method.PEARSON), (2, Method.SPEARMAN)):
            found = MEASURES[method](columns, pairs[numeric], 0)
            coefficients[at, numeric], coefficients[at + 1, numeric[found.strong]] = found.value, found.p_value
        seconds[numeric] += (time.perf_counter() - started) / len(numeric)

    figures = np.vstack([coefficients, theil.value.reshape(2, -1), seconds]).T
    for (one, two), rows, known in zip(
        pairs.listed(), theil.rows.tolist(), np.where(np.isnan(figures), np.array(None), figures).tolist(), strict=False
    ):
        if rows > 1:
            names = columns.names[one], columns.names[two]
            yield MeasuredPair(table, "", *names, types[one].value, types[two].value, one, two, rows, *known)


def measure_lake(
    tables: Iterable[tuple[str, RawTable | ReadError]], families: Mapping[str, str], width: int = FIRST_COLUMNS
) -> tuple[list[MeasuredPair], list[str]]:
    """The pairs, and notes. A table that `families` does not name gets a family by its header."""
    pairs, headers, notes, pairless = list[MeasuredPair](), {}, [], 0
    for name, raw in tables:
        try:
            if isinstance(raw, ReadError):
                raise raw
            with open_columns(raw.mapped(lambda piece: piece[:, :width])) as columns:
                found = list(_pairs_of(name, columns)) if len(columns.names) > 1 and columns.height else []
        except ReadError as error:
            notes.append(skipped(name, error))
            continue
        pairs += found
        pairless += not found
        if found and name not in families:
            headers[name] = raw.head.columns
    if not pairs:
        raise NotFoundError(" ".join(["No table in the lake has two columns with rows in common.", *notes[:1]]))
    if pairless:
        notes.append(f"Left out {counted(pairless, 'table')} without two columns that share two rows.")
    if families and headers:
        notes.append(f"The file of families lacks {counted(len(headers), 'table')}, so headers decided theirs.")
    families = {**families, **families_of(headers)}
    return [replace(pair, family=families[pair.file]) for pair in pairs], notes
