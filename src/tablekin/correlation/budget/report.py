"""Put what is known of a table into the form of an exact run's findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tablekin.correlation.budget.ledger import Ledger
from tablekin.correlation.findings import RULED_OUT, UNLISTED, Findings
from tablekin.correlation.pairs import Whole
from tablekin.correlation.rows import Correlation, Status

SECONDS_A_ROW = 8e-6
TOO_CLOSE, NOT_REACHED, UNTOLD = "may be below the threshold", "not reached", "a sample cannot tell"


@dataclass(frozen=True, eq=False)
class Progress:
    """`exact` has the findings among the pairs that were measured on all rows. Once all are, there are no `ledgers`."""

    exact: Findings
    ledgers: Sequence[Ledger] = ()

    def _rows(self, ledger: Ledger, which: Whole, significant: bool, note: str = "") -> Iterator[Correlation]:
        names, table, known, method = self.exact.names, self.exact.table, ledger.known, ledger.method
        parts = known.value, known.rows, known.strength, known.low, known.high, ledger.looks
        for (left, right), value, rows, strength, low, high, look in zip(
            ledger.pairs[which].listed(), *(part[which].tolist() for part in parts), strict=True
        ):
            pair = names[left], names[right], method
            if value == value:
                yield Correlation(
                    *pair, value, None, int(rows), Status.ESTIMATED, note, strength, significant, table, low, high
                )
            else:
                yield Correlation(
                    *pair, None, None, 0, Status.UNCHECKED, UNTOLD if look else NOT_REACHED, None, False, table
                )

    def findings(self, most_unchecked: int | None) -> Findings:
        """Only the likeliest of the unchecked pairs are listed, if there is a limit."""
        if not self.ledgers:
            return self.exact
        kept, close, unchecked = list[Correlation](), list[Correlation](), list[tuple[float, Correlation]]()
        left_out = Counter(self.exact.left_out)
        for ledger in self.ledgers:
            sure, ruled_out = ledger.is_sure(ledger.threshold), ledger.is_unlikely()
            is_open, is_told = ~(sure | ruled_out | ledger.is_exact()), ~np.isnan(ledger.known.value)
            kept += self._rows(ledger, np.flatnonzero(sure), True)
            close += self._rows(ledger, np.flatnonzero(is_open & is_told), False, TOO_CLOSE if ledger.threshold else "")
            waiting = np.flatnonzero(is_open & ~is_told)
            worth = ledger.worth()[waiting]
            listed = np.argsort(-worth, kind="stable")[:most_unchecked]
            unchecked += zip(worth[listed].tolist(), self._rows(ledger, waiting[listed], False), strict=True)
            left_out.update({RULED_OUT: int(ruled_out.sum()), UNLISTED: len(waiting) - len(listed)})
        unchecked.sort(key=lambda pair: -pair[0])
        listed_rows = [row for _, row in unchecked[:most_unchecked]]
        left_out[UNLISTED] += len(unchecked) - len(listed_rows)
        return replace(
            self.exact,
            rows=self.exact.rows + kept,
            luck=self.exact.luck + [0.0] * len(kept),
            values=[(ledger.pairs, ledger.known.value) for ledger in self.ledgers],
            tests=self.exact.tests + len(kept),
            left_out=+left_out,
            unsettled=close + listed_rows,
        )

    def seconds_to_list(self) -> float:
        rows = len(self.exact.rows) / 3
        for ledger in self.ledgers:
            is_listed = ~ledger.is_exact() & ~ledger.is_unlikely()
            rows += np.count_nonzero(is_listed & ((ledger.looks > 0) | (not ledger.threshold))) + len(ledger.pairs) / 40
        return rows * SECONDS_A_ROW

    def counts(self) -> Counter[Status]:
        """A pair that a sample ruled out counts as estimated, even if it could not be given a value."""
        counts = Counter({Status.EXACT: 0 if self.ledgers else sum(len(pairs) for pairs, _ in self.exact.values)})
        for ledger in self.ledgers:
            exact = int(ledger.is_exact().sum())
            seen = ~ledger.is_exact() & (~np.isnan(ledger.known.value) | ledger.is_unlikely())
            counts.update({Status.EXACT: exact, Status.ESTIMATED: int(seen.sum())})
            counts[Status.UNCHECKED] += len(ledger.pairs) - exact - int(seen.sum())
        return counts
