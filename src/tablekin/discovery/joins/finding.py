"""Find the joins of a table: shortlist them, score them on profiles, and count the best on the rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tablekin.discovery.joins import composite
from tablekin.discovery.joins.lookup import Lookup
from tablekin.discovery.joins.measuring import measure, respellings, unmatched
from tablekin.discovery.joins.reader import KeyReader
from tablekin.discovery.joins.rows import Cardinality, Join, Status, key_name
from tablekin.discovery.joins.scoring import COINCIDENCE, LOOKALIKE, REPEAT, Link, link
from tablekin.discovery.joins.shortlist import shortlist
from tablekin.discovery.joins.sides import KeyColumn, Role, Side
from tablekin.errors import ReadError
from tablekin.reading.stopping import checkpoint
from tablekin.relations.algebra import EQUIVALENT, INDEPENDENT, Relation
from tablekin.relations.context import Context, compare_tables
from tablekin.relations.judge import Judge
from tablekin.relations.wording import counted

# Beyond the k that are wanted: pairs that are scored on their profiles, and joins that may be counted on the rows.
SPARE_SCORED, SPARE_COUNTED = 10, 15
FEWEST_VALUES = 3
# A table that joins this well on one column needs no longer key.
GOOD_KEY = 0.6
Scored = tuple[float, Link]


def ranked(links: Iterable[Link], rate: Callable[[Link], float] = Link.score) -> list[Scored]:
    """Best first. Further joins with a table, or with its like, count for less, so that the list has variety."""
    tables: set[str] = set()
    layouts: set[frozenset[str]] = set()
    scored = []
    for score, found in sorted(((rate(found), found) for found in links), key=_order):
        kept = REPEAT if found.right.name in tables else LOOKALIKE if found.right.headers in layouts else 1
        scored.append((round(score * kept, 4), found))
        tables.add(found.right.name)
        layouts.add(found.right.headers)
    return sorted(scored, key=_order)


def _order(scored: Scored) -> tuple[float, str, list[tuple[int, int]]]:
    return -scored[0], scored[1].right.name, [(left.position, right.position) for left, right in scored[1].pairs]


def _is_telling(found: Link) -> bool:
    """A key of one or two values counts only where a table exists to list them."""
    if found.figures.shared < FEWEST_VALUES:
        return found.trust >= GOOD_KEY and any(column is column.side.primary for column in found.pairs[0])
    return found.trust >= COINCIDENCE or all(column.role is Role.PERIOD for column in found.pairs[0])


@dataclass
class Finder:
    """One question's search. It has no `reader` if it answers from the index alone."""

    lookup: Lookup
    judge: Judge
    reader: KeyReader | None = None
    coincidences: set[str] = field(default_factory=set)
    unread: dict[str, str] = field(default_factory=dict)
    _contexts: dict[tuple[Side, Side], Context] = field(default_factory=dict)

    def links(
        self, side: Side, count: int, columns: Sequence[KeyColumn] = (), among: Sequence[int] | None = None
    ) -> list[Link]:
        """Joins on one column, by the profiles. Coincidences are left out unless the column was chosen."""
        links = []
        for column, number in shortlist(self.lookup, side, columns, count, among):
            other = self.lookup.column(number)
            found = link(column, other, self.judge, self.lookup.are_close(side, other.side))
            if found and (columns or _is_telling(found)):
                links.append(found)
            elif found:
                self.coincidences.add(other.side.name)
        return links

    def joins(self, side: Side, k: int, columns: Sequence[KeyColumn] = ()) -> list[Scored]:
        if len(columns) > 1:
            return ranked(self._on_several(side, k, columns))[:k]
        links = self.links(side, k + SPARE_SCORED + (k + SPARE_COUNTED) * bool(self.reader), columns)
        return ranked(self.counted(links, k, extend=not columns) if self.reader else links)[:k]

    def counted(self, links: Sequence[Link], k: int, extend: bool = True) -> list[Link]:
        """Count joins on the rows, the most promising table first, until the rest cannot reach the best `k`."""
        keyed = {found.right.name for found in links if not found.figures.multiplies and found.score() >= GOOD_KEY}
        tables: dict[str, dict[Link, list[Link]]] = {}
        for found in links:
            parts = composite.further_parts(found, self.judge) if extend and found.right.name not in keyed else []
            tables.setdefault(found.right.name, {})[found] = parts

        def promise(found: Link) -> float:
            return max(each.score(as_key=bool(parts)) for each, parts in tables[found.right.name].items())

        done: list[Link] = []
        for tried, (most, found) in enumerate(ranked((next(iter(table)) for table in tables.values()), promise)):
            if len(done) >= k and (tried >= k + SPARE_COUNTED or ranked(done)[k - 1][0] >= most):
                break
            checkpoint()
            done += self._exact(tables[found.right.name])
        return done

    def _exact(self, links: Mapping[Link, Sequence[Link]]) -> list[Link]:
        """The joins with one table, each given with its possible further parts. If unread, they stay estimates."""
        assert self.reader
        pairs = [pair for found, parts in links.items() for each in (found, *parts) for pair in each.pairs]
        try:
            for columns in zip(*pairs, strict=True):
                self.reader.cells(columns)
        except ReadError as error:
            self.unread[pairs[0][1].side.name] = str(error)
            return list(links)
        longer = (composite.extended(self.reader, found, parts) for found, parts in links.items() if parts)
        exact = [replace(found, figures=measure(self.reader, found.pairs)) for found in links]
        return list({each.pairs: each for each in (*longer, *exact) if each and each.figures.is_enough}.values())

    def _on_several(self, side: Side, k: int, columns: Sequence[KeyColumn]) -> list[Link]:
        """Tables are found by the key's most telling column, and must have a partner for each of the others."""
        lead = max(columns, key=lambda column: (column.role in (Role.IDENTIFIER, Role.LABEL), column.distinct))
        keys: dict[str, list[Link]] = {}
        for first in sorted(self.links(side, 10 * (k + SPARE_SCORED), [lead]), key=lambda f: -f.score(as_key=True)):
            parts = {lead: first}
            for column in columns:
                free = [
                    other for other in first.right.columns if all(other is not p.pairs[0][1] for p in parts.values())
                ]
                if column is not lead and (found := composite.partners(column, free, self.judge)):
                    parts[column] = found[0]
            if len(parts) == len(columns) and len(keys) < 2 * k + SPARE_COUNTED:
                keys.setdefault(first.right.name, [parts[column] for column in columns])
        estimates = [composite.estimated(parts) for parts in keys.values()]
        return [exact for found in estimates for exact in self._exact({found: ()})] if self.reader else estimates

    def _relation(self, found: Link) -> Relation:
        """Of a longer key, that of its first part that is not equivalent."""
        sides = found.left, found.right
        if sides not in self._contexts:
            self._contexts[sides] = compare_tables(found.left.profiled, found.right.profiled)
        inferred = (self.judge.infer(a.profile, b.profile, self._contexts[sides]).relation for a, b in found.pairs)
        relation = next((relation for relation in inferred if relation is not EQUIVALENT), EQUIVALENT)
        # Compared alone, `customer_id` and the `id` of `customers` have nothing in common.
        return found.named_relation if found.named_relation and relation is INDEPENDENT else relation

    def row(self, score: float, found: Link) -> Join:
        figures, (columns, other_columns) = found.figures, found.names
        reader = self.reader if figures.status is Status.EXACT else None
        about = "" if figures.status is Status.EXACT else "about "
        steps = [*found.reasons, f"{about}{figures.shared:,} of {counted(figures.distinct, 'key')} found"]
        if found.left.likeness(found.right) > 0.8:
            steps.append("the tables have the same columns, so stacking may suit them better")
        return Join(
            found.left.name,
            key_name(columns),
            found.right.name,
            key_name(other_columns),
            score,
            self._relation(found),
            Cardinality.of(figures.uniqueness == 1, figures.other_uniqueness == 1),
            figures.containment,
            figures.other_containment,
            figures.uniqueness,
            figures.other_uniqueness,
            figures.distinct,
            figures.other_distinct,
            figures.shared,
            figures.rows,
            figures.matched_rows,
            found.left.rows,
            figures.status,
            unmatched(reader, found.pairs) if reader else (),
            (*steps, *(respellings(reader, found.pairs) if reader else ())),
            columns,
            other_columns,
        )
