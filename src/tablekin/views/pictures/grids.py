"""A search as a grid: the target's columns against the tables that were found."""

from collections import Counter
from collections.abc import Callable, Sequence

from tablekin.discovery.rows import Hit, Match
from tablekin.relations.algebra import Relation
from tablekin.relations.wording import counted
from tablekin.views.pictures.markup import Content, Html, Link, figure, linked, no_link, note, path, scrolling, tag

CellLink = Callable[[Hit, Match], str | None]
# A wider grid scrolls, so its fullest columns come first.
SEEN_AT_ONCE = 7
MEANINGS = {
    Relation.EQUIVALENT: "the same thing",
    Relation.BROADER: "yours is the more general",
    Relation.NARROWER: "yours is the more specific",
    Relation.OVERLAP: "partly the same",
    Relation.ALTERNATIVE: "another of the same sort",
    Relation.NEGATION: "the opposite",
    Relation.INDEPENDENT: "unrelated",
}


def badge(relation: Relation) -> Html:
    symbol = tag("span", relation.symbol, aria_hidden="true", cls="tk-symbol")
    return tag("span", symbol, " ", relation.value, cls=f"tk-badge tk-{relation.value}")


def _cell(hit: Hit, matches: Sequence[Match], link: CellLink) -> Html:
    if not matches:
        return tag("td", tag("span", "·", aria_hidden="true"), tag("span", "none", cls="tk-hidden"), cls="tk-empty")
    parts = []
    for match in matches:
        address, content = link(hit, match), (badge(match.relation), " ", tag("span", match.right, cls="tk-source"))
        parts.append(tag("a" if address else "div", content, href=address, title="; ".join(match.steps) or None))
    return tag("td", parts)


def _heading(hit: Hit, link: Link) -> Html:
    facts = f"{hit.score:.2f} · fills {hit.filled} of {hit.target_columns} · {counted(hit.rows, 'row')}"
    copy = tag("small", "near copy of ", path(hit.near_copy_of)) if hit.near_copy_of else None
    return tag("th", linked(link(hit.table), path(hit.table)), tag("small", facts), copy, scope="row")


def search_grid(
    hits: Sequence[Hit],
    columns: Sequence[str] | None = None,
    *,
    table_link: Link = no_link,
    cell_link: CellLink = no_link,
) -> Html:
    """`columns` are the target's, in order; by default, those with a match."""
    rows: list[tuple[Hit, dict[str, list[Match]]]] = []
    for hit in hits:
        cells: dict[str, list[Match]] = {}
        for match in hit.columns:
            cells.setdefault(match.left, []).append(match)
        rows += [(hit, cells)] if cells else []
    if not rows:
        return note("No table has a column related to the target's.")
    matched = Counter(name for _, cells in rows for name in cells)
    names = [name for name in columns or matched if name in matched]
    if len(names) > SEEN_AT_ONCE:
        names.sort(key=lambda name: -matched[name])
    header = tag("tr", tag("th", "Table", scope="col"), (tag("th", name, scope="col") for name in names))
    body = (
        tag("tr", _heading(hit, table_link), (_cell(hit, cells.get(name, ()), cell_link) for name in names))
        for hit, cells in rows
    )
    used = {match.relation for _, cells in rows for matches in cells.values() for match in matches}
    caption: list[Content] = [
        tag("span", badge(relation), f" {meaning} ", cls="tk-key")
        for relation, meaning in MEANINGS.items()
        if relation in used
    ]
    if unmatched := [name for name in columns or () if name not in matched]:
        caption.append(tag("p", f"Nothing for: {', '.join(unmatched)}."))
    grid = tag("table", tag("thead", header), tag("tbody", body), cls="tk-grid")
    return figure(scrolling("The target's columns against the tables found", grid), caption=caption)
