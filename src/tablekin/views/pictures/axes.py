"""Place numbers or moments along a line, with round ticks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tablekin.discovery.browsing.columns import log_floor, written
from tablekin.index.hashing import SECONDS_A_DAY
from tablekin.reading.table import Kind

MARGIN, TICKS = 0.04, 5
_YEAR = 365.25 * SECONDS_A_DAY
_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def _round_numbers(low: float, high: float, count: int, least_step: float = 0) -> list[float]:
    rough = max(high / count - low / count, least_step, 1e-300)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.75)
    return [at * step for at in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _number(value: float, step: float) -> str:
    """Thousands are shortened only where that loses nothing, so years stay whole."""
    for unit, suffix in _SUFFIXES:
        if unit <= abs(value) < 1e15 and step >= unit / 2:
            return f"{value / unit:g}{suffix}"
    return f"{value:.10g}"


def _moments(low: float, high: float) -> list[tuple[float, str]]:
    for unit, length, count in (("Y", _YEAR, TICKS), ("M", _YEAR / 12, 4), ("D", SECONDS_A_DAY, 3)):
        if high - low >= 2.5 * length:
            moments = np.array(_round_numbers(low / length, high / length, count, 1), np.int64).astype(f"M8[{unit}]")
            return [(float(moment.astype("M8[s]").astype(np.int64)), str(moment)) for moment in moments]
    return [(at, written(at, Kind.DATE, with_time=True)[5:]) for at in (low, (low + high) / 2, high)]


@dataclass(frozen=True, slots=True)
class Axis:
    """Runs from the pixel `start` to the pixel `end`. On a log scale, 0 lies a step below the `floor`."""

    low: float
    high: float
    kind: Kind
    floor: float | None
    start: float
    end: float

    @classmethod
    def of(cls, values: Sequence[float], kind: Kind, start: float, end: float, is_long_tailed: bool) -> "Axis":
        floor = log_floor(np.array(values)) if is_long_tailed and kind is Kind.NUMBER else None
        return cls(min(values), max(values), kind, floor, start, end)

    def _scaled(self, value: float) -> float:
        # Halving keeps the range of the largest floats finite.
        return value / 2 if self.floor is None else math.log10(value) if value else math.log10(self.floor) - 0.5

    def place(self, value: float) -> float:
        low, high = self._scaled(self.low), self._scaled(self.high)
        share = (self._scaled(value) - low) / (high - low) if high > low else 0.5
        return self.start + (MARGIN + (1 - 2 * MARGIN) * share) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        """Each with its pixel and its text."""
        if self.kind is Kind.DATE:
            ticks = _moments(self.low, self.high)
        elif self.floor is not None:
            powers = _round_numbers(math.log10(self.floor), math.log10(self.high), TICKS, 1)
            ticks = [(0.0, "0")] * (self.low == 0) + [(10**power, _number(10**power, 10**power)) for power in powers]
        else:
            values = _round_numbers(self.low, self.high, TICKS) if self.low < self.high else [self.low]
            ticks = [(value, _number(value, values[1] - values[0] if values[1:] else 0)) for value in values]
        return [(self.place(value), text) for value, text in ticks]

    def title(self, name: str) -> str:
        return name if self.floor is None else f"{name} (log scale)"
