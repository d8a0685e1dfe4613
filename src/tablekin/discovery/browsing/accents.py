"""Let text be found whether or not its Latin letters have their accents."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice, product

import polars as pl

# Enough for two accents in most words, and for three in a short one.
MOST_SPELLINGS = 5000
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}
_LATIN = [*range(0xE0, 0x180), ord("ș"), ord("ț")]


def unaccented(lower: pl.Series) -> pl.Series:
    """In other scripts such marks tell words apart, so they stay."""
    rows = (lower.str.len_bytes() > lower.str.len_chars()).arg_true()
    plain = lower[rows].str.normalize("NFD").str.replace_many(_STROKED).str.replace_all(r"([a-z])\p{M}+", "$1")
    return lower.clone().scatter(rows, plain.str.normalize("NFC"))


@cache
def _accented() -> dict[str, list[str]]:
    letters = [letter for letter in map(chr, _LATIN) if letter.islower()]
    forms: dict[str, list[str]] = {}
    for letter, plain in zip(letters, unaccented(pl.Series(letters)), strict=True):
        if plain != letter:
            forms.setdefault(plain, []).append(letter)
    return forms


def _respelled(plain: str) -> Iterator[str]:
    places = [at for at, letter in enumerate(plain) if letter in _accented()]
    for count in range(len(places) + 1):
        for chosen in combinations(places, count):
            parts = (plain[start + 1 : end] for start, end in zip((-1, *chosen), (*chosen, None), strict=True))
            template = "%s".join(part.replace("%", "%%") for part in parts)
            yield from map(template.__mod__, product(*(_accented()[plain[at]] for at in chosen)))


def spellings(lower: str) -> list[str]:
    """The text itself, and then with no accent, one, two and so on. The index knows values only by their hashes."""
    return [lower, *islice(_respelled(unaccented(pl.Series([lower])).item()), MOST_SPELLINGS)]
