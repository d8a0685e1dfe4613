"""The call that advises on PostgreSQL's statistics: wiring only."""

import os
import time
from collections.abc import Iterable

from tablekin.correlation.advice.catalogue import read_catalogue
from tablekin.correlation.advice.proposals import proposals
from tablekin.correlation.advice.survey import Case, cases_of, survey
from tablekin.correlation.budget.clock import require_seconds
from tablekin.errors import UnavailableError, UsageError, require_positive
from tablekin.learning.predictors import load_predictor
from tablekin.reading.postgres import Database, is_database
from tablekin.views.advice import Advised

# Nothing can be said without the catalogue, so it gets this long even on a smaller budget.
CATALOGUE_SECONDS = 5.0


def advise(
    address: str,
    *,
    budget: float = 30.0,
    tables: str | Iterable[str] | None = None,
    model: str | os.PathLike[str] | None = None,
    per_table: int = 10,
) -> Advised:
    """The CREATE STATISTICS statements worth having in a PostgreSQL database, the greatest gain first.

    It samples the `tables`, or else all, for at most `budget` seconds, and changes nothing. The columns' names order
    the work, by the shipped predictor or by the trained `model` in a folder. Ctrl-C returns what is known.
    """
    started = time.monotonic()
    if not is_database(address):
        raise UsageError("Advice is for PostgreSQL: give an address such as postgresql://USER@HOST:PORT/NAME.")
    deadline = started + require_seconds(budget)
    require_positive("per_table", per_table)
    database, named = Database.with_table(address)
    wanted, predictor = _wanted(tables, named), load_predictor(model)
    cases: list[Case] = []
    stopped = []
    try:
        with database.connected() as connection:
            connection.commit()
            catalogue = read_catalogue(connection, wanted, max(deadline, time.monotonic() + CATALOGUE_SECONDS))
            cases = cases_of(catalogue)
            survey(connection, cases, predictor, catalogue.target, deadline)
    except UnavailableError as error:
        raise UnavailableError(f"Cannot read {database.label}: {error}.") from None
    except KeyboardInterrupt:
        if not cases:
            raise
        stopped = ["Interrupted; this is what was known by then."]
    advice, notes = proposals(cases, set(catalogue.taken), per_table)
    return Advised(advice, [*stopped, *notes])


def _wanted(tables: str | Iterable[str] | None, named: str | None) -> list[str] | None:
    if tables is None:
        return None if named is None else [named]
    names = list(tables) if isinstance(tables, Iterable) and not isinstance(tables, str) else [tables]
    if not names or not all(isinstance(name, str) for name in names):
        raise UsageError(f"tables must be one or more names, or None for all, not {tables!r}.")
    return names if named is None else [named, *names]
