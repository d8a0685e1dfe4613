"""Group the tables whose rows could be put under one another, going by their column names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, takewhile

from tablekin.discovery.browsing.rows import Stack

# A table joins a stack if the names that it shares with the stack's first are these parts of the narrower one's
# and of the wider one's.
OF_NARROWER, OF_WIDER, FEWEST_SHARED = 0.8, 0.6, 3
# A table is compared only with this many stacks for each of its rarest names, which keeps the work linear.
PROBED_NAMES, PROBED_STACKS = 6, 12
_PUNCTUATION = re.compile(r"[\W_]+")
_PLACEHOLDER = re.compile(r"(?:column|col|unnamed|field|v|x)?\d{0,3}")
_WORD, _ENDING = re.compile(r"[^\W\d_]{3,}"), re.compile(r"(?:\.\w+)+$")

Schema = frozenset[str]


def _plain(name: str) -> str:
    plain = _PUNCTUATION.sub("", name.casefold())
    return "" if _PLACEHOLDER.fullmatch(plain) else plain


def _likest(schema: Schema, others: Collection[Schema]) -> Schema | None:
    """The first of those that share the largest part of the wider one's names, if any shares enough."""
    best, likeness, fewest = None, 0.0, max(FEWEST_SHARED, OF_WIDER * len(schema))
    for other, shared in zip(others, map(len, map(schema.intersection, others)), strict=True):
        if shared >= fewest:
            narrower, wider = sorted((len(schema), len(other)))
            if shared >= max(OF_NARROWER * narrower, OF_WIDER * wider) and shared / wider > likeness:
                best, likeness = other, shared / wider
    return best


def _grouped(schemas: Mapping[Schema, list[str]]) -> Iterable[list[str]]:
    """Each table is like the first of its group, so that no chain of small differences unites unlike tables."""
    spread = Counter(chain.from_iterable(schemas))
    by_rarity = sorted((count, name) for name, count in spread.items() if count > 1)
    ranks = {name: rank for rank, (_, name) in enumerate(by_rarity)}
    groups: dict[Schema, list[str]] = {}
    firsts: list[list[Schema]] = [[] for _ in ranks]
    for schema, tables in sorted(schemas.items(), key=lambda item: (-len(item[1]), -len(item[0]), min(item[1]))):
        lists = [firsts[rank] for rank in sorted(ranks[name] for name in schema if name in ranks)]
        if best := _likest(schema, dict.fromkeys(chain.from_iterable(lists[:PROBED_NAMES]))):
            groups[best] += tables
            continue
        groups[schema] = list(tables)
        for probed in lists:
            if len(probed) < PROBED_STACKS:
                probed.append(schema)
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
    plain = {name: _plain(name) for name in set(chain.from_iterable(headers.values()))}
    schema_of = {table: frozenset(filter(None, map(plain.get, names))) for table, names in headers.items()}
    for table, schema in schema_of.items():
        if schema and 2 * len(schema) >= len(headers[table]):
            schemas[schema].append(table)
    groups = sorted((sorted(group) for group in _grouped(schemas) if len(group) > 1), key=lambda g: (-len(g), g[0]))
    uses, stacks = Counter[str](), []
    for group in groups:
        uses[pattern := _pattern(group)] += 1
        shared = frozenset.intersection(*(schema_of[table] for table in group))
        columns = tuple(name for name in headers[group[0]] if plain[name] in shared)
        name = pattern if uses[pattern] == 1 else f"{pattern} ({uses[pattern]})"
        stacks.append(Stack(name, tuple(group), columns, sum(rows[table] for table in group)))
    return stacks
