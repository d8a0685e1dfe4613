"""The language of column names that WordNet lacks, loaded from `data/glossary.toml`."""

import tomllib
from itertools import permutations

from tablekin.language.lexicon import DATA

_source = tomllib.loads((DATA / "glossary.toml").read_text(encoding="utf-8"))


def _words(listed: str) -> list[str]:
    return [word.replace("_", " ") for word in listed.split()]


def _pairs(groups: list[str]) -> frozenset[tuple[str, ...]]:
    return frozenset(pair for group in groups for pair in permutations(_words(group), 2))


ABBREVIATIONS: dict[str, str] = _source["abbreviations"]
CANONICAL = {word: _words(group)[0] for group in _source["synonyms"] for word in _words(group)}
KINDS = frozenset((kind, parent) for kind, parent in _source["kinds"])
COMPLEMENTS = _pairs(_source["complements"])
SIBLINGS = _pairs(_source["siblings"]["groups"])
FACETS = {word: facet for facet, members in _source["facets"].items() for word in _words(members)}

ROLES = {word: role for role, members in _source["roles"].items() for word in _words(members)}
CARDINALS = {word: str(number) for number, word in enumerate(_words(_source["numbers"]["cardinals"]))}
ORDINALS = _words(_source["numbers"]["ordinals"])
SHORT_FORMS: dict[str, list[str]] = {"number": ["no"]}
for _short, _full in ABBREVIATIONS.items():
    SHORT_FORMS.setdefault(_full, []).append(_short)

FILLER = frozenset(_words(_source["words"]["filler"]))
PREPOSITIONS = frozenset(_words(_source["words"]["prepositions"]))
NEGATIONS = frozenset(_words(_source["words"]["negations"]))
PLACEHOLDERS = frozenset(_words(_source["words"]["placeholders"]))
DEPENDENT = frozenset(_words(_source["words"]["dependent"]))
UNIVERSAL = frozenset(_words(_source["words"]["universal"]))
COMMONPLACE = frozenset(_words(_source["words"]["commonplace"]))
VERSIONS = frozenset(_words(_source["words"]["versions"]))
TRAILING = frozenset(_words(_source["words"]["trailing"]))
UNITS = frozenset(_words(_source["units"]["plain"]))
BRACKETED_UNITS = UNITS | frozenset(_words(_source["units"]["bracketed"]))

# Runs of words that are read as one term.
COMPOUNDS = frozenset(
    word for word in (*CANONICAL, *FACETS, *PREPOSITIONS, *(pair[0] for pair in SIBLINGS)) if " " in word
)
FUNCTION_WORDS = FILLER | PREPOSITIONS | NEGATIONS | {"and", "or"}
KNOWN = frozenset({*ABBREVIATIONS, *CANONICAL, *UNITS, *FUNCTION_WORDS, "capita", "rownames", "unnamed"})
