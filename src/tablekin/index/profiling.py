"""Profile tables, many at a time: a lake is mostly small tables, so the cost of a call decides the speed."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from tablekin.index import hashing
from tablekin.index.digest import Digest, digest, merge
from tablekin.index.profiles import KINDS, SAMPLE_SEPARATOR, Columns, Profiles, Tables
from tablekin.index.ragged import Array, Ragged, bounds_of, ranks_within
from tablekin.language import glossary, phrases, vectors
from tablekin.reading import conversion, kinds, survey
from tablekin.reading.cells import stack
from tablekin.reading.styles import Style
from tablekin.reading.table import Kind, RawTable

# Raise this when the same file would get another profile; a refresh then reads every file again.
REVISION = 3
SAMPLED_TEXTS, SAMPLED_NUMBERS, SAMPLE_LENGTH = 256, 8, 60
READ_VALUES, READ_LENGTH, KEPT_WORDS = 192, 200, 128
SHAPE_BUCKETS, SHAPED_VALUES = 32, 32
MERGED_AT_ONCE = 16
# Two letters or more, or a short code such as `T3`.
_WORD = r"\b\p{L}{1,2}[0-9]\p{L}?\b|\p{L}{2,30}"
_STOP_WORDS = sorted(glossary.FUNCTION_WORDS)


def quantise(unit_vectors: Array) -> Array:
    largest = np.abs(unit_vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.asarray(np.round(unit_vectors * (127 / largest)), np.int8)


def units(quantised: Array) -> Array:
    return vectors.unit(quantised.astype(np.float32))


def _leading(values: pl.DataFrame, limits: Array) -> pl.DataFrame:
    """Each column's frequent values and those with the smallest hashes."""
    owners = values["column"].to_numpy()
    return values.filter(values["frequent"].to_numpy() | (ranks_within(owners) < limits[owners]))


def _words(values: pl.DataFrame, is_text: Array) -> tuple[Ragged, Ragged, Array]:
    """The commonest words in each column's values, as hashes, weights and one vector."""
    word = (
        pl.col("cell").str.head(READ_LENGTH).str.replace_all(r"(\p{Ll}{2})(\p{Lu}\p{Ll})", "$1 $2").str.to_lowercase()
    )
    found = (
        _leading(values.filter(is_text[values["column"].to_numpy()]), is_text * READ_VALUES)
        .select("column", word=word.str.extract_all(_WORD))
        .explode("word")
        .filter(~pl.col("word").is_in(_STOP_WORDS))
        .group_by("column", "word")
        .len()
        .sort("column", "len", "word", descending=[False, True, False])
    )
    found = found.filter(ranks_within(found["column"].to_numpy()) < KEPT_WORDS)
    words, weights = found["word"].to_list(), np.sqrt(found["len"].to_numpy()).astype(np.float32)
    hashes = Ragged.grouped(hashing.hash_texts(words, hashing.WORD), found["column"].to_numpy(), len(is_text))
    embedded = vectors.embed([words[start:end] for start, end in pairwise(hashes.bounds.tolist())], weights)
    return hashes, Ragged(weights.astype(np.float16), hashes.bounds), embedded


def _shapes(samples: pl.DataFrame, columns: int) -> Array:
    """`Ithaca, NY` has the shape `C, U`, and `$45,320` has `$9,9`."""
    shape = pl.col("cell").str.replace_all(r"\p{Ll}+", "l").str.replace_all(r"\p{Lu}+", "U")
    shape = shape.str.replace_many(["Ul"], ["C"]).str.replace_all("[0-9]+", "9").str.head(7)
    samples = samples.filter(ranks_within(samples["column"].to_numpy()) < SHAPED_VALUES)
    shapes = samples.select(shape).to_series()
    buckets = hashing.hash_texts(shapes, hashing.SHAPE) % SHAPE_BUCKETS
    cells = samples["column"].to_numpy() * SHAPE_BUCKETS + buckets.astype(np.intp)
    counts = np.bincount(cells, minlength=columns * SHAPE_BUCKETS).reshape(columns, SHAPE_BUCKETS)
    return quantise(np.sqrt(counts))


def _samples(values: pl.DataFrame, is_text: Array) -> pl.DataFrame:
    frequent = pl.col("frequent") & pl.Series(is_text[values["column"].to_numpy()])
    chosen = _leading(values.with_columns(frequent), np.where(is_text, SAMPLED_TEXTS, SAMPLED_NUMBERS))
    short = pl.col("cell").str.head(SAMPLE_LENGTH).str.replace_all(SAMPLE_SEPARATOR, " ", literal=True)
    return chosen.with_columns(short).sort("column", "count", "hash", descending=[False, True, False])


def _name_words(header: str, table_name: str) -> tuple[str, ...]:
    """A bare `name` is indexed under its table's nouns too, so that a search for `university` finds it."""
    words = phrases.meaningful_words(header)
    if words in (("name",), ("title",)):
        return (*list(phrases.things(phrases.title_of(table_name)).values())[:2], *words)
    return words


def _describe(raws: Sequence[RawTable], rows: Sequence[int], styles: Sequence[Style], summary: Digest) -> Profiles:
    headers = [name for raw in raws for name in raw.head.columns]
    width = len(headers)
    name_words = [_name_words(header, raw.name) for raw in raws for header in raw.head.columns]
    name_vectors = vectors.embed(name_words)
    name_terms = [sorted({phrases.stem(word) for word in words} - glossary.FUNCTION_WORDS) for words in name_words]
    is_text = np.array([style.kind in (Kind.TEXT, Kind.CODE) for style in styles], bool)
    words, word_weights, value_vectors = _words(summary.values, is_text)
    sketch, samples = summary.values.filter("sketched"), _samples(summary.values, is_text)
    sample_hashes = Ragged.grouped(samples["hash"].to_numpy(), samples["column"].to_numpy(), width)
    sample_texts = samples["cell"].to_list()
    columns = Columns(
        names=Ragged.of_texts(headers),
        kinds=np.array([KINDS.index(style.kind) for style in styles], np.uint8),
        is_whole=np.array([style.dtype.is_integer() for style in styles], bool),
        present=summary.present,
        distinct=summary.distinct,
        name_words=Ragged(
            hashing.hash_texts([term for terms in name_terms for term in terms], hashing.NAME_WORD),
            bounds_of([len(terms) for terms in name_terms]),
        ),
        name_vectors=quantise(name_vectors),
        values=Ragged.grouped(sketch["hash"].to_numpy(), sketch["column"].to_numpy(), width),
        words=words,
        word_weights=word_weights,
        shapes=_shapes(samples, width),
        value_vectors=quantise(value_vectors),
        quantiles=summary.quantiles,
        samples=Ragged.of_texts(
            SAMPLE_SEPARATOR.join(sample_texts[start:end]) for start, end in pairwise(sample_hashes.bounds.tolist())
        ),
        sample_hashes=sample_hashes,
    )
    widths = np.array([raw.head.width for raw in raws], np.int64)
    starts = bounds_of(widths)[:-1]
    subjects = sum(vectors.unit(np.add.reduceat(part, starts)) for part in (name_vectors, value_vectors))
    tables = Tables(
        Ragged.of_texts(raw.name for raw in raws),
        np.array(rows, np.int64),
        widths,
        quantise(np.asarray(subjects)),
    )
    return Profiles(tables, columns)


def _profile_whole(raws: Sequence[RawTable]) -> tuple[Profiles, list[list[Style]]]:
    columns = [column for raw in raws for column in raw.head]
    cells = stack(columns)
    counts = np.split(survey.count(cells, len(columns)), bounds_of([raw.head.width for raw in raws])[1:-1])
    styles = [kinds.decide(raw.head.schema, part, raw.options) for raw, part in zip(raws, counts, strict=True)]
    flat = [style for table in styles for style in table]
    return _describe(raws, [raw.head.height for raw in raws], flat, digest(cells, flat)), styles


def profile_in_pieces(
    raw: RawTable, watch: Callable[[pl.DataFrame, list[Style], Digest], None] = lambda *_: None
) -> tuple[Profiles, list[list[Style]]]:
    """The table is read twice, since its kinds must be known before its values. `watch` sees each piece once."""
    styles, rows, digests = conversion.styles_of(raw), 0, []
    for piece in raw.pieces():
        rows += piece.height
        digests.append(digest(stack(piece.get_columns()), styles))
        watch(piece, styles, digests[-1])
        if len(digests) == MERGED_AT_ONCE:
            digests = [merge(digests, styles)]
    return _describe([raw], [rows], styles, merge(digests, styles)), [styles]


def profile(raws: Sequence[RawTable]) -> tuple[Profiles, list[list[Style]]]:
    """Profile one table of any size, or many that are one piece each. Also gives the styles of their columns."""
    return profile_in_pieces(raws[0]) if raws[0].rest else _profile_whole(raws)
