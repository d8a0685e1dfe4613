"""Choose the sources: first those that add rows, then those that fill in the rest, the best evidence first."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from tablekin.discovery.assembly.admission import Admission, Phase
from tablekin.discovery.assembly.drafts import Draft
from tablekin.discovery.assembly.pairing import FRAGMENT_SHARE, RESPELLED, Offer
from tablekin.discovery.assembly.roles import Role, role_of
from tablekin.discovery.assembly.scouting import SHORTLIST, Refusal, Scout, Wishes
from tablekin.relations.wording import quoted

LONGEST_SHORTLIST, WIDENING, ROUNDS = 1024, 4, 4
TRIED_SEEDS, GOOD_ENOUGH, FIRST_COLUMN_BONUS = 5, 0.97, 0.1
# What a result loses for sources with other columns, and keeps if it has stray rows or starts from such a source.
IMPURITY, WITH_STRAYS, IMPURE_START = 0.3, 0.8, 0.95
# What it keeps if its first source has so many rows for each of the target's keys that they are about something else.
FINER_START, FINER_ROWS = 0.75, 2


@dataclass(eq=False)
class Planner:
    scout: Scout
    wishes: Wishes
    is_cut_short: bool = False

    def plan(self, start: Draft) -> Draft:
        if start.height:
            return self._without_strays(start)
        # Which table should give the rows shows only in how well the others then join it.
        best, reasons = start, dict[str, Refusal]()
        for seed in self._seeds(start):
            if seed.used <= best.used and _leads(seed) <= _leads(best) and _is_clean(best):
                continue
            if best.taken and _gives_only_keys(seed) and _leads(best):
                continue
            self.scout.forget_values()
            if _merit(draft := self._without_strays(seed)) > _merit(best):
                best, reasons = draft, self.scout.passed_over
            if _merit(best) >= GOOD_ENOUGH + FIRST_COLUMN_BONUS:
                break
        self.scout.passed_over = reasons
        return best

    def _without_strays(self, start: Draft) -> Draft:
        """Whether a table's rows belong shows only at the end, so start again without those that do not."""
        barred: dict[str, Refusal] = {}
        for turn in range(ROUNDS):
            self.scout.passed_over = dict(barred)
            draft = self._grown(start, Admission(self.scout, self.wishes, barred))
            kept = {o.table.name for _, o in draft.taken if self.wishes.is_chosen(o) and draft.anchor in o.pairs}
            if not (strays := [name for name in draft.strays if name not in kept | start.used]):
                break
            # One stray may be what spoiled the others' rows: one that has most of all rows, or else the first.
            rows = {offer.table.name: offer.table.rows for _, offer in draft.taken}
            for name in strays if turn else [max(strays, key=lambda name: 2 * rows[name] > draft.height)]:
                barred[name] = Refusal(f"its rows would lack {quoted(draft.strays[name])}")
        return draft

    def _seeds(self, start: Draft) -> Iterable[Draft]:
        offers, tried = self.scout.offers(start, True, SHORTLIST), list[tuple[set[str], bool]]()
        # A table that has only the key says nothing about which rows are wanted.
        for offer in sorted(offers, key=lambda offer: len(self.scout.best_pairs(offer)) < 2):
            pairs = {
                name: pair for name, pair in self.scout.best_pairs(offer).items() if self.wishes.may_fill(name, offer)
            }
            best = Offer(offer.table, pairs)
            kind = set(pairs), _is_finer(best)
            if pairs and kind not in tried and len(tried) < TRIED_SEEDS and self.scout.open(offer):
                tried.append(kind)
                if seed := Admission(self.scout, self.wishes).take(start, best, (), True):
                    yield seed

    def _grown(self, draft: Draft, admission: Admission) -> Draft:
        for phase in Phase:
            count, tried = SHORTLIST, dict[str, object]()
            for _ in range(ROUNDS):
                if not self._is_due(draft, phase):
                    break
                before = draft
                for offer in self.scout.offers(draft, phase.adds_rows, count):
                    if tried.get(offer.table.name) != (state := (len(draft.taken), offer)):
                        tried[offer.table.name] = state
                        draft = admission.considered(draft, offer, phase) or draft
                if len(draft.taken) == len(before.taken):
                    if phase is not Phase.JOIN or count > SHORTLIST or not draft.lacks_a_piece:
                        break
                    count = WIDENING * count
                # A series of files can be longer than any shortlist.
                elif len(draft.used) >= count / 2:
                    self.is_cut_short |= len(draft.used) >= LONGEST_SHORTLIST - 1
                    count = min(WIDENING * count, LONGEST_SHORTLIST)
        return draft

    def _is_due(self, draft: Draft, phase: Phase) -> bool:
        if phase.adds_rows:
            return self.wishes.adds_rows and (phase is Phase.STACK or draft.given > 0)
        return phase is Phase.JOIN or bool(draft.gaps)


def _is_finer(offer: Offer) -> bool:
    """Whether only columns that the target lacks tell its rows apart, as in a table of arrests that has a state."""
    keys = [pair.source.distinct for pair in offer.pairs.values() if role_of(pair) is Role.LABEL]
    return bool(keys) and offer.own_share < FRAGMENT_SHARE and FINER_ROWS * math.prod(keys) < offer.table.rows


def _is_clean(draft: Draft) -> bool:
    return bool(draft.taken) and draft.taken[0][1].is_pure and not draft.strays


def _gives_only_keys(seed: Draft) -> bool:
    return list(seed.taken[0][0].columns) == [seed.anchor]


def _leads(draft: Draft) -> bool:
    """The first column usually says what a row is."""
    return draft.anchor == next(iter(draft.columns))


def _merit(draft: Draft) -> float:
    """How full the table is, how sure its columns are, and how little else their tables hold."""
    strengths = dict.fromkeys(draft.columns, 0.0)
    for step, offer in draft.taken:
        for name in step.columns:
            strength = min(offer.pairs[name].strength, RESPELLED) / RESPELLED
            strengths[name] = max(strengths[name], strength * (1 - IMPURITY * (1 - offer.own_share)))
    # A table's own gaps are no fault, so a column counts for the rows that its sources reach.
    filled = sum(strength * draft.coverage(name) ** 0.25 for name, strength in strengths.items()) / len(strengths)
    filled *= WITH_STRAYS if draft.strays else 1 if _is_clean(draft) else IMPURE_START
    filled *= FINER_START if draft.taken and _is_finer(draft.taken[0][1]) else 1
    return filled + FIRST_COLUMN_BONUS * _leads(draft)
