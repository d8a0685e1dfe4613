"""Find, pair and read the tables that a planner may use, each no more often than need be."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from tablekin.discovery.assembly.drafts import Draft
from tablekin.discovery.assembly.ingredients import Ingredient, ingredient
from tablekin.discovery.assembly.namesakes import Likeness, namesakes
from tablekin.discovery.assembly.origins import series_of
from tablekin.discovery.assembly.pairing import VOUCHED, Offer, Pair, judged, offer_of
from tablekin.discovery.assembly.prospects import Prospect, prospects_of
from tablekin.discovery.assembly.shortlists import likely_sources
from tablekin.discovery.holdings import Holdings
from tablekin.errors import ReadError
from tablekin.relations.columns import Column, ProfiledTable
from tablekin.relations.judge import Judge

SHORTLIST, SEARCHED_LABELS = 16, 3


@dataclass(frozen=True, slots=True)
class Wishes:
    """What the user asked for. Tables are given by their names in the lake, and `picks` by the target's column."""

    adds_rows: bool
    asks_for_rows: bool  # in so many words, and not by default
    sources: tuple[str, ...] | None
    excluded: frozenset[str]
    picks: Mapping[str, tuple[str, str]]

    def may_fill(self, name: str, offer: Offer) -> bool:
        return name not in self.picks or self.picks[name][0] == offer.table.name

    def is_chosen(self, offer: Offer) -> bool:
        return self.sources is not None or any(pair.is_vouched for pair in offer.pairs.values())


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a table that might have been used was not. One that `is_kin` would be stacked on request."""

    why: str
    is_kin: bool = False


@dataclass(eq=False)
class _View:
    """The tables as they compare with one profile of the `target`."""

    target: ProfiledTable
    judge: Judge
    prospects: dict[str, Prospect] = field(default_factory=dict)
    _offers: dict[str, Offer] = field(default_factory=dict)
    _series: dict[object, Offer] = field(default_factory=dict)

    def include(self, tables: list[ProfiledTable]) -> None:
        new = [table for table in tables if table.name not in self.prospects]
        self.prospects |= {found.table.name: found for found in prospects_of(self.target, new, self.judge)}

    def offer(self, table: ProfiledTable) -> Offer:
        """Files of one series have the same columns, so only the first is judged. Corrections name one table."""
        if table.name not in self._offers:
            series = table.name if self.judge.corrections.labels else series_of(table)
            if first := self._series.get(series):
                self._offers[table.name] = first.repeated_by(table)
            else:
                self._offers[table.name] = self._series[series] = offer_of(self.prospects[table.name], self.judge)
        return self._offers[table.name]


@dataclass(eq=False)
class Scout:
    holdings: Holdings
    judge: Judge
    wishes: Wishes
    tables: dict[str, Ingredient] = field(default_factory=dict)
    passed_over: dict[str, Refusal] = field(default_factory=dict)
    _found: dict[str, None] = field(default_factory=dict)
    _profiles: dict[str, ProfiledTable] = field(default_factory=dict)
    _surely_offered: set[str] = field(default_factory=set)
    # For each search that was made, how many tables it gave: infinite if that was all of them.
    _asked: dict[object, float] = field(default_factory=dict)
    _views: dict[tuple[bool, ...], _View] = field(default_factory=dict)

    def forget_values(self) -> None:
        """For a draft that starts from other rows."""
        self._asked, self._views = {}, {}

    def pass_over(self, offer: Offer, why: str, is_kin: bool = False) -> None:
        if is_kin or offer.table.name not in self.passed_over:
            self.passed_over[offer.table.name] = Refusal(why, is_kin)

    def is_kin(self, offer: Offer) -> bool:
        return offer.table.name in self.passed_over and self.passed_over[offer.table.name].is_kin

    def best_pairs(self, offer: Offer) -> dict[str, Pair]:
        """Without the doubtful ones, where another table has a sure one."""
        return {name: pair for name, pair in offer.pairs.items() if pair.is_sure or name not in self._surely_offered}

    def _shortlist(self, draft: Draft, for_rows: bool, count: int) -> Iterable[str]:
        if self.wishes.sources is not None:
            return self.wishes.sources
        wanted = [tuple(draft.columns)] if for_rows or not self._found else []
        if draft.gaps and draft.height:
            # The columns that are complete would draw the same tables again, so only the likeliest keys stay.
            labels = [name for name, c in draft.columns.items() if name not in draft.gaps and not c.dtype.is_numeric()]
            kept = {*labels[:SEARCHED_LABELS], draft.anchor, *draft.gaps}
            wanted.append(tuple(name for name in draft.columns if name in kept))
        for names in wanted:
            if count > self._asked.get((names, draft.sight), 0):
                query = self.profiled(draft) if len(names) == len(draft.columns) else draft.profile_of(names)
                most, like = count + len(self.wishes.excluded), draft.used if count > SHORTLIST else ()
                found = likely_sources(self.holdings.snapshot, query, most, self.judge, like)
                self._found |= dict.fromkeys(found)
                self._asked[names, draft.sight] = count if len(found) >= most else math.inf
        return self._found

    def _view(self, draft: Draft) -> _View:
        """The values gathered so far say more about the target than its own few rows, or its names alone."""
        if draft.sight not in self._views:
            target = draft.profile_of(list(draft.columns)) if draft.taken else draft.target
            self._views[draft.sight] = _View(target, self.judge)
        return self._views[draft.sight]

    def profiled(self, draft: Draft) -> ProfiledTable:
        return self._view(draft).target

    def _profile(self, name: str) -> ProfiledTable:
        if name not in self._profiles:
            self._profiles[name] = self.holdings.profiled(self.holdings.snapshot.numbers[name])
        return self._profiles[name]

    def _picked(self, target: ProfiledTable, table: ProfiledTable) -> list[Pair]:
        pairs = (
            judged(target.column(name), table.column(source), self.judge)
            for name, (chosen, source) in self.wishes.picks.items()
            if chosen == table.name
        )
        return [replace(pair, steps=("you picked it", *pair.steps), strength=VOUCHED) for pair in pairs]

    def _is_promising(self, prospect: Prospect, draft: Draft, for_rows: bool) -> bool:
        """Whether a table could have enough of the target's columns to be used, if all were judged in its favour."""
        if not draft.height or self.wishes.sources is not None or self.judge.corrections.labels:
            return True
        names, width = {left.name for left in prospect.partners}, min(len(draft.columns), len(prospect.table.columns))
        could_fill = not for_rows and not names.isdisjoint(draft.gaps)
        return len(names) >= min(2, len(draft.columns)) and (could_fill or 2 * len(names) >= width)

    def offers(self, draft: Draft, for_rows: bool, count: int) -> list[Offer]:
        """The best first."""
        view, picked = self._view(draft), [table for table, _ in self.wishes.picks.values()]
        names, unwanted = [*picked, *self._shortlist(draft, for_rows, count)], draft.used | self.wishes.excluded
        tables = [self._profile(name) for name in dict.fromkeys(names) if name not in unwanted]
        view.include(tables)
        offers = [
            view.offer(table).with_pairs(self._picked(view.target, table))
            for table in tables
            if table.name in picked or self._is_promising(view.prospects[table.name], draft, for_rows)
        ]
        # What matched rows proved of one file, or its names alone suggested, holds for its twins. A correction may not.
        twins = {} if self.judge.corrections.labels else {tuple(o.table.headers): o for _, o in reversed(draft.taken)}
        offers = [o.completed_by(twin) if (twin := twins.get(tuple(o.table.headers))) else o for o in offers]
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

    def namesake_of(self, target: ProfiledTable, name: str) -> Column | None:
        """The first column of that name among the tables that were looked at."""
        found = (namesakes(target, table).get(target.column(name)) for table in self._profiles.values())
        return next((column for column, likeness in filter(None, found) if likeness is Likeness.SAME), None)

    def open(self, offer: Offer) -> bool:
        name = offer.table.name
        if name not in self.tables:
            try:
                self.tables[name] = ingredient(self.holdings, name)
            except ReadError as error:
                self.pass_over(offer, str(error).rstrip("."))
                return False
        if list(self.tables[name].styles) != offer.table.headers or not self.tables[name].height:
            self.pass_over(offer, "it has changed since it was indexed")
            return False
        self.tables[name].prepare(pair.source.name for pair in offer.pairs.values())
        return True
