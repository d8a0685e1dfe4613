"""The errors that tablekin raises on purpose."""

import difflib
import re
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import TypeVar

Choice = TypeVar("Choice", bound=str)

_SECRETS = re.compile(
    r"(?<=:/)(/?[^\s:/]*:)\S+(?=@)|((?:password|secret|token|signature|credential)\w*=)[^\s&]+", re.IGNORECASE
)


def without_secrets(message: str) -> str:
    return _SECRETS.sub(r"\1\2***", message)


class TablekinError(Exception):
    """Base of every error caused by the input rather than by a bug. A quoted address loses its password."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


class ReadError(TablekinError):
    """A source could not be read as a table."""


class UnavailableError(ReadError):
    """A source could not be reached. Its content is not at fault, so another try may succeed."""


class StoreError(TablekinError):
    """The index could not be opened or written."""


class UsageError(TablekinError, ValueError):
    """An argument is not one that the call accepts."""


class NotFoundError(TablekinError, LookupError):
    """A table or column does not exist."""

    @classmethod
    def among(cls, message: str, wanted: str, known: Iterable[str]) -> "NotFoundError":
        """Add the closest of the known names to the message, or the first few when none is close."""
        names = {name.casefold(): name for name in known}
        wanted = wanted.casefold()
        containing = sorted((name for name in names if wanted in name), key=len)
        close = list(dict.fromkeys(difflib.get_close_matches(wanted, names, cutoff=0.7) + containing))[:3]
        if close:
            return cls(f"{message} Did you mean {' or '.join(repr(names[name]) for name in close)}?")
        if not names:
            return cls(message)
        first = ", ".join(map(repr, list(names.values())[:8]))
        return cls(f"{message} Choose from {first}{', ...' if len(names) > 8 else '.'}")


def require_positive(name: str, value: int) -> None:
    if not isinstance(value, Integral) or value < 1:
        raise UsageError(f"{name} must be a whole number of 1 or more, not {value!r}.")


def require_share(name: str, value: float) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise UsageError(f"{name} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def require_one_of(name: str, value: object, choices: Sequence[Choice]) -> Choice:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return choices[choices.index(value)]


def require_column_name(column: object) -> None:
    if not isinstance(column, str | None):
        raise UsageError(f"column must be a column's name, not {column!r}.")
