"""Turn the links that were found into few statistics objects, and say what was left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import geometric_mean

from tablekin.correlation.advice import statements
from tablekin.correlation.advice.catalogue import DEPENDENCIES, NDISTINCT
from tablekin.correlation.advice.links import Examined, Link
from tablekin.correlation.advice.rows import Advice
from tablekin.correlation.advice.survey import Case
from tablekin.correlation.wording import determination, some
from tablekin.relations.wording import counted, listed

# ANALYZE sorts its sample once for each possible dependency: 28 times for 4 columns, and 1,016 times for 8.
WIDEST_OBJECT = 4


def _groups(links: Sequence[Link]) -> Iterator[list[Link]]:
    """The best first. Columns that all depend on each other share an object; a list is best kept to two."""
    ranked = sorted(links, key=lambda link: (-link.gain, link.left, link.right))
    free = {(link.left, link.right): link for link in ranked if link.kind == DEPENDENCIES}
    candidates = list(dict.fromkeys(at for pair in free for at in pair))
    for link in ranked:
        if link.kind != DEPENDENCIES:
            yield [link]
        elif (link.left, link.right) in free:
            members = [link.left, link.right]
            for at in candidates:
                if len(members) < WIDEST_OBJECT and all((min(at, one), max(at, one)) in free for one in members):
                    members.append(at)
            yield [free.pop(pair) for pair in combinations(sorted(members), 2)]


def _note(group: Sequence[Link], names: Sequence[str]) -> str:
    """It speaks of the sample."""
    degrees = {}
    for link in group:
        degrees[link.left, link.right], degrees[link.right, link.left] = link.degrees
    if min(degrees.values()) == 1:
        return "one to one"
    if (best := max(degrees.values())) < 0.5:
        return "some values go together"
    strongest = [pair for pair, degree in degrees.items() if degree == best]
    cause = Counter(cause for cause, _ in strongest).most_common(1)[0][0]
    said = determination(names[cause], [names[effect] for given, effect in strongest if given == cause])
    return said if best == 1 else f"{said} in {min(best, 0.99):.0%} of rows"


def _advice(case: Case, found: Examined, group: Sequence[Link], taken: set[str]) -> Advice:
    table, names = case.table, [column.name for column in case.columns]
    columns = tuple(names[at] for at in sorted({at for link in group for at in (link.left, link.right)}))
    kinds = (group[0].kind, NDISTINCT) if any(link.needs_ndistinct for link in group) else (group[0].kind,)
    name = statements.free_name(table, columns, taken)
    return Advice(
        table=table.name,
        columns=columns,
        kinds=kinds,
        error=round(geometric_mean(link.error for link in group), 1),
        error_after=round(geometric_mean(link.error_after for link in group), 1),
        group_error=round(max(link.group_error for link in group), 1),
        matching_rows=round(geometric_mean(link.matching_rows for link in group)),
        rows=found.table_rows,
        sampled_rows=found.sample_rows,
        note=_note(group, names),
        statement=statements.creation(table, name, kinds, columns, group[0].target),
        analyze=f"ANALYZE {statements.qualified(table)};",
    )


def proposals(cases: Sequence[Case], taken: set[str], per_table: int) -> tuple[list[Advice], list[str]]:
    """The greatest gain first, and notes."""
    advice, crowded, foreign = [], [], []
    for case in cases:
        if case.found and (groups := list(_groups(case.found.links))):
            advice += [_advice(case, case.found, group, taken) for group in groups[:per_table]]
            if len(groups) > per_table:
                crowded.append(f"{len(groups) - per_table:,} for {case.table.name}")
            if not case.table.is_owned:
                foreign.append(case.table.name)
    notes = [*_on_tables(cases), *_on_columns_and_pairs(cases)]
    if crowded:
        notes.append(f"Left out lesser statistics past {per_table:,} a table (--per-table): {some(crowded)}.")
    if foreign:
        notes.append(f"The statements must be run by the owner of {some(foreign)}.")
    return sorted(advice, key=lambda row: -row.error / row.error_after), notes


def _on_tables(cases: Sequence[Case]) -> Iterator[str]:
    yield f"Sampled {sum(case.found is not None for case in cases):,} of {counted(len(cases), 'table')}."
    skipped: dict[str, list[str]] = {}
    for case in cases:
        if case.skipped:
            skipped.setdefault(case.skipped, []).append(case.table.name)
    for reason, names in skipped.items():
        yield f"Skipped {some(names)}: {reason}."
    if unreached := [case.table.name for case in cases if not case.found and not case.skipped]:
        yield f"The time ran out before {some(unreached)}. Raise the budget, or name fewer tables."
    if rough := [case.table.name for case in cases if case.found and not case.is_final()]:
        yield f"There was time for only a small sample of {some(rough)}; a larger budget may find more."


def _on_columns_and_pairs(cases: Sequence[Case]) -> Iterator[str]:
    columns, pairs = Counter[str](), Counter[str]()
    for case in cases:
        if found := case.found:
            columns.update(found.passed_over)
            columns.update(
                "of a type or setting that takes no statistics" if column.is_readable else "that you may not read"
                for column in case.table.columns
                if not (column.is_readable and column.takes_statistics)
            )
            pairs["covered by existing statistics"] += found.covered
            pairs["misjudged in a way that statistics would not mend"] += found.beyond_help
            pairs["not reached in time"] += found.unchecked
    for noun, tally in (("column", columns), ("pair", +pairs)):
        if tally:
            yield f"Left out {counted(tally.total(), noun)}: {listed(f'{n:,} {why}' for why, n in tally.items())}."
