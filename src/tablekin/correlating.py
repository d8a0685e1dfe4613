"""The call that finds correlated columns: wiring only."""

import math
import os
import time
from collections.abc import Collection
from functools import cache, partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

from tablekin.correlation.budget.clock import Clock, require_seconds
from tablekin.correlation.given import keeper_of
from tablekin.correlation.lakes import of_lake, of_table
from tablekin.correlation.opening import open_table
from tablekin.correlation.rows import Method
from tablekin.errors import NotFoundError, UsageError, require_column_name, require_one_of, require_share
from tablekin.index.cluster import Cluster, runner_for
from tablekin.reading import places
from tablekin.reading.inputs import lake_sources, open_input, reading_from
from tablekin.reading.settings import checked_options
from tablekin.reading.sources import Source
from tablekin.reading.table import Options
from tablekin.relations.wording import counted
from tablekin.views.correlations import Correlations
from tablekin.views.progress import progress_bar

if TYPE_CHECKING:
    from tablekin.correlation.budget.tables import Job
    from tablekin.correlation.prediction.schemas import Predictor


def correlate(
    data: Any,
    method: str = "auto",
    threshold: float = 0.5,
    column: str | None = None,
    budget: float | None = None,
    *,
    max_pairs: int | None = None,
    model: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    cluster: "Cluster | None" = None,
) -> Correlations:
    """The pairs of columns that move together, the strongest first.

    `data` is a file, a polars, pandas or Arrow frame, or a lake or folder, whose tables are each measured alone.
    `method` is `pearson`, `spearman`, `theil`, `eta` or `auto`, which picks by the columns' kinds. A pair is kept
    if its strength reaches `threshold` and it stands out from chance; `threshold=0` keeps every pair.
    With `column`, only the pairs that hold that column are measured.

    `budget` limits the call to that many seconds, and `max_pairs` to that many pairs. The likeliest pairs go first,
    as judged from their names by the shipped predictor or by `model`, and each row's `status` says how far it got.
    With either limit, Ctrl-C returns what is known.

    A lake's tables are shared among the cores, or among the workers of `cluster`, which is a Dask scheduler's address
    or a `distributed.Client`, by default that of the `Lake`. Work under a limit stays on this machine.
    """
    started = time.monotonic()
    chosen = require_one_of("method", method, list(Method))
    require_column_name(column)
    _check_limits(budget, max_pairs, model, cluster)
    runner = keeper.runner if cluster is None and (keeper := keeper_of(data)) else runner_for(cluster)
    threshold = require_share("threshold", threshold)
    options = checked_options({"encoding": encoding})
    if budget is not None or max_pairs is not None:
        from tablekin.correlation.budget.tables import Job

        clock = Clock(math.inf if budget is None else float(budget), started)
        pairs = math.inf if max_pairs is None else int(max_pairs)
        return _within(
            Job(chosen, threshold, column, clock, pairs, cache(partial(_predictor, model))), data, options, model
        )
    if (sources := _sources_of(data, options)) is not None:
        with progress_bar("Correlating") as progress:
            lake = of_lake(sources, chosen, threshold, column, runner, progress)
        _check_lake(lake.notes, lake.seen, lake.lacking, column)
        return Correlations(lake.tables, chosen, threshold, lake.notes, of_lake=True)
    if cluster is not None:
        raise UsageError("A cluster shares out the tables of a lake, but this is one table. Leave out the cluster.")
    found = of_table(
        open_table(open_input(data, options=options) if _is_location(data) else data), chosen, threshold, column
    )
    return Correlations([found], chosen, threshold, found.notes, of_lake=False)


def _check_limits(budget: object, max_pairs: object, model: object, cluster: object) -> None:
    if budget is not None:
        require_seconds(budget)
    if max_pairs is not None and (
        isinstance(max_pairs, bool) or not isinstance(max_pairs, Integral) or int(max_pairs) < 1
    ):
        raise UsageError(f"max_pairs must be a whole number above 0, not {max_pairs!r}.")
    if model is not None and budget is None and max_pairs is None:
        raise UsageError("A model only orders the work under a limit. Give a budget or max_pairs as well.")
    if cluster is not None and (budget is not None or max_pairs is not None):
        raise UsageError("Work under a budget or max_pairs stays on this machine. Leave out the limit or the cluster.")


def _predictor(model: str | os.PathLike[str] | None) -> "Predictor":
    from tablekin.learning.predictors import load_predictor

    return load_predictor(model)


def _within(job: "Job", data: Any, options: Options, model: object) -> Correlations:
    from tablekin.correlation.budget.schedule import Schedule

    schedule = Schedule(job)

    def work() -> None:
        if model is not None:
            job.predictor()  # a wrong folder is an error even where the names turn out not to be needed
        if (sources := _sources_of(data, options)) is not None:
            schedule.run_on_lake(sources)
        elif _is_location(data):
            source, part = places.source_at(data, None)
            with reading_from(data, source):
                schedule.run_on_source(source.overridden(options), part)
        else:
            schedule.run_on_frame(data)

    with progress_bar("Correlating") as advance:
        job.clock.run(work, advance)
    tables, shortfall = schedule.outcome()
    notes = [note for _, note in sorted(schedule.skipped, key=lambda each: each[0])]
    if schedule.is_lake:
        _check_lake(notes, None if shortfall else schedule.names_seen, schedule.lacking, job.column)
    else:
        notes += [note for found in tables for note in found.notes]
    notes = [shortfall, *notes] if shortfall else notes
    return Correlations(tables, job.method, job.threshold, notes, of_lake=schedule.is_lake, complete=not shortfall)


def _is_location(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def _sources_of(data: Any, options: Options) -> list[Source] | None:
    """The sources of a lake, or None for one table."""
    if keeper := keeper_of(data):
        return lake_sources(keeper.place, keeper.options | options)
    if _is_location(data) and places.is_lake(data):
        return lake_sources(places.place_at(data), options)
    return None


def _check_lake(notes: list[str], seen: Collection[str] | None, lacking: int, column: str | None) -> None:
    """`seen` has the names of all columns, or is None if some tables were not reached. A note may be added."""
    if seen is not None and not seen and not notes:
        raise NotFoundError("There are no tables in the lake.")
    if seen is not None and column is not None and column not in seen:
        raise NotFoundError.among(f"No table has a column {column!r}.", column, seen)
    if lacking:
        notes.append(f"Skipped {counted(lacking, 'table')} with no column {column!r}.")
