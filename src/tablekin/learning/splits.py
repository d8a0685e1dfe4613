"""Divide labelled pairs of columns between training and testing."""

from enum import StrEnum

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

TEST_SHARE = 0.2


class Unit(StrEnum):
    """What must not be on both sides."""

    PAIR = "pair"
    TABLE = "table"
    FAMILY = "family"


_KEYS = {Unit.PAIR: ["file", "column1", "column2"], Unit.TABLE: ["file"], Unit.FAMILY: ["family"]}


def lots(pairs: pl.DataFrame, unit: Unit, seed: int = 0) -> pl.Series:
    """A number from 0 to 1 for each pair, which depends on nothing but its unit and the seed."""
    keys = pairs.select(pl.concat_str(_KEYS[unit], separator="\0")).to_series()
    return pl.Series(np.array([xxh3_64_intdigest(key.encode(), seed) / 2**64 for key in keys], float))


def split(pairs: pl.DataFrame, unit: Unit, share: float = 0.8, seed: int = 0) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pairs to train on, about `share` of all, and the fifth to test on, which is the same at every share."""
    drawn = lots(pairs, unit, seed)
    return pairs.filter(drawn < min(share, 1 - TEST_SHARE)), pairs.filter(drawn >= 1 - TEST_SHARE)
