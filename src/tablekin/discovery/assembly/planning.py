"""Choose the sources: first those that add rows, then those that fill in the rest, the best evidence first."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, partial

from tablekin.discovery.assembly.drafts import Draft
from tablekin.discovery.assembly.ingredients import Ingredient, ingredient
from tablekin.discovery.assembly.linking import ALL_ROWS, FEW_ROWS, PROOF, Hashed, Link, Linker, Role, hashed, role_of
from tablekin.discovery.assembly.pairing import FRAGMENT_SHARE, RESPELLED, VOUCHED, Offer, Pair, judged, offer_of
from tablekin.discovery.assembly.plan import Step
from tablekin.discovery.assembly.shortlists import likely_sources
from tablekin.discovery.holdings import Holdings
from tablekin.errors import ReadError
from tablekin.index.ragged import Array
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted, listed, quoted

SHORTLIST, LONGEST_SHORTLIST, ROUNDS = 16, 1024, 4
TRIED_SEEDS, GOOD_ENOUGH, FIRST_COLUMN_BONUS, IMPURITY = 5, 0.97, 0.1, 0.3
SEARCHED_LABELS, HALF, WITH_STRAYS, IMPURE_START = 3, 0.5, 0.8, 0.95


class Phase(Enum):
    CONFIRM = auto()  # tables that hold the target's own rows
    STACK = auto()
    JOIN = auto()
    LAST_RESORT = auto()  # narrower columns, and those whose names differ, fill what nothing else does

    @property
    def adds_rows(self) -> bool:
        return self in (Phase.CONFIRM, Phase.STACK)


@dataclass(frozen=True, slots=True)
class Wishes:
    """What the user asked for. Tables are given by their names in the lake, and `picks` by the target's column."""

    adds_rows: bool
    sources: tuple[str, ...] | None
    excluded: frozenset[str]
    picks: Mapping[str, tuple[str, str]]


@dataclass(eq=False)
class Planner:
    holdings: Holdings
    judge: Judge
    wishes: Wishes
    tables: dict[str, Ingredient] = field(default_factory=dict)
    # Why a table that might have been used was not.
    passed_over: dict[str, str] = field(default_factory=dict)
    is_cut_short: bool = False
    _profiles: dict[str, ProfiledTable] = field(default_factory=dict)
    _hashed: dict[str, Hashed] = field(default_factory=dict)
    _offered: dict[tuple[str, tuple[bool, ...]], Offer] = field(default_factory=dict)
    _asked: set[object] = field(default_factory=set)
    _seen: dict[tuple[bool, ...], ProfiledTable] = field(default_factory=dict)
    _surely_offered: set[str] = field(default_factory=set)
    _strays: dict[str, str] = field(default_factory=dict)
    _found: dict[str, None] = field(default_factory=dict)

    def plan(self, start: Draft) -> Draft:
        if start.height:
            return self._without_strays(start)
        # Which table should give the rows shows only in how well the others then join it.
        best, reasons = start, {}
        for seed in self._seeds(start):
            if seed.used <= best.used and _leads(seed) <= _leads(best) and _is_clean(best):
                continue
            self._offered, self._seen, self._asked = {}, {}, set()
            if _merit(draft := self._without_strays(seed)) > _merit(best):
                best, reasons = draft, self.passed_over
            if _merit(best) >= GOOD_ENOUGH + FIRST_COLUMN_BONUS:
                break
        self.passed_over = reasons
        return best

    def _without_strays(self, start: Draft) -> Draft:
        """Whether a table's rows belong shows only at the end, so start again without those that do not."""
        self._strays = {}
        for turn in range(ROUNDS):
            self.passed_over = {name: f"its rows would lack {quoted(gap)}" for name, gap in self._strays.items()}
            draft = self._grown(start)
            kept = {o.table.name for _, o in draft.taken if self._is_chosen(o) and draft.anchor in o.pairs}
            if not (strays := [stray for stray in draft.strays().items() if stray[0] not in kept | start.used]):
                break
            # The first stray may be what spoiled the rows after it.
            self._strays |= strays if turn else strays[:1]
        return draft

    def _best_pairs(self, offer: Offer) -> dict[str, Pair]:
        """Without the doubtful ones, where another table has a sure one."""
        return {name: pair for name, pair in offer.pairs.items() if pair.is_sure or name not in self._surely_offered}

    def _seeds(self, start: Draft) -> Iterable[Draft]:
        offers, tried = self._offers(start, Phase.STACK, SHORTLIST), list[set[str]]()
        for offer in offers:
            pairs = {name: pair for name, pair in self._best_pairs(offer).items() if self._may_fill(name, offer)}
            if pairs and set(pairs) not in tried and len(tried) < TRIED_SEEDS and self._open(offer):
                tried.append(set(pairs))
                if seed := self._take(start, Offer(offer.table, pairs), (), True):
                    yield seed

    def _grown(self, draft: Draft) -> Draft:
        for phase in Phase:
            count, tried = SHORTLIST, dict[str, object]()
            for _ in range(ROUNDS):
                if not self._is_due(draft, phase):
                    break
                before = draft
                for offer in self._offers(draft, phase, count):
                    if tried.get(offer.table.name) != (state := (len(draft.taken), offer)):
                        tried[offer.table.name] = state
                        draft = self._considered(draft, offer, phase) or draft
                if draft.taken == before.taken:
                    break
                # A series of files can be longer than any shortlist.
                if len(draft.used) >= count / 2:
                    self.is_cut_short |= len(draft.used) >= LONGEST_SHORTLIST - 1
                    count = min(4 * count, LONGEST_SHORTLIST)
        return draft

    def _is_due(self, draft: Draft, phase: Phase) -> bool:
        if phase.adds_rows:
            return self.wishes.adds_rows and (phase is Phase.STACK or draft.given > 0)
        return phase is Phase.JOIN or bool(draft.gaps)

    def _shortlist(self, draft: Draft, phase: Phase, count: int) -> Iterable[str]:
        if self.wishes.sources is not None:
            return self.wishes.sources
        wanted = [tuple(draft.columns)] if phase.adds_rows or not self._found else []
        if draft.gaps and draft.height:
            # The columns that are complete would draw the same tables again, so only the likeliest keys stay.
            labels = [name for name, c in draft.columns.items() if name not in draft.gaps and not c.dtype.is_numeric()]
            kept = {*labels[:SEARCHED_LABELS], draft.anchor, *draft.gaps}
            wanted.append(tuple(name for name in draft.columns if name in kept))
        for names in wanted:
            if (asked := (names, draft.sight, count)) not in self._asked:
                self._asked.add(asked)
                query = self._profiled(draft) if len(names) == len(draft.columns) else draft.profile_of(names)
                found = likely_sources(self.holdings.snapshot, query, count + len(self.wishes.excluded), self.judge)
                self._found |= dict.fromkeys(found)
        return self._found

    def _profiled(self, draft: Draft) -> ProfiledTable:
        """The values gathered so far say more about the target than its own few rows, or its names alone."""
        if draft.sight not in self._seen:
            self._seen[draft.sight] = draft.profile_of(list(draft.columns)) if draft.taken else draft.target
        return self._seen[draft.sight]

    def _offers(self, draft: Draft, phase: Phase, count: int) -> list[Offer]:
        offers, picked = [], [table for table, _ in self.wishes.picks.values()]
        for name in dict.fromkeys([*picked, *self._shortlist(draft, phase, count)]):
            if name in draft.used or name in self.wishes.excluded:
                continue
            if name not in self._profiles:
                self._profiles[name] = self.holdings.profiled(self.holdings.snapshot.numbers[name])
            table = self._profiles[name]
            picks = [
                judged(self._profiled(draft).column(column), table.column(source), self.judge)
                for column, (chosen, source) in self.wishes.picks.items()
                if chosen == name
            ]
            picks = [replace(pair, steps=("you picked it", *pair.steps), strength=VOUCHED) for pair in picks]
            if (name, draft.sight) not in self._offered:
                self._offered[name, draft.sight] = offer_of(self._profiled(draft), table, self.judge)
            offers.append(self._offered[name, draft.sight].with_pairs(picks))
        self._surely_offered |= {n for o in offers if len(o.pairs) > 1 for n, pair in o.pairs.items() if pair.is_sure}
        order = {name: at for at, name in enumerate(self.wishes.sources or ())}
        return sorted(
            (offer for offer in offers if offer.pairs and offer.table.rows),
            key=lambda offer: (
                order.get(offer.table.name, 0),
                draft.height > 0 and not (offer.is_pure or len(offer.pairs) == len(draft.columns)),
                -round(offer.evidence, 6),
                offer.table.name,
            ),
        )

    def _open(self, offer: Offer) -> bool:
        name = offer.table.name
        if name not in self.tables:
            try:
                table = ingredient(self.holdings, name)
            except ReadError as error:
                self.passed_over[name] = str(error).rstrip(".")
                return False
            self.tables[name], self._hashed[name] = table, cache(partial(_hashes, table))
        if list(self.tables[name].styles) != offer.table.headers or not self.tables[name].height:
            self.passed_over[name] = "it has changed since it was indexed"
            return False
        return True

    def _may_fill(self, name: str, offer: Offer) -> bool:
        return name not in self.wishes.picks or self.wishes.picks[name][0] == offer.table.name

    def _is_chosen(self, offer: Offer) -> bool:
        return self.wishes.sources is not None or any(pair.is_vouched for pair in offer.pairs.values())

    def _take(self, draft: Draft, offer: Offer, on: tuple[str, ...], adds_rows: bool) -> Draft | None:
        columns = {
            name: offer.pairs[name].source.name
            for name in draft.columns
            if name in offer.pairs and (name in on or self._may_fill(name, offer))
        }
        step = Step(offer.table.name, columns, tuple(name for name in columns if name in on), adds_rows)
        return draft.after(step, offer, self.tables[step.table]) if columns else None

    def _holds_such_rows(self, draft: Draft, offer: Offer, is_linked: bool = False) -> bool:
        """Whether a table's rows are of the target's kind, and not only about something that it mentions."""
        if offer.table.name in self._strays or len(offer.pairs) < min(2, len(draft.columns)):
            return False
        if 2 * sum(pair.is_sure for pair in offer.pairs.values()) < len(offer.pairs) and not self._is_chosen(offer):
            return False
        best = offer if is_linked else Offer(offer.table, self._best_pairs(offer))
        if best.is_bare and len(best.pairs) < len(draft.columns) and not self._is_chosen(offer):
            return False
        if offer.is_pure or draft.anchor not in offer.pairs:
            return offer.is_pure
        if self._is_chosen(offer):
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
        may_dispute = offer.is_pure or len(offer.pairs) > HALF * len(draft.columns) or self._is_chosen(offer)
        return len(offer.pairs) > 1 and (bool(gaps) or may_dispute)

    def _considered(self, draft: Draft, offer: Offer, phase: Phase) -> Draft | None:
        """The draft with the table in it, if it belongs there."""
        is_stack, is_confirming = phase.adds_rows, phase is Phase.CONFIRM
        is_fit = self._holds_such_rows(draft, offer, is_confirming) if is_stack else self._may_join(draft, offer)
        if not is_fit or not self._open(offer):
            return None
        linker = Linker(offer, draft.hashes, self._hashed[offer.table.name])
        if (link := linker.best()) is None:
            if not is_stack and self._is_chosen(offer):
                self.passed_over.setdefault(offer.table.name, "no key matches its rows with the others")
            return self._take(draft, offer, (), True) if phase is Phase.STACK else None
        # Any two rankings match row for row, so a rank is the key only once no other table can do better.
        is_rank = link.role is Role.WHOLE and all(offer.pairs[name].source.is_commonplace for name in link.on)
        if is_rank and not link.agreeing and phase is not Phase.LAST_RESORT:
            return None
        offer = offer.with_pairs(linker.proven(link, self._profiled(draft), self.judge))
        link = replace(linker, offer=offer).on(link.on)
        if any(offer.pairs[name].is_sure and not offer.pairs[name].is_vouched for name in link.contradicted):
            if phase is Phase.STACK and self._continues_series(draft, offer):
                return self._take(draft, offer, (), True)
            self.passed_over.setdefault(offer.table.name, _contradiction(offer, link))
            if is_stack:
                return None
        pairs = {name: pair for name, pair in offer.pairs.items() if self._is_kept(draft, offer, link, name, phase)}
        offer, is_whole = Offer(offer.table, pairs), len(pairs) == len(link.on)
        confirms = link.rows[0] < draft.given and len(link.on) + len(link.agreeing) >= min(2, len(draft.columns))
        if is_stack:
            is_same_kind = link.is_one_to_one or (is_whole and len(pairs) > 1)
            if not (is_same_kind and self._holds_such_rows(draft, offer, confirms and not is_whole)):
                return None
        if (is_confirming and not confirms) or (not is_stack and (is_whole or not self._joins(offer, link))):
            return None
        draft = replace(draft, is_confirmed=True) if confirms else draft
        return self._take(draft, offer, link.on, is_stack) or draft

    def _continues_series(self, draft: Draft, offer: Offer) -> bool:
        """Files with the same headers and keys, but other values, are another month's or another place's rows."""
        earlier = [draft.target] * bool(draft.given) + [taken.table for step, taken in draft.taken if step.adds_rows]
        is_complete = not any(draft.columns[name][: draft.given].has_nulls() for name in offer.pairs)
        return is_complete and not draft.is_confirmed and any(offer.table.schema == table.schema for table in earlier)

    def _is_kept(self, draft: Draft, offer: Offer, link: Link, name: str, phase: Phase) -> bool:
        pair = offer.pairs[name]
        compared, same = link.checks.get(name, (0, 0))
        if name in link.on or pair.is_vouched or (compared and same >= PROOF * compared):
            return True
        return name not in link.contradicted and (
            pair.is_sure or (phase is Phase.LAST_RESORT and not draft.has_source(name))
        )

    def _joins(self, offer: Offer, link: Link) -> bool:
        """Years, ranks and row numbers match by chance, so they join only a table that has more to show."""
        keys = [offer.pairs[name] for name in link.on]
        if self._is_chosen(offer) or (link.agreeing and not link.contradicted and link.role is not Role.MEASURE):
            return True
        if all(pair.source.is_commonplace for name, pair in offer.pairs.items() if name not in link.on):
            return len(set(link.partners.tolist())) >= ALL_ROWS * offer.table.rows and link.share >= ALL_ROWS
        if any(role_of(pair) is Role.LABEL and not pair.source.is_commonplace for pair in keys):
            return link.share >= FEW_ROWS
        return offer.own_share >= FRAGMENT_SHARE and all(pair.is_sure for pair in keys)


def _hashes(table: Ingredient, name: str) -> Array:
    return hashed(table.values(name))


def _contradiction(offer: Offer, link: Link) -> str:
    names = [name for name in link.contradicted if offer.pairs[name].is_sure]
    compared, same = link.checks[names[0]]
    others = f", and so do {counted(len(names) - 1, 'more column')}" if len(names) > 1 else ""
    return (
        f"its {quoted(offer.pairs[names[0]].source.name)} differs from {quoted(names[0])} in {compared - same:,} of "
        f"{counted(compared, 'row')} with the same {listed(map(quoted, link.on))}{others}"
    )


def _is_clean(draft: Draft) -> bool:
    return bool(draft.taken) and draft.taken[0][1].is_pure and not draft.strays()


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
    return filled * (
        WITH_STRAYS if draft.strays() else 1 if _is_clean(draft) else IMPURE_START
    ) + FIRST_COLUMN_BONUS * _leads(draft)
