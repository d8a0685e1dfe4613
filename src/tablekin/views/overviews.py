"""The results of `overview`, `describe` and `find`, and their summaries."""

from collections.abc import Iterable, Sequence
from typing import Any

from tablekin.discovery.browsing.rows import ColumnSummary, Finding, LakeTable, Place, Skipped, Stack
from tablekin.discovery.joins.rows import Reference
from tablekin.index.domains import Domain
from tablekin.relations.wording import counted, quoted
from tablekin.views import joins, records
from tablekin.views.pictures.histograms import spread
from tablekin.views.pictures.markup import Content, clipped, percent, tag
from tablekin.views.results import Results
from tablekin.views.summary import Section

SHOWN_TABLES, SHOWN_PARTS, SHOWN_COLUMNS, SHOWN_VALUES = 12, 8, 60, 4
_BLOCKS = "▁▂▃▄▅▆▇█"


def _listing(heading: str, header: tuple[str, ...], rows: Sequence[tuple[str, ...]], most: int | None) -> list[Section]:
    shown = tuple(rows[:most])
    remarks = (f"and {len(rows) - len(shown):,} more",) if len(shown) < len(rows) else ()
    return [Section(heading, "", header, shown, remarks)] if rows else []


def of_tables(tables: Sequence[LakeTable], full: bool) -> list[Section]:
    """The largest first. Names come last, since they may be long."""
    rows = [
        (f"{t.rows:,}", f"{t.columns:,}", f"{t.joins or ''}", f"{t.table} (in {t.stack})" if t.stack else t.table)
        for t in sorted(tables, key=lambda table: -table.rows)
    ]
    return _listing("Tables", ("rows", "columns", "joins", "table"), rows, None if full else SHOWN_TABLES)


class Overview(Results[LakeTable]):
    """A lake's tables, by name.

    `skipped` has the files that could not be read, and `guessed` the tables with notes on how they were read.
    `stacks` has the groups of tables with like columns, and `references` the joins, as `Lake.keys` gives them.
    """

    def __init__(
        self,
        location: str,
        tables: Iterable[LakeTable],
        skipped: Iterable[Skipped],
        domains: Iterable[Domain],
        stacks: Iterable[Stack],
        references: Iterable[Reference],
        notes: Iterable[str] = (),
    ) -> None:
        super().__init__(tables, LakeTable, of_tables, notes)
        self.location, self.skipped, self.domains = location, tuple(skipped), tuple(domains)
        self.stacks, self.references = tuple(stacks), tuple(references)
        self.guessed = tuple(table for table in self._rows if table.notes)

    @property
    def name(self) -> str:
        """The last part of its location."""
        return self.location.replace("\\", "/").rstrip("/").rpartition("/")[2] or self.location

    def figures(self) -> dict[str, int]:
        """The lake in a few counts, by what they count."""
        return {
            "table": len(self),
            "column": sum(table.columns for table in self._rows),
            "row": sum(table.rows for table in self._rows),
            "join": sum(reference.column == reference.columns[0] for reference in self.references),
            "stack": len(self.stacks),
            "domain": len(self.domains),
            "skipped file": len(self.skipped),
        }

    def to_dict(self) -> dict[str, Any]:
        """All of it as plain data; `to_dicts` gives only the tables."""
        parts = ("location", "skipped", "domains", "stacks", "references", "notes")
        return {"tables": self.to_dicts()} | {name: records.plain(getattr(self, name)) for name in parts}

    def summary(self, full: bool = False) -> list[Section]:
        most = None if full else SHOWN_PARTS
        figures = ", ".join(counted(count, noun) for noun, count in self.figures().items() if count or noun == "table")
        keys = [(key.detail, key.heading) for key in joins.of_keys(self.references, True) if key.heading]
        stacks = [(counted(len(s.tables), "table"), counted(s.rows, "row"), s.name) for s in self.stacks]
        domains = [(counted(len(d.columns), "column"), counted(d.size, "term"), d.name) for d in self.domains]
        return [
            Section(self.location, remarks=(figures,)),
            *of_tables(self._rows, full),
            *_listing("Keys", (), keys, most),
            *_listing("Stacks", (), stacks, most),
            *_listing("Domains", (), domains, most),
            *_listing("Skipped", (), [(file.table, file.reason) for file in self.skipped], most),
            *_listing("Guessed at", (), [(table.table, " ".join(table.notes)) for table in self.guessed], most),
        ]

    def _shown(self) -> Content:
        from tablekin.views.reports import lake_parts

        return lake_parts(self)


def _sparkline(shares: Sequence[float]) -> str:
    return "".join(_BLOCKS[round(share / max(shares) * (len(_BLOCKS) - 1))] if share else " " for share in shares)


def _column_cells(column: ColumnSummary, full: bool) -> tuple[str, ...]:
    values = ", ".join(quoted(value, 60 if full else 24) for value in column.common[: None if full else SHOWN_VALUES])
    if column.histogram:
        values = spread(column) + " (log scale)" * (column.scale == "log")
    shape = _sparkline(column.histogram) if column.histogram[1:] else ""
    return column.column, column.kind.value, percent(column.missing), f"{column.distinct:,}", shape, values


def of_columns(columns: Sequence[ColumnSummary], full: bool) -> list[Section]:
    rows = [_column_cells(column, full) for column in columns]
    return _listing("", ("column", "kind", "missing", "distinct", "", "values"), rows, None if full else SHOWN_COLUMNS)


class Description(Results[ColumnSummary]):
    """The columns of `table`, in order. It has `rows` rows."""

    def __init__(self, table: str, rows: int, columns: Iterable[ColumnSummary], notes: Iterable[str] = ()) -> None:
        super().__init__(columns, ColumnSummary, of_columns, notes)
        self.table, self.rows = table, rows

    def _size(self) -> str:
        return f"{counted(self.rows, 'row')}, {counted(len(self), 'column')}"

    def summary(self, full: bool = False) -> list[Section]:
        return [Section(self.table or "Your table", self._size()), *of_columns(self._rows, full)]

    def _shown(self) -> Content:
        size = tag("span", f"\u2003{self._size()}", cls="tk-muted")
        return tag("p", tag("strong", self.table or "Your table"), size), super()._shown()


def where(place: Place) -> str:
    """Where some text was found, in words."""
    if place.column is None:
        return "its name"
    column = clipped(place.column, 40)
    if place.by == "column":
        return f"column {column}"
    return f"{quoted(place.value, 32)} in {column}" if place.value else f"a value of {column}"


def of_findings(findings: Sequence[Finding], full: bool) -> list[Section]:
    rows = [(f.table, f"{f.rows:,}", f"{f.columns:,}", "; ".join(map(where, f.places))) for f in findings]
    nothing = Section(remarks=("No table has that in its name, its columns' names or its values.",))
    return _listing("", ("table", "rows", "columns", "found in"), rows, None) or [nothing]
