"""Static token vectors distilled from MiniLM: a text's vector is the sum of its tokens' vectors."""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from tablekin.language import lexicon

Floats = NDArray[np.float32]
DIMENSIONS = 256
LONGEST_TOKEN = 20


@cache
def _model() -> tuple[dict[str, int], NDArray[np.int8], Floats]:
    with np.load(lexicon.DATA / "vectors.npz") as stored:
        return json.loads(stored["tokenizer"].tobytes())["model"]["vocab"], stored["vectors"], stored["scales"]


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length one; a zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def embed(texts: Sequence[Sequence[str]], weights: Floats | None = None) -> Floats:
    """One unit vector for each list of lower-case words. `weights` has an entry for every word."""
    _, vectors, scales = _model()
    flat = list(chain.from_iterable(texts))
    tokens = list(map(_token_ids, flat))
    repeats = np.fromiter(map(len, tokens), np.intp, len(flat))
    ids = np.fromiter(chain.from_iterable(tokens), np.intp)
    factors = scales[ids] if weights is None else scales[ids] * np.repeat(weights, repeats)
    word_bounds = np.cumsum([0, *map(len, texts)])
    bounds = np.concatenate([[0], np.cumsum(repeats)])[word_bounds].tolist()
    sums = np.zeros((len(texts), DIMENSIONS), np.float32)
    for row, (start, end) in enumerate(pairwise(bounds)):
        if end > start:
            sums[row] = factors[start:end] @ vectors[ids[start:end]].astype(np.float32)
    return unit(sums)


@lru_cache(4 * lexicon.CACHED_WORDS)
def _token_ids(word: str) -> tuple[int, ...]:
    """WordPiece: the longest known piece, again and again. A word with an unknown letter has no tokens.

    The `tokenizers` package would add 15 dependencies and 40 ms to every command for this loop.
    """
    vocabulary, rest = _model()[0], word
    ids: list[int] = []
    while rest not in ("", "##"):
        end = min(len(rest), LONGEST_TOKEN)
        while end > 2 * bool(ids) and rest[:end] not in vocabulary:
            end -= 1
        if end <= 2 * bool(ids):
            return ()
        ids.append(vocabulary[rest[:end]])
        rest = f"##{rest[end:]}"
    return tuple(ids)


def is_token(word: str) -> bool:
    """Whether the word is common enough in English text to have a vector of its own."""
    return word in _model()[0]


@lru_cache(lexicon.CACHED_WORDS)
def _phrase_vector(phrase: str) -> Floats:
    return np.asarray(embed([phrase.split()])[0])


def similarity(left: str, right: str) -> float:
    """The cosine of two lower-case phrases. It proves no equivalence: opposites score high too."""
    return float(_phrase_vector(left) @ _phrase_vector(right))
