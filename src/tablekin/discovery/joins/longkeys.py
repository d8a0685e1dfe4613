"""References to keys of several columns. Profiles cannot show these, so the likely ones are checked on the rows."""

from collections.abc import Iterator, Sequence, Set
from math import prod

from tablekin.discovery.joins import evidence
from tablekin.discovery.joins.composite import LONGEST_KEY
from tablekin.discovery.joins.lookup import Lookup
from tablekin.discovery.joins.measuring import measure
from tablekin.discovery.joins.reader import KeyReader
from tablekin.discovery.joins.rows import Cardinality, Reference, Status
from tablekin.discovery.joins.sides import TWINS, KeyColumn, Role, Side
from tablekin.errors import ReadError
from tablekin.reading.stopping import checkpoint
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted

CONTAINED, SPARSE, SCORE, LARGEST_READ = 0.9, 0.6, 0.7, 1_000_000


def _leading_keys(side: Side) -> Iterator[list[KeyColumn]]:
    """Its first two or three columns, if they have values enough to tell the rows apart and no one of them does."""
    key: list[KeyColumn] = []
    for position in range(min(LONGEST_KEY, len(side.keyable))):
        if not side.keyable[position] or side[position].is_unique:
            return
        key = [*key, side[position]]
        is_named = any(column.role in (Role.IDENTIFIER, Role.LABEL) for column in key)
        if is_named and len(key) > 1 and prod(column.distinct for column in key) >= side.rows:
            yield key


def _namesakes(side: Side, key: Sequence[KeyColumn], judge: Judge) -> list[KeyColumn]:
    positions = {name.casefold(): position for position, name in enumerate(side.names)}
    if not all(part.name.casefold() in positions for part in key):
        return []
    columns = [side[positions[part.name.casefold()]] for part in key]
    fits = all(
        evidence.sharing(column, part).shared >= max(CONTAINED * column.distinct, 1)
        and not evidence.is_rejected(column, part, judge)
        for column, part in zip(columns, key, strict=True)
    )
    return columns if fits else []


def _checked(
    reader: KeyReader, columns: Sequence[KeyColumn], key: Sequence[KeyColumn], is_placed: bool
) -> list[Reference]:
    try:
        figures = measure(reader, list(zip(columns, key, strict=True)))
    except ReadError:
        return []
    if figures.other_uniqueness < 1 or figures.containment < CONTAINED:
        return []
    # Columns that each have a key of their own need more: all their combinations, among few of those possible.
    is_sparse = figures.other_distinct <= SPARSE * prod(part.distinct for part in key)
    is_peer = figures.uniqueness == 1 and figures.other_containment == 1
    if is_placed and (figures.containment < 1 or is_peer or not is_sparse):
        return []
    names, key_names = (tuple(column.name for column in side) for side in (columns, key))
    found = f"{figures.shared:,} of its {counted(figures.distinct, 'combination')} are in the key"
    return [
        Reference(
            columns[0].side.name,
            name,
            key[0].side.name,
            key_name,
            round(SCORE * figures.containment, 4),
            figures.containment,
            Cardinality.of(figures.uniqueness == 1, True),
            Status.EXACT,
            f"the names are the same; {found}, whose columns are unique only together",
            names,
            key_names,
        )
        for name, key_name in zip(names, key_names, strict=True)
    ]


def composite_references(
    lookup: Lookup, judge: Judge, reader: KeyReader, placed: Set[tuple[str, str]]
) -> Iterator[Reference]:
    """Within each small folder. Columns that are `placed` refer to a key on their own already."""
    for tables in lookup.small_folders():
        sides = [lookup.side(table) for table in tables]
        sides = sorted((side for side in sides if side.rows <= LARGEST_READ), key=lambda side: (-side.rows, side.name))
        referring: set[KeyColumn] = set()
        linked: set[tuple[Side, Side]] = set()
        for key in sorted((key for side in sides for key in _leading_keys(side)), key=lambda key: -len(key)):
            checkpoint()
            owner = key[0].side
            for side in sides:
                if side is owner or (owner, side) in linked or side.likeness(owner) >= TWINS:
                    continue
                columns = _namesakes(side, key, judge)
                if not columns or referring.intersection(columns):
                    continue
                if found := _checked(reader, columns, key, all((side.name, c.name) in placed for c in columns)):
                    referring.update(columns)
                    linked.add((side, owner))
                    yield from found
        reader.forget()
