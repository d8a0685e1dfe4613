"""Inverted lists: for each hashed value or word, the columns that hold it."""

from dataclasses import dataclass

import numpy as np

from tablekin.index import hashing
from tablekin.index.profiles import Columns, Rows
from tablekin.index.ragged import Array, Positions, Ragged, run_bounds, sort_with_order


def telling(values: Ragged) -> Ragged:
    """Each column's values without the commonplace ones."""
    return values.where(hashing.is_telling(values.items))


@dataclass(frozen=True)
class Postings(Rows):
    """Sorted distinct terms, each with its list of columns."""

    terms: Array
    columns: Ragged

    @classmethod
    def of(cls, *fields: Ragged) -> "Postings":
        terms, order = sort_with_order(np.concatenate([field.items for field in fields]))
        owners = np.concatenate([np.repeat(np.arange(len(field), dtype=np.uint32), field.lengths) for field in fields])
        bounds = run_bounds(terms)
        return cls(terms[bounds[:-1]], Ragged(owners.take(order), bounds))

    @classmethod
    def of_columns(cls, columns: Columns) -> "Postings":
        return cls.of(telling(columns.values), columns.words, columns.name_words)

    def _rows(self, terms: Array) -> tuple[Positions, Positions]:
        """The positions in `terms` of those that have a list, and the rows of their lists."""
        if not len(self.terms):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        rows = self.terms.searchsorted(terms)
        found = np.flatnonzero(self.terms.take(rows, mode="clip") == terms)
        return found, rows[found]

    def lengths(self, terms: Array) -> Positions:
        """Of each term's list, without reading it."""
        found, rows = self._rows(terms)
        lengths = np.zeros(len(terms), np.intp)
        lengths[found] = self.columns.bounds[rows + 1] - self.columns.bounds[rows]
        return lengths

    def find(self, terms: Array) -> tuple[Positions, Array]:
        """Every occurrence of the terms: its position in `terms`, and the column that holds it."""
        found, rows = self._rows(terms)
        lists = self.columns.gather(rows)
        return np.repeat(found, lists.lengths), lists.items
