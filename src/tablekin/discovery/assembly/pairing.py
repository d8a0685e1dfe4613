"""What a table offers the target, judged by their profiles: which of its columns could fill which."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from tablekin.discovery.assembly.namesakes import Likeness
from tablekin.discovery.assembly.prospects import Prospect, is_bare, is_dependent
from tablekin.language import phrases
from tablekin.reading.table import Kind
from tablekin.relations.algebra import EQUIVALENT, NARROWER, Relation
from tablekin.relations.columns import SUBJECT_UNIQUENESS, Column, ProfiledTable
from tablekin.relations.context import compare_tables
from tablekin.relations.findings import find_names
from tablekin.relations.judge import Judge
from tablekin.relations.values import Verdict, compare_values, lost_zeros

# How strongly a pair is believed: by the user's word, one name, names that mean the same, or less than that.
VOUCHED, NAMESAKE, RESPELLED, SYNONYM, LIKELY, SPECIAL = 1.1, 1.0, 0.9, 0.85, 0.6, 0.5
# A table with this share of its columns in the target holds the target's kind of rows.
FRAGMENT_SHARE, PURE_SHARE, FRAGMENT_COLUMNS = 0.7, 0.85, 2
_NAME_STRENGTHS = {Likeness.SAME: NAMESAKE, Likeness.RESPELLED: RESPELLED, Likeness.WITHIN: SYNONYM}
COMMONPLACE_WEIGHT = 0.3
# Fewer values may all differ by chance.
TELLING_ROWS = 20
FILLING = (EQUIVALENT, NARROWER)
_ZEROS = "one column has the codes without their leading zeros"
_LOOKED_UP = "its table describes what another of the target's columns names"


@dataclass(frozen=True, slots=True)
class Pair:
    """`relation` is that of the `source` column to the `target`'s."""

    target: Column
    source: Column
    relation: Relation
    steps: tuple[str, ...]
    strength: float

    @property
    def is_sure(self) -> bool:
        return self.strength >= SYNONYM

    @property
    def is_vouched(self) -> bool:
        return self.strength == VOUCHED


@dataclass(frozen=True, slots=True)
class Offer:
    """A table's pairs, by the target's column."""

    table: ProfiledTable
    pairs: Mapping[str, Pair]

    @property
    def own_share(self) -> float:
        return len(self.pairs) / len(self.table.columns)

    @property
    def is_pure(self) -> bool:
        """Whether the table has hardly anything but the target's columns."""
        return self.own_share >= PURE_SHARE

    @property
    def is_bare(self) -> bool:
        """Whether it has only a label and a year or the like, as many kinds of row do."""
        others = [pair.source for pair in self.pairs.values() if not pair.source.is_commonplace]
        return len(others) < min(2, len(self.pairs)) and all(column.kind is not Kind.NUMBER for column in others)

    @property
    def evidence(self) -> float:
        """More columns, surer pairs and fewer columns left over all count."""
        weights = (p.strength * (COMMONPLACE_WEIGHT if p.source.is_commonplace else 1) for p in self.pairs.values())
        return sum(weights) * (0.5 + self.own_share**2)

    def repeated_by(self, table: ProfiledTable) -> "Offer":
        """The offer of another table with the same headers."""
        steps = (f"the column is as in {self.table.name}, which has the same headers",)
        pairs = {n: replace(p, source=table.columns[p.source.position], steps=steps) for n, p in self.pairs.items()}
        return Offer(table, pairs)

    def completed_by(self, twin: "Offer") -> "Offer":
        """With the sure pairs of a table with the same headers, among the columns that have no partner here."""
        taken, pairs = {pair.source for pair in self.pairs.values()}, twin.repeated_by(self.table).pairs
        free = (pair for name, pair in pairs.items() if name not in self.pairs and pair.source not in taken)
        return self.with_pairs([pair for pair in free if pair.is_sure and not pair.is_vouched])

    def with_pairs(self, pairs: list[Pair]) -> "Offer":
        """The new pairs take the place of those that use either of their columns."""
        taken = {pair.source for pair in pairs}
        kept = {name: pair for name, pair in self.pairs.items() if pair.source not in taken}
        return Offer(self.table, kept | {pair.target.name: pair for pair in pairs})


def _one_to_one(options: list[tuple[float, Pair]]) -> dict[str, Pair]:
    pairs, taken = dict[str, Pair](), set()
    for _, pair in sorted(options, key=lambda option: (-option[1].strength, -option[0])):
        if pair.target.name not in pairs and pair.source not in taken:
            pairs[pair.target.name] = pair
            taken.add(pair.source)
    return pairs


def judged(left: Column, right: Column, judge: Judge) -> Pair:
    """The pair with whatever relation the judge finds."""
    found = judge.infer(left, right, compare_tables(left.table, right.table))
    return Pair(left, right, found.relation.converse, found.steps, 0)


def _strength(left: Column, right: Column, relation: Relation, judge: Judge) -> float:
    if judge.corrected(left, right):
        return VOUCHED
    if relation is NARROWER:
        return SPECIAL
    names, _ = find_names(left.name, right.name, judge.corrections, left.table.about, right.table.about)
    return SYNONYM if names and names.relation is EQUIVALENT else LIKELY


def _carries_over(key: Column, source: Column) -> bool:
    """Whether what a table says of the target's `key` holds for the target's rows.

    An order's town is that of its district. But a town's population is not that of its state, so an amount needs a key
    that stands for the rows.
    """
    is_telling = key.position == 0 or key.present >= TELLING_ROWS
    return source.kind in (Kind.TEXT, Kind.CODE) or (is_telling and key.distinct >= SUBJECT_UNIQUENESS * key.present)


def offer_of(prospect: Prospect, judge: Judge) -> Offer:
    """Only columns that are equivalent to the target's, or narrower, are paired."""
    target, table, named = prospect.target, prospect.table, prospect.named
    context = cache(lambda: compare_tables(target, table))
    # Pairs that the judge finds; that only their names speak for; and that might be looked up for an empty column.
    options, doubted, wanted = [], [], []
    for left, partners in prospect.partners.items():
        namesake, likeness = named.get(left, (None, Likeness.WITHIN))
        for right, similarity in partners.items():
            found, is_corrected = judge.infer(left, right, context()), judge.corrected(left, right) is not None
            relation, by_name = found.relation.converse, _NAME_STRENGTHS[likeness] * (right is namesake)
            # A bare `Rank` ranks whatever its own table is about, so its name alone proves little.
            is_rank = phrases.parse(right.name).keys == {"rank"} and not is_corrected
            is_doubtful = is_rank and (is_bare(left, right) or target.columns[0] not in named)
            if relation in FILLING:
                strength = max(_strength(left, right, relation, judge), by_name * (likeness is not Likeness.WITHIN))
                # `Employability Rank` has a better claim than `Ranking` to the `Rank` of a table about employability.
                has_claim = found.is_implied and relation is EQUIVALENT and any(right is r for r, _ in named.values())
                strength = max(min(strength, LIKELY) if is_doubtful else strength, NAMESAKE * has_claim)
                options.append((similarity + has_claim, Pair(left, right, relation, found.steps, strength)))
            elif by_name > SYNONYM and not is_corrected and not is_dependent(right):
                if lost_zeros(left, right):
                    options.append((0.0, Pair(left, right, EQUIVALENT, (likeness.value, _ZEROS), by_name)))
                elif not left.present:
                    wanted.append(Pair(left, right, EQUIVALENT, (likeness.value, _LOOKED_UP), LIKELY))
            if (
                by_name
                and not (is_corrected or is_doubtful)
                and (likeness is Likeness.SAME or compare_values(left, right).verdict is not Verdict.CLASH)
            ):
                doubted.append(Pair(left, right, EQUIVALENT, (likeness.value,), by_name))
    if key := next((p.target for _, p in options if p.source is table.subject_column and p.is_sure), None):
        options += [(0.0, pair) for pair in wanted if _carries_over(key, pair.source)]
    return Offer(table, _as_fragment(table, options, doubted) or _one_to_one(options))


def _as_fragment(table: ProfiledTable, options: list[tuple[float, Pair]], named: list[Pair]) -> dict[str, Pair] | None:
    """In a table whose columns are nearly all the target's, one name is one column, as it is between twin tables."""
    for pairs, share in ((named, PURE_SHARE), ([pair for pair in named if pair.strength > SYNONYM], FRAGMENT_SHARE)):
        found = _one_to_one(options + [(0.0, pair) for pair in pairs])
        sure = [pair for pair in found.values() if pair.is_sure]
        if len(sure) >= max(FRAGMENT_COLUMNS, share * len(table.columns)):
            step = f"{len(sure)} of the table's {len(table.columns)} columns are the target's"
            return {n: replace(p, steps=(*p.steps, step)) if p in pairs else p for n, p in found.items()}
    return None
