"""Whether two keys that share values mean the same things, or overlap by coincidence."""

from itertools import permutations

from tablekin.index.roles import Key
from tablekin.language import glossary, phrases
from tablekin.reading.table import Kind
from tablekin.relations.algebra import INDEPENDENT
from tablekin.relations.columns import Column, ProfiledTable
from tablekin.relations.context import compare_tables
from tablekin.relations.judge import Judge

# Whole numbers that fill this share of their range meet those of any other column.
CROWDED = 0.05
NEARLY_UNIQUE = 0.9
_PLAIN_WORDS = glossary.COMMONPLACE | glossary.FUNCTION_WORDS | {"number", "code", "key", "ranking", "place"}


def _numbered_things(column: Column) -> set[str]:
    """What a column of numbers identifies: `customer` for `customer_id`, and for the `id` of a table of customers."""
    words = set(column.words)
    if words & {"rank", "ranking", "position", "place", "index", "row"}:
        return set()
    things = words - _PLAIN_WORDS or (set(phrases.things(column.table.title).values()) if words else set())
    return set(map(phrases.stem, things))


def _mean_the_same(mine: Column, other: Column, judge: Judge) -> bool:
    if relation := judge.corrected(mine, other):
        return relation is not INDEPENDENT
    if any(_is_crowded(column) for column in (mine, other)):
        return bool((things := _numbered_things(mine)) and things & _numbered_things(other))
    if mine.is_short_code and other.is_short_code and mine.words != other.words:
        return judge.infer(mine, other, compare_tables(mine.table, other.table)).relation is not INDEPENDENT
    return True


def _is_crowded(column: Column) -> bool:
    return column.kind is Kind.NUMBER and column.distinct >= CROWDED * (column.quantiles[-1] - column.quantiles[0])


def _is_series(time: Column) -> bool:
    return time.distinct >= NEARLY_UNIQUE * time.present


def joins_on_time(mine: Column, other: Column, are_labelled: tuple[bool, bool]) -> bool:
    """Time alone joins two series, or a plain series to anything. Two tables of countries' years need the country."""
    are_series = _is_series(mine), _is_series(other)
    return all(are_series) or any(series and not named for series, named in zip(are_series, are_labelled, strict=True))


def trusted(
    mine: ProfiledTable, key: Key, other: ProfiledTable, other_key: Key, labels: int, judge: Judge
) -> list[Key]:
    """The orders of `other_key` in which its first `labels` columns stand for those of `key`."""
    orders = [(*order, *other_key[labels:]) for order in permutations(other_key[:labels])]
    return [
        order
        for order in orders
        if all(_mean_the_same(mine.columns[key[at]], other.columns[order[at]], judge) for at in range(labels))
    ]
