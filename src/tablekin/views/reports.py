"""The report on a lake or a table: one page that needs no other file."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tablekin.correlation.plotted import PairValues
from tablekin.correlation.rows import Correlation, Method
from tablekin.discovery.joins.rows import Join
from tablekin.discovery.rows import Hit
from tablekin.index.domains import Domain
from tablekin.relations.wording import counted
from tablekin.views.correlations import Correlations, decimal
from tablekin.views.overviews import Description, Overview
from tablekin.views.pictures.grids import search_grid
from tablekin.views.pictures.heatmaps import heat_map
from tablekin.views.pictures.histograms import column_table
from tablekin.views.pictures.maps import lake_map
from tablekin.views.pictures.markup import (
    Content,
    Html,
    clipped,
    details,
    join,
    more,
    note,
    path,
    percent,
    samples,
    stylesheet,
    table,
    tag,
)
from tablekin.views.pictures.pairs import pair

OPEN_ROWS, MOST_TABLES, MOST_FILES, MOST_DOMAINS, MOST_COLUMNS, BRIEF = 12, 1000, 300, 60, 500, 60
SHOWN_TERMS, SHOWN_NOTES = 6, 5
WITHHELD = "Cell values are left out, and so are the notes and reasons that could quote them."
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_MEASURES = {
    Method.PEARSON: "Pearson's r",
    Method.SPEARMAN: "Spearman's ρ",
    Method.THEIL: "Theil's U",
    Method.ETA: "correlation ratio",
}
Parts = Mapping[str, Content]


@dataclass(frozen=True, slots=True)
class TableReport:
    """`notes` are shown even where values are not, so they must quote none."""

    description: Description
    correlations: Correlations
    pairs: Sequence[tuple[Correlation, PairValues]] = ()
    hits: Sequence[Hit] = ()
    joins: Sequence[Join] = ()
    notes: Sequence[str] = ()


def _card(*content: Content) -> Html:
    return tag("div", *content, cls="tk-card")


def _stats(figures: Mapping[str, str]) -> Html:
    return tag("dl", (tag("div", tag("dt", name), tag("dd", text)) for name, text in figures.items()), cls="tk-stats")


def _counts(figures: Mapping[str, int]) -> dict[str, str]:
    return {counted(count, noun).partition(" ")[2]: f"{count:,}" for noun, count in figures.items()}


def _folded(
    noun: str, header: Sequence[str], rows: Sequence[Sequence[Content]], total: int, numbers: Sequence[int] = ()
) -> Html | None:
    """The first rows, with the rest a click away. `total` counts those that were cut as well."""
    first = len(rows) if len(rows) <= 2 * OPEN_ROWS else OPEN_ROWS
    rest = table(f"More {noun}s", header, rows[first:], numbers), more(total - len(rows), noun)
    folded = details(counted(total - first, f"more {noun}"), rest) if rows[first:] else None
    return _card(table(f"{noun}s", header, rows[:first], numbers), folded) if rows else None


def _tables(overview: Overview, most: int) -> Content:
    largest = sorted(overview, key=lambda found: -found.rows)[:most]
    rows = [
        (path(t.table), f"{t.rows:,}", f"{t.columns:,}", f"{t.joins or ''}", path(t.stack) if t.stack else "")
        for t in largest
    ]
    return _folded(
        "table", ("Table, the largest first", "Rows", "Columns", "Joins", "Stack"), rows, len(overview), (1, 2, 3)
    )


def _domain(domain: Domain, values: bool) -> list[Content]:
    """A domain may be named after its terms, so without values its columns' names stand for it."""
    headers = ", ".join(clipped(name, 32) for name, _ in Counter(ref.column for ref in domain.columns).most_common(3))
    counts = f"{domain.size:,}", f"{len(domain.columns):,}"
    if not values:
        return [headers, *counts]
    return [
        (domain.name, Html("<br>"), tag("small", headers)),
        *counts,
        samples(domain.terms[:SHOWN_TERMS], 22),
    ]


def _domains(domains: Sequence[Domain], values: bool) -> Content:
    header = ("Domain", "Terms", "Columns", "Such as")[: 3 + values]
    rows = [_domain(domain, values) for domain in domains[:MOST_DOMAINS]]
    about = note("A domain is a set of values that several columns draw from.")
    return (about, _folded("domain", header, rows, len(domains), (1, 2))) if domains else None


def _files(files: Sequence[tuple[str, Sequence[str]]], header: str, values: bool, most: int) -> Content:
    rows = [
        (path(name), (" ".join(notes[:SHOWN_NOTES]), more(len(notes) - SHOWN_NOTES, "note")))[: 1 + values]
        for name, notes in files[:most]
    ]
    return _folded("file", ("File", header)[: 1 + values], rows, len(files))


def _lake(overview: Overview, values: bool, is_brief: bool = False) -> Parts:
    most = BRIEF if is_brief else MOST_FILES
    return {
        "Map": lake_map(overview.references, overview.stacks, [found.table for found in overview]),
        "Tables": _tables(overview, BRIEF if is_brief else MOST_TABLES),
        "Domains": _domains(overview.domains, values),
        "Skipped": _files([(file.table, [file.reason]) for file in overview.skipped], "Why", values, most),
        "Guessed at": _files([(found.table, found.notes) for found in overview.guessed], "What", values, most),
    }


def lake_parts(overview: Overview) -> Html:
    """The report's body, shortened for a notebook."""
    parts = _lake(overview, values=True, is_brief=True).items()
    return join(_stats(_counts(overview.figures())), ((tag("h2", name), part) for name, part in parts if part))


def _page(title: str, about: str, figures: Mapping[str, str], parts: Parts, notes: Iterable[str]) -> str:
    anchors = {name: name.lower().replace(" ", "-") for name, part in parts.items() if part}
    links = (tag("a", name, href=f"#{anchor}") for name, anchor in anchors.items())
    main = tag(
        "main",
        tag("header", tag("h1", title), tag("p", about, cls="tk-muted")),
        _stats(figures),
        tag("nav", links, cls="tk-contents", aria_label="Contents") if len(anchors) > 1 else None,
        map(note, notes),
        (tag("section", tag("h2", name, id=anchor), parts[name]) for name, anchor in anchors.items()),
        cls="tk-main",
    )
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><link rel="icon" href="data:,">'
        f"{tag('title', title)}<style>{stylesheet()}</style>"
    )
    return f'<!doctype html>\n<html lang="en"><head>{head}</head>{tag("body", main, cls="tk tk-page")}</html>\n'


def of_lake(overview: Overview, values: bool) -> str:
    """It is headed by the lake's last name only, since a report is passed on and a path says too much."""
    notes, figures = [*overview.notes, *[WITHHELD] * (not values)], _counts(overview.figures())
    return _page(overview.name, "A tablekin report on a lake", figures, _lake(overview, values), notes)


def _joins(joins: Sequence[Join]) -> Content:
    header = "Table", "On", "Its column", "Cardinality", "Rows matched", "Score"
    rows = [
        (
            path(j.other_table),
            j.column,
            j.other_column,
            j.cardinality.value,
            percent(j.matched_rows / max(j.table_rows, 1)),
            f"{j.score:.2f}",
        )
        for j in joins
    ]
    return _folded("join", header, rows, len(rows), (4, 5))


def _pair(row: Correlation, values: PairValues) -> Html:
    measure = tag("span", f"\u2003{_MEASURES[row.method]} {decimal(row.value).strip()}", cls="tk-muted tk-number")
    return _card(tag("p", tag("strong", row.left), " and ", tag("strong", row.right), measure), pair(values))


def of_table(found: TableReport, values: bool) -> str:
    """Without values, only names, counts and scores are let through, whatever else is given."""
    described, hits = found.description, found.hits
    columns = list(described[:MOST_COLUMNS])
    if not values:
        columns = [replace(c, low=None, median=None, high=None, common=(), domain=None) for c in columns]
        hits = [replace(hit, columns=tuple(replace(match, steps=()) for match in hit.columns)) for hit in hits]
    matrix = found.correlations.matrix()
    pairs = [_pair(*each) for each in found.pairs if values]
    parts = {
        "Columns": _card(column_table(columns), more(len(described) - len(columns), "column")),
        "Correlations": _card(heat_map(matrix)) if matrix.width > 1 else None,
        "Strongest pairs": tag("div", pairs, cls="tk-pairs") if pairs else None,
        "Related tables": _card(search_grid(hits, [column.column for column in described])) if hits else None,
        "Joins": _joins(found.joins),
        "Notes": _card(tag("p", remark) for remark in described.notes) if values and described.notes else None,
    }
    figures = _counts({"row": described.rows, "column": len(described)})
    figures["missing"] = percent(sum(column.missing for column in described) / max(len(described), 1))
    figures |= _counts({"correlated pair": len({frozenset((row.left, row.right)) for row in found.correlations})})
    notes = [*found.notes, *[WITHHELD] * (not values)]
    return _page(described.table or "Your table", "A tablekin report on a table", figures, parts, notes)
