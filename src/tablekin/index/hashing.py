"""Stable 64-bit hashes of values and words. Stored indexes depend on them, so polars' own will not do.

The lowest bit of a value's hash marks it as commonplace: a small or round number, a calendar day, a flag.
Unrelated columns share such values all the time, so they never carry a match.
"""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tablekin.reading.styles import MISSING_AMONG_VALUES, TRUTH

Hashes = NDArray[np.uint64]
COMMONPLACE = np.uint64(1)
TELLING_DIGITS = 5
SECONDS_A_DAY = 86_400
# Each kind of term has its own seed and salt, so that they can share one inverted list. Seeds alone would not do:
# for a text of up to three bytes, the next seed gives the hash of a text that differs in its last letter.
VALUE, WORD, NAME_WORD, SHAPE = range(4)
SALTS = np.array([0, 0xA0761D6478BD642F, 0xE7037ED1A0B428DB, 0], np.uint64)
_COMMONPLACE_TEXT = [*TRUTH, *MISSING_AMONG_VALUES, "all", "total", "other", "others"]


def hash_texts(texts: Sequence[str] | pl.Series, seed: int) -> Hashes:
    encoded = texts.cast(pl.Binary).to_list() if isinstance(texts, pl.Series) else map(str.encode, texts)
    hashes = np.fromiter(map(xxh3_64_intdigest, encoded, repeat(seed)), np.uint64, len(texts))
    hashes ^= SALTS[seed]
    return hashes


def _marked(hashes: Hashes, commonplace: NDArray[np.bool_]) -> Hashes:
    return (hashes & ~COMMONPLACE) | commonplace


def _scramble(numbers: NDArray[np.float64], seed: int) -> Hashes:
    """SplitMix64 of each float's bits; adding zero makes -0.0 and 0.0 one value."""
    bits = (numbers + 0.0).view(np.uint64) + np.uint64(0x9E3779B97F4A7C15 + seed)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


def hash_numbers(numbers: NDArray[np.float64]) -> Hashes:
    with np.errstate(all="ignore"):
        leading = numbers * 10 ** (TELLING_DIGITS - 2 - np.floor(np.log10(np.abs(numbers))))
        return _marked(_scramble(numbers, 0), ~(np.abs(leading - np.round(leading)) > 1e-7))


def hash_moments(seconds: NDArray[np.float64]) -> Hashes:
    return _marked(_scramble(seconds, 1), seconds % (SECONDS_A_DAY / 24) == 0)


def hash_cells(cells: pl.Series) -> Hashes:
    """Letter case and hard spaces make no difference. A code that is a plain whole number hashes as that number."""
    lower = cells.str.to_lowercase()
    letters, size = lower.str.len_chars().to_numpy(), lower.str.len_bytes().to_numpy()
    # Few cells are not ASCII, and only those need searching.
    if (lower.filter(letters < size).str.contains("\u00a0", literal=True)).any():
        lower = lower.str.replace_many(["\u00a0"], [" "])
    hashes = _marked(hash_texts(lower, VALUE), (letters < 2) | lower.is_in(_COMMONPLACE_TEXT).to_numpy())
    whole = lower.str.contains("^(?:0|[1-9][0-9]{0,14})$")
    hashes[whole.to_numpy()] = hash_numbers(lower.filter(whole).cast(pl.Float64).to_numpy())
    return hashes


def is_telling(hashes: Hashes) -> NDArray[np.bool_]:
    telling: NDArray[np.bool_] = (hashes & COMMONPLACE) == 0
    return telling
