"""Whether a table belongs in the result, and as what step."""

from collections.abc import Container
from dataclasses import dataclass, replace
from enum import Enum, auto

from tablekin.discovery.assembly.drafts import FULLNESS, Draft
from tablekin.discovery.assembly.linking import best_link, clashing_link
from tablekin.discovery.assembly.links import ALL_ROWS, FEW_ROWS, PROOF, TELLING_KEYS, Link, Sides
from tablekin.discovery.assembly.origins import is_series, other_subject
from tablekin.discovery.assembly.pairing import FRAGMENT_SHARE, Offer
from tablekin.discovery.assembly.plan import Step
from tablekin.discovery.assembly.proofs import proven_pairs
from tablekin.discovery.assembly.roles import Role, role_of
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

    def considered(self, draft: Draft, offer: Offer, phase: Phase) -> Draft | None:
        """The draft with the table in it, if it belongs there."""
        may_confirm = phase is Phase.CONFIRM or draft.height == draft.given
        is_fit = self._holds_such_rows(draft, offer, may_confirm) if phase.adds_rows else self._may_join(draft, offer)
        if not is_fit or not self.scout.open(offer):
            return None
        sides = Sides(offer, draft.columns, self.scout.tables[offer.table.name])
        if draft.repeated_key and phase is Phase.STACK and self._continues_series(draft, offer):
            return None if sides.is_copy() else self.take(draft, offer, (), True)
        if (link := best_link(sides)) is None:
            return self._unlinked(draft, sides, phase)
        # Any two rankings match row for row, so a rank is the key only once no other table can do better.
        is_rank = link.role is Role.WHOLE and all(offer.pairs[name].source.is_commonplace for name in link.on)
        if is_rank and not link.agreeing and phase is not Phase.LAST_RESORT:
            return None
        if proven := proven_pairs(sides, link, self.scout.profiled(draft), self.scout.judge):
            offer = offer.with_pairs(proven)
            link = Sides(offer, draft.columns, sides.table).on(link.on)
        if any(offer.pairs[name].is_sure and not offer.pairs[name].is_vouched for name in link.contradicted):
            return (self._despite_clash if phase.adds_rows else self._joined_in_part)(draft, offer, link, phase)
        offer = self._kept(draft, offer, link, phase)
        return self._merged(draft, offer, link, phase) if phase.adds_rows else self._joined(draft, offer, link)

    def _holds_such_rows(self, draft: Draft, offer: Offer, is_linked: bool = False) -> bool:
        """Whether a table's rows are of the target's kind, and not only about something that it mentions."""
        is_chosen = self.wishes.is_chosen(offer)
        if offer.table.name in self.barred or len(offer.pairs) < min(2, len(draft.columns)):
            return False
        if 2 * sum(pair.is_sure for pair in offer.pairs.values()) < len(offer.pairs) and not is_chosen:
            return False
        best = offer if is_linked else Offer(offer.table, self.scout.best_pairs(offer))
        if best.is_bare and len(best.pairs) < len(draft.columns) and not is_chosen:
            return False
        if offer.is_pure or draft.anchor not in offer.pairs:
            return offer.is_pure
        if is_chosen:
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
        return len(offer.pairs) > 1 and (bool(gaps) or (may_dispute and not self.scout.is_kin(offer)))

    def _unlinked(self, draft: Draft, sides: Sides, phase: Phase) -> Draft | None:
        """A table that shares no rows with the result can only add its own."""
        offer = sides.offer
        if not phase.adds_rows and self.wishes.is_chosen(offer):
            self.scout.pass_over(offer, "no key matches its rows with the others")
        if phase is not Phase.STACK or not self._holds_such_rows(draft, offer):
            return None
        if clash := clashing_link(sides):
            # With no rows to go by, neither table has the better claim, and this one's keys are nearly all new.
            if not draft.given and clash.share < FEW_ROWS:
                return self._repeating(draft, offer, clash)
            return self._despite_clash(draft, offer, clash, phase)
        is_wanted = self.wishes.asks_for_rows or self.wishes.is_chosen(offer)
        if draft.is_traced and not is_wanted and (why := other_subject(offer, draft.row_sources)):
            if len(offer.pairs) >= FRAGMENT_SHARE * len(draft.columns):
                self.scout.pass_over(offer, f"it has none of the target's rows, another name, and {why}", True)
            return None
        return self.take(draft, offer, (), True)

    def _despite_clash(self, draft: Draft, offer: Offer, link: Link, phase: Phase) -> Draft | None:
        """A table with the result's keys but other values is another version of it, or another month or place.

        Nothing in the result would tell such rows apart, so only a series of files is stacked unasked.
        """
        given = [draft.columns[name].values.head(draft.given) for name in offer.pairs]
        is_kin = draft.has_twin_of(offer.table) and not (draft.given and any(not values.count() for values in given))
        # Sources that are named for a target with gaps are there to fill them.
        is_named = self.wishes.is_chosen(offer) and not any(values.has_nulls() for values in given)
        if not (is_kin and (is_named or self.wishes.asks_for_rows or self._continues_series(draft, offer))):
            self.scout.pass_over(offer, _contradiction(offer, link), is_kin)
            return None
        return self._repeating(draft, offer, link) if phase is Phase.STACK else None

    def _repeating(self, draft: Draft, offer: Offer, link: Link) -> Draft | None:
        """The table's rows are all added, though their keys are there already."""
        return self.take(replace(draft, repeated_key=draft.repeated_key or link.on), offer, (), True)

    def _continues_series(self, draft: Draft, offer: Offer) -> bool:
        return not draft.is_confirmed and any(is_series(table, offer.table) for table in draft.row_sources)

    def _kept(self, draft: Draft, offer: Offer, link: Link, phase: Phase) -> Offer:
        """Without the pairs that the matched rows contradict, or that nothing bears out."""

        def is_kept(name: str) -> bool:
            pair, (compared, same) = offer.pairs[name], link.checks.get(name, (0, 0))
            if name in link.on or pair.is_vouched or (compared and same >= PROOF * compared):
                return True
            is_needed = phase is Phase.LAST_RESORT and not draft.has_source(name)
            return name not in link.contradicted and (pair.is_sure or is_needed)

        return Offer(offer.table, {name: pair for name, pair in offer.pairs.items() if is_kept(name)})

    def _merged(self, draft: Draft, offer: Offer, link: Link, phase: Phase) -> Draft | None:
        """The table fills the rows that it shares with the result, and adds its others."""
        confirms, is_whole = _confirms(draft, link), len(offer.pairs) == len(link.on)
        given = int(link.rows.searchsorted(draft.given))
        checks = (link.check(name, given) for name in offer.pairs if name not in link.on)
        differences = sum(compared - same for compared, same in checks)
        # Another version of the data waits for one that agrees with the target, and then adds no rows.
        is_version = differences > SLIPS * given + 1 and draft.is_confirmed
        if phase is Phase.CONFIRM and not confirms:
            return None
        if ((phase is Phase.CONFIRM and differences) or is_version) and not self.wishes.is_chosen(offer):
            return None
        is_same_kind = link.is_one_to_one or (is_whole and len(offer.pairs) > 1)
        is_linked = confirms and (not is_whole or len(link.on) >= FULLNESS * len(draft.columns))
        if not (is_same_kind and self._holds_such_rows(draft, offer, is_linked)):
            return None
        draft = replace(draft, is_confirmed=True) if confirms else draft
        return self.take(draft, offer, link.on, True) or draft

    def _joined(self, draft: Draft, offer: Offer, link: Link) -> Draft | None:
        if len(offer.pairs) == len(link.on) or not self._may_match(draft, offer, link):
            return None
        return self.take(draft, offer, link.on, False)

    def _joined_in_part(self, draft: Draft, offer: Offer, link: Link, phase: Phase) -> Draft | None:
        """A table that contradicts some columns may still fill others, unless it is another place's or month's."""
        self.scout.pass_over(offer, why := _contradiction(offer, link))
        if self.scout.is_kin(offer) and len(link.contradicted) > len(link.agreeing):
            return None
        doubtful = replace(draft, doubts=(*draft.doubts, f"Used only part of {offer.table.name}: {why}."))
        joined = self._joined(doubtful, self._kept(draft, offer, link, phase), link)
        return joined if joined and joined.filled > draft.filled else None

    def _may_match(self, draft: Draft, offer: Offer, link: Link) -> bool:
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


def _confirms(draft: Draft, link: Link) -> bool:
    """Whether the table holds some of the target's own rows."""
    held = int(link.rows.searchsorted(draft.given))
    is_telling = held > 0 and held >= min(TELLING_KEYS, FEW_ROWS * draft.given)
    return is_telling and len(link.on) + len(link.agreeing) >= min(2, len(draft.columns))


def _contradiction(offer: Offer, link: Link) -> str:
    names = [name for name in link.contradicted if offer.pairs[name].is_sure]
    compared, same = link.checks[names[0]]
    verb = "does" if len(names) == 2 else "do"
    others = f", as {verb} {counted(len(names) - 1, 'more column')}" if len(names) > 1 else ""
    return (
        f"its {quoted(offer.pairs[names[0]].source.name)} differs from {quoted(names[0])} in {compared - same:,} of "
        f"{counted(compared, 'row')} with the same {listed(map(quoted, link.on))}{others}"
    )
