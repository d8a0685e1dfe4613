"""What an address can ask. The fields are its query parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field

from tablekin.relations.algebra import Relation

Row = TypeVar("Row")
LONGEST_NAME = 4000
TableName = Annotated[str, Field(max_length=LONGEST_NAME, description="The name of a table of the lake.")]
ColumnName = Annotated[str, Field(max_length=LONGEST_NAME, description="The name of a column.")]
Count = Annotated[int, Field(ge=1, le=200, description="How many answers to give.")]


@dataclass(frozen=True)
class Paging:
    """This is page `page` of `pages`, in a list of `total` items."""

    page: int
    pages: int
    total: int


class Question(BaseModel):
    pass


class Paged(Question):
    page: int = Field(1, ge=1)
    size: int = Field(50, ge=1, le=1000, description="Items on a page.")

    def of(self, rows: Sequence[Row]) -> tuple[tuple[Row, ...], Paging]:
        """A page past the end is the last, since a shared address may outlive some of its list."""
        pages = max(-(-len(rows) // self.size), 1)
        start = (min(self.page, pages) - 1) * self.size
        return tuple(rows[start : start + self.size]), Paging(min(self.page, pages), pages, len(rows))


class Listing(Paged):
    size: int = Field(20, ge=1, le=1000, description="Items on a page.")
    sort: Literal["name", "rows", "columns"] = "name"


class Charting(Paged):
    joins: bool | None = Field(None, description="Whether to seek keys; by default, among up to 10,000 tables.")


class Looking(Question):
    q: str = Field("", max_length=200, description="Words of a table's name, a column's name or a value.")
    k: Count = 50


class OfTable(Question):
    table: TableName


class PartOfTable(OfTable, Paged):
    pass


class Ranked(OfTable):
    k: Count = 8


class RankedByColumn(Ranked):
    column: ColumnName = ""


class OfPair(OfTable):
    left: ColumnName
    right: ColumnName


class Targeted(Question):
    """The target is one of `table`, `upload` and `columns`."""

    table: TableName = ""
    upload: str = Field("", max_length=64, description="The id that POST /uploads.json gave.")
    columns: str = Field("", max_length=20_000, description="Column names, separated by commas, tabs or lines.")

    @property
    def target(self) -> dict[str, str]:
        return {name: value for name in Targeted.model_fields if (value := getattr(self, name))}


class Searching(Targeted):
    k: Count = 10
    relation: list[Relation] = Field([], description="Keep only the matches with these relations.")


class Explaining(Targeted):
    column: ColumnName
    other_table: TableName
    other_column: str = Field("", max_length=LONGEST_NAME, description="By default, the one with the closest name.")


class Correcting(Explaining):
    other_column: ColumnName
    relation: Relation


class Assembling(Targeted):
    source: list[TableName] = Field([], description="Use only these tables, the most trusted first.")
    pick: list[str] = Field([], description='Fill a column from one alone: ["COLUMN", "TABLE", "ITS COLUMN"].')
    rows: Literal["auto", "add", "keep"] = Field("auto", description="Whether to add rows to the target's own.")
