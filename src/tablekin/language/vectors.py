"""Static token vectors distilled from MiniLM: a text's vector is the sum of its tokens' vectors."""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from tablekin.language import lexicon

Floats = NDArray[np.float32]
Positions = NDArray[np.intp]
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


def embed_numbered(words: Sequence[str], places: Positions, bounds: Positions, weights: Floats | None = None) -> Floats:
    """One unit vector for each run of `places` between two bounds. A place is that of a lower-case word in `words`."""
    _, vectors, scales = _model()
    tokens = list(map(_token_ids, words))
    lengths = np.fromiter(map(len, tokens), np.intp, len(words))
    repeats, ends = lengths[places], np.cumsum(lengths)[places]
    own_ends = np.cumsum(repeats)
    ids = np.fromiter(chain.from_iterable(tokens), np.intp)[
        np.arange(repeats.sum()) + np.repeat(ends - own_ends, repeats)
    ]
    factors = scales[ids] if weights is None else scales[ids] * np.repeat(weights, repeats)
    sums = np.zeros((len(bounds) - 1, DIMENSIONS), np.float32)
    for row, (start, end) in enumerate(pairwise(np.append(0, own_ends)[bounds].tolist())):
        if end > start:
            np.dot(factors[start:end], vectors.take(ids[start:end], axis=0).astype(np.float32), out=sums[row])
    return unit(sums)


def embed(texts: Sequence[Sequence[str]], weights: Floats | None = None) -> Floats:
    """One unit vector for each list of lower-case words. `weights` has an entry for every word."""
    words = list(chain.from_iterable(texts))
    return embed_numbered(words, np.arange(len(words)), np.cumsum([0, *map(len, texts)]), weights)


@lru_cache(4 * lexicon.CACHED_WORDS)
def _token_ids(word: str) -> tuple[int, ...]:
    """WordPiece: the longest known piece, again and again. A word with an unknown letter has no tokens.

    The `tokenizers` package would add 15 dependencies and 40 ms to every command for this loop.
    """
    vocabulary, rest, shortest = _model()[0], word, 0
    ids: list[int] = []
    while len(rest) > shortest:
        for end in range(min(len(rest), LONGEST_TOKEN), shortest, -1):
            if rest[:end] in vocabulary:
                break
        else:
            return ()
        ids.append(vocabulary[rest[:end]])
        rest, shortest = f"##{rest[end:]}", 2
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
