"""Write SQL in which a name stays a name, on one line, in psql and in a terminal too."""

import re
from collections.abc import Sequence

from xxhash import xxh3_64_hexdigest

from tablekin.correlation.advice.catalogue import Table

LONGEST_NAME = 63


def identifier(name: str) -> str:
    doubled = name.replace('"', '""')
    if name.isprintable():
        return f'"{doubled}"'
    escaped = (letter if letter.isprintable() and letter != "\\" else f"\\+{ord(letter):06X}" for letter in doubled)
    return f'U&"{"".join(escaped)}"'


def qualified(table: Table) -> str:
    return f"{identifier(table.schema)}.{identifier(table.relation)}"


def free_name(table: Table, columns: Sequence[str], taken: set[str]) -> str:
    """It is ASCII, so that its length is the same in any encoding. It is added to those taken."""
    parts = (table.relation, *columns)
    stem = "_".join(re.findall("[a-z0-9]+", " ".join(parts).lower()))
    name, attempt = f"{stem}_stat", 0
    while name in taken or len(name) > LONGEST_NAME:
        ending = f"_{xxh3_64_hexdigest(ascii(parts).encode(), attempt)[:6]}_stat"
        name, attempt = stem[: LONGEST_NAME - len(ending)].rstrip("_") + ending, attempt + 1
    taken.add(name)
    return name


def creation(table: Table, name: str, kinds: Sequence[str], columns: Sequence[str], target: int | None) -> str:
    name, on = f"{identifier(table.schema)}.{identifier(name)}", ", ".join(map(identifier, columns))
    statement = f"CREATE STATISTICS IF NOT EXISTS {name} ({', '.join(kinds)}) ON {on} FROM {qualified(table)};"
    return f"{statement}\nALTER STATISTICS {name} SET STATISTICS {target};" if target else statement
