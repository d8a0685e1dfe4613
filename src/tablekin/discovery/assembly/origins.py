"""What the names and profiles of tables with the same columns say about where their rows come from."""

import re
from collections.abc import Iterable
from functools import lru_cache
from string import ascii_lowercase

from tablekin.discovery.assembly.pairing import TELLING_ROWS, Offer, Pair
from tablekin.discovery.assembly.roles import Role, is_period, role_of
from tablekin.language import glossary, lexicon, phrases
from tablekin.reading.table import Kind
from tablekin.relations.columns import Column, ProfiledTable
from tablekin.relations.values import ks_statistic, overlap
from tablekin.relations.wording import quoted

FEWEST_LABELS, SHARED_LABELS, UNLIKE_KS = 5, 0.2, 0.5
_LABELS = {Kind.TEXT, Kind.CODE}
_MONTHS = [word for word, facet in glossary.FACETS.items() if facet == "month"]
# Besides numbers, these count the files of a series.
_COUNTERS = frozenset({*_MONTHS, *(month[:3] for month in _MONTHS), "sept", *ascii_lowercase})


@lru_cache(1 << 12)
def _naming_words(path: str) -> tuple[str, ...]:
    """The words of a table's folders and title, less those that only count or date it."""
    folder, title = path.rpartition("/")[0], phrases.title_of(path)
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{folder} {title}").casefold())
    return tuple(word for word in words if word not in _COUNTERS)


def series_of(table: ProfiledTable) -> tuple[tuple[str, ...], ...]:
    """Equal for files with the same headers and kinds, whose names differ only in numbers or months."""
    return _naming_words(table.name), tuple(table.headers), tuple(column.kind for column in table.columns)


def is_series(one: ProfiledTable, other: ProfiledTable) -> bool:
    """The headers may be in another style or order."""
    return bool(one.name) and _naming_words(one.name) == _naming_words(other.name) and one.schema == other.schema


def _is_category(column: Column) -> bool:
    return column.kind in _LABELS and FEWEST_LABELS <= column.distinct <= column.present / 2


def _has_other_labels(pair: Pair) -> bool:
    own, theirs = pair.target, pair.source
    return overlap(own, theirs).shared < SHARED_LABELS * min(own.distinct, theirs.distinct)


def _is_amount(pair: Pair) -> bool:
    columns = pair.target, pair.source
    is_telling = all(column.kind is Kind.NUMBER and column.present >= TELLING_ROWS for column in columns)
    return is_telling and role_of(pair) is not Role.LABEL


def _unlike_values(pairs: list[Pair]) -> str | None:
    for pair in pairs:
        if _is_category(pair.target) and _is_category(pair.source) and not is_period(pair) and _has_other_labels(pair):
            return f"other values in {quoted(pair.source.name)}"
    amounts = list(filter(_is_amount, pairs))
    unlike = [p for p in amounts if ks_statistic(p.target.quantiles[1:-1], p.source.quantiles[1:-1]) >= UNLIKE_KS]
    return f"other amounts in {quoted(unlike[0].source.name)}" if 2 * len(unlike) > len(amounts) else None


def other_subject(offer: Offer, earlier: Iterable[ProfiledTable]) -> str | None:
    """The values by which a table seems to be about something else than the earlier ones, which no column would show.

    Its name or its values alone prove little: files get any names, and a table's parts have their own values.
    """
    texts = set[str]().union(*((table.name, *table.headers) for table in earlier))
    known = {word for text in texts for word in _naming_words(text)}
    words = [word for word in _naming_words(offer.table.name) if word not in known and word not in glossary.VERSIONS]
    pairs = [pair for pair in offer.pairs.values() if pair.is_sure and pair.target.present]
    marks = (pair for pair in pairs if pair.source.distinct == 1 and {pair.source.kind, pair.target.kind} <= _LABELS)
    if not any(len(word) > 2 and lexicon.base_entry(word) for word in words) or any(map(_has_other_labels, marks)):
        return None
    return _unlike_values(pairs)
