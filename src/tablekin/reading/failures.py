"""Turn whatever a parser raises into a reason that a person can act on."""

import errno
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

import polars as pl

from tablekin.errors import ReadError, TablekinError, UnavailableError
from tablekin.reading import limits

S3_KEYS = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")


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


@contextmanager
def from_store(storage: Mapping[str, str]) -> Iterator[None]:
    """A store's answer may quote the request with its keys, so only its code is passed on."""
    try:
        yield
    except TablekinError:
        raise
    except Exception as error:  # deltalake raises the base class itself
        reason = str(error)
        for secret in filter(None, map(storage.get, S3_KEYS)):
            reason = reason.replace(secret, "***")
        code = re.search(r"<Code>(\w+)</Code>", reason)
        raise UnavailableError(f"the store answered {code[1]}" if code else first_line(Exception(reason))) from None


def extra(module: str, name: str) -> ModuleType:
    """Import a module that only an extra installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UnavailableError(f"it needs the {name} extra; install it with: pip install 'tablekin[{name}]'") from error
