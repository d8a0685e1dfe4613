"""Know a `Lake` among what a caller gives, since this part may not import it and a small call need not."""

from typing import TYPE_CHECKING, Protocol, TypeGuard

if TYPE_CHECKING:
    from tablekin.discovery.keeping import Keeper
    from tablekin.reading.sources import Source


class OpenLake(Protocol):
    _keeper: "Keeper"

    def _sources(self) -> "list[Source]": ...


def is_open_lake(given: object) -> TypeGuard[OpenLake]:
    return hasattr(type(given), "_sources")
