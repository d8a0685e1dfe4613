"""The two sides of a join, each with one value for each key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from tablekin.correlation.across.rows import Aggregate
from tablekin.correlation.pairs import Floats, Whole
from tablekin.discovery.joins.normal import joined_key, normal_key
from tablekin.index.ragged import Array, run_bounds
from tablekin.index.roles import Key, Roles
from tablekin.index.sketches import short
from tablekin.index.sketching import key_hashes
from tablekin.reading.cells import as_text, stacked
from tablekin.reading.styles import Spelling, parse
from tablekin.reading.table import RawTable


@dataclass(frozen=True, eq=False)
class Keyed:
    """The user's table by one key, in the order of its labels and then its times. `values` has a row for each amount.

    Where the key has a time, `times` orders it and `labels` numbers the series that each key belongs to.
    """

    key: Key
    texts: pl.Series
    hashes: Array
    values: Floats
    repeats: Whole
    labels: Whole | None
    times: Floats | None

    @cached_property
    def _places(self) -> pl.Enum:
        return pl.Enum(self.texts)

    def places_of(self, parts: Sequence[pl.Series]) -> pl.Series:
        """For another table's keys, each one's position here, or null."""
        return joined_key(parts).cast(self._places, strict=False).to_physical()


@dataclass(frozen=True, eq=False)
class Joined:
    """Another table's amounts, a row for each, at the `places` of `mine` that its `key` reaches."""

    mine: Keyed
    key: Key
    places: Whole
    values: Floats
    repeats: bool


def _parsed(frame: pl.DataFrame, at: int, spellings: Sequence[Spelling]) -> pl.Series:
    return parse(as_text(frame.to_series(at)).alias("").str.strip_chars(), spellings[at])


def _normal(frame: pl.DataFrame, at: int, spellings: Sequence[Spelling]) -> pl.Series:
    cells = as_text(frame.to_series(at))
    # Plain whole numbers, such as years, are far quicker to read and to spell than floats.
    whole = cells.cast(pl.Int32, strict=False) if spellings[at] is Spelling.DECIMAL_POINT else None
    is_plain = whole is not None and whole.null_count() == cells.null_count()
    return normal_key(whole if whole is not None and is_plain else _parsed(frame, at, spellings))


def _written_numbers(cells: pl.Series, has_comma: Array) -> Array:
    """NaN where one is missing. Most are plain, and need no more than a cast."""
    numbers = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    # Marks for a missing value are common, and are not worth a second reading.
    unread = np.isnan(numbers) & cells.is_not_null().to_numpy() & ~has_comma
    if unread.any():
        unread[unread] = cells.filter(unread).str.contains("[0-9]").to_numpy()
    for spelling, chosen in ((Spelling.DECIMAL_POINT, unread), (Spelling.DECIMAL_COMMA, has_comma)):
        if chosen.any():
            numbers[chosen] = parse(cells.filter(chosen).str.strip_chars(), spelling).to_numpy()
    return numbers


def _numbers(frame: pl.DataFrame, amounts: Sequence[int], spellings: Sequence[Spelling]) -> Floats:
    """A row for each amount. Infinite values count as missing."""
    if any(spellings[at] is Spelling.TRUTH for at in amounts):
        return np.array([_parsed(frame, at, spellings).cast(pl.Float64).to_numpy() for at in amounts])
    has_comma = np.repeat([spellings[at] is Spelling.DECIMAL_COMMA for at in amounts], frame.height)
    numbers = _written_numbers(stacked([frame.to_series(at) for at in amounts]), has_comma).reshape(len(amounts), -1)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _aggregated(places: Whole, numbers: Floats, aggregate: Aggregate) -> tuple[Whole, Floats, Whole]:
    """The distinct places in order, one value of each amount for each, and the rows that each stands for."""
    order = np.argsort(places, kind="stable")
    places, numbers = places[order], numbers[:, order]
    bounds = run_bounds(places)
    starts, repeats = bounds[:-1], np.diff(bounds)
    if len(starts) == len(places):
        return places, numbers, repeats
    if aggregate is Aggregate.MEDIAN:
        frame = pl.DataFrame(numbers.T, nan_to_null=True).fill_nan(None)
        medians = frame.group_by(pl.Series("place", places), maintain_order=True).median()
        return places[starts], medians.drop("place").to_numpy().T, repeats
    lowest, highest = (pick.reduceat(numbers, starts, axis=1) for pick in (np.fmin, np.fmax))
    if aggregate in (Aggregate.MIN, Aggregate.MAX):
        return places[starts], lowest if aggregate is Aggregate.MIN else highest, repeats
    is_known = ~np.isnan(numbers)
    sums = np.add.reduceat(np.where(is_known, numbers, 0), starts, axis=1)
    counts = np.add.reduceat(is_known, starts, axis=1, dtype=np.int64)
    # Rounding must not make the means of a constant differ.
    means = np.clip(sums / np.maximum(counts, 1), lowest, highest)
    return places[starts], means if aggregate is Aggregate.MEAN else np.where(counts, sums, np.nan), repeats


def own_sides(raw: RawTable, spellings: list[Spelling], roles: Roles, aggregate: Aggregate) -> Iterator[Keyed]:
    """The user's table by each of its keys. Only the columns of the question are held."""
    used = sorted({*roles.amounts, *(at for key in roles.keys for at in key)})
    frame, spellings = pl.concat(piece[:, used] for piece in raw.pieces()), [spellings[at] for at in used]
    keys = [tuple(map(used.index, key)) for key in roles.keys]
    held = Roles(keys, [used.index(at) for at in roles.times if at in used], [*map(used.index, roles.amounts)])
    numbers = _numbers(frame, held.amounts, spellings)
    parsed = {at: _parsed(frame, at, spellings) for key in keys for at in key}
    normal = {at: _normal(frame, at, spellings) for at in parsed}
    hashed = key_hashes(frame, spellings, held)
    for given, key, hashes in zip(roles.keys, keys, hashed, strict=True):
        texts = joined_key([normal[at] for at in key])
        rows = texts.is_not_null().arg_true().to_numpy()
        ranks = [(parsed if at in held.times else normal)[at].rank("dense").gather(rows).to_numpy() for at in key]
        places = ranks[0].astype(np.int64) * (frame.height + 1) + ranks[-1]
        _, values, repeats = _aggregated(places, numbers[:, rows], aggregate)
        firsts = np.unique(places, return_index=True)[1]
        keyed = Keyed(given, texts.gather(rows[firsts]), short(hashes[rows[firsts]]), values, repeats, None, None)
        if key[-1] in held.times:
            labels = ranks[0][firsts] if len(key) > 1 else np.zeros(len(firsts), np.uint32)
            keyed = replace(
                keyed, labels=labels, times=parsed[key[-1]].to_physical().to_numpy()[rows[firsts]].astype(float)
            )
        elif len(key) > 1:
            keyed = replace(keyed, labels=ranks[0][firsts])
        yield keyed


def joined_sides(
    raw: RawTable,
    spellings: Sequence[Spelling],
    amounts: Sequence[int],
    joins: Sequence[tuple[Keyed, Key]],
    aggregate: Aggregate,
) -> Iterator[Joined]:
    """Another table, joined in each of the given ways. It is read once, and only its rows that join are held."""
    places: list[list[Array]] = [[] for _ in joins]
    numbers: list[list[Floats]] = [[] for _ in joins]
    for piece in raw.pieces():
        normal = {at: _normal(piece, at, spellings) for at in {at for _, key in joins for at in key}}
        found = [mine.places_of([normal[at] for at in key]).to_numpy().astype(float) for mine, key in joins]
        read = _numbers(piece, amounts, spellings)
        for join, reached in enumerate(found):
            rows = np.flatnonzero(~np.isnan(reached))
            places[join].append(reached[rows].astype(np.intp))
            numbers[join].append(read[:, rows])
    for (mine, key), where, what in zip(joins, places, numbers, strict=True):
        distinct, values, repeats = _aggregated(np.concatenate(where), np.hstack(what), aggregate)
        yield Joined(mine, key, distinct, values, bool((repeats > 1).any()))
