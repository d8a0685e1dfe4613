"""All that the light predictor reads from one name, whatever table it is in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tablekin.language import glossary, phrases, splitting, vectors
from tablekin.reading.labels import ROW_NUMBER_NAMES

Numbers = NDArray[np.float32]
Hashes = NDArray[np.uint64]

AFFIX, SET_WORDS = 24, 16
# A vector takes a kilobyte, so the cache is smaller than those of words.
CACHED_NAMES = 1 << 14
# A name is scored by how near its nearest word is to each of these.
TOPICS = (
    "identifier index row number",
    "year date period time",
    "total sum",
    "percent rate ratio share per",
    "population count number",
    "price cost income revenue gdp",
    "minimum maximum lower upper",
    "average median mean",
    "change growth difference",
    "length width height weight size",
    "latitude longitude",
    "type category group status sex",
    "name title description",
    "age",
    "month day hour quarter",
    "error deviation",
    "score rating rank",
    "log square",
    "code",
    "country state city region",
)
_DIGITS = re.compile(r"[0-9]+")


@dataclass(frozen=True, slots=True, eq=False)
class Name:
    """Sets are hashed into bits and labels into numbers, so that many pairs of names are compared at once."""

    words: tuple[str, ...]
    traits: Numbers
    topics: Numbers
    meanings: Numbers  # of the whole name, and of its head
    word_meanings: Numbers
    sets: Hashes  # word stems, letter triples, letters, facets, terms, and the terms' rivals
    labels: Hashes  # the name, the name without its numbers, its shape, units, first word and last word
    affixes: NDArray[np.uint32]  # the first letters, and the last ones backwards
    length: int
    last_number: float


@cache
def _topics() -> tuple[Numbers, list[int]]:
    words = [topic.split() for topic in TOPICS]
    return vectors.embed([[word] for topic in words for word in topic]), np.cumsum([0, *map(len, words)])[:-1].tolist()


@cache
def _rivals() -> dict[str, set[str]]:
    rivals: dict[str, set[str]] = {}
    for one, other in glossary.COMPLEMENTS | glossary.SIBLINGS:
        rivals.setdefault(one, set()).add(other)
    return rivals


def _hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace"))


def _bits(items: Iterable[str]) -> bytes:
    return sum({1 << _hash(item) % (64 * SET_WORDS) for item in items}).to_bytes(8 * SET_WORDS, "little")


def _shape(written: str) -> str:
    return re.sub(r"(.)\1+", r"\1", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", _DIGITS.sub("0", written))))


def _traits(written: str, parsed: phrases.Name, words: tuple[str, ...], numbers: list[int]) -> list[float]:
    letters, length = [word for word in words if not word[0].isdigit()], max(len(written), 1)
    return [
        len(written),
        len(words),
        sum(map(str.isdigit, written)) / length,
        sum(map(str.isupper, written)) / length,
        sum(map(vectors.is_token, letters)) / max(len(letters), 1),
        len(numbers),
        any(1700 <= number <= 2100 for number in numbers),
        not parsed.phrases,
        bool(ROW_NUMBER_NAMES.fullmatch(written)),
        "(" in written,
        " " in written,
    ]


@lru_cache(CACHED_NAMES)
def read_name(name: str) -> Name:
    written = name.strip()[: splitting.MAX_NAME_LENGTH]
    text = " ".join(re.findall(r"[^\W\d_]+|\d+", written.lower()))
    words, parsed = splitting.words(written), phrases.parse(written)
    numbers = [int(digits[:9]) for digits in _DIGITS.findall(written)]
    head = parsed.phrases[0].head.key.split() if parsed.phrases else []
    meanings = vectors.embed([words, head, *([word] for word in words)])
    topic_words, topic_starts = _topics()
    sets = (
        map(phrases.stem, words),
        (f" {text} "[at : at + 3] for at in range(len(text))),
        text,
        (glossary.FACETS[key] for key in parsed.keys if key in glossary.FACETS),
        parsed.keys,
        {rival for key in parsed.keys for rival in _rivals().get(key, ())} - parsed.keys,
    )
    labels = written, _DIGITS.sub("0", text), _shape(written), *map(" ".join, (parsed.units, words[:1], words[-1:]))
    return Name(
        words,
        np.array(_traits(written, parsed, words, numbers), np.float32),
        np.maximum.reduceat((meanings[2:] @ topic_words.T).max(axis=0, initial=0), topic_starts),
        meanings[:2],
        meanings[2:],
        np.frombuffer(b"".join(map(_bits, sets)), "<u8").reshape(len(sets), SET_WORDS),
        np.array([_hash(label) if label else 0 for label in labels], np.uint64),
        np.array([text, text[::-1]], f"U{AFFIX}").view(np.uint32).reshape(2, AFFIX),
        max(len(text), 1),
        numbers[-1] if numbers else np.nan,
    )
