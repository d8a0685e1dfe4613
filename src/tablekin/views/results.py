"""The results that public calls return."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_type_hints, overload

import polars as pl

from tablekin.relations.algebra import Relation
from tablekin.views import records, text
from tablekin.views.summary import Section, spelled

if TYPE_CHECKING:
    from tablekin.discovery.browsing.rows import Comparison
    from tablekin.views.pictures.markup import Content

Row = TypeVar("Row")


class Results(Sequence[Row], Generic[Row]):
    """A ranked sequence of frozen rows. `notes` says what was left out or guessed, and why."""

    def __init__(
        self,
        rows: Iterable[Row],
        row_type: type[Row],
        summarise: Callable[[Sequence[Row], bool], list[Section]],
        notes: Iterable[str] = (),
    ) -> None:
        self._rows, self._summarise = tuple(rows), summarise
        self.row_type, self.notes = row_type, tuple(notes)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, position: int) -> Row: ...
    @overload
    def __getitem__(self, position: slice) -> "Results[Row]": ...
    def __getitem__(self, position: int | slice) -> "Row | Results[Row]":
        if isinstance(position, slice):
            return Results(self._rows[position], self.row_type, self._summarise, self.notes)
        return self._rows[position]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Results | list | tuple) and self._rows == tuple(other)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [records.plain(row) for row in self._rows]

    def to_polars(self) -> pl.DataFrame:
        return pl.DataFrame(self.to_dicts(), schema=list(get_type_hints(self.row_type)), infer_schema_length=None)

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.to_dicts(), columns=list(get_type_hints(self.row_type)))

    def summary(self, full: bool = False) -> list[Section]:
        return self._summarise(self._rows, full)

    def _sections(self) -> list[Section]:
        return self.summary() + ([Section(remarks=self.notes)] if self.notes else [])

    def __repr__(self) -> str:
        return text.render(self._sections())

    def _shown(self) -> "Content":
        """What a notebook shows above the notes."""
        from tablekin.views import notebook

        return notebook.of_rows(self._rows, self.summary())

    def _repr_html_(self) -> str:
        from tablekin.views import html

        return html.render(self._shown(), self.notes)


@dataclass(frozen=True, slots=True, repr=False)
class Explanation:
    """How `left` relates to `right`, and the steps that led there.

    `score` is the chance that the relation is right; it is None where there were only names to go by.
    `evidence` lists what weighed most.
    """

    left: str
    right: str
    relation: Relation
    steps: tuple[str, ...]
    score: float | None = None
    evidence: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def to_dicts(self) -> list[dict[str, Any]]:
        return [records.plain(self)]

    def summary(self, full: bool = False) -> list[Section]:
        steps = tuple(f"{number}. {step}" for number, step in enumerate(self.steps, 1))
        weighed = (f"weighing most: {'; '.join(self.evidence)}",) if self.evidence else ()
        detail = "" if self.score is None else f"confidence {self.score:.2f}"
        return [Section(f"{self.left}  {spelled(self.relation)}  {self.right}", detail, remarks=steps + weighed)]

    def __repr__(self) -> str:
        return text.render(self.summary())

    def _repr_html_(self) -> str:
        from tablekin.views import html, notebook

        return html.render(notebook.of_explanation(self), self.notes)


@dataclass(frozen=True, slots=True, repr=False, kw_only=True)
class ColumnExplanation(Explanation):
    """One of two columns. Neither field that it adds is part of the plain data.

    `values` compares the columns for a picture, and `is_corrected` says that the corrections decided.
    """

    row_type = Explanation  # with an annotation, even ClassVar, it would be among the `__dataclass_fields__`
    values: "Comparison"
    is_corrected: bool

    def to_dicts(self) -> list[dict[str, Any]]:
        return Explanation(*(getattr(self, part.name) for part in fields(Explanation))).to_dicts()
