"""What a refresh did with each table of the lake."""

from dataclasses import dataclass
from typing import Literal

from tablekin.index.refresh import Refresh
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


def _held_note(done: Refresh, source: str) -> tuple[str, ...]:
    reason = done.held.get(source)
    return (f"It is out of reach ({reason}), so its earlier profile was kept.",) if reason else ()


def report(snapshot: Snapshot, done: Refresh) -> list[IndexedTable]:
    tables = [
        IndexedTable(
            entry.table,
            "skipped" if entry.reason else "indexed" if entry.source in done.read else "unchanged",
            rows,
            columns,
            entry.reason,
            _held_note(done, entry.source) + entry.notes,
        )
        for entry, rows, columns in snapshot.entries()
    ]
    return sorted(tables, key=lambda table: table.table)
