"""Find tables by some text in their names, their columns' names or their values."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tablekin.discovery.browsing.inventory import Inventory, spaced
from tablekin.discovery.browsing.rows import Finding, Place
from tablekin.discovery.joins.lookup import Lookup
from tablekin.index import hashing
from tablekin.index.ragged import Array
from tablekin.language import glossary, phrases
from tablekin.relations.columns import ProfiledTable, profile_input

# How well a name fits: it is the text, has its words, has words that start so, or has them anywhere.
IS, HAS_WORDS, HAS_STARTS, HAS_PARTS = 1.0, 0.85, 0.65, 0.4
SYNONYM, WHOLE_VALUE, VALUE_WORDS = 0.6, 0.7, 0.45
COLUMN_WEIGHT, FURTHER_EVIDENCE = 0.9, 0.1
SHORTEST_PART, PLACES = 4, 3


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


def _holders(lookup: Lookup, terms: Array) -> Array:
    """Whether each column has all the terms."""
    terms = np.unique(terms)
    return np.asarray(np.bincount(lookup.find(terms)[1], minlength=len(lookup.owners)) >= max(len(terms), 1))


def _value_hashes(text: str) -> Array:
    """As text, and as the number or date that it may spell."""
    cell = pl.Series("value", [text.encode(errors="replace").decode()])
    return np.union1d(hashing.hash_cells(cell), profile_input(cell.to_frame())[0].columns[0].values)


def _value_place(table: ProfiledTable, position: int, text: str, words: list[str], is_whole: bool) -> Place:
    column = table.columns[position]
    fits = _fits(spaced(column.samples), words)
    is_sampled = fits.max() >= (IS if is_whole else HAS_WORDS)
    return Place("value", column.name, column.samples[fits.argmax()] if is_sampled else text if is_whole else None)


def _best(scores: Array) -> list[int]:
    order = np.argsort(-scores, kind="stable")[:PLACES]
    return [int(at) for at in order if scores[at]]


def find(inventory: Inventory, text: str, k: int) -> Found:
    lookup, snapshot = inventory.lookup, inventory.lookup.snapshot
    if not snapshot.live.any():
        return Found([], 0, False)
    words = spaced([text]).item().split()
    stems = sorted({phrases.stem(word) for word in phrases.meaningful_words(text)} - glossary.FUNCTION_WORDS)
    synonyms = _holders(lookup, hashing.hash_texts(stems, hashing.NAME_WORD))
    by_column = COLUMN_WEIGHT * np.maximum(_fits(inventory.spaced_headers, words), SYNONYM * synonyms)
    if not words:
        by_column = np.array([text in header for header in inventory.headers]) * HAS_PARTS
    values, telling = _value_hashes(text), [word for word in words if word not in glossary.FUNCTION_WORDS]
    by_value = VALUE_WORDS * _holders(lookup, hashing.hash_texts(telling, hashing.WORD))
    by_value[lookup.find(values)[1]] = WHOLE_VALUE

    by_name = _fits(inventory.spaced_names, words)
    evidence = np.stack([by_name, *(np.maximum.reduceat(part, lookup.bounds[:-1]) for part in (by_column, by_value))])
    best = evidence.max(axis=0)
    scores = ((best + FURTHER_EVIDENCE * (evidence.sum(axis=0) - best)) * snapshot.live).clip(max=1).round(4)
    numbers = np.flatnonzero(scores)
    findings = []
    for number in numbers[np.lexsort((lookup.ranks[numbers], -scores[numbers]))][:k].tolist():
        table, own = ProfiledTable(snapshot.one(number)), slice(*lookup.bounds[number : number + 2])
        places = [Place("name")] if by_name[number] else []
        places += [Place("column", table.headers[at]) for at in _best(by_column[own])]
        places += [
            _value_place(table, at, text, words, by_value[own][at] == WHOLE_VALUE) for at in _best(by_value[own])
        ]
        findings.append(Finding(table.name, float(scores[number]), table.rows, len(table.headers), tuple(places)))
    return Found(findings, len(numbers), not hashing.is_telling(values).all())
