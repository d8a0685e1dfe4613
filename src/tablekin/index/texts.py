"""What a profile keeps of how values are written: their words, their shapes, and some of them as samples."""

import numpy as np
import polars as pl

from tablekin.index import hashing
from tablekin.index.digest import Kept
from tablekin.index.profiles import SAMPLE_SEPARATOR
from tablekin.index.ragged import Array, Positions, Ragged, bounds_of, ranks_within, sort_with_order, spans
from tablekin.language import glossary, vectors
from tablekin.reading.cells import tally

SAMPLED_TEXTS, SAMPLED_NUMBERS, SAMPLE_LENGTH = 256, 8, 60
READ_VALUES, READ_LENGTH, KEPT_WORDS = 192, 200, 128
SHAPE_BUCKETS, SHAPED_VALUES = 32, 32
# Two letters or more, or a short code such as `T3`.
_WORD = r"\b\p{L}{1,2}[0-9]\p{L}?\b|\p{L}{2,30}"
_STOP_WORDS = sorted(glossary.FUNCTION_WORDS)


def _leading(values: Kept, is_text: Array, limits: Array) -> Positions:
    """Each column's values with the smallest hashes and, if it is text, its frequent ones."""
    firsts = values.owners.searchsorted(np.arange(len(limits) + 1))
    lengths = np.diff(firsts)
    is_early = np.arange(firsts[-1]) < np.repeat(firsts[:-1] + limits, lengths)
    return np.flatnonzero(is_early | (values.frequent & np.repeat(is_text, lengths)))


def _commonest_first(owners: Array, counts: Array) -> Positions:
    """An order within each owner, which keeps that of equally common items."""
    return sort_with_order((owners + 1) * (counts.max(initial=0) + 1) - counts)[1]


def _numbered(words: pl.Series) -> tuple[pl.Series, Positions]:
    """The distinct words in order, and the place of each word among them."""
    tallied = tally([words])
    places = tallied.cells.rank("dense").to_numpy().astype(np.intp) - 1
    examples = np.empty(places.max(initial=-1) + 1, np.intp)
    examples[places] = np.arange(len(places))
    return tallied.cells.gather(examples), places[tallied.codes]


def words(values: Kept, is_text: Array) -> tuple[Ragged, Ragged, Array]:
    """The commonest words in each column's values, as hashes, weights and one vector."""
    rows = _leading(values, is_text, is_text * READ_VALUES)
    cells = values.cells.gather(rows).str.head(READ_LENGTH).str.replace_all(r"(\p{Ll}{2})(\p{Lu}\p{Ll})", "$1 $2")
    found = cells.str.to_lowercase().str.extract_all(_WORD)
    vocabulary, places = _numbered(found.explode(empty_as_null=False))
    pairs = np.repeat(values.owners[rows], found.list.len().to_numpy()) * len(vocabulary) + places
    pairs, counts = np.unique(pairs[~vocabulary.is_in(_STOP_WORDS).to_numpy()[places]], return_counts=True)
    owners, places = np.divmod(pairs, max(len(vocabulary), 1))
    kept = _commonest_first(owners, counts)[ranks_within(owners) < KEPT_WORDS]
    used, places = np.unique(places[kept], return_inverse=True)
    spelled, weights = vocabulary.gather(used).to_list(), np.sqrt(counts[kept]).astype(np.float32)
    hashes = Ragged.grouped(hashing.hash_texts(spelled, hashing.WORD)[places], owners[kept], len(is_text))
    embedded = vectors.embed_numbered(spelled, places, hashes.bounds, weights)
    return hashes, Ragged(weights.astype(np.float16), hashes.bounds), embedded


def _shapes(samples: pl.Series, bounds: Positions) -> Array:
    """`Ithaca, NY` has the shape `C, U`, and `$45,320` has `$9,9`."""
    sizes = np.minimum(np.diff(bounds), SHAPED_VALUES)
    shapes = samples.gather(spans(bounds[:-1], sizes)).str.replace_all(r"\p{Ll}+", "l").str.replace_all(r"\p{Lu}+", "U")
    shapes = shapes.str.replace_all("Ul", "C", literal=True).str.replace_all("[0-9]+", "9").str.head(7)
    buckets = hashing.hash_texts(shapes, hashing.SHAPE) % SHAPE_BUCKETS
    cells = np.repeat(np.arange(len(sizes)), sizes) * SHAPE_BUCKETS + buckets.astype(np.intp)
    return np.bincount(cells, minlength=len(sizes) * SHAPE_BUCKETS).reshape(-1, SHAPE_BUCKETS)


def _joined(samples: pl.Series, bounds: Positions) -> Ragged:
    """Each column's samples as one text."""
    text = np.frombuffer(samples.str.join(SAMPLE_SEPARATOR).cast(pl.Binary).item() + b" ", np.uint8)
    starts, is_filled = bounds_of(samples.str.len_bytes().to_numpy() + 1)[bounds], np.diff(bounds) > 0
    return Ragged(np.delete(text[: starts[-1]], starts[1:][is_filled] - 1), starts - bounds_of(is_filled))


def samples(values: Kept, is_text: Array) -> tuple[Ragged, Ragged, Array]:
    """Some of each column's values as written, the commonest first; their hashes; and a histogram of their shapes."""
    rows = _leading(values, is_text, np.where(is_text, SAMPLED_TEXTS, SAMPLED_NUMBERS))
    rows = rows[_commonest_first(values.owners[rows], values.counts[rows])]
    hashes = Ragged.grouped(values.hashes[rows], values.owners[rows], len(is_text))
    cells = values.cells.gather(rows).str.head(SAMPLE_LENGTH).str.replace_many([SAMPLE_SEPARATOR], [" "])
    return _joined(cells, hashes.bounds), hashes, _shapes(cells, hashes.bounds)
