"""Recognise a name as a shortened spelling of another, with no list: `prmtsrtdt` for `Permit Start Date`."""

import re
from functools import lru_cache

from tablekin.language import glossary, lexicon, splitting

# Fewer letters than this fit too many names by chance.
MIN_LETTERS, MIN_SHARE, MAX_WORDS = 3, 0.2, 12
_VOWELS = "aeiou"


def _spelled(tokens: list[str]) -> list[str]:
    return [token for token in tokens if token[0].isalnum()]


def _lengths(letters: str, word: str) -> list[int]:
    """The lengths of the starts of `letters` that could stand for the word."""
    if not word.isalpha():
        return [len(word)] if letters.startswith(word) and not letters[len(word) :][:1].isdigit() else []
    lengths = [len(short) for short in glossary.SHORT_FORMS.get(word, ()) if letters.startswith(short)]
    # A first vowel may be dropped, as in `xtrs`, if enough letters follow to make up for it.
    for rest, fewest in ((word, 1), (word[1:], 3 if word[0] in _VOWELS else len(letters) + 1)):
        if rest[:1] == letters[:1]:
            position = length = 0
            while length < len(letters) and (position := rest.find(letters[length], position) + 1):
                length += 1
            lengths += range(fewest, length + 1)
    return lengths


def _is_plain_word(token: str) -> bool:
    found = lexicon.base_entry(token)
    is_common = token in glossary.FUNCTION_WORDS or (found is not None and found.uses > 0)
    return len(token) > 2 and is_common and token not in glossary.ABBREVIATIONS


def _ends(token: str, words: tuple[str, ...], start: int) -> set[int]:
    """How far into the words one token can reach from `start`. A plain word can only stand for itself."""
    is_plain, reached, ends = _is_plain_word(token), {(0, start)}, set()
    for position in range(start, len(words)):
        word = words[position]
        for used in [used for used, at in reached if at == position]:
            if word in glossary.FUNCTION_WORDS and word not in glossary.NEGATIONS:
                reached.add((used, position + 1))
            lengths = _lengths(token[used:], word)
            if is_plain or word in glossary.NEGATIONS:
                lengths = [n for n in lengths if n == len(word)]
            for length in lengths:
                if used + length == len(token):
                    ends.add(position + 1)
                else:
                    reached.add((used + length, position + 1))
    return ends


@lru_cache(lexicon.CACHED_WORDS)
def _tokens(name: str) -> tuple[tuple[str, ...], str]:
    tokens = tuple(_spelled(splitting.split(name, glued=False)))
    return tokens, "".join(tokens)


def abbreviates(short: str, full: str) -> bool:
    """Whether every word of `full` gives `short` its first letter, and perhaps more of its letters, in order."""
    (tokens, letters), full_letters = _tokens(short), _tokens(full)[1]
    if not max(MIN_LETTERS, MIN_SHARE * len(full_letters)) <= len(letters) <= len(full_letters):
        return False
    # Other scripts do not shorten words by leaving letters out.
    if letters in glossary.ABBREVIATIONS or not full_letters.isascii():
        return False
    if letters == full_letters:
        return re.findall(r"\d+", short) == re.findall(r"\d+", full)
    if set(tokens) <= set(_tokens(full)[0]):
        return False
    if letters[0] not in full_letters[:2] or len(words := tuple(_spelled(splitting.split(full)))) > MAX_WORDS:
        return False
    positions = {0}
    for token in tokens:
        positions = {end for start in positions for end in _ends(token, words, start)}
    return any(glossary.FILLER.issuperset(words[end:]) or words[end:] in (("at",), ("of",)) for end in positions)
