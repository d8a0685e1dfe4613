"""Read a name as noun phrases, each with a head and modifiers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tablekin.language import glossary, lexicon, splitting

# They say how a thing is counted or called, and leave the thing itself as the head.
_TRANSPARENT = frozenset({"count", "total", "name"})
_BOUNDS = frozenset({"under", "over", "above", "below", "before", "after", "since", "per"})
_DANGLING = frozenset({"from", "to", "for", "against"})
_CLOSING = frozenset({"by", "in"})
_DURATIONS = frozenset({"years", "months", "weeks", "days", "hours", "minutes", "seconds"})
_CITATION = re.compile(r"\s*\((?:[^()]*\([^()]*\)[^()]*|[A-Z][^()]*, (?:19|20)\d\d)\)\s*$")
_RANDOM_STRING = re.compile(r"[a-z]?_?(?=[a-f]*\d[a-f\d]*[a-f][a-f]*\d)[a-f\d-]{6,}")


@dataclass(frozen=True, slots=True)
class Term:
    """A word or fixed compound: as `written`, spelled out as `text`, in base form, and as a synonym's `key`."""

    written: str
    text: str
    lemma: str
    key: str
    negated: bool = False
    direction: str = ""  # the `from` or `to` before it

    @property
    def is_number(self) -> bool:
        return any(char.isdigit() for char in self.text)

    def __str__(self) -> str:
        return f'"{"not " * self.negated}{self.text}"'


@dataclass(frozen=True, slots=True)
class Phrase:
    head: Term
    modifiers: tuple[Term, ...]

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.modifiers, self.head)


@dataclass(frozen=True)
class Name:
    """A parsed name. The first phrase says what is held, and the others qualify it.

    `conjuncts` are the heads of a name such as `tuition and fees`, which holds both. A name that means
    nothing, such as `col_3`, has no phrases.
    """

    text: str
    phrases: tuple[Phrase, ...]
    units: tuple[str, ...] = ()
    conjuncts: tuple[Term, ...] = ()
    transparent: tuple[Term, ...] = ()
    preposition: str = ""  # the one that it starts with: `at risk` is not `risk`

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for phrase in self.phrases for term in phrase.terms)

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)


@lru_cache(lexicon.CACHED_WORDS)
def stem(word: str) -> str:
    """The base form of a word, or of the synonym that stands for it."""
    lemma = lexicon.lemma(word)
    return glossary.CANONICAL.get(word) or glossary.CANONICAL.get(lemma, lemma)


def _term(text: str, written: str, negated: bool = False) -> Term:
    *leading, last = text.split()
    lemma = " ".join([*leading, lexicon.lemma(last)])
    return Term(written, text, lemma, glossary.CANONICAL.get(text) or glossary.CANONICAL.get(lemma, lemma), negated)


@lru_cache(lexicon.CACHED_WORDS)
def meaningful_words(name: str) -> tuple[str, ...]:
    """The words of a name, or none if it is a placeholder such as `col_3`, `V12` or `Unnamed: 0`."""
    words = splitting.words(_CITATION.sub("", name) or name)
    letters = [word for word in words if not word[0].isdigit()]
    made_up = words != ("x",) and all(word in glossary.PLACEHOLDERS for word in letters)
    is_year = not letters and any(re.fullmatch(r"(?:1[89]|20)\d\d", word) for word in words)
    return () if (made_up and not is_year) or _RANDOM_STRING.fullmatch(name) else words


def _is_closed_compound(first: str, second: str) -> bool:
    """`book store` is `bookstore`. Short words and heads such as `time` stay apart, to be matched alone."""
    parts = {first, lexicon.lemma(second)}
    if min(map(len, parts)) < 4 or parts & (glossary.FUNCTION_WORDS | glossary.DEPENDENT | glossary.TRAILING):
        return False
    return not parts & glossary.ROLES.keys() and lexicon.base_entry(first + second) is not None


def _join_compounds(words: list[tuple[str, str]]) -> list[tuple[str, str]]:
    joined: list[tuple[str, str]] = []
    for word, written in words:
        if joined and f"{joined[-1][0]} {lexicon.lemma(word)}" in glossary.COMPOUNDS:
            previous, as_written = joined.pop()
            joined.append((f"{previous} {word}", written if as_written == written else f"{as_written} {written}"))
        elif word[0].isdigit() and len(joined) > 1 and joined[-1][0] == "to" and joined[-2][0][0].isdigit():
            joined[-2:] = [(f"{joined[-2][0]} to {word}",) * 2]
        elif word[0].isdigit() and joined and (joined[-1][0][0].isdigit() or joined[-1][0] in _BOUNDS - {"per"}):
            joined.append((f"{joined.pop()[0]} {word}",) * 2)
        elif joined and _is_closed_compound(joined[-1][0], word):
            joined.append((joined.pop()[0] + word,) * 2)
        elif word.startswith("non") and len(word) > 6 and lexicon.base_entry(word[3:]):
            joined += [("non", "non"), (word[3:], word[3:])]
        else:
            joined.append((word, written))
    return joined


def _take_units(words: list[tuple[str, str]]) -> tuple[list[tuple[str, str]], tuple[str, ...]]:
    """Set units aside: they change the scale of a column, not what it holds."""
    kept, units = [], []
    for position, (word, written) in enumerate(words):
        unit = word if word in glossary.BRACKETED_UNITS else lexicon.lemma(word)
        before = words[position - 1][0] if position else ""
        after = words[position + 1][0] if position + 1 < len(words) else ")"
        is_duration = word in _DURATIONS and before.isalpha() and before not in glossary.FUNCTION_WORDS
        closes_name = after == ")" and (is_duration or (before in ("(", "in") and position > 1))
        if (unit in glossary.UNITS and before not in ("per", "/")) or (
            unit in glossary.BRACKETED_UNITS and closes_name
        ):
            units.append(unit)
        else:
            kept.append((word, written))
    has_more = any(word[0].isalpha() and word not in glossary.FUNCTION_WORDS for word, _ in kept)
    return (kept, tuple(units)) if has_more else (words, ())


def _can_head(term: Term) -> bool:
    """Whether a term reads as a noun, and not as a qualifier that happens to come last."""
    if term.is_number or len(term.text) == 1 or term.key.startswith("per ") or term.key in _DANGLING:
        return False
    if term.key in glossary.TRAILING or term.key in glossary.FACETS:
        return False
    found = lexicon.base_entry(term.lemma)
    if term.key == "in":
        return False
    if found is None or term.key in glossary.DEPENDENT or term.key == "by":
        return True
    if not found.noun_senses or (term.text.endswith("ed") and term.text != term.lemma):
        return False
    return (found.adjective_uses or 0) <= 3 * ((found.noun_uses or 0) + 1)


def _phrase(groups: list[list[Term]]) -> Phrase:
    """The head is the last noun before the first preposition: `date` in both `birth date` and `date of birth`."""
    terms = [term for group in groups for term in group]
    candidates = [term for group in groups for term in reversed(group)]
    head = next(filter(_can_head, candidates), None) or next((t for t in candidates if not t.is_number), candidates[0])
    return Phrase(head, tuple(term for term in terms if term is not head))


def _segments(words: list[tuple[str, str]]) -> tuple[list[list[list[Term]]], list[Term]]:
    """Cut at punctuation into segments, and those at prepositions into groups. Also finds nouns joined by `and`."""
    segments: list[list[list[Term]]] = [[[]]]
    conjuncts: list[Term] = []
    negated = per = joining = False
    direction = ""
    for position, (word, written) in enumerate(words):
        group = segments[-1][-1]
        # In `from city` and `age to`, the preposition is all that tells two columns apart.
        is_last = position == len(words) - 1
        dangles = (word in _DANGLING and position == 0) or (is_last and word in _DANGLING | _CLOSING)
        if word in "(),":
            segments.append([[]])
        elif word in glossary.NEGATIONS:
            negated = True
        elif word == "per":
            per = True
        elif word in ("and", "or", "/", "+"):
            joining = bool(group)
        elif word in glossary.PREPOSITIONS and word not in _BOUNDS and not dangles:
            segments[-1].append([])
            direction = word if word in ("from", "to") else ""
        elif word not in glossary.FILLER or (word == "a" and is_last):
            term = _term(f"per {word}", f"per {written}") if per else _term(word, written, negated)
            term = replace(term, direction=direction)
            if joining and group:
                conjuncts += [group[-1], term]
            group.append(term)
            negated = per = joining = False
    return [kept for segment in segments if (kept := [group for group in segment if group])], conjuncts


@lru_cache(lexicon.CACHED_WORDS)
def parse(name: str) -> Name:
    """Find the phrases of a name: `Regional University Rank - September` has two, headed by `rank` and `september`."""
    if not meaningful_words(name):
        return Name(name, ())
    words, units = _take_units(_join_compounds(splitting.expand(splitting.split(_CITATION.sub("", name) or name))))
    segments, conjuncts = _segments(words)
    if not segments:
        spelled = " ".join(meaningful_words(name))
        return Name(name, (Phrase(_term(spelled, spelled), ()),))

    # `number of deaths` is `deaths` and `supplier name` is `supplier`, but an `invoice number` is no count.
    terms = [term for groups in segments for group in groups for term in group]
    is_label = terms[-1].lemma == "number" and len(terms) > 1 and terms[-2].text == terms[-2].lemma
    if is_label:
        last = terms[-1]
        segments[-1][-1][-1] = terms[-1] = Term(last.written, last.text, last.lemma, "identifier")
    transparent = [term for term in terms if term.key in _TRANSPARENT and not term.negated]
    if not any(_can_head(term) for term in terms if term not in transparent):
        transparent = [term for term in transparent if term.key == "total" and any(t.key == "count" for t in terms)]
    segments = [
        kept
        for groups in segments
        if (kept := [rest for group in groups if (rest := [term for term in group if term not in transparent])])
    ]
    phrases = sorted((_phrase(groups) for groups in segments), key=lambda phrase: not _can_head(phrase.head))
    joined = tuple(dict.fromkeys(conjuncts)) if phrases[0].head in conjuncts else ()
    opening = words[0][0] if words[0][0] in glossary.PREPOSITIONS else ""
    return Name(name, tuple(phrases), units, joined, tuple(transparent), opening)


@lru_cache(lexicon.CACHED_WORDS)
def things(name: str) -> Mapping[str, str]:
    """The nouns of a name that mean something alone (`film`, but not `title`), by key."""
    nouns = (
        term for term in parse(name).terms if _can_head(term) and (len(term.text) > 7 or lexicon.base_entry(term.lemma))
    )
    return {term.key: term.lemma for term in nouns if term.key not in glossary.DEPENDENT and len(term.text) > 2}


def title_of(table_name: str) -> str:
    """The part of a table's name that may say what it holds: no folder and no file ending."""
    return re.sub(r"(?:\.[A-Za-z]\w{1,7}){1,2}(?=$|#)", "", table_name.rpartition("/")[2]).replace("#", " ")


def is_adjective(term: Term) -> bool:
    found = lexicon.entry(term.text)
    return bool(found and found.adjective_senses)
