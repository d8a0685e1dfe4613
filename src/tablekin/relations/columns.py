"""One table and one column of a set of profiles, with what the inference asks of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tablekin.errors import NotFoundError
from tablekin.index import hashing
from tablekin.index.profiles import KINDS, SAMPLE_SEPARATOR, Profiles
from tablekin.index.profiling import profile
from tablekin.index.ragged import Array
from tablekin.language import glossary, phrases, vectors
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
    def subject(self) -> Mapping[str, str]:
        """What a row stands for: the things named by the first column that tells rows apart, or by the title."""
        for column in self.columns[:3]:
            is_label = column.kind in (Kind.TEXT, Kind.CODE) or {"identifier", "code"} & phrases.parse(column.name).keys
            if not self.rows or (is_label and column.distinct >= SUBJECT_UNIQUENESS * self.rows):
                return phrases.things(column.name) or phrases.things(self.title)
        return phrases.things(self.title)

    @cached_property
    def about(self) -> frozenset[str]:
        """The words that a column of this table need not repeat."""
        return frozenset({*self.subject, *phrases.things(self.title)})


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
    def density(self) -> float:
        """The share of the whole numbers in its range that it holds: how likely it is to hold one by chance."""
        if not self._columns.is_whole[self.position] or not self.present:
            return 0.0
        return float(self.distinct / (self.quantiles[-1] - self.quantiles[0] + 1))

    @property
    def is_counter(self) -> bool:
        """Whether it holds a run of whole numbers, as row numbers, ranks and years do."""
        return self.density >= COUNTER_DENSITY

    @cached_property
    def is_commonplace(self) -> bool:
        """Whether unrelated tables often have just such a column: a bare year, rank, row number or flag."""
        keys = phrases.parse(self.name).keys
        is_plain = self.is_counter or bool(keys and self.density) or self.kind in (Kind.BOOLEAN, Kind.EMPTY)
        return is_plain and keys <= glossary.COMMONPLACE


def profile_input(given: Any) -> tuple[ProfiledTable, tuple[str, ...]]:
    """Profile a table that is in no index. Also gives the notes on how it was read."""
    raw = open_input(given)
    profiles, (styles,) = profile([raw])
    notes = raw.notes + notes_on(raw.head.columns, styles)
    return ProfiledTable(profiles), tuple(f"{raw.name}: {note}" if raw.name else note for note in notes)
