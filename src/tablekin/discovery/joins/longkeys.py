"""References to keys of several columns. Profiles cannot show these, so the likely ones are checked on the rows."""

from collections.abc import Iterator, Sequence, Set
from math import prod

from tablekin.discovery.joins import evidence
from tablekin.discovery.joins.composite import LONGEST_KEY
from tablekin.discovery.joins.lookup import CLOSE_FOLDER, Lookup
from tablekin.discovery.joins.measuring import KeyReader, measure
from tablekin.discovery.joins.rows import Cardinality, Reference, Status
from tablekin.discovery.joins.sides import TWINS, KeyColumn, Role, Side
from tablekin.errors import ReadError
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted

CONTAINED, SCORE, LARGEST_READ = 0.9, 0.7, 1_000_000


def _leading_key(side: Side) -> list[KeyColumn]:
    """The fewest first columns that have values enough to tell the rows apart, if no one of them does."""
    key: list[KeyColumn] = []
    for position in range(min(LONGEST_KEY, len(side.keyable))):
        if not side.keyable[position] or side[position].is_unique:
            break
        key.append(side[position])
        if prod(column.distinct for column in key) >= side.rows:
            return key if any(column.role in (Role.IDENTIFIER, Role.LABEL) for column in key) else []
    return []


def _namesakes(side: Side, key: Sequence[KeyColumn], judge: Judge) -> list[KeyColumn]:
    positions = {name.casefold(): position for position, name in enumerate(side.profiled.headers)}
    if not all(part.name.casefold() in positions for part in key):
        return []
    columns = [side[positions[part.name.casefold()]] for part in key]
    fits = all(
        evidence.sharing(column, part).shared >= max(CONTAINED * column.distinct, 1)
        and not evidence.is_rejected(column, part, judge)
        for column, part in zip(columns, key, strict=True)
    )
    return columns if fits else []


def _checked(reader: KeyReader, columns: Sequence[KeyColumn], key: Sequence[KeyColumn]) -> list[Reference]:
    try:
        figures = measure(reader, list(zip(columns, key, strict=True)))
    except ReadError:
        return []
    if figures.other_uniqueness < 1 or figures.containment < CONTAINED:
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
    """Within each small folder. Columns that are all `placed`, each referring to a key of its own, need none."""
    for tables in lookup.folders.values():
        sides = [lookup.side(table) for table in tables] if 1 < len(tables) <= CLOSE_FOLDER else []
        sides = sorted((side for side in sides if side.rows <= LARGEST_READ), key=lambda side: (-side.rows, side.name))
        # A table takes one part, as key or as reference, for each set of names.
        linked: set[tuple[Side, frozenset[str]]] = set()
        for owner, key in filter(lambda found: found[1], ((side, _leading_key(side)) for side in sides)):
            names = frozenset(part.name.casefold() for part in key)
            for side in sides if (owner, names) not in linked else ():
                if side is owner or (side, names) in linked or side.likeness(owner) >= TWINS:
                    continue
                columns = _namesakes(side, key, judge)
                if any((side.name, column.name) not in placed for column in columns):
                    found = _checked(reader, columns, key)
                    linked |= {(side, names), (owner, names)} if found else set()
                    yield from found
        reader.forget()
