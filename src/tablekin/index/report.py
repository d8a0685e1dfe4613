"""What a refresh did with each table of the lake."""

from dataclasses import dataclass
from typing import Literal

from tablekin.index.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class IndexedTable:
    """`indexed` was read by this refresh and `unchanged` by an earlier one. A `skipped` file has a `reason`."""

    table: str
    status: Literal["indexed", "unchanged", "skipped"]
    rows: int | None
    columns: int | None
    reason: str | None
    notes: tuple[str, ...]


def report(snapshot: Snapshot, read: frozenset[str]) -> list[IndexedTable]:
    tables = [
        IndexedTable(
            entry.table,
            "skipped" if entry.reason else "indexed" if entry.source in read else "unchanged",
            rows,
            columns,
            entry.reason,
            entry.notes,
        )
        for entry, rows, columns in snapshot.entries()
    ]
    return sorted(tables, key=lambda table: table.table)
