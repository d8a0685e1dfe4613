"""Know a `Lake` among what a caller gives, since this part may not import it and a small call need not."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tablekin.discovery.keeping import Keeper


def keeper_of(given: object) -> "Keeper | None":
    """None for anything but a `Lake`. Only its own attributes count, since pandas offers columns as attributes."""
    return getattr(given, "__dict__", {}).get("_keeper")
