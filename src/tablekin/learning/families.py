"""Which tables are related, and so must not lie on both sides of a split."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import floor
from pathlib import Path

from tablekin.errors import ReadError
from tablekin.learning.labels import read_fields

# Two headers are alike when they share more than this of all their names.
LIKENESS = 0.5


def read_families(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise ReadError(f"There is no file {str(path)!r}.")
    return {file: family for file, family in read_fields(path, ("file", "family")) if family}


def _plain(name: str) -> str:
    """`Sales 2019` and `sales_2020` are one name."""
    return re.sub(r"\d+", "0", re.sub(r"[\W_]+", "", name.casefold()))


def families_of(headers: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Tables with like headers share a family, as do those that a chain of such links. It is named for its first."""
    from scipy.cluster.hierarchy import DisjointSet

    plain = {table: frozenset(map(_plain, names)) for table, names in sorted(headers.items())}
    distinct = list(dict.fromkeys(plain.values()))
    groups, uses = DisjointSet(distinct), Counter(name for header in distinct for name in header)
    holders: dict[str, list[frozenset[str]]] = {}
    for header in distinct:
        # Like headers must share one of their rarest names, so `id` does not make every two tables a candidate.
        rarest = sorted(header, key=lambda name: (uses[name], name))[: len(header) - floor(LIKENESS * len(header))]
        for other in {other for name in rarest for other in holders.get(name, ())}:
            if len(header & other) > LIKENESS * len(header | other):
                groups.merge(header, other)
        for name in rarest:
            holders.setdefault(name, []).append(header)
    firsts: dict[frozenset[str], str] = {}
    return {table: firsts.setdefault(groups[header], table) for table, header in plain.items()}
