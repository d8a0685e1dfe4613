"""What the distinct cells of many columns stand for: a hash for each, and a number where it has one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from tablekin.index import hashing
from tablekin.index.ragged import Array
from tablekin.reading.cells import Tally
from tablekin.reading.styles import Spelling, parse
from tablekin.reading.survey import Readings

# The hash of a cell that is blank or marked as missing.
ABSENT = np.uint64(0)
_HASH_OF_NUMBERS = {
    Spelling.DECIMAL_POINT: hashing.hash_numbers,
    Spelling.DECIMAL_COMMA: hashing.hash_numbers,
    Spelling.DAY_FIRST: hashing.hash_moments,
    Spelling.MONTH_FIRST: hashing.hash_moments,
}


def as_numbers(parsed: pl.Series) -> Array:
    """NaN where a value is missing. A moment's number is in seconds."""
    return parsed.dt.epoch("us").to_numpy() / 1e6 if parsed.dtype.is_temporal() else parsed.cast(pl.Float64).to_numpy()


@dataclass(frozen=True, eq=False)
class Values:
    """`numbers` and `hashes` have an entry for each cell of the tally."""

    tally: Tally
    numbers: Array
    hashes: Array

    @classmethod
    def of(cls, tally: Tally, spellings: Sequence[Spelling], readings: Readings | None = None) -> "Values":
        """Given the spelling of each column, and perhaps what a survey of these cells has parsed already."""
        numbers, hashes = np.full(len(tally.cells), np.nan), np.full(len(tally.cells), ABSENT)
        for spelling in set(spellings):
            rows = np.flatnonzero(tally.for_cells(np.array([own is spelling for own in spellings])))
            if hash_of := _HASH_OF_NUMBERS.get(spelling):
                if readings and spelling in readings:
                    own = readings[spelling][rows]
                else:
                    own = as_numbers(parse(tally.cells.gather(rows), spelling))
                numbers[rows], hashes[rows] = own, hash_of(own) * ~np.isnan(own)
            else:
                texts = parse(tally.cells.gather(rows), spelling).cast(pl.String)
                hashes[rows[texts.is_not_null().to_numpy()]] = hashing.hash_cells(texts.drop_nulls())
        return cls(tally, numbers, hashes)

    def as_keys(self, is_key: Array) -> Array:
        """The hashes, but as in a join for the columns marked true: zeros around a whole number make no difference."""
        rows = np.flatnonzero(self.tally.for_cells(is_key) & np.isnan(self.numbers) & (self.hashes != ABSENT))
        texts, hashes = self.tally.cells.gather(rows), self.hashes.copy()
        padded = (texts.str.starts_with("0") | texts.str.ends_with(".0")).to_numpy()
        hashes[rows[padded]] = hashing.hash_cells(texts.filter(padded).str.replace(r"^0*([0-9]+)(?:\.0+)?$", "${1}"))
        return hashes
