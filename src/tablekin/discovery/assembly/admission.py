"""Whether a table belongs in the result, and as what step."""

from collections.abc import Container
from dataclasses import dataclass, replace
from enum import Enum, auto

from tablekin.discovery.assembly.drafts import Draft
from tablekin.discovery.assembly.linking import ALL_ROWS, FEW_ROWS, PROOF, Link, Linker, Role, role_of
from tablekin.discovery.assembly.pairing import FRAGMENT_SHARE, Offer
from tablekin.discovery.assembly.plan import Step
from tablekin.discovery.assembly.scouting import Scout, Wishes
from tablekin.relations.wording import counted, listed, quoted

HALF = 0.5
# The cells for each of the target's rows that a source may differ in and still be the same data.
SLIPS = 0.1


class Phase(Enum):
    CONFIRM = auto()  # tables that hold the target's own rows
    STACK = auto()
    JOIN = auto()
    LAST_RESORT = auto()  # narrower columns, and those whose names differ, fill what nothing else does

    @property
    def adds_rows(self) -> bool:
        return self in (Phase.CONFIRM, Phase.STACK)


@dataclass(frozen=True)
class Admission:
    """The tables in `barred` may add no rows."""

    scout: Scout
    wishes: Wishes
    barred: Container[str] = ()

    def take(self, draft: Draft, offer: Offer, on: tuple[str, ...], adds_rows: bool) -> Draft | None:
        columns = {
            name: offer.pairs[name].source.name
            for name in draft.columns
            if name in offer.pairs and (name in on or self.wishes.may_fill(name, offer))
        }
        step = Step(offer.table.name, columns, tuple(name for name in columns if name in on), adds_rows)
        return draft.after(step, offer, self.scout.tables[step.table]) if columns else None

    def _holds_such_rows(self, draft: Draft, offer: Offer, is_linked: bool = False) -> bool:
        """Whether a table's rows are of the target's kind, and not only about something that it mentions."""
        if offer.table.name in self.barred or len(offer.pairs) < min(2, len(draft.columns)):
            return False
        if 2 * sum(pair.is_sure for pair in offer.pairs.values()) < len(offer.pairs) and not self.wishes.is_chosen(
            offer
        ):
            return False
        best = offer if is_linked else Offer(offer.table, self.scout.best_pairs(offer))
        if best.is_bare and len(best.pairs) < len(draft.columns) and not self.wishes.is_chosen(offer):
            return False
        if offer.is_pure or draft.anchor not in offer.pairs:
            return offer.is_pure
        if self.wishes.is_chosen(offer):
            return True
        earlier = [taken for step, taken in draft.taken if step.adds_rows]
        has_twin = any(offer.table.schema == taken.table.schema for taken in earlier)
        is_as_full = has_twin or all(offer.pairs.keys() >= taken.pairs.keys() for taken in earlier)
        share = len(offer.pairs) / len(draft.columns)
        if is_linked:
            return share >= HALF or (is_as_full and offer.own_share >= HALF)
        return is_as_full and max(offer.own_share, share) >= FRAGMENT_SHARE

    def _may_join(self, draft: Draft, offer: Offer) -> bool:
        """A table with nothing to fill is read only if it is close enough to the target to dispute its values."""
        gaps = [name for name in draft.gaps if name in offer.pairs]
        may_dispute = offer.is_pure or len(offer.pairs) > HALF * len(draft.columns) or self.wishes.is_chosen(offer)
        return len(offer.pairs) > 1 and (bool(gaps) or may_dispute)

    def considered(self, draft: Draft, offer: Offer, phase: Phase) -> Draft | None:
        """The draft with the table in it, if it belongs there."""
        is_stack, is_confirming = phase.adds_rows, phase is Phase.CONFIRM
        may_confirm = is_confirming or draft.height == draft.given
        is_fit = self._holds_such_rows(draft, offer, may_confirm) if is_stack else self._may_join(draft, offer)
        if not is_fit or not self.scout.open(offer):
            return None
        linker = Linker(offer, draft.columns, self.scout.tables[offer.table.name])
        if (link := linker.best()) is None:
            if not is_stack and self.wishes.is_chosen(offer):
                self.scout.passed_over.setdefault(offer.table.name, "no key matches its rows with the others")
            is_new = phase is Phase.STACK and self._holds_such_rows(draft, offer)
            return self.take(draft, offer, (), True) if is_new else None
        # Any two rankings match row for row, so a rank is the key only once no other table can do better.
        is_rank = link.role is Role.WHOLE and all(offer.pairs[name].source.is_commonplace for name in link.on)
        if is_rank and not link.agreeing and phase is not Phase.LAST_RESORT:
            return None
        offer = offer.with_pairs(linker.proven(link, self.scout.profiled(draft), self.scout.judge))
        link = replace(linker, offer=offer).on(link.on)
        doubts: tuple[str, ...] = ()
        if any(offer.pairs[name].is_sure and not offer.pairs[name].is_vouched for name in link.contradicted):
            if phase is Phase.STACK and self._continues_series(draft, offer):
                return self.take(draft, offer, (), True)
            why = _contradiction(offer, link)
            self.scout.passed_over.setdefault(offer.table.name, why)
            if is_stack:
                return None
            doubts = (f"Used only part of {offer.table.name}: {why}.",)
        pairs = {name: pair for name, pair in offer.pairs.items() if self._is_kept(draft, offer, link, name, phase)}
        offer, is_whole = Offer(offer.table, pairs), len(pairs) == len(link.on)
        confirms = link.rows[0] < draft.given and len(link.on) + len(link.agreeing) >= min(2, len(draft.columns))
        if is_stack:
            # Another version of the data waits for one that agrees with the target, and then adds no rows.
            given = int(link.rows.searchsorted(draft.given))
            checks = (link.check(name, given) for name in offer.pairs if name not in link.on)
            differences = sum(compared - same for compared, same in checks)
            is_version = differences > SLIPS * given + 1 and draft.is_confirmed
            if ((is_confirming and differences) or is_version) and not self.wishes.is_chosen(offer):
                return None
            is_same_kind = link.is_one_to_one or (is_whole and len(pairs) > 1)
            if not (is_same_kind and self._holds_such_rows(draft, offer, confirms and not is_whole)):
                return None
        if (is_confirming and not confirms) or (not is_stack and (is_whole or not self._joins(draft, offer, link))):
            return None
        draft = replace(draft, is_confirmed=True) if confirms else draft
        return self.take(replace(draft, doubts=draft.doubts + doubts), offer, link.on, is_stack) or draft

    def _continues_series(self, draft: Draft, offer: Offer) -> bool:
        """Files with the same headers and keys, but other values, are another month's or another place's rows."""
        earlier = [draft.target] * bool(draft.given) + [taken.table for step, taken in draft.taken if step.adds_rows]
        is_complete = not any(draft.columns[name].values[: draft.given].has_nulls() for name in offer.pairs)
        return is_complete and not draft.is_confirmed and any(offer.table.schema == table.schema for table in earlier)

    def _is_kept(self, draft: Draft, offer: Offer, link: Link, name: str, phase: Phase) -> bool:
        pair = offer.pairs[name]
        compared, same = link.checks.get(name, (0, 0))
        if name in link.on or pair.is_vouched or (compared and same >= PROOF * compared):
            return True
        return name not in link.contradicted and (
            pair.is_sure or (phase is Phase.LAST_RESORT and not draft.has_source(name))
        )

    def _joins(self, draft: Draft, offer: Offer, link: Link) -> bool:
        """Years, ranks and row numbers match by chance, so they join only a table that has more to show."""
        keys = [offer.pairs[name] for name in link.on]
        if self.wishes.is_chosen(offer) or (link.agreeing and not link.contradicted and link.role is not Role.MEASURE):
            return True
        # Many tables have some year or rank for the same things. Asked about given rows, the likeliest one answers.
        is_plain = all(pair.source.is_commonplace for name, pair in offer.pairs.items() if name not in link.on)
        if is_plain and draft.height > draft.given:
            return link.matched >= ALL_ROWS * offer.table.rows and link.share >= ALL_ROWS
        if any(role_of(pair) is Role.LABEL and not pair.source.is_commonplace for pair in keys):
            return link.share >= FEW_ROWS
        return offer.own_share >= FRAGMENT_SHARE and all(pair.is_sure for pair in keys)


def _contradiction(offer: Offer, link: Link) -> str:
    names = [name for name in link.contradicted if offer.pairs[name].is_sure]
    compared, same = link.checks[names[0]]
    others = f", and so do {counted(len(names) - 1, 'more column')}" if len(names) > 1 else ""
    return (
        f"its {quoted(offer.pairs[names[0]].source.name)} differs from {quoted(names[0])} in {compared - same:,} of "
        f"{counted(compared, 'row')} with the same {listed(map(quoted, link.on))}{others}"
    )
