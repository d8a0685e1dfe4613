"""Group the tables whose rows could be put under one another, going by their column names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile

from tablekin.discovery.browsing.rows import Stack

# A table joins a stack if the names that it shares with the stack's first are these parts of the narrower one's
# and of the wider one's.
OF_NARROWER, OF_WIDER, FEWEST_SHARED = 0.8, 0.6, 3
# A table is compared only with this many stacks for each of its rarest names, which keeps the work linear.
PROBED_NAMES, PROBED_STACKS = 6, 12
_PLACEHOLDER = re.compile(r"(?:column|col|unnamed|field|v|x)?\d{0,3}")
_WORD, _ENDING = re.compile(r"[^\W\d_]{3,}"), re.compile(r"(?:\.\w+)+$")

Schema = frozenset[str]


@lru_cache(2**16)
def _plain(name: str) -> str:
    plain = re.sub(r"[\W_]+", "", name.casefold())
    return "" if _PLACEHOLDER.fullmatch(plain) else plain


def _likeness(left: Schema, right: Schema) -> float:
    shared, (narrower, wider) = len(left & right), sorted(map(len, (left, right)))
    return shared / wider if shared >= max(FEWEST_SHARED, OF_NARROWER * narrower, OF_WIDER * wider) else 0


def _grouped(schemas: Mapping[Schema, list[str]]) -> Iterable[list[str]]:
    """Each table is like the first of its group, so that no chain of small differences unites unlike tables."""
    spread = Counter(name for schema in schemas for name in schema)
    groups: dict[Schema, list[str]] = {}
    firsts: defaultdict[str, list[Schema]] = defaultdict(list)
    for schema, tables in sorted(schemas.items(), key=lambda item: (-len(item[1]), -len(item[0]), min(item[1]))):
        shared = sorted((spread[name], name) for name in schema if spread[name] > 1)
        near = dict.fromkeys(first for _, name in shared[:PROBED_NAMES] for first in firsts[name][:PROBED_STACKS])
        best = max(near, key=lambda first: _likeness(first, schema), default=None)
        if best and _likeness(best, schema):
            groups[best] += tables
            continue
        groups[schema] = list(tables)
        for _, name in shared:
            firsts[name].append(schema)
    return groups.values()


def _common_start(names: Sequence[list[str]]) -> list[str]:
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))]


def _pattern(tables: Sequence[str]) -> str:
    """What the names have in common, in whole words, as in `2019/sales_*.csv` or else `*sales*.csv`."""
    words = [re.findall(r"[^\W\d_]+|\d+|.", table, re.DOTALL) for table in tables]
    start = _common_start(words)
    end = _common_start([parts[len(start) :][::-1] for parts in words])[::-1]
    pattern = f"{''.join(start)}*{''.join(end)}"
    if _WORD.search(_ENDING.sub("", pattern)):
        return pattern
    shared = set.intersection(*(set(_WORD.findall(_ENDING.sub("", table))) for table in tables))
    return f"*{max(sorted(shared), key=len)}{pattern[pattern.index('*') :]}" if shared else f"{tables[0]} and others"


def find_stacks(headers: Mapping[str, Sequence[str]], rows: Mapping[str, int]) -> list[Stack]:
    """The largest first. No two have the same name."""
    schemas: defaultdict[Schema, list[str]] = defaultdict(list)
    schema_of = {table: frozenset(filter(None, map(_plain, names))) for table, names in headers.items()}
    for table, schema in schema_of.items():
        if schema and 2 * len(schema) >= len(headers[table]):
            schemas[schema].append(table)
    groups = sorted((sorted(group) for group in _grouped(schemas) if len(group) > 1), key=lambda g: (-len(g), g[0]))
    uses, stacks = Counter[str](), []
    for group in groups:
        uses[pattern := _pattern(group)] += 1
        shared = frozenset.intersection(*(schema_of[table] for table in group))
        columns = tuple(name for name in headers[group[0]] if _plain(name) in shared)
        name = pattern if uses[pattern] == 1 else f"{pattern} ({uses[pattern]})"
        stacks.append(Stack(name, tuple(group), columns, sum(rows[table] for table in group)))
    return stacks
