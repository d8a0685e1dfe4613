"""Write a file whole or not at all, and never over another unasked."""

import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from tablekin.errors import UsageError


def vacant(path: str | os.PathLike[str], overwrite: bool) -> Path:
    """The path, if a file may be written there."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"Give the path of a file to write, not {path!r}.")
    name, located = os.fspath(path), Path(path).expanduser()
    if os.path.isdir(located):  # noqa: PTH112 - Path.is_dir raises on an overlong name
        raise UsageError(f"Cannot write {name!r}: it is a folder.")
    if not os.path.isdir(located.parent):  # noqa: PTH112
        raise UsageError(f"Cannot write {name!r}: there is no folder {str(located.parent)!r}.")
    if os.path.lexists(located) and not overwrite:
        raise UsageError(f"{name!r} exists already. Choose another name, or pass --overwrite or overwrite=True.")
    return located


def save(path: str | os.PathLike[str], overwrite: bool, write: Callable[[Path], object]) -> Path:
    located = vacant(path, overwrite)
    draft = located.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        write(draft)
        if vacant(path, overwrite).exists():
            shutil.copymode(located, draft)
        draft.replace(located)
    except OSError as error:
        raise UsageError(f"Cannot write {os.fspath(path)!r}: {error.strerror or error}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()
    return located
