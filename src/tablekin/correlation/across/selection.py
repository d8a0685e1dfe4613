"""Choose the findings among verified pairs: strong, beyond chance, and each said once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from statistics import NormalDist

import numpy as np

from tablekin.correlation.across.candidates import Candidate
from tablekin.correlation.chance import FALSE_DISCOVERY_RATE, discoveries
from tablekin.correlation.findings import floor_of

# Fisher's z is only an approximation, so pairs this near to passing by it get the real test.
Z_SLACK = 0.7


def fewest_errors(listed: int, tests: int) -> float:
    """How many standard errors from 0 a pair must lie, to have any chance of being among that many findings."""
    return -NormalDist().inv_cdf(FALSE_DISCOVERY_RATE * min(listed / max(tests, 1), 1) / 2) - Z_SLACK


@dataclass(eq=False)
class Finding:
    best: Candidate
    significant: bool
    repeats: list[Candidate] = field(default_factory=list)


class Selection:
    """With a threshold of 0, pairs that could be chance fill the places that findings leave."""

    def __init__(self, k: int, threshold: float) -> None:
        self._k, self._threshold = k, threshold
        self._pool: list[Candidate] = []
        self._repeats = cache(Candidate.repeats)

    def add(self, candidates: Iterable[Candidate]) -> None:
        self._pool += [candidate for candidate in candidates if abs(candidate.value) >= floor_of(self._threshold)]

    def _distinct(self, candidates: Iterable[Candidate], found: list[Finding], significant: bool) -> list[Finding]:
        """`found`, filled up to k. A pair of columns counts once, by its best join."""
        seen = {(c.left, c.table, c.right) for finding in found for c in (finding.best, *finding.repeats)}
        for candidate in candidates:
            if (pair := (candidate.left, candidate.table, candidate.right)) in seen:
                continue
            seen.add(pair)
            if first := next((finding for finding in found if self._repeats(finding.best, candidate)), None):
                first.repeats.append(candidate)
            elif len(found) < self._k:
                found.append(Finding(candidate, significant))
            else:
                break
        return found

    def findings(self, tests: int) -> list[Finding]:
        """Benjamini and Hochberg's procedure over all `tests`, where a pair that is not listed counts as failed."""
        self._pool.sort(key=attrgetter("order"))
        tests, listed = max(tests, 1), min(self._k, max(tests, 1))
        while True:
            most_luck, least = FALSE_DISCOVERY_RATE * listed / tests, fewest_errors(listed, tests)
            found: list[Finding] = []
            for trends in (False, True):
                if len(found) < self._k:
                    likely = (c for c in self._pool if abs(c.z[0]) >= least * c.z[1] and c.is_trend == trends)
                    found = self._distinct((c for c in likely if c.chances[1] <= most_luck), found, True)
            if discoveries(np.array([finding.best.chances[1] for finding in found]), tests).all():
                break
            listed = min(len(found), listed - 1)
        return found if self._threshold else self._distinct(self._pool, found, False)
