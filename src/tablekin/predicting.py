"""The call that predicts correlations from names: wiring only."""

from typing import Any

from tablekin.correlation.prediction.ranking import Prediction, pairs_of, predictions, unmeasurable
from tablekin.correlation.prediction.schemas import PREDICTED_METHODS, Schema
from tablekin.correlation.prediction.sources import schemas_of
from tablekin.correlation.rows import Method
from tablekin.correlation.wording import some
from tablekin.errors import NotFoundError, UsageError, require_column_name, require_one_of, require_share
from tablekin.learning.predictors import load_predictor
from tablekin.reading.places import Location
from tablekin.reading.settings import checked_options
from tablekin.relations.wording import counted, quoted
from tablekin.views.predictions import of_predictions
from tablekin.views.results import Results

MOST_PAIRS = 5_000_000


def predict(
    names: Any,
    method: str = "pearson",
    *,
    threshold: float = 0.0,
    column: str | None = None,
    model: Location | None = None,
    dialect: str | None = None,
    encoding: str | None = None,
) -> Results[Prediction]:
    """The pairs of columns that their names say may be strongly correlated, the likeliest first. Nothing is measured.

    `names` is a list of names, a mapping of names to types, a frame, a file, CREATE TABLE statements in the SQL
    `dialect`, or a lake, folder or database. `method` is `pearson`, `spearman` or `theil`. A pair is kept if its
    probability reaches `threshold` and, with `column`, it holds that column. `model` is a folder from
    `tablekin train correlations`.
    """
    chosen = require_one_of("method", method, PREDICTED_METHODS)
    threshold = require_share("threshold", threshold)
    predictor = load_predictor(model)
    schemas, notes = schemas_of(names, dialect=dialect, options=checked_options({"encoding": encoding}))
    schemas = _holding(schemas, column)
    _require_few_pairs(schemas, chosen, column)
    planned = [(schema, pairs) for schema in schemas if len(pairs := pairs_of(schema, chosen, column))]
    rows = [row for schema, pairs in planned for row in predictions(predictor, schema, pairs, chosen, threshold)]
    if len(planned) > 1:
        rows.sort(key=lambda row: -row.probability)
    if wordy := dict.fromkeys(name for schema in schemas for name in unmeasurable(schema, chosen)):
        notes.append(f"Left out {some([*map(quoted, wordy)])}: {chosen} needs numbers, and theil does not.")
    if unlikely := sum(len(pairs) for _, pairs in planned) - len(rows):
        notes.append(f"Left out {counted(unlikely, 'pair')} below the threshold.")
    return Results(rows, Prediction, of_predictions, notes)


def _holding(schemas: list[Schema], column: str | None) -> list[Schema]:
    if column is None:
        return schemas
    require_column_name(column)
    if holding := [schema for schema in schemas if column in schema.names]:
        return holding
    raise NotFoundError.among(f"There is no column {column!r}.", column, (n for s in schemas for n in s.names))


def _require_few_pairs(schemas: list[Schema], method: Method, column: str | None) -> None:
    widths = [len(schema.names) - len(unmeasurable(schema, method)) for schema in schemas]
    count = sum(width * (width - 1) for width in widths) // (1 if method is Method.THEIL else 2)
    if column is None and count > MOST_PAIRS:
        raise UsageError(
            f"That is {count:,} pairs, and predict takes {MOST_PAIRS:,} at most. Choose one column, or fewer tables."
        )
