"""The base of the enums that users see in results."""

from enum import StrEnum


class PlainEnum(StrEnum):
    """It is shown as the text that it equals, also within a row or a list."""

    def __repr__(self) -> str:
        return repr(self.value)
