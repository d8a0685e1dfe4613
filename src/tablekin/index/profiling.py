"""Profile tables, many at a time: a lake is mostly small tables, so the cost of a call decides the speed."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from tablekin.index import hashing, texts
from tablekin.index.digest import Digest, digest, merge
from tablekin.index.profiles import KINDS, Columns, Profiles, Tables
from tablekin.index.ragged import Array, Ragged, bounds_of
from tablekin.index.values import Values
from tablekin.language import glossary, phrases, vectors
from tablekin.reading import conversion, kinds, survey
from tablekin.reading.cells import tally
from tablekin.reading.styles import Style
from tablekin.reading.table import Kind, RawTable

# Raise this when the same file would get another profile; a refresh then reads every file again.
REVISION = 4
MERGED_AT_ONCE = 16


def quantise(unit_vectors: Array) -> Array:
    largest = np.abs(unit_vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.asarray(np.round(unit_vectors * (127 / largest)), np.int8)


def units(quantised: Array) -> Array:
    return vectors.unit(quantised.astype(np.float32))


def _name_words(header: str, table_name: str) -> tuple[str, ...]:
    """A bare `name` is indexed under its table's nouns too, so that a search for `university` finds it."""
    words = phrases.meaningful_words(header)
    if words in (("name",), ("title",)):
        return (*list(phrases.things(phrases.title_of(table_name)).values())[:2], *words)
    return words


def _describe(raws: Sequence[RawTable], rows: Sequence[int], styles: Sequence[Style], summary: Digest) -> Profiles:
    headers = [name for raw in raws for name in raw.head.columns]
    name_words = [_name_words(header, raw.name) for raw in raws for header in raw.head.columns]
    name_vectors = vectors.embed(name_words)
    name_terms = [sorted({phrases.stem(word) for word in words} - glossary.FUNCTION_WORDS) for words in name_words]
    is_text = np.array([style.kind in (Kind.TEXT, Kind.CODE) for style in styles], bool)
    kept = summary.values
    words, word_weights, value_vectors = texts.words(kept, is_text)
    samples, sample_hashes, shapes = texts.samples(kept, is_text)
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
        values=Ragged(kept.hashes, kept.owners.searchsorted(np.arange(len(headers) + 1))).where(kept.sketched),
        words=words,
        word_weights=word_weights,
        shapes=quantise(np.sqrt(shapes)),
        value_vectors=quantise(value_vectors),
        quantiles=summary.quantiles,
        samples=samples,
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


def profile_whole(raws: Sequence[RawTable]) -> tuple[Profiles, list[list[Style]], Values]:
    """Tables that are one piece each. Their values are given too, so that nothing need be parsed again."""
    tallied = tally([column for raw in raws for column in raw.head])
    counts, readings = survey.count(tallied)
    parts = np.split(counts, bounds_of([raw.head.width for raw in raws])[1:-1])
    styles = [kinds.decide(raw.head.schema, part, raw.options) for raw, part in zip(raws, parts, strict=True)]
    flat = [style for table in styles for style in table]
    values = Values.of(tallied, [style.spelling for style in flat], readings)
    return _describe(raws, [raw.head.height for raw in raws], flat, digest(values, flat)), styles, values


def profile_in_pieces(
    raw: RawTable, watch: Callable[[pl.DataFrame, list[Style], Values, Digest], None] = lambda *_: None
) -> tuple[Profiles, list[list[Style]]]:
    """The table is read twice, since its kinds must be known before its values. `watch` sees each piece once."""
    styles, rows, digests = conversion.styles_of(raw), 0, []
    for piece in raw.pieces():
        rows += piece.height
        values = Values.of(tally(piece.get_columns()), [style.spelling for style in styles])
        digests.append(digest(values, styles))
        watch(piece, styles, values, digests[-1])
        if len(digests) == MERGED_AT_ONCE:
            digests = [merge(digests, styles)]
    return _describe([raw], [rows], styles, merge(digests, styles)), [styles]


def profile(raws: Sequence[RawTable]) -> tuple[Profiles, list[list[Style]]]:
    """Profile one table of any size, or many that are one piece each. Also gives the styles of their columns."""
    return profile_in_pieces(raws[0]) if raws[0].rest else profile_whole(raws)[:2]
