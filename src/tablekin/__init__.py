"""Find out how the columns in your data lake are related, and why."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tablekin.errors import NotFoundError, ReadError, StoreError, TablekinError, UsageError

if TYPE_CHECKING:
    from tablekin.advising import advise
    from tablekin.api import match, read, relate
    from tablekin.correlating import correlate
    from tablekin.correlation.across.rows import JoinedCorrelation
    from tablekin.correlation.advice.rows import Advice
    from tablekin.correlation.prediction.ranking import Prediction
    from tablekin.correlation.rows import Correlation
    from tablekin.discovery.assembly.plan import Plan, Step
    from tablekin.discovery.assembly.rows import AssembledColumn, Conflict, Origin, StepReport
    from tablekin.discovery.browsing.rows import ColumnSummary, Finding, LakeTable, Place, Skipped, Stack
    from tablekin.discovery.joins.rows import Cardinality, Join, JoinPath, Reference
    from tablekin.discovery.rows import Hit, Match
    from tablekin.index.domains import ColumnRef, Domain
    from tablekin.index.report import IndexedTable
    from tablekin.lake import Lake
    from tablekin.learning.measuring import MeasuredPair
    from tablekin.learning.scores import Score
    from tablekin.learning.study.figures import Figure
    from tablekin.predicting import predict
    from tablekin.reading.table import Kind, Table
    from tablekin.relations.algebra import Relation
    from tablekin.training import (
        evaluate_correlations,
        evaluate_relations,
        label_correlations,
        train_correlations,
        train_relations,
    )
    from tablekin.views.assembly import Assembly
    from tablekin.views.correlations import Correlations
    from tablekin.views.joins import KeyGraph
    from tablekin.views.overviews import Description, Overview
    from tablekin.views.results import Explanation, Results

__version__ = "0.3.0"
__all__ = [
    "Advice",
    "AssembledColumn",
    "Assembly",
    "Cardinality",
    "ColumnRef",
    "ColumnSummary",
    "Conflict",
    "Correlation",
    "Correlations",
    "Description",
    "Domain",
    "Explanation",
    "Figure",
    "Finding",
    "Hit",
    "IndexedTable",
    "Join",
    "JoinPath",
    "JoinedCorrelation",
    "KeyGraph",
    "Kind",
    "Lake",
    "LakeTable",
    "Match",
    "MeasuredPair",
    "NotFoundError",
    "Origin",
    "Overview",
    "Place",
    "Plan",
    "Prediction",
    "ReadError",
    "Reference",
    "Relation",
    "Results",
    "Score",
    "Skipped",
    "Stack",
    "Step",
    "StepReport",
    "StoreError",
    "Table",
    "TablekinError",
    "UsageError",
    "advise",
    "correlate",
    "evaluate_correlations",
    "evaluate_relations",
    "label_correlations",
    "match",
    "predict",
    "read",
    "relate",
    "train_correlations",
    "train_relations",
]

# Imported on first use, so that `tablekin --help` does not wait for polars and numpy.
_HOMES = {
    "advising": ("advise",),
    "api": ("match", "read", "relate"),
    "correlating": ("correlate",),
    "correlation.across.rows": ("JoinedCorrelation",),
    "correlation.advice.rows": ("Advice",),
    "correlation.prediction.ranking": ("Prediction",),
    "correlation.rows": ("Correlation",),
    "discovery.assembly.plan": ("Plan", "Step"),
    "discovery.assembly.rows": ("AssembledColumn", "Conflict", "Origin", "StepReport"),
    "discovery.joins.rows": ("Cardinality", "Join", "JoinPath", "Reference"),
    "discovery.rows": ("Hit", "Match"),
    "index.domains": ("ColumnRef", "Domain"),
    "index.report": ("IndexedTable",),
    "lake": ("Lake",),
    "learning.measuring": ("MeasuredPair",),
    "learning.scores": ("Score",),
    "learning.study.figures": ("Figure",),
    "predicting": ("predict",),
    "reading.table": ("Kind", "Table"),
    "relations.algebra": ("Relation",),
    "discovery.browsing.rows": ("ColumnSummary", "Finding", "LakeTable", "Place", "Skipped", "Stack"),
    "views.overviews": ("Description", "Overview"),
    "training": (
        "evaluate_correlations",
        "evaluate_relations",
        "label_correlations",
        "train_correlations",
        "train_relations",
    ),
    "views.assembly": ("Assembly",),
    "views.correlations": ("Correlations",),
    "views.joins": ("KeyGraph",),
    "views.results": ("Explanation", "Results"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tablekin.{module}"), name)
    raise AttributeError(f"module 'tablekin' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
