"""Split a name into lower-case words and marks, and spell out its abbreviations."""

import re
import unicodedata
from functools import lru_cache
from math import log

from tablekin.language import glossary, lexicon, vectors

_PIECE = re.compile(
    r"(?i:k?m2|\d(?:st|nd|rd|th))(?![a-z\d])|(?:[^\W\d_]|[\u064b-\u065f\u0900-\u0eff](?<!\d))+|\d+(?:\.\d+)?|\s[-–—]+\s|[%#$£€&<>+/,;:()\[\]]"
)
_CAMEL = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MARKS = {
    "%": "percent",
    "#": "number",
    "$": "usd",
    "£": "gbp",
    "€": "eur",
    "&": "and",
    "<": "under",
    ">": "over",
}
_MARKS |= {"[": "(", "]": ")", ";": ",", ":": ","}
_MARKS |= dict(zip(["1st", "2nd", "3rd", *(f"{n}th" for n in range(4, 10))], glossary.ORDINALS, strict=False))
# Anything else this short turns up inside unrelated words.
_SHORT_PIECES = frozenset({"id", "no", "of", "to", "in", "at", "by", "is", "on", "dt", "yr", "cd"})
# They look like words, but `employability` is one word.
_SUFFIXES = ("ability", "less", "ness", "hood", "ization", "isation")
GLUED_LENGTHS = range(5, 41)
MAX_NAME_LENGTH = 300


def _is_word(text: str) -> bool:
    return text in glossary.KNOWN or lexicon.base_entry(text) is not None


def _piece_cost(piece: str) -> float | None:
    """Lower for a likelier part of a glued word; None for what cannot be one."""
    if len(piece) < 3:
        return 1.0 if piece in _SHORT_PIECES else None
    if piece in glossary.KNOWN:
        return 1.0
    # Every common short word is a token, which is far quicker to check than the lexicon.
    found = lexicon.base_entry(piece) if len(piece) > 7 or vectors.is_token(piece) else None
    if found is None or found.uses < {3: 5, 4: 1}.get(len(piece), 0):
        return None
    return 1.5 - min(log(found.uses + 1), 5) / 10


@lru_cache(lexicon.CACHED_WORDS)
def unglue(word: str) -> tuple[str, ...]:
    """Cut an unknown word into the fewest common ones: `customerid` gives `customer`, `id`."""
    if len(word) not in GLUED_LENGTHS or not word.isascii() or _is_word(word):
        return (word,)
    if vectors.is_token(word) or word.endswith(_SUFFIXES):
        return (word,)
    best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0.0, ())}
    for start in range(len(word) - 1):
        if start not in best:
            continue
        cost, pieces = best[start]
        for end in range(start + 2, min(len(word), start + 15) + 1):
            added = _piece_cost(word[start:end])
            if added is not None and (end not in best or cost + added < best[end][0]):
                best[end] = (cost + added, (*pieces, word[start:end]))
    pieces = best.get(len(word), (0.0, (word,)))[1]
    # Many tiny pieces are a foreign word or a surname, cut by chance.
    return pieces if len(word) >= 2.5 * len(pieces) + (len(pieces) > 2) * 2 else (word,)


def _words_of(run: str) -> list[str]:
    lower = run.lower()
    if not run.isascii() or run in (lower, run.upper(), run.capitalize()) or _is_word(lower):
        return list(unglue(lower))
    humps = [hump.lower() for hump in _CAMEL.findall(run)]
    if not any(len(hump) > 3 and _is_word(hump) for hump in humps) and len(glued := unglue(lower)) > 1:
        return list(glued)
    return [word for hump in humps for word in unglue(hump)]


def split(name: str, glued: bool = True) -> list[str]:
    """Words as written, and the marks `(`, `)`, `,`, `/` and `+` that give a name its structure.

    With `glued` false, only punctuation and letter case part words.
    """
    # Accents on Latin letters come and go. In other scripts such marks tell words apart.
    decomposed = unicodedata.normalize("NFKD", name[:MAX_NAME_LENGTH])
    plain = unicodedata.normalize("NFC", re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", decomposed))
    tokens = []
    for piece in _PIECE.findall(plain):
        if piece.lower() in _MARKS:
            tokens.append(_MARKS[piece.lower()])
        elif piece.isalpha():
            tokens += _words_of(piece) if glued or not piece.isascii() else map(str.lower, _CAMEL.findall(piece))
        else:
            tokens.append("," if piece[0].isspace() else piece.lower())
    return tokens


def _expansion(tokens: list[str], position: int) -> str:
    token = tokens[position]
    following = tokens[position + 1] if position + 1 < len(tokens) else None
    previous = tokens[position - 1] if position else None
    if token == "no" and (following == "of" or (previous is not None and following is None and previous != "percent")):
        return "number"
    if token == "n" and (following is None or (position == 0 and following.isalpha())):
        return "number"
    if token == "q" and following in ("1", "2", "3", "4"):
        return "quarter"
    if token == "cat" and len(tokens) == 1:
        return token
    if token == "long" and following is None:
        return "longitude"
    if token == "min" and previous in ("(", "in", "per", "/"):
        return "minute"
    return glossary.ABBREVIATIONS.get(token) or glossary.CARDINALS.get(token, token)


def expand(tokens: list[str]) -> list[tuple[str, str]]:
    """Each word of the spelled-out name, with the token that it came from."""
    return [(word, token) for position, token in enumerate(tokens) for word in _expansion(tokens, position).split()]


@lru_cache(lexicon.CACHED_WORDS)
def words(name: str) -> tuple[str, ...]:
    """The name's words and numbers, spelled out: `custID_2` gives `customer`, `identifier`, `2`."""
    return tuple(word for word, _ in expand(split(name)) if word[0].isalnum())
