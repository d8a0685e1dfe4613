"""Find tables by some text in their names, their columns' names or their values."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
import polars as pl

from tablekin.discovery.browsing.accents import spellings, unaccented
from tablekin.discovery.browsing.inventory import Inventory, spaced
from tablekin.discovery.browsing.rows import Finding, Place
from tablekin.discovery.joins.lookup import Lookup
from tablekin.index import hashing
from tablekin.index.ragged import Array, bounds_of
from tablekin.language import glossary, phrases
from tablekin.relations.columns import Column, ProfiledTable, profile_input

# How well a name fits: it is the text, has its words, has words that start so, or has them anywhere.
IS, HAS_WORDS, HAS_STARTS, HAS_PARTS = 1.0, 0.85, 0.65, 0.4
SYNONYM, WHOLE_VALUE, VALUE_WORDS = 0.6, 0.7, 0.45
COLUMN_WEIGHT, FURTHER_EVIDENCE = 0.9, 0.1
SHORTEST_PART, PLACES = 4, 3
_LONE_LETTER = re.compile(r"\b\w['’]|['’]\w\b")


@dataclass(frozen=True, slots=True)
class Found:
    """`is_commonplace` says that the text is a value of the sort that the index does not list."""

    findings: list[Finding]
    total: int
    is_commonplace: bool


def _fits(names: pl.Series, words: list[str]) -> Array:
    if not words:
        return np.zeros(len(names))
    name = pl.col("name")

    def has(patterns: list[str]) -> pl.Expr:
        return pl.all_horizontal(name.str.contains(pattern, literal=True) for pattern in patterns)

    fit = (
        pl.when(name == f" {' '.join(words)} ")
        .then(IS)
        .when(has([f" {word} " for word in words]))
        .then(HAS_WORDS)
        .when(has([f" {word}" for word in words]))
        .then(HAS_STARTS)
        .when(has([word if len(word) >= SHORTEST_PART or not word.isascii() else f" {word}" for word in words]))
        .then(HAS_PARTS)
    )
    return names.to_frame("name").select(fit.otherwise(0.0)).to_series().to_numpy()


def _holders(lookup: Lookup, words: set[str], seed: int, spell: Callable[[str], list[str]]) -> Array:
    """Whether each column has all the words, each in any of the ways to `spell` it."""
    held = np.full(len(lookup.owners), bool(words))
    for word in words:
        if not held.any():
            break
        held &= np.bincount(lookup.find(hashing.hash_texts(spell(word), seed))[1], minlength=len(held)) > 0
    return held


def _value_hashes(text: str) -> Array:
    """As text, and as the number or date that it may spell."""
    cell = pl.Series("value", [text])
    typed = profile_input(cell.to_frame())[0].columns[0].values if any(map(str.isdigit, text)) else ()
    return np.concatenate([hashing.hash_cells(cell), np.array(typed, np.uint64)])


def _by_column(inventory: Inventory, text: str, words: list[str]) -> Array:
    if not words:
        return np.array([HAS_PARTS * (text in header) for header in inventory.headers])
    stems = {phrases.stem(word) for word in phrases.meaningful_words(text)} - glossary.FUNCTION_WORDS
    synonyms = _holders(inventory.lookup, stems, hashing.NAME_WORD, lambda stem: [stem])
    return np.asarray(COLUMN_WEIGHT * np.maximum(_fits(inventory.spaced_headers, words), SYNONYM * synonyms))


def _by_value(lookup: Lookup, text: str, values: Array) -> Array:
    """The index parts `unitPrice` but not `McDonald`, so both readings are tried. It keeps no `O` of `O'Brien`."""
    scores, trimmed = np.zeros(len(lookup.owners)), _LONE_LETTER.sub(" ", text)
    for reading in set(spaced([trimmed, trimmed.lower()])):
        words = set(reading.split()) - glossary.FUNCTION_WORDS
        scores[_holders(lookup, words, hashing.WORD, spellings)] = VALUE_WORDS
    scores[lookup.find(hashing.hash_cells(pl.Series(spellings(text.lower())[1:])))[1]] = WHOLE_VALUE
    scores[lookup.find(values)[1]] = WHOLE_VALUE
    return scores


def _value_places(columns: list[tuple[Column, bool]], text: str) -> list[Place]:
    """For each column, and whether the text is one of its values whole, the sample that fits best if any does."""
    samples = [sample for column, _ in columns for sample in column.samples]
    fits = np.zeros(len(samples))
    for spell in (str, str.lower):
        plain = unaccented(spaced(map(spell, [text, *samples])))
        fits = np.maximum(fits, _fits(plain[1:], plain[0].split()))
    places = []
    bounds = pairwise(bounds_of([len(column.samples) for column, _ in columns]))
    for (column, is_whole), (start, end) in zip(columns, bounds, strict=True):
        best = start + fits[start:end].argmax()
        is_sampled = fits[best] >= (IS if is_whole else HAS_WORDS)
        places.append(Place("value", column.name, samples[best] if is_sampled else text if is_whole else None))
    return places


def _best(scores: Array) -> list[int]:
    order = np.argsort(-scores, kind="stable")[:PLACES]
    return [int(at) for at in order if scores[at]]


def find(inventory: Inventory, text: str, k: int) -> Found:
    lookup, snapshot = inventory.lookup, inventory.lookup.snapshot
    if not snapshot.live.any():
        return Found([], 0, False)
    text = text.encode(errors="replace").decode()
    words, values = unaccented(spaced([text])).item().split(), _value_hashes(text)
    by_column, by_value = _by_column(inventory, text, words), _by_value(lookup, text, values)
    by_name = _fits(inventory.spaced_names, words)
    evidence = np.stack([by_name, *(np.maximum.reduceat(part, lookup.bounds[:-1]) for part in (by_column, by_value))])
    best = evidence.max(axis=0)
    scores = ((best + FURTHER_EVIDENCE * (evidence.sum(axis=0) - best)) * snapshot.live).clip(max=1).round(4)
    numbers = np.flatnonzero(scores)
    shown = numbers[np.lexsort((lookup.ranks[numbers], -scores[numbers]))][:k].tolist()
    tables = [(n, ProfiledTable(snapshot.one(n)), slice(*lookup.bounds[n : n + 2])) for n in shown]
    holders = [
        [(table.columns[at], by_value[own][at] == WHOLE_VALUE) for at in _best(by_value[own])]
        for _, table, own in tables
    ]
    value_places, findings = iter(_value_places([*chain(*holders)], text)), []
    for (number, table, own), columns in zip(tables, holders, strict=True):
        places = [Place("name")] if by_name[number] else []
        places += [Place("column", table.headers[at]) for at in _best(by_column[own])]
        places += islice(value_places, len(columns))
        findings.append(Finding(table.name, float(scores[number]), table.rows, len(table.headers), tuple(places)))
    return Found(findings, len(numbers), not hashing.is_telling(values).all())
