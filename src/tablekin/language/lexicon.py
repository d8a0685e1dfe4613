"""WordNet, as the SQLite file in the wheel: parts of speech, senses, hypernyms, antonyms, derivations."""

import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"
CACHED_WORDS = 1 << 16
PLURAL_ENDINGS = (("s", ""), ("ies", "y"), ("es", ""), ("men", "man"))
VERB_ENDINGS = (("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", ""), ("s", ""))
DEGREE_ENDINGS = (("est", ""), ("est", "e"), ("er", ""))

_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Entry:
    """One word. A count of uses is None when the word is never that part of speech."""

    word: str
    noun_senses: tuple[int, ...]
    adjective_senses: tuple[int, ...]
    noun_uses: int | None
    verb_uses: int | None
    adjective_uses: int | None
    adverb_uses: int | None
    antonyms: frozenset[str]
    derivations: frozenset[str]

    @property
    def uses(self) -> int:
        return sum(n or 0 for n in (self.noun_uses, self.verb_uses, self.adjective_uses, self.adverb_uses))


@dataclass(frozen=True, slots=True)
class Synset:
    name: str
    category: int
    is_instance: bool
    parents: tuple[int, ...]


@cache
def _database() -> sqlite3.Connection:
    address = f"{(DATA / 'lexicon.sqlite').as_uri()}?immutable=1"
    return sqlite3.connect(address, uri=True, check_same_thread=False)


def _query(sql: str, parameters: Sequence[object]) -> list[Any]:
    with _lock:
        return _database().execute(sql, parameters).fetchall()


def _items(listed: str | None) -> list[str]:
    return listed.split(",") if listed else []


@lru_cache(CACHED_WORDS)
def entry(word: str) -> Entry | None:
    """Look up a lower-case word or phrase exactly as it is spelled."""
    for _, nouns, adjectives, noun, verb, adjective, adverb, antonyms, derivations in _query(
        "SELECT * FROM word WHERE text = ?", (word,)
    ):
        senses = tuple(map(int, _items(nouns))), tuple(map(int, _items(adjectives)))
        links = frozenset(_items(antonyms)), frozenset(_items(derivations))
        return Entry(word, *senses, noun, verb, adjective, adverb, *links)
    return None


@lru_cache(CACHED_WORDS)
def synset(sense: int) -> Synset:
    ((name, category, is_instance, parents),) = _query(
        "SELECT name, category, is_instance, parents FROM synset WHERE id = ?", (sense,)
    )
    return Synset(name, category, bool(is_instance), tuple(map(int, _items(parents))))


def _stems(word: str, endings: tuple[tuple[str, str], ...]) -> list[Entry]:
    stems = (word[: -len(old)] + new for old, new in endings if word.endswith(old))
    return [found for stem in stems if len(stem) > 2 and (found := entry(stem))]


@lru_cache(CACHED_WORDS)
def base_entry(word: str) -> Entry | None:
    """Look up a word in any inflection: `fees` gives `fee`, `injured` stays, `enrolled` gives `enrol`."""
    own = entry(word)
    if word.endswith(("s", "men")) and not word.endswith("ss"):
        singulars = [stem for stem in _stems(word, PLURAL_ENDINGS) if stem.noun_senses]
        # WordNet lists many plurals (`wages`, `sales`); they stay only when commoner than the singular.
        if singulars and (own is None or singulars[0].uses > own.uses):
            return singulars[0]
    if own:
        return own
    for (base,) in _query("SELECT base FROM irregular WHERE form = ?", (word,)):
        return entry(base)
    verbs = (stem for stem in _stems(word, VERB_ENDINGS) if stem.verb_uses is not None)
    adjectives = (stem for stem in _stems(word, DEGREE_ENDINGS) if stem.adjective_senses)
    return next(verbs, None) or next(adjectives, None)


def lemma(word: str) -> str:
    found = base_entry(word)
    return found.word if found else word


@lru_cache(CACHED_WORDS)
def ancestors(sense: int) -> dict[int, int]:
    """Every hypernym of a noun sense, with its distance."""
    distances: dict[int, int] = {}
    for parent in synset(sense).parents:
        for ancestor, distance in {parent: 0, **ancestors(parent)}.items():
            distances[ancestor] = min(distance + 1, distances.get(ancestor, distance + 1))
    return distances
