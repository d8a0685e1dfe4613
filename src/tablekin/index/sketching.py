"""Make the correlation sketches of tables. The cells of many tables are parsed and hashed together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from tablekin.index.digest import Digest
from tablekin.index.profiles import Profiles
from tablekin.index.ragged import Array, Ragged, bounds_of, run_bounds, sort_with_order, spans
from tablekin.index.roles import Key, Roles, roles_of
from tablekin.index.sketches import NO_COLUMN, SPELLINGS, Sketches, short
from tablekin.index.values import ABSENT, Values
from tablekin.reading.cells import as_text, stacked, tally
from tablekin.reading.styles import Spelling, Style, parse
from tablekin.reading.table import RawTable

# A sketch holds up to this many keys for each column of its key, and fewer in a wide table.
MOST_KEYS, FEWEST_KEYS, MOST_MEANS, MOST_AMOUNTS = 256, 64, 16_384, 256
# Where its keys have more rows than this, their means are those of evenly spaced rows.
MOST_ROWS = 1024
THINNED_AT_ONCE = 16
_TIME_SEED = np.uint64(0x5851F42D4C957F2C)
_LARGEST_HALF = 60_000


@dataclass(frozen=True, eq=False)
class Cast:
    """A table's rows as they were read, and what to make of its columns."""

    frame: pl.DataFrame
    spellings: list[Spelling]
    roles: Roles


@dataclass(frozen=True, eq=False)
class _Sample:
    """The keys with the smallest hashes, and `counts` of `rows` for each."""

    hashes: Array
    rows: Array
    counts: Array
    share: float


def key_hashes(tables: Sequence[Cast], values: Values | None = None) -> list[list[Array]]:
    """For each key of each table, a hash for each row; ABSENT where a part of the key is missing.

    `values` are those of all the tables' columns, if they have been read already.
    """
    places = [
        (n, at) for n, table in enumerate(tables) for at in sorted({at for key in table.roles.keys for at in key})
    ]
    if values:
        starts = bounds_of([table.frame.width for table in tables]).tolist()
        hashed = values.keys([starts[number] + at for number, at in places])
    else:
        tallied = tally([tables[number].frame.to_series(at) for number, at in places])
        hashed = Values.of(tallied, [tables[number].spellings[at] for number, at in places]).keys(range(len(places)))
    # The year 1999 is not the customer 1999.
    parts = {
        (number, at): (part ^ _TIME_SEED) * (part != ABSENT) if at in tables[number].roles.times else part
        for (number, at), part in zip(places, hashed, strict=True)
    }

    def whole(number: int, key: Key) -> Array:
        hashes, *others = (parts[number, at] for at in key)
        for other in others:
            hashes = (hashes + other) * ((hashes != ABSENT) & (other != ABSENT))
        return hashes

    return [[whole(number, key) for key in table.roles.keys] for number, table in enumerate(tables)]


def _size(table: Cast, key: Key) -> int:
    """Joins on two columns are sparser, so their sketches are twice as long."""
    return max(FEWEST_KEYS, min(MOST_KEYS * len(key), MOST_MEANS // len(table.roles.amounts)))


def _sample(hashes: Array, size: int) -> _Sample:
    hashes, rows = sort_with_order(hashes)
    bounds = run_bounds(hashes)
    if len(rows) and hashes[0] == ABSENT:
        bounds = bounds[1:]
    share, bounds = min(size / max(len(bounds) - 1, 1), 1), bounds[: size + 1]
    starts, counts = bounds[:-1], bounds[1:] - bounds[:-1]
    if bounds[-1] - bounds[0] <= MOST_ROWS:
        return _Sample(hashes[starts], rows[bounds[0] : bounds[-1]], counts, share)
    kept = np.minimum(counts, MOST_ROWS // len(counts))
    steps = (spans(np.zeros_like(kept), kept) + 0.5) * np.repeat(counts / kept, kept)
    return _Sample(hashes[starts], rows[np.repeat(starts, kept) + steps.astype(np.intp)], kept, share)


def _samples(tables: Sequence[Cast], values: Values | None = None) -> list[list[_Sample]]:
    hashed = zip(tables, key_hashes(tables, values), strict=True)
    return [
        [_sample(hashes, _size(table, key)) for key, hashes in zip(table.roles.keys, keys, strict=True)]
        for table, keys in hashed
    ]


def _used(samples: Sequence[_Sample], height: int) -> Array:
    used = np.zeros(height, bool)
    for sample in samples:
        used[sample.rows] = True
    return used


def numbers_of(cells: pl.Series, has_comma: Array) -> Array:
    """The cells of amounts, as written; NaN where one is missing. Most are plain, and need no more than a cast."""
    numbers = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    # Marks for a missing value are common, and are not worth a second reading.
    unread = np.isnan(numbers) & cells.is_not_null().to_numpy() & ~has_comma
    if unread.any():
        unread[unread] = cells.filter(unread).str.contains("[0-9]").to_numpy()
    for spelling, chosen in ((Spelling.DECIMAL_POINT, unread), (Spelling.DECIMAL_COMMA, has_comma)):
        if chosen.any():
            numbers[chosen] = parse(cells.filter(chosen).str.strip_chars(), spelling).to_numpy()
    return numbers


def _numbers(tables: Sequence[Cast], used: Sequence[Array]) -> list[Array]:
    """For each table, a row of numbers for each amount, with a column for each row that is used."""
    columns = [table.frame.to_series(at) for table in tables for at in table.roles.amounts]
    masks = [mask for table, mask in zip(tables, used, strict=True) for _ in table.roles.amounts]
    cells = stacked(columns).filter(np.concatenate([np.empty(0, bool), *masks]))
    shapes = [(len(table.roles.amounts), int(np.count_nonzero(mask))) for table, mask in zip(tables, used, strict=True)]
    has_comma = np.repeat(
        np.array([t.spellings[at] is Spelling.DECIMAL_COMMA for t in tables for at in t.roles.amounts], bool),
        np.repeat([height for _, height in shapes], [width for width, _ in shapes]),
    )
    numbers = numbers_of(cells, has_comma)
    ends = pairwise(bounds_of([width * height for width, height in shapes]).tolist())
    return [numbers[start:end].reshape(shape) for (start, end), shape in zip(ends, shapes, strict=True)]


def _means(numbers: Array, used: Array, samples: Sequence[_Sample], quantiles: Array) -> Array:
    """Each amount is measured from its median, so that 16 bits keep three digits of its differences."""
    if not samples:
        return np.empty(0, np.float16)
    counts = np.concatenate([sample.counts for sample in samples])
    numbers = numbers.take((np.cumsum(used) - 1)[np.concatenate([sample.rows for sample in samples])], axis=1)
    with np.errstate(all="ignore"):
        if numbers.shape[1] > len(counts):
            is_known, starts = np.isfinite(numbers), bounds_of(counts)[:-1]
            sums = np.add.reduceat(np.where(is_known, numbers, 0), starts, axis=1)
            numbers = sums / np.add.reduceat(is_known, starts, axis=1, dtype=np.int32)
        scale = _LARGEST_HALF / 2 / (quantiles[:, -1:] - quantiles[:, :1])
        means = ((numbers - quantiles[:, quantiles.shape[1] // 2, None]) * scale).astype(np.float16)
    bounds = bounds_of([len(sample.counts) for sample in samples]).tolist()
    return np.concatenate([means[:, start:end].ravel() for start, end in pairwise(bounds)])


def _ragged(rows: Sequence[Sequence[object]], dtype: type) -> Ragged:
    return Ragged(np.array([item for row in rows for item in row], dtype), bounds_of([*map(len, rows)]))


def _sketched(tables: Sequence[Cast], samples: Sequence[Sequence[_Sample]], quantiles: Sequence[Array]) -> Sketches:
    used = [_used(some, table.frame.height) for table, some in zip(tables, samples, strict=True)]
    parts = zip(tables, _numbers(tables, used), used, samples, quantiles, strict=True)
    means = [_means(numbers, mask, some, levels[table.roles.amounts]) for table, numbers, mask, some, levels in parts]
    sizes = [[len(sample.hashes) for sample in some] for some in samples]
    keys = _ragged([[(*key, NO_COLUMN)[:2] for key in table.roles.keys] for table in tables], np.int32)
    hashes = np.concatenate([np.empty(0, np.uint64), *(sample.hashes for some in samples for sample in some)])
    return Sketches(
        _ragged([[SPELLINGS.index(spelling) for spelling in table.spellings] for table in tables], np.uint8),
        _ragged([table.roles.amounts for table in tables], np.int32),
        Ragged(keys.items.reshape(-1, 2), keys.bounds),
        _ragged(sizes, np.int32),
        _ragged([[sample.share for sample in some] for some in samples], np.float32),
        Ragged(short(hashes), bounds_of([*map(sum, sizes)])),
        Ragged(np.concatenate(means), bounds_of([*map(len, means)])),
    )


def _cast(frame: pl.DataFrame, styles: Sequence[Style], distinct: Array, present: Array, quantiles: Array) -> Cast:
    roles = roles_of(frame.columns, styles, distinct.tolist(), present.tolist(), quantiles)
    is_useful = roles.keys and roles.amounts
    roles = replace(roles, amounts=roles.amounts[:MOST_AMOUNTS]) if is_useful else Roles([], [], [])
    return Cast(frame, [style.spelling for style in styles], roles)


def sketch(raws: Sequence[RawTable], styles: Sequence[Sequence[Style]], profiles: Profiles, values: Values) -> Sketches:
    """The sketches of tables that are one piece each."""
    held, places = profiles.columns, [slice(*ends) for ends in pairwise(profiles.bounds.tolist())]
    tables = [
        _cast(raw.head, own, held.distinct[at], held.present[at], held.quantiles[at])
        for raw, own, at in zip(raws, styles, places, strict=True)
    ]
    return _sketched(tables, _samples(tables, values), [held.quantiles[at] for at in places])


class PieceSketcher:
    """Sketches a large table by keeping, of each piece, only the rows that its sketches could use."""

    def __init__(self) -> None:
        self._kept: list[Cast] = []

    def add(self, piece: pl.DataFrame, styles: Sequence[Style], values: Values, summary: Digest) -> None:
        """The first piece decides the roles."""
        if self._kept:
            table = replace(self._kept[0], frame=piece)
        else:
            table = _cast(piece, styles, summary.distinct, summary.present, summary.quantiles)
        if piece.height or not self._kept:
            self._kept.append(self._thinned(table, values))
        if len(self._kept) == THINNED_AT_ONCE:
            self._kept = [self._thinned(self._united())]

    def sketches(self, profiles: Profiles) -> Sketches:
        table = self._united()
        # The rows that were dropped had larger hashes, so the largest one kept tells the share.
        samples = [
            replace(sample, share=float(sample.hashes[-1]) / 2**64)
            if len(sample.hashes) == _size(table, key)
            else sample
            for key, sample in zip(table.roles.keys, _samples([table])[0], strict=True)
        ]
        return _sketched([table], [samples], [profiles.columns.quantiles])

    def _united(self) -> Cast:
        return replace(self._kept[0], frame=pl.concat(table.frame for table in self._kept))

    @staticmethod
    def _thinned(table: Cast, values: Values | None = None) -> Cast:
        rows = np.flatnonzero(_used(_samples([table], values)[0], table.frame.height))
        # Text that is merely gathered would keep its whole piece in memory.
        kept = [pl.Series(column.name, as_text(column).to_list(), pl.String) for column in table.frame[rows]]
        return replace(table, frame=pl.DataFrame(kept))
