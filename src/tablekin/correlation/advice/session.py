"""Queries that end by a deadline and hold their locks no longer than they run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tablekin.errors import UnavailableError
from tablekin.reading.failures import extra, first_line

LONGEST_LOCK_WAIT, LONGEST_STATEMENT = 1.0, 86_400.0
# Compiling a wide query cannot be interrupted, and rows hidden by a policy would bend a sample unseen.
_SETTINGS = """
    set local statement_timeout = {statement}; set local lock_timeout = {lock};
    set local search_path = pg_catalog; set local jit = off; set local row_security = off
"""


class OutOfTimeError(UnavailableError):
    """A query was cancelled at its deadline."""


class RefusedError(UnavailableError):
    """The server refused a query, and will take others."""


@contextmanager
def cursor_until(connection: Any, deadline: float) -> Iterator[Any]:
    """A cursor for one statement. The `deadline` is a time of `time.monotonic`."""
    psycopg, seconds = extra("psycopg", "postgres"), min(deadline - time.monotonic(), LONGEST_STATEMENT)
    if seconds <= 0:
        raise OutOfTimeError("the time ran out")
    statement, lock = (max(round(1000 * limit), 1) for limit in (seconds, min(seconds / 4, LONGEST_LOCK_WAIT)))
    try:
        with connection.transaction(force_rollback=True), connection.cursor() as cursor:
            cursor.execute(_SETTINGS.format(statement=statement, lock=lock))
            yield cursor
    except psycopg.errors.QueryCanceled:
        raise OutOfTimeError("the time ran out") from None
    except psycopg.errors.LockNotAvailable:
        raise RefusedError("another session has locked it") from None
    except psycopg.Error as error:
        if connection.broken:
            raise
        raise RefusedError(first_line(error)) from None
