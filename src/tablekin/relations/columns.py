"""One table and one column of a set of profiles, with what the inference asks of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tablekin.errors import NotFoundError
from tablekin.index import hashing
from tablekin.index.profiles import KINDS, SAMPLE_SEPARATOR, Profiles
from tablekin.index.ragged import Array
from tablekin.language import glossary, phrases, vectors
from tablekin.index.profiling import profile
from tablekin.reading.inputs import open_input
from tablekin.reading.kinds import notes_on
from tablekin.reading.table import Kind

SUBJECT_UNIQUENESS = 0.8
COUNTER_DENSITY = 0.5


def _unit(quantised: Array) -> Array:
    return vectors.unit(quantised.astype(np.float32))


class ProfiledTable:
    """A table's profile. `profiles` holds this table alone."""

    def __init__(self, profiles: Profiles) -> None:
        self.profiles = profiles
        self.name = profiles.tables.names.text(0)
        self.rows = int(profiles.tables.rows[0])
        self.headers = profiles.columns.names.texts()
        self.columns = [Column(self, position, name) for position, name in enumerate(self.headers)]

    def column(self, name: str) -> "Column":
        """The column of that name; letter case matters only where it tells two apart."""
        for spell in (str, lambda text: text.strip().casefold()):
            found = [column for column in self.columns if spell(column.name) == spell(name)]
            if len(found) == 1:
                return found[0]
        raise NotFoundError.among(f"{self.name!r} has no column {name!r}.", name, self.headers)

    @cached_property
    def title(self) -> str:
        return phrases.title_of(self.name)

    @cached_property
    def vector(self) -> Array:
        return _unit(self.profiles.tables.vectors[0])

    @cached_property
    def schema(self) -> frozenset[tuple[str, ...]]:
        return frozenset(filter(None, map(phrases.meaningful_words, self.headers)))

    @cached_property
    def telling_values(self) -> Array:
        values = self.profiles.columns.values.items
        return np.unique(values[hashing.is_telling(values)])

    @cached_property
    def subject(self) -> frozenset[str]:
        """What a row stands for: the nouns naming the first column that tells rows apart, or the title's."""
        for column in self.columns[:3]:
            terms = phrases.parse(column.name).terms
            labels = column.kind in (Kind.TEXT, Kind.CODE) or any(term.key == "identifier" for term in terms)
            unique = column.distinct >= SUBJECT_UNIQUENESS * self.rows
            if (labels and unique) or not self.rows:
                return phrases.nouns(column.name) - glossary.DEPENDENT or self._title_nouns
        return self._title_nouns

    @cached_property
    def _title_nouns(self) -> frozenset[str]:
        return phrases.nouns(self.title) - glossary.DEPENDENT

    @cached_property
    def about(self) -> frozenset[str]:
        """The words that a column of this table need not repeat."""
        return self.subject | self._title_nouns


@dataclass(eq=False)
class Column:
    table: ProfiledTable
    position: int
    name: str

    def __post_init__(self) -> None:
        self._columns = self.table.profiles.columns
        self.kind = KINDS[self._columns.kinds[self.position]]
        self.distinct = int(self._columns.distinct[self.position])

    @property
    def words(self) -> tuple[str, ...]:
        return phrases.meaningful_words(self.name)

    @property
    def present(self) -> int:
        return int(self._columns.present[self.position])

    @property
    def values(self) -> Array:
        return self._columns.values[self.position]

    @property
    def quantiles(self) -> Array:
        return np.asarray(self._columns.quantiles[self.position])

    @cached_property
    def shapes(self) -> Array:
        return _unit(self._columns.shapes[self.position])

    @cached_property
    def value_vector(self) -> Array:
        return _unit(self._columns.value_vectors[self.position])

    @cached_property
    def samples(self) -> dict[int, str]:
        """Some values as they are written, by hash, the commonest first."""
        texts = self._columns.samples.text(self.position).split(SAMPLE_SEPARATOR)
        return dict(zip(self._columns.sample_hashes[self.position].tolist(), texts, strict=False))

    @cached_property
    def is_counter(self) -> bool:
        """Whether it holds a run of whole numbers, as row numbers, ranks and years do."""
        if not self._columns.is_whole[self.position]:
            return False
        return bool(self.distinct >= COUNTER_DENSITY * (self.quantiles[-1] - self.quantiles[0] + 1))

    @cached_property
    def is_commonplace(self) -> bool:
        """Whether unrelated tables often have just such a column: a bare year, rank, row number or flag."""
        if self.kind not in (Kind.BOOLEAN, Kind.EMPTY) and not self.is_counter:
            return False
        terms = phrases.parse(self.name).terms
        return all(term.key in glossary.COMMONPLACE for term in terms)


def profile_input(given: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
    """Profile a table that is in no index. Also gives the notes on how it was read."""
    raw = open_input(given)
    profiles, (styles,) = profile([raw])
    notes = raw.notes + notes_on(raw.head.columns, styles)
    return ProfiledTable(profiles), tuple(f"{raw.name}: {note}" if raw.name else note for note in notes)
