"""One table and one column of a set of profiles, with what the inference asks of them."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_
from typing import Any

import numpy as np

from tablekin.errors import NotFoundError
from tablekin.index import hashing
from tablekin.index.domains import ColumnRef, Domains
from tablekin.index.profiles import KINDS, SAMPLE_SEPARATOR, Profiles
from tablekin.index.profiling import profile, units
from tablekin.index.ragged import Array, Ragged
from tablekin.language import glossary, phrases
from tablekin.reading.inputs import open_input
from tablekin.reading.kinds import notes_on
from tablekin.reading.places import local_file
from tablekin.reading.table import NO_OPTIONS, Kind, Options

SUBJECT_UNIQUENESS = 0.8
COUNTER_DENSITY = 0.5


class ProfiledTable:
    """A table's profile. `profiles` holds this table alone."""

    def __init__(self, profiles: Profiles, domains: Domains | None = None, address: str | None = None) -> None:
        self.profiles, self.known_domains = profiles, domains
        self.name = profiles.tables.names.text(0)
        # What corrections know it by: its name in a lake, or the full path of a file outside.
        self.address = address or self.name
        self.rows = int(profiles.tables.rows[0])
        self.headers = profiles.columns.names.texts()
        self.columns = [Column(self, position, name) for position, name in enumerate(self.headers)]

    def column(self, name: str) -> "Column":
        """The column of that name; letter case matters only where it tells two apart."""
        for spell in (str, lambda text: text.strip().casefold()):
            found = [column for column in self.columns if spell(column.name) == spell(name)]
            if len(found) == 1:
                return found[0]
        table = repr(self.name) if self.name else "The table"
        raise NotFoundError.among(f"{table} has no column {name!r}.", name, self.headers)

    @cached_property
    def title(self) -> str:
        return phrases.title_of(self.name)

    @cached_property
    def path_words(self) -> frozenset[str]:
        """The words of its title, and its folder: the tables of one database or one release share them."""
        return frozenset({*phrases.meaningful_words(self.title), self.name.rpartition("/")[0]} - {""})

    @cached_property
    def vector(self) -> Array:
        return units(self.profiles.tables.vectors[0])

    @cached_property
    def shapes(self) -> Array:
        return units(self.profiles.columns.shapes)

    @cached_property
    def value_vectors(self) -> Array:
        return units(self.profiles.columns.value_vectors)

    @cached_property
    def schema(self) -> frozenset[tuple[str, ...]]:
        return frozenset(filter(None, map(phrases.meaningful_words, self.headers)))

    @cached_property
    def telling_values(self) -> Array:
        values = self.profiles.columns.values.items
        # Sorting is ten times faster here than np.unique, which hashes.
        values = np.sort(values[hashing.is_telling(values)])
        return np.asarray(values[np.append(True, values[1:] != values[:-1])[: len(values)]])

    @cached_property
    def mentions(self) -> Mapping[str, int]:
        """For each word of the headers, a bit for each column whose name has it."""
        mentions: Counter[str] = Counter()
        for column in self.columns:
            mentions.update(dict.fromkeys(map(phrases.stem, column.words), 1 << column.position))
        return mentions

    def columns_with(self, words: Iterable[str]) -> int:
        """How many columns have all these words in their names."""
        return reduce(
            and_, (self.mentions[phrases.stem(word)] for word in words), (1 << len(self.columns)) - 1
        ).bit_count()

    @cached_property
    def domains(self) -> Ragged | None:
        return self.known_domains.of(self.profiles.columns.values) if self.known_domains else None

    @cached_property
    def subject_column(self) -> "Column | None":
        """The first column that tells rows apart by a name or a code, if an early one does."""
        for column in self.columns[:3]:
            is_label = column.kind in (Kind.TEXT, Kind.CODE) or {"identifier", "code"} & phrases.parse(column.name).keys
            if not self.rows or (is_label and column.distinct >= SUBJECT_UNIQUENESS * self.rows):
                return column
        return None

    @cached_property
    def subject(self) -> Mapping[str, str]:
        """What a row stands for: the things that the subject column names, or else the title."""
        return phrases.things(self.subject_column.name if self.subject_column else "") or phrases.things(self.title)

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
        self.present = int(self._columns.present[self.position])
        self.distinct = int(self._columns.distinct[self.position])
        self.quantiles: Array = self._columns.quantiles[self.position]

    @property
    def ref(self) -> ColumnRef:
        return ColumnRef(self.table.address, self.name)

    @cached_property
    def words(self) -> tuple[str, ...]:
        return phrases.meaningful_words(self.name)

    @cached_property
    def neighbours(self) -> frozenset[tuple[str, ...]]:
        near = self.table.columns[max(self.position - 1, 0) : self.position + 2]
        return frozenset(column.words for column in near if column is not self and column.words)

    @cached_property
    def domains(self) -> frozenset[int]:
        found = self.table.domains
        return frozenset(() if found is None else found[self.position].tolist())

    @cached_property
    def is_short_code(self) -> bool:
        """Unrelated sets of codes of up to three characters overlap by chance."""
        return len(self._columns.samples[self.position]) <= 4.2 * len(self._columns.sample_hashes[self.position])

    @property
    def values(self) -> Array:
        return self._columns.values[self.position]

    @property
    def shapes(self) -> Array:
        return np.asarray(self.table.shapes[self.position])

    @property
    def value_vector(self) -> Array:
        return np.asarray(self.table.value_vectors[self.position])

    @cached_property
    def samples(self) -> list[str]:
        """Some values as they are written, the commonest first."""
        return self._columns.samples.text(self.position).split(SAMPLE_SEPARATOR)

    def written(self, value: int) -> str | None:
        """How a hashed value is written, if it is among the samples."""
        found = np.flatnonzero(self._columns.sample_hashes[self.position] == value)
        return self.samples[found[0]] if len(found) else None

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
        is_plain = self.is_counter or bool(self.words and self.density) or self.kind in (Kind.BOOLEAN, Kind.EMPTY)
        return is_plain and phrases.parse(self.name).keys <= glossary.COMMONPLACE


def profile_input(
    given: Any, domains: Domains | None = None, options: Options = NO_OPTIONS
) -> tuple[ProfiledTable, tuple[str, ...]]:
    """Profile a table that is in no index. Also gives the notes on how it was read."""
    raw = open_input(given, options=options)
    profiles, (styles,) = profile([raw])
    located = local_file(given) if isinstance(given, str | os.PathLike) else None
    address = located and located[0].resolve().as_posix() + raw.name.removeprefix(located[0].name)
    notes = raw.notes + notes_on(raw.head.columns, styles)
    return ProfiledTable(profiles, domains, address), tuple(
        f"{raw.name}: {note}" if raw.name else note for note in notes
    )
