"""The judge of relations, as the options of public calls make it, and its answer for one pair of columns."""

import os
from pathlib import Path
from typing import Any

from tablekin.discovery.browsing.columns import compare
from tablekin.discovery.holdings import Holdings
from tablekin.errors import NotFoundError
from tablekin.reading.places import Location
from tablekin.relations.columns import Column
from tablekin.relations.context import compare_tables
from tablekin.relations.corrections import Corrections
from tablekin.relations.judge import Classifier, Judge
from tablekin.views.results import ColumnExplanation


def load_model(folder: Location | None) -> Classifier | None:
    if folder is None:
        return None
    from tablekin.learning.classifier import RelationClassifier

    return RelationClassifier.load(Path(folder).expanduser())


def make_judge(rules: str, model: Location | None = None, corrections: Location | None = None) -> Judge:
    if corrections is None:
        return Judge(rules, model=load_model(model))
    path = Path(corrections).expanduser()
    if not path.exists():
        raise NotFoundError(f"There is no corrections file {os.fspath(corrections)!r}.")
    return Judge(rules, Corrections.load(path).by_path(path.parent), load_model(model))


def columns_of(holdings: Holdings, left: tuple[Any, str], right: tuple[Any, str]) -> tuple[Column, Column]:
    """Columns of one table get one profile of it, which is how the inference knows them to be neighbours."""
    (first, left_name), (second, right_name), number = left, right, holdings.number(left[0])
    are_paths = isinstance(first, str | os.PathLike) and isinstance(second, str | os.PathLike)
    is_one = first is second or (are_paths and Path(first) == Path(second))
    is_one = is_one or (number is not None and number == holdings.number(second))
    table = holdings.profile(first)[0]
    return table.column(left_name), (table if is_one else holdings.profile(second)[0]).column(right_name)


def explain(judge: Judge, left: Column, right: Column, notes: tuple[str, ...]) -> ColumnExplanation:
    found, evidence = judge.weigh(left, right, compare_tables(left.table, right.table))
    first, second = (f"{column.table.name}: {column.name}".removeprefix(": ") for column in (left, right))
    return ColumnExplanation(
        *(first, second, found.relation, found.steps, found.confidence, tuple(evidence), notes),
        values=compare(left, right),
        is_corrected=judge.corrected(left, right) is not None,
    )
