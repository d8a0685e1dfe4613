"""What names say of keys: whether a column identifies its own table's rows, or points at another's."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tablekin.index import hashing
from tablekin.language import glossary, lexicon, phrases
from tablekin.reading.labels import CODE_WORDS

# As the index lists them. Nearly every table has one, so they are not looked up.
GENERIC_TERMS = hashing.hash_texts(["identifier", "code", "count", "name"], hashing.NAME_WORD)
_IDENTIFYING = frozenset({"identifier", "identification", "key", "code", "reference", "pk", "fk", "sk", "uuid", "guid"})
_MARKS_OF_KEYS = _IDENTIFYING | CODE_WORDS
_LABELLING = frozenset({"name", "title"})
_SCHEMES = frozenset({"fips", "zip", "zipcode", "postcode", "sku", "isbn", "issn", "ean", "upc", "iso", "cik", "npi"})
_PERIODS = frozenset({"year", "season", "cycle", "quarter", "month", "week", "day", "date"})
_TITLE_FILLER = frozenset({"reference", "ref", "dim", "dimension", "fact", "tbl", "table", "lookup", "master", "all"})
_BARE = frozenset({"id", "no", "num", "ref", *_IDENTIFYING, *_LABELLING})
LONGEST_SUBJECT = 4
_LONG_NUMBER = re.compile("[0-9]{3,}")
_GLUED_IDENTIFIER = re.compile(r"([a-z]+?)_?(id|no|num|key|code|name)")


class Reading(NamedTuple):
    """A name as the `things` that it mentions, without the words that only say "identifier of" or "name of"."""

    things: tuple[str, ...]
    is_identifier: bool = False
    is_label: bool = False
    is_count: bool = False
    is_period: bool = False
    is_qualified: bool = False  # `member in charge` is a member
    compact: str = ""
    initials: str = ""  # the `m` of `mID`


def _stems(words: list[str], ignored: frozenset[str]) -> tuple[str, ...]:
    kept = [word for word in words if word[0].isalpha() and word not in ignored and word not in glossary.FUNCTION_WORDS]
    # The lone letter of `o_custkey` stands for the column's own table.
    return tuple(map(phrases.stem, [word for word in kept if len(word) > 1] or kept))


@lru_cache(lexicon.CACHED_WORDS)
def read_column(name: str) -> Reading:
    words = [word for word in phrases.meaningful_words(name) if word[0].isalpha()]
    compact = re.sub(r"[\W_]", "", name).casefold()
    if not words:
        return Reading((), compact=compact)
    # An `invoice number` identifies; a `number of invoices` and a `deaths number` count.
    is_numbered = words[-1] == "number" and len(words) > 1 and words[-2] == lexicon.lemma(words[-2])
    glued = _GLUED_IDENTIFIER.fullmatch(compact)
    is_glued = bool(glued and glued[2] != "name" and len(words) == 1 and not lexicon.base_entry(compact))
    ends = {words[0], words[-1]}
    is_identifier = is_numbered or is_glued or bool(ends & _MARKS_OF_KEYS or _SCHEMES.intersection(words))
    things = _stems(words[: len(words) - is_numbered], _IDENTIFYING | _LABELLING)
    is_plural = words[-1].endswith("s") and words[-1] != lexicon.lemma(words[-1])
    return Reading(
        things,
        is_identifier,
        words[-1] in _LABELLING,
        not is_identifier and (bool({"count", "total"}.intersection(things)) or (is_plural and len(words) > 1)),
        not is_identifier and bool(_PERIODS.intersection(words)),
        bool(glossary.PREPOSITIONS.intersection(words[1:2])),
        compact,
        glued[1] if glued else "",
    )


def is_commonplace(name: str) -> bool:
    """Whether unrelated tables often have numbers by this name: a bare year, rank or row number."""
    return phrases.parse(name).keys <= glossary.COMMONPLACE


def own_title(table_name: str) -> str:
    """That of a sheet or of a database's table leaves out the file."""
    return table_name.rpartition("#")[2] if "#" in table_name else phrases.title_of(table_name)


@lru_cache(lexicon.CACHED_WORDS)
def read_title(title: str) -> tuple[str, ...]:
    """What a table is of: `customer` for `dim_customers_2024`."""
    words = [lexicon.lemma(word) for word in phrases.meaningful_words(title)]
    return _stems(words, _TITLE_FILLER | _IDENTIFYING | glossary.VERSIONS)


def read_table_name(table_name: str) -> tuple[str, ...]:
    """Many titles differ only in a date or a serial number. With one year in its place, they are read once."""
    return read_title(_LONG_NUMBER.sub("2000", own_title(table_name)))


def _is_short_for(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _agree(left: str, right: str) -> bool:
    """`inst` is `institution`, but `car` is not `card`."""
    if left[0] != right[0]:
        return False
    short, word = sorted((left, right), key=len)
    return short == word or (len(short) > 2 and _is_short_for(short, word) and not lexicon.base_entry(short))


def _among(things: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return bool(things) and all(any(_agree(thing, other) for other in others) for thing in things)


def _same(things: tuple[str, ...], others: tuple[str, ...]) -> bool:
    return bool(things) and ("".join(things) == "".join(others) or (_among(things, others) and _among(others, things)))


@lru_cache(lexicon.CACHED_WORDS)
def ownership(name: Reading, title: tuple[str, ...]) -> float:
    """How surely, by its name, a column stands for its table's rows: `schools.school_id`, not `results.school_id`."""
    if _same(name.things, title):
        return 1.0
    if not name.things:
        return 0.95 if name.is_identifier else 0.8 * name.is_label
    if name.initials and title and _is_short_for(name.initials, "".join(title)) and len(name.initials) < 4:
        return 0.85 + 0.05 / len(title)
    if _among(name.things, title):
        return (0.8 if _agree(name.things[-1], title[-1]) else 0.6) + 0.1 * len(name.things) / len(title)
    shortened = title and _is_short_for(name.things[0], title[0]) and len(name.things[0]) <= 4
    return 0.55 if _among(title, name.things) or shortened else 0.0


@dataclass(frozen=True, slots=True)
class Pointer:
    """How strongly one name points at another, and the reason, with places for `{name}`, `{key}` and `{table}`."""

    strength: float
    reason: str = ""


NO_POINTER = Pointer(0.0)
NAMES_TABLE = Pointer(0.95, "{name} names the table {table}")
SAME_NAME = Pointer(0.85, "the names are the same")
NAMES_ROLE = Pointer(0.75, "{name} names a role of {table}")
NARROWS_KEY = Pointer(0.7, "{name} is a kind of {key}")
PART_OF_TITLE = Pointer(0.65, "{name} is short for the key of {table}")
ENDS_IN_TABLE = Pointer(0.6, NAMES_ROLE.reason)
LIKE_KEY = Pointer(0.45, "the names are alike")
MENTIONS_TABLE = Pointer(0.45, "{name} mentions the table {table}")
BARE_NAME = Pointer(0.15, "both are called {name}")


@lru_cache(lexicon.CACHED_WORDS)
def pointer(name: Reading, key: Reading, title: tuple[str, ...], stands_for_table: bool) -> Pointer:
    """How a column's name points at a `key` of the table with that `title`."""
    things = name.things
    if name.is_count:
        return BARE_NAME if name == key else NO_POINTER
    if stands_for_table and _same(things, title):
        return NAMES_TABLE
    if _same(things, key.things) or (things and name.compact == key.compact):
        return SAME_NAME
    if not things:
        is_bare = name.compact in _BARE or not name.is_identifier
        return NO_POINTER if name.compact != key.compact else BARE_NAME if is_bare else SAME_NAME
    # Almost any word is in some long title.
    subject = title if stands_for_table and len(title) <= LONGEST_SUBJECT else ()
    if _among(subject, things) and _agree(things[-1], subject[-1]):
        return NAMES_ROLE if name.is_identifier or name.is_label else ENDS_IN_TABLE
    if _among(key.things, things) and _agree(things[-1], key.things[-1]):
        return NARROWS_KEY if name.is_identifier or not key.is_identifier else LIKE_KEY
    if name.is_identifier and len(key.compact) > 2 and key.things and name.compact.endswith(key.compact):
        return NARROWS_KEY
    if name.is_identifier and name.is_qualified and _among(subject, things[: len(subject)]):
        return NAMES_ROLE
    if _among(things, subject):
        return PART_OF_TITLE if name.is_identifier else MENTIONS_TABLE
    if stands_for_table and _among(things, key.things):
        return PART_OF_TITLE if name.is_identifier else LIKE_KEY
    return MENTIONS_TABLE if name.is_identifier and _among(subject[-1:], things[-1:]) else NO_POINTER
