"""Say what kind of finding a pair is, or why it has no value."""

from functools import cache

import numpy as np

from tablekin.correlation.columns import Columns
from tablekin.correlation.pearson import shared_numbers, standardised
from tablekin.correlation.rows import Method
from tablekin.correlation.wording import determination
from tablekin.reading.table import Kind
from tablekin.relations.wording import counted

PERFECT, NEARLY_PERFECT = 1 - 1e-11, 0.99999
# How far a row may lie from a line: as a share of its own size if exactly on it, and of the rows' spread if nearly.
ON_THE_LINE, NEAR_THE_LINE = 1e-9, 0.02


class Remarks:
    def __init__(self, columns: Columns) -> None:
        self._columns, self._names = columns, columns.names
        self._infinities = cache(lambda at: int(np.isinf(columns.numbers(at)).sum()))
        # Under a budget, the same pairs are remarked on again each time that more have been measured.
        self._shared_levels, self._line = cache(self._count_shared_levels), cache(self._find_line)
        self._are_copies, self.why_undefined = cache(columns.are_copies), cache(self._why_undefined)

    def _why_undefined(self, method: Method, left: int, right: int, rows: int) -> str:
        for at in (left, right):
            flaw = self._columns.flaw(at)
            if flaw and (at == left or method is not Method.THEIL or not rows):
                return f"{self._names[at]} {flaw}"
        if rows < 2:
            finite = "finite " if self.left_out(method, left, right) else ""
            return f"{'only one' if rows else 'no'} row has both {finite}values"
        if method is Method.PEARSON:
            varies = standardised(shared_numbers(self._columns, left, right)[0]) is not None
        else:
            varies = self._shared_levels(left, right) > 1
        return f"{self._names[right if varies else left]} is constant on the shared rows"

    def left_out(self, method: Method, left: int, right: int) -> str:
        count = self._infinities(left) + self._infinities(right) if method is Method.PEARSON else 0
        return f"{counted(count, 'infinite value')} left out" if count else ""

    def why_trivial(self, method: Method, left: int, right: int, value: float, rows: int) -> str:
        """For a measure of categories that is no more than chance."""
        if method is Method.THEIL and not value and (flaw := self._columns.flaw(right)):
            return f"{self._names[right]} {flaw}"
        if value == 1 and self._shared_levels(right, left) == rows:
            return f"{self._names[right]} is unique in every row, so it predicts anything"
        return ""

    def kind_of_finding(self, method: Method, left: int, right: int, value: float) -> str:
        if method in (Method.PEARSON, Method.SPEARMAN):
            line = self._line(left, right) if abs(value) >= NEARLY_PERFECT else ""
            if line or method is Method.PEARSON or abs(value) < PERFECT:
                return line
            return "in the same order" if value > 0 else "in reverse order"
        if value < 1:
            return ""
        if self._shared_levels(left, right) != self._shared_levels(right, left):
            return determination(self._names[right], [self._names[left]])
        return "a copy" if self._are_copies(left, right) else "one to one: each determines the other"

    def _count_shared_levels(self, at: int, other: int) -> int:
        return int(np.count_nonzero(self._columns.levels(at).counts_beside(self._columns.levels(other))))

    def _find_line(self, left: int, right: int) -> str:
        x, y = shared_numbers(self._columns, left, right)
        if len(x) < 2 or x.min() == x.max():
            return ""
        if np.array_equal(x, y):
            return "a copy"
        if Kind.DATE in (self._columns.kinds[left], self._columns.kinds[right]):
            return ""
        with np.errstate(all="ignore"):
            low, high, nearest = x.argmin(), x.argmax(), np.abs(x).argmin()
            slope = (y[high] - y[low]) / (x[high] - x[low])
            offset = y[nearest] - slope * x[nearest]
            miss, spread = np.abs(y - slope * x - offset), np.abs(y - np.median(y))
            exact = (miss <= ON_THE_LINE * (spread + abs(offset)) + 8 * np.spacing(np.abs(y))).all()
            if not exact and not (miss <= NEAR_THE_LINE * np.median(spread)).all():
                return ""
        digits = 6 if exact else 3
        factor = {"1": "", "-1": "-"}.get(f"{slope:.{digits}g}", f"{slope:.{digits}g} × ")
        negligible = abs(offset) <= max(2 * miss.max(), ON_THE_LINE * abs(y[nearest]))
        shift = "" if negligible else f" {'+' if offset > 0 else '-'} {abs(offset):.{digits + 1}g}"
        formula = f"{self._names[right]} {'=' if exact else '≈'} {factor}{self._names[left]}{shift}"
        return f"{'a' if exact else 'nearly a'} {f'rescaling: {formula}' if factor or shift else 'copy'}"
