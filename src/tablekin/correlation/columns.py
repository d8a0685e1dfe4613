"""A table's columns in the forms that the measures need, wherever they are kept."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tablekin.correlation.levels import Levels, centred_ranks, code_text, code_values
from tablekin.correlation.pairs import Floats, Pairs, Whole
from tablekin.correlation.spill import Kept, Spill
from tablekin.correlation.threads import in_threads
from tablekin.reading import conversion
from tablekin.reading.stopping import checkpoint
from tablekin.reading.styles import Style
from tablekin.reading.table import Kind

Result = TypeVar("Result")
Reader = Callable[[slice], NDArray[Any]]

# The codes of this many cells, on either side of a group of pairs, stay in the processor's cache.
TILE_CELLS, WIDEST_TILE = 500_000, 64
# From this many rows over all pairs, compiled loops win back the time that it takes to load them.
CELLS_WORTH_COMPILING, PAIRS_TO_COME = 50_000_000, 10
# Beyond this many rows, polars fills nulls faster than its conversion to numpy does.
LONG_STRETCH = 8_000
_NAN = pl.Series([np.nan])


def _stretch_reader(column: pl.Series) -> Reader:
    """Reads floats, with NaN for a missing value."""
    are_floats = column.dtype == pl.Float64
    present = column.is_not_null() if column.has_nulls() and len(column) > LONG_STRETCH else None

    def read(rows: slice) -> Floats:
        start, stop, _ = rows.indices(len(column))
        stretch = column.slice(start, stop - start)
        stretch = stretch if are_floats else stretch.to_physical().cast(pl.Float64)
        if present is not None and stop - start > LONG_STRETCH:
            stretch = stretch.zip_with(present.slice(start, stop - start), _NAN)
        return stretch.to_numpy()

    return read


@dataclass(frozen=True, eq=False)
class Columns:
    """`load` gives a whole column by position. Text comes as written, and `text_styles` say how to clean it.

    With a `spill`, whatever is derived from a column is kept on disk, and only a few columns are ever in memory.
    """

    names: list[str]
    kinds: list[Kind]
    height: int
    load: Callable[[int], pl.Series]
    text_styles: dict[int, Style]
    notes: tuple[str, ...] = ()
    spill: Spill | None = None
    dtypes: Sequence[pl.DataType] = ()  # of the values, which predictors from names can use
    pairs_planned: int = 0  # where pairs are measured a few at a time, how many there are in all
    _coded: dict[int, tuple[Kept, Kept]] = field(default_factory=dict)
    _readers: dict[int, Reader] = field(default_factory=dict)
    _ranks: dict[int, tuple[Reader, bool]] = field(default_factory=dict)
    _flaws: dict[int, str] = field(default_factory=dict)

    def sample(self, rows: Whole) -> "Columns":
        """The same columns over the given rows only."""
        load = self.load
        return Columns(self.names, self.kinds, len(rows), lambda at: load(at).gather(rows), self.text_styles)

    def keep(self, array: NDArray[Any]) -> Kept:
        return self.spill.keep(array) if self.spill else array

    def are_copies(self, left: int, right: int) -> bool:
        x, y = (self._cleaned(at, self.load(at)) for at in (left, right))
        if x.dtype.is_float() and y.dtype.is_float():
            x, y = x.fill_nan(None), y.fill_nan(None)
        return x.dtype == y.dtype and bool((x == y).all())

    def numbers(self, at: int) -> Floats:
        return self.reader(at)(slice(None))

    def reader(self, at: int) -> Reader:
        """Reads a stretch of an ordered column as floats, never holding a second copy of the whole."""
        if at not in self._readers:
            column = self.load(at)
            if self.spill or (column.dtype == pl.Float64 and not column.has_nulls() and column.n_chunks() == 1):
                self._readers[at] = self.keep(_stretch_reader(column)(slice(None))).__getitem__
            else:
                self._readers[at] = _stretch_reader(column)
        return self._readers[at]

    def coded(self, at: int, remember: bool = True) -> tuple[Kept, Kept]:
        """The codes and counts of `Levels`, in their narrowest types."""
        if at in self._coded:
            return self._coded[at]
        checkpoint()
        column = self.load(at)
        if at in self.text_styles:
            codes, counts = code_text(column, lambda cells: self._cleaned(at, cells))
        else:
            codes, counts = code_values(column)
        if not remember:
            return codes, counts
        self._coded[at] = self.keep(codes), self.keep(counts)
        return self._coded[at]

    def is_complete(self, at: int) -> bool:
        """Whether every row is sure to have a value."""
        if at in self._coded:
            return bool(self._coded[at][1][:].sum() == self.height)
        column = self.load(at)
        return not (at in self.text_styles or column.has_nulls() or (column.dtype.is_float() and column.is_nan().any()))

    def ranks(self, at: int) -> Reader:
        """Reads a complete column's ranks, or numbers in line with them."""
        if at not in self._ranks:
            codes, counts = (kept[:] for kept in self.coded(at, remember=False))
            has_ties = len(counts) <= self.height
            ranks = self.keep(centred_ranks(counts).astype(np.int32).take(codes) if has_ties else codes)
            self._ranks[at] = ranks.__getitem__, has_ties
        return self._ranks[at][0]

    def may_have_ties(self, at: int) -> bool:
        return at not in self._ranks or self._ranks[at][1]

    def levels(self, at: int) -> Levels:
        checkpoint()
        codes, counts = (kept[:] for kept in self.coded(at))
        gaps = np.flatnonzero(codes == 0) if counts.sum() < self.height else np.empty(0, np.intp)
        return Levels(codes, counts.astype(np.int32), gaps)

    def flaw(self, at: int) -> str:
        """Why nothing can be learnt about a column, if that is so."""
        if at not in self._flaws:
            self._flaws[at] = {1: "has no values", 2: "is constant"}.get(len(self.coded(at, False)[1]), "")
        return self._flaws[at]

    def is_unique(self, at: int) -> bool:
        counts = self.coded(at)[1][:]
        return len(counts) > 2 and bool(counts.max() == 1)

    def worth_compiling(self, pairs: Pairs) -> bool:
        # Pairs that are measured a few at a time share the cost of loading with those to come.
        return max(len(pairs), min(self.pairs_planned, PAIRS_TO_COME)) * self.height >= CELLS_WORTH_COMPILING

    def each(self, function: Callable[[int], Result], positions: Sequence[int]) -> dict[int, Result]:
        batches = [positions[start : start + self._tile] for start in range(0, len(positions), self._tile)]
        done = in_threads(lambda batch: [(at, function(at)) for at in batch], batches, self.height)
        return {at: result for batch in done for at, result in batch}

    def each_pair(
        self,
        function: Callable[[Levels, Levels], Result],
        pairs: Pairs,
        prepare: Callable[[Levels], Levels] = lambda levels: levels,
    ) -> Iterator[tuple[Whole, list[Result]]]:
        """The positions and results of one group of pairs after another."""

        def run(tile: Whole) -> tuple[Whole, list[Result]]:
            chosen = pairs[tile]
            loaded = {at: prepare(self.levels(at)) for at in chosen.columns()}
            return tile, [function(loaded[left], loaded[right]) for left, right in chosen.listed()]

        self.each(self.coded, pairs.columns())
        return in_threads(run, pairs.tiles(self._tile), self.height)

    @property
    def _tile(self) -> int:
        # Loading a column costs nearly as much as a pair does, so where memory allows each serves several.
        fewest = 1 if self.spill else max(1, min(len(self.names) // 12, 4))
        return max(fewest, min(TILE_CELLS // max(self.height, 1), WIDEST_TILE))

    def _cleaned(self, at: int, cells: pl.Series) -> pl.Series:
        if at not in self.text_styles:
            return cells
        return conversion.apply(cells.cast(pl.String).to_frame(), [self.text_styles[at]]).to_series()
