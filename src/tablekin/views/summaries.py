"""The summary of each kind of result. `full` leaves nothing out."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tablekin.index.domains import Domain
from tablekin.index.report import IndexedTable
from tablekin.relations.wording import counted
from tablekin.views.summary import Cell, Section

if TYPE_CHECKING:
    from tablekin.discovery.rows import Hit, Match

SHOWN_COLUMNS, SHOWN_TABLES, SHOWN_ITEMS = 8, 20, 5


def _match_row(match: "Match", *middle: str) -> tuple[Cell, ...]:
    return match.left, match.relation, match.right, *middle, "; ".join(match.steps)


def _hit_section(rank: int, hit: "Hit", copies: list[str], remarks: list[str], full: bool) -> Section:
    hidden = 0 if full or len(hit.columns) <= SHOWN_COLUMNS + 1 else len(hit.columns) - SHOWN_COLUMNS
    shown = hit.columns[: len(hit.columns) - hidden]
    if hidden:
        rest = Counter(match.relation.value for match in hit.columns[len(shown) :])
        remarks.insert(0, f"and {hidden} more: {', '.join(f'{count} {name}' for name, count in rest.most_common())}")
    if copies:
        remarks.append(f"nearly identical: {', '.join(copies)}")
    detail = f"{hit.score:.2f}   fills {hit.filled} of {counted(hit.target_columns, 'column')}"
    return Section(f"{rank}. {hit.table}", detail, (), tuple(map(_match_row, shown)), tuple(remarks))


def of_hits(hits: Sequence["Hit"], full: bool) -> list[Section]:
    """Near copies are listed under the first of them."""
    groups: dict[str, list[tuple[int, Hit]]] = {}
    for rank, hit in enumerate(hits, 1):
        groups.setdefault(hit.near_copy_of or hit.table, []).append((rank, hit))
    sections = []
    for original, ((rank, hit), *copies) in groups.items():
        remarks = [] if original == hit.table else [f"nearly identical to {original}"]
        sections.append(_hit_section(rank, hit, [f"{n}. {copy.table}" for n, copy in copies], remarks, full))
    return sections or [Section(remarks=("No table has a column related to the target's.",))]


def of_matches(matches: Sequence["Match"], full: bool) -> list[Section]:
    rows = tuple(_match_row(match, f"{match.score:.2f}") for match in matches)
    return [Section(header=("left", "relation", "right", "score", "why"), rows=rows)]


def _some(items: Sequence[str], total: int, full: bool) -> str:
    shown = items if full else items[:SHOWN_ITEMS]
    return ", ".join(shown) + (f", and {total - len(shown):,} more" if total > len(shown) else "")


def of_domains(domains: Sequence[Domain], full: bool) -> list[Section]:
    sections = []
    for domain in domains if full else domains[:SHOWN_TABLES]:
        columns = [f"{ref.table}: {ref.column}" for ref in domain.columns]
        remarks = f"terms: {_some(domain.terms, domain.size, full)}", f"columns: {_some(columns, len(columns), full)}"
        sections.append(
            Section(
                domain.name, f"{counted(domain.size, 'term')} in {counted(len(columns), 'column')}", remarks=remarks
            )
        )
    if len(sections) < len(domains):
        sections.append(Section(remarks=(f"and {counted(len(domains) - len(sections), 'more domain')}",)))
    return sections or [Section(remarks=("No set of values is shared by enough columns to be a domain.",))]


def of_index(tables: Sequence[IndexedTable], full: bool) -> list[Section]:
    """Every skipped file is shown. Of a large lake's other tables, only some with notes are."""
    statuses = Counter(table.status for table in tables)
    shown = list(tables)
    if not full and len(tables) > SHOWN_TABLES:
        shown = [table for table in tables if table.reason] + [table for table in tables if table.notes][:SHOWN_TABLES]
    rows = tuple(
        (
            t.table,
            t.status,
            *("" if n is None else f"{n:,}" for n in (t.rows, t.columns)),
            t.reason or " ".join(t.notes),
        )
        for t in shown
    )
    heading = (
        counted(len(tables) - statuses["skipped"], "table")
        + ", "
        + counted(sum(t.columns or 0 for t in tables), "column")
    )
    detail = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
    remarks = (f"and {counted(len(tables) - len(shown), 'more table')}",) if rows and len(shown) < len(tables) else ()
    return [Section(heading, detail, ("table", "status", "rows", "columns", "notes") if rows else (), rows, remarks)]
