"""What is known so far about each pair that one measure applies to."""

import copy

import numpy as np

from tablekin.correlation.budget.estimates import A_COPY, USUAL, Estimate
from tablekin.correlation.pairs import Flags, Floats, Measured, Pairs, Whole
from tablekin.correlation.rows import Method

EXACT = 100
# The strength to look for when a threshold of 0 asks for every pair.
USUAL_AIM = 0.5
# What more work on a pair is worth, beside its chance of being a new finding.
HINTED, SURE_ALREADY, NO_SIGN, HOPELESS = 0.7, 0.01, 0.01, 1e-6


class Ledger:
    """`looks` says which sample each pair was last measured on, from 1; it is 0 for none, or `EXACT`.

    `prior` is the chance of a finding by the names, and `chance` is that in the light of the results so far.
    """

    def __init__(self, method: Method, pairs: Pairs, threshold: float) -> None:
        self.method, self.pairs, self.threshold, self.aim = method, pairs, threshold, threshold or USUAL_AIM
        self.looks = np.zeros(len(pairs), np.int8)
        self.known = Estimate(*(np.full(len(pairs), default, np.float64) for default in Estimate()))
        self.prior = self.chance = np.full(len(pairs), NO_SIGN)
        self._p_value, self._luck = np.full((2, len(pairs)), np.nan)

    def snapshot(self) -> "Ledger":
        """A copy that another thread may read while the work goes on."""
        held = copy.copy(self)
        held.looks, held.known = self.looks.copy(), Estimate(*(array.copy() for array in self.known))
        return held

    def take_over(self, earlier: "Ledger", stands: Flags) -> None:
        """Keep the estimates of the pairs whose columns both still stand."""
        keys = [each.pairs.left.astype(np.int64) * len(stands) + each.pairs.right for each in (self, earlier)]
        _, here, there = np.intersect1d(keys[0], keys[1], return_indices=True)
        kept = stands[self.pairs.left[here]] & stands[self.pairs.right[here]]
        self.note_estimates(here[kept], earlier.looks[there[kept]], Estimate(*(a[there[kept]] for a in earlier.known)))

    def rule_out_given(self, at: int) -> None:
        """A column that is unique in every row tells nothing beyond chance, unless the other is a copy of it."""
        self.known.most[(self.pairs.right == at) & (self.looks > 0) & (self.known.hint != A_COPY)] = 0

    def note_estimates(self, which: Whole, look: int | Whole, found: Estimate) -> None:
        self.looks[which] = look
        for known, new in zip(self.known, found, strict=True):
            known[which] = new

    def note_exact(self, which: Whole, found: Measured) -> None:
        self.looks[which] = EXACT
        self.known.value[which], self.known.rows[which], self.known.strength[which] = found.value, found.rows, 0
        strong = which[found.strong]
        self.known.strength[strong], self._p_value[strong], self._luck[strong] = (
            found.strength,
            found.p_value,
            found.luck,
        )

    def exact(self) -> tuple[Pairs, Measured]:
        """As if they had all been measured at once."""
        done = self.is_exact()
        strong = np.flatnonzero(~np.isnan(self._p_value[done]))
        tests = (array[done][strong] for array in (self.known.strength, self._p_value, self._luck))
        return self.pairs[done], Measured(
            self.known.value[done], self.known.rows[done].astype(np.int64), strong, *tests
        )

    def is_exact(self) -> Flags:
        flags: Flags = self.looks == EXACT
        return flags

    def is_sure(self, strength: float) -> Flags:
        """Whether a sample has shown beyond doubt that a pair is at least this strong, and no accident."""
        flags: Flags = ~self.is_exact() & (self.known.least >= strength) & (self.known.least > 0)
        return flags

    def is_ruled_out(self, strength: float) -> Flags:
        flags: Flags = ~self.is_exact() & (self.known.most < strength)
        return flags

    def is_hinted(self) -> Flags:
        flags: Flags = np.isnan(self.known.value) & (self.known.hint > 0.5) & (self.method is not Method.SPEARMAN)
        return flags

    def is_unlikely(self) -> Flags:
        """Ruled out, if not beyond doubt then at least by the 95% interval."""
        is_below = ~self.is_exact() & (np.maximum(self.known.high, -self.known.low) < self.threshold)
        flags: Flags = is_below | self.is_ruled_out(self.threshold)
        return flags

    def outcomes(self) -> tuple[Flags, Flags]:
        """The pairs that are known to be strong, and those known not to be."""
        exact, strong = self.is_exact(), self.known.strength >= self.aim
        return (exact & strong) | self.is_sure(self.aim), (exact & ~strong) | self.is_ruled_out(self.aim)

    def _lead(self) -> Floats:
        """By how many standard errors an estimate is above the strength that is looked for."""
        known = self.known
        lead: Floats = (np.abs(known.value) - self.aim) * 2 * USUAL / (known.high - known.low)
        return lead

    def worth(self) -> Floats:
        """Of the next step on each pair: roughly, the chance that it adds a finding."""
        known = self.known
        untold = NO_SIGN * np.sqrt(self.chance) + np.nan_to_num(known.hint, nan=NO_SIGN / 10).clip(0, 1) * HINTED
        told = (1 + np.tanh(0.7 * self._lead())) / 2 + NO_SIGN / 10
        worth: Floats = np.where(self.looks == 0, self.chance + NO_SIGN, np.where(np.isnan(known.value), untold, told))
        worth[self.is_sure(self.aim)] = SURE_ALREADY
        hopeless = self.is_ruled_out(self.aim)
        worth[hopeless] = HOPELESS * (1 + known.most[hopeless]) if self.threshold else NO_SIGN / 10
        worth[self.is_exact()] = 0
        return worth
