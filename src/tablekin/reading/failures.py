"""Turn whatever a parser raises into a reason that a person can act on."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

import polars as pl

from tablekin.errors import ReadError, TablekinError, UnavailableError
from tablekin.reading import limits


def first_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300].rstrip(".")


@contextmanager
def explained() -> Iterator[None]:
    """The message of the `ReadError` is the bare reason."""
    try:
        yield
    except TablekinError:
        raise
    except RecursionError as error:
        raise ReadError(f"it is past the limit of {limits.NESTING} levels of nesting") from error
    except MemoryError as error:
        raise UnavailableError("there was not enough memory to read it") from error
    # The parsers of a dozen formats share no base class, and some panic on damaged input.
    except (Exception, pl.exceptions.PanicException) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise UnavailableError((error.strerror or first_line(error)).lower()) from error
        raise ReadError(f"it is damaged ({first_line(error)})") from error


def extra(module: str, name: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UnavailableError(f"it needs the {name} extra; install it with: pip install 'tablekin[{name}]'") from error
