"""Small pieces of the notes on correlations."""

from collections.abc import Sequence

from tablekin.relations.wording import listed

NAMED_COLUMNS = 6


def some(names: Sequence[str]) -> str:
    if len(names) > NAMED_COLUMNS + 1:
        names = [*names[:NAMED_COLUMNS], f"{len(names) - NAMED_COLUMNS:,} more"]
    return listed(names)


def determination(cause: str, effects: Sequence[str]) -> str:
    return f"{cause} determines {some(effects)}"


def skipped(table: str, reason: object) -> str:
    return f"Skipped {table}: {str(reason).rstrip('.')}."
