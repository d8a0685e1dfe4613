"""Make the correlation sketches of tables, from the values that were read for their profiles."""

from collections.abc import Iterator, Mapping, Sequence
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
from tablekin.reading.cells import tally
from tablekin.reading.styles import Spelling, Style
from tablekin.reading.table import RawTable

# A sketch holds up to this many keys for each column of its key, and fewer in a wide table.
MOST_KEYS, FEWEST_KEYS, MOST_MEANS, MOST_AMOUNTS = 256, 64, 16_384, 256
# Where its keys have more rows than this, their means are those of evenly spaced rows.
MOST_ROWS = 1024
THINNED_AT_ONCE = 16
_TIME_SEED = np.uint64(0x5851F42D4C957F2C)
_LARGEST_HALF = 60_000


@dataclass(frozen=True, eq=False)
class _Rows:
    """Rows of a table: for each key a hash of each row, and for each amount the place of each row's number."""

    roles: Roles
    hashes: list[Array]
    codes: Array
    numbers: Array

    def amounts(self, rows: Array) -> Array:
        return self.numbers.take(self.codes.take(rows, axis=1))


@dataclass(frozen=True, eq=False)
class _Sample:
    """The keys with the smallest hashes, and `counts` of `rows` for each."""

    hashes: Array
    rows: Array
    counts: Array
    share: float


@dataclass(frozen=True, eq=False)
class _Sketched:
    styles: Sequence[Style]
    roles: Roles
    samples: list[_Sample]
    means: Array


def _combined(roles: Roles, parts: Mapping[int, Array]) -> list[Array]:
    """For each key, a hash for each row; ABSENT where a part of the key is missing."""
    # The year 1999 is not the customer 1999.
    parts = {at: (part ^ _TIME_SEED) * (part != ABSENT) if at in roles.times else part for at, part in parts.items()}

    def whole(key: Key) -> Array:
        hashes, *others = (parts[at] for at in key)
        for other in others:
            hashes = (hashes + other) * ((hashes != ABSENT) & (other != ABSENT))
        return hashes

    return list(map(whole, roles.keys))


def key_hashes(frame: pl.DataFrame, spellings: Sequence[Spelling], roles: Roles) -> list[Array]:
    """For each key of a table outside the index, the hash that a sketch would give each row."""
    columns = roles.key_columns
    values = Values.of(tally([frame.to_series(at) for at in columns]), [spellings[at] for at in columns])
    parts = values.as_keys(np.ones(len(columns), bool)).take(values.tally.codes).reshape(len(columns), frame.height)
    return _combined(roles, dict(zip(columns, parts, strict=True)))


def _rows_of(frames: Sequence[pl.DataFrame], roles: Sequence[Roles], values: Values) -> Iterator[_Rows]:
    """`values` are those of all the frames' columns."""
    firsts, is_key = bounds_of([frame.width for frame in frames]).tolist(), np.zeros(values.tally.width, bool)
    is_key[[first + at for first, own in zip(firsts, roles, strict=False) for at in own.key_columns]] = True
    hashes, start = values.as_keys(is_key), 0
    for frame, own in zip(frames, roles, strict=True):
        codes = values.tally.codes[start : start + frame.width * frame.height].reshape(frame.width, frame.height)
        parts = {at: hashes.take(codes[at]) for at in own.key_columns}
        yield _Rows(own, _combined(own, parts), codes[own.amounts], values.numbers)
        start += codes.size


def _size(roles: Roles, key: Key) -> int:
    """Joins on two columns are sparser, so their sketches are twice as long."""
    return max(FEWEST_KEYS, min(MOST_KEYS * len(key), MOST_MEANS // len(roles.amounts)))


def _sample(hashes: Array, size: int) -> _Sample:
    hashes, rows = sort_with_order(hashes)
    bounds = run_bounds(hashes)
    if len(rows) and hashes[0] == ABSENT:
        bounds = bounds[1:]
    share, bounds = min(size / max(len(bounds) - 1, 1), 1), bounds[: size + 1]
    starts, counts = bounds[:-1], bounds[1:] - bounds[:-1]
    if bounds[-1] - bounds[0] <= MOST_ROWS:
        return _Sample(hashes[starts], rows[bounds[0] : bounds[-1]].copy(), counts, share)
    kept = np.minimum(counts, MOST_ROWS // len(counts))
    steps = (spans(np.zeros_like(kept), kept) + 0.5) * np.repeat(counts / kept, kept)
    return _Sample(hashes[starts], rows[np.repeat(starts, kept) + steps.astype(np.intp)], kept, share)


def _samples(table: _Rows) -> list[_Sample]:
    return [_sample(own, _size(table.roles, key)) for key, own in zip(table.roles.keys, table.hashes, strict=True)]


def _means(table: _Rows, samples: Sequence[_Sample], quantiles: Array) -> Array:
    """Each amount is measured from its median, so that 16 bits keep three digits of its differences."""
    if not samples:
        return np.empty(0, np.float16)
    counts, quantiles = np.concatenate([sample.counts for sample in samples]), quantiles[table.roles.amounts]
    numbers = table.amounts(np.concatenate([sample.rows for sample in samples]))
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


def _packed(tables: Sequence[_Sketched]) -> Sketches:
    sizes = [[len(sample.hashes) for sample in table.samples] for table in tables]
    keys = _ragged([[(*key, NO_COLUMN)[:2] for key in table.roles.keys] for table in tables], np.int32)
    hashes = np.concatenate([np.empty(0, np.uint64), *(sample.hashes for table in tables for sample in table.samples)])
    return Sketches(
        _ragged([[SPELLINGS.index(style.spelling) for style in table.styles] for table in tables], np.uint8),
        _ragged([table.roles.amounts for table in tables], np.int32),
        Ragged(keys.items.reshape(-1, 2), keys.bounds),
        _ragged(sizes, np.int32),
        _ragged([[sample.share for sample in table.samples] for table in tables], np.float32),
        Ragged(short(hashes), bounds_of([*map(sum, sizes)])),
        Ragged(np.concatenate([table.means for table in tables]), bounds_of([len(table.means) for table in tables])),
    )


def _roles(frame: pl.DataFrame, styles: Sequence[Style], distinct: Array, present: Array, quantiles: Array) -> Roles:
    roles = roles_of(frame.columns, styles, distinct.tolist(), present.tolist(), quantiles)
    return replace(roles, amounts=roles.amounts[:MOST_AMOUNTS]) if roles.keys and roles.amounts else Roles([], [], [])


def sketch(raws: Sequence[RawTable], styles: Sequence[Sequence[Style]], profiles: Profiles, values: Values) -> Sketches:
    """The sketches of tables that are one piece each."""
    held, places = profiles.columns, [slice(*ends) for ends in pairwise(profiles.bounds.tolist())]
    roles = [
        _roles(raw.head, own, held.distinct[at], held.present[at], held.quantiles[at])
        for raw, own, at in zip(raws, styles, places, strict=True)
    ]
    sketched = []
    for table, own, at in zip(_rows_of([raw.head for raw in raws], roles, values), styles, places, strict=True):
        samples = _samples(table)
        sketched.append(_Sketched(own, table.roles, samples, _means(table, samples, held.quantiles[at])))
    return _packed(sketched)


def _held(roles: Roles, hashes: list[Array], amounts: Array) -> _Rows:
    return _Rows(roles, hashes, np.arange(amounts.size).reshape(amounts.shape), amounts)


def _thinned(table: _Rows) -> _Rows:
    rows = np.unique(np.concatenate([np.empty(0, np.intp), *(sample.rows for sample in _samples(table))]))
    return _held(table.roles, [hashes[rows] for hashes in table.hashes], table.amounts(rows))


def _united(parts: Sequence[_Rows]) -> _Rows:
    hashes = [np.concatenate(own) for own in zip(*(part.hashes for part in parts), strict=True)]
    return _held(parts[0].roles, hashes, np.hstack([part.numbers for part in parts]))


class PieceSketcher:
    """Sketches a large table by keeping, of each piece, only the rows that its sketches could use."""

    def __init__(self) -> None:
        self._kept: list[_Rows] = []

    def add(self, piece: pl.DataFrame, styles: Sequence[Style], values: Values, summary: Digest) -> None:
        """The first piece decides the roles."""
        if self._kept:
            roles = self._kept[0].roles
        else:
            roles = _roles(piece, styles, summary.distinct, summary.present, summary.quantiles)
        self._kept += map(_thinned, _rows_of([piece], [roles], values))
        if len(self._kept) == THINNED_AT_ONCE:
            self._kept = [_thinned(_united(self._kept))]

    def sketches(self, styles: Sequence[Style], profiles: Profiles) -> Sketches:
        table = _united(self._kept)
        # The rows that were dropped had larger hashes, so the largest one kept tells the share.
        samples = [
            replace(sample, share=float(sample.hashes[-1]) / 2**64)
            if len(sample.hashes) == _size(table.roles, key)
            else sample
            for key, sample in zip(table.roles.keys, _samples(table), strict=True)
        ]
        return _packed([_Sketched(styles, table.roles, samples, _means(table, samples, profiles.columns.quantiles))])
