"""How two words are linked: by spelling, by the glossary, or by their commonest senses in WordNet."""

import re
from enum import Enum, auto
from functools import lru_cache

from tablekin.language import glossary, lexicon
from tablekin.language.phrases import Term
from tablekin.language.vectors import similarity

# WordNet links almost any two words through some rare sense, so only the commonest senses count, and the
# vectors must agree that the words are close.
COMMON_SENSES = 3
SYNONYM_COSINE, KIND_COSINE, SIBLING_COSINE = 0.5, 0.3, 0.5
SIMILAR_COSINE = 0.68
MAX_KIND_DISTANCE, MIN_KIND_DEPTH = 7, 3
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "non")


class Link(Enum):
    """In the order in which terms are paired off."""

    SAME = auto()
    SYNONYM = auto()
    ABBREVIATION = auto()
    COMPLEMENT = auto()
    KIND_OF = auto()
    HAS_KIND = auto()
    SIBLING = auto()
    SIMILAR = auto()  # close in meaning, and in no way known to differ


def _senses(word: str) -> set[int]:
    found = lexicon.entry(word)
    return {*found.noun_senses[:COMMON_SENSES], *found.adjective_senses[:COMMON_SENSES]} if found else set()


def _noun_senses(word: str) -> tuple[int, ...]:
    found = lexicon.entry(word)
    return found.noun_senses[:COMMON_SENSES] if found else ()


def _abbreviates(short: str, full: str) -> bool:
    """`inspec` and `lst` abbreviate `inspection` and `last`: a prefix, or the word with letters left out."""
    if not 2 <= len(short) < len(full) or short[0] != full[0] or not (short.isalpha() and full.isascii()):
        return False
    found = lexicon.base_entry(short)
    if (found and found.uses) or short in glossary.FUNCTION_WORDS or not re.match(".*".join(short), full):
        return False
    return len(short) > 2 or full.startswith(short) or short[1] not in "aeiou"


def _is_kind_of(kind: str, parent: str) -> bool:
    return any(
        lexicon.ancestors(sense).get(above, MAX_KIND_DISTANCE + 1) <= MAX_KIND_DISTANCE
        and len(lexicon.ancestors(above)) >= MIN_KIND_DEPTH
        for sense in _noun_senses(kind)
        for above in _noun_senses(parent)
    )


def _parents(word: str) -> set[int]:
    return {parent for sense in _noun_senses(word) for parent in lexicon.synset(sense).parents}


def _glossary_link(left: str, right: str) -> Link | None:
    if (left, right) in glossary.COMPLEMENTS:
        return Link.COMPLEMENT
    if (left, right) in glossary.SIBLINGS or glossary.FACETS.get(left, 0) == glossary.FACETS.get(right, 1):
        return Link.SIBLING
    if (left, right) in glossary.KINDS:
        return Link.KIND_OF
    return Link.HAS_KIND if (right, left) in glossary.KINDS else None


def _wordnet_link(left: str, right: str) -> Link | None:
    entries = lexicon.entry(left), lexicon.entry(right)
    if entries[0] is None or entries[1] is None:
        return None
    if right in entries[0].antonyms or left in entries[1].antonyms:
        short, long = sorted((left, right), key=len)
        return Link.COMPLEMENT if long.removesuffix(short) in _NEGATIVE_PREFIXES else Link.SIBLING
    cosine = similarity(left, right)
    if cosine < KIND_COSINE:
        return None
    # `region` and `regional` are one word in two parts of speech; `employer` and `employee` are not.
    derived = right in entries[0].derivations or left in entries[1].derivations
    agents = left.endswith(("er", "or", "ee", "ist")) or right.endswith(("er", "or", "ee", "ist"))
    if cosine >= SYNONYM_COSINE and (_senses(left) & _senses(right) or (derived and not agents)):
        return Link.SYNONYM
    below, above = _is_kind_of(left, right), _is_kind_of(right, left)
    if below != above:
        return Link.KIND_OF if below else Link.HAS_KIND
    if cosine >= SIBLING_COSINE and _parents(left) & _parents(right):
        return Link.SIBLING
    is_named = any(lexicon.synset(sense).is_instance for word in (left, right) for sense in _noun_senses(word)[:1])
    return Link.SIMILAR if cosine >= SIMILAR_COSINE and not is_named and not (derived and agents) else None


@lru_cache(4 * lexicon.CACHED_WORDS)
def _link(left: str, left_key: str, right: str, right_key: str) -> Link | None:
    if listed := _glossary_link(left_key, right_key) or _glossary_link(left, right):
        return listed
    if _abbreviates(left, right) or _abbreviates(right, left):
        return Link.ABBREVIATION
    if len(left) == len(right) == 1:
        return Link.SIBLING
    # The glossary tells these apart on purpose: to WordNet a state is a country and a rate is a price.
    if all(key in glossary.DEPENDENT or key in glossary.UNIVERSAL for key in (left_key, right_key)):
        return None
    return _wordnet_link(left, right)


def link(left: Term, right: Term) -> Link | None:
    """How two terms are linked, leaving their negation aside."""
    if left.key == right.key:
        return Link.SAME if left.lemma == right.lemma else Link.SYNONYM
    if left.is_number or right.is_number:
        return Link.SIBLING if left.is_number and right.is_number else None
    return _link(left.lemma, left.key, right.lemma, right.key)
