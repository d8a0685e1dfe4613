"""The map of how a lake's tables join and stack."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tablekin.discovery.browsing.rows import Stack
from tablekin.discovery.joins.rows import Reference, key_name
from tablekin.relations.wording import counted
from tablekin.views.pictures.layout import Group, Node, groups
from tablekin.views.pictures.markup import (
    Content,
    Html,
    Link,
    chips,
    clipped,
    details,
    figure,
    fitted,
    join,
    linked,
    more,
    no_link,
    note,
    path,
    svg,
    table,
    tag,
    width_of,
)

BOX, STEP, GAP, LONGEST_LABEL = 38, 48, 52, 30
MOST_GROUPS, MOST_JOINS, OPEN_STACKS, MOST_STACKS, MOST_MEMBERS, MOST_LONERS = 24, 60, 12, 120, 40, 400
Point = tuple[float, float]


def _labels(group: Group) -> dict[Node, tuple[str, str]]:
    """Each node's name over its columns that are used. A folder that all are in goes without saying."""
    columns: defaultdict[Node, dict[str, None]] = defaultdict(dict)
    for (tail, head), references in group.edges.items():
        columns[tail] |= dict.fromkeys(key_name(reference.columns) for reference in references)
        columns[head] |= dict.fromkeys(key_name(reference.key_columns) for reference in references)
    folders = {node.name.rpartition("/")[0] for node in columns}
    shared = f"{folders.pop()}/" if len(folders) == 1 else ""
    return {
        node: (
            clipped(node.name.removeprefix(shared), LONGEST_LABEL),
            f"{len(node.tables):,} tables · " * (len(node.tables) > 1)
            + clipped(", ".join(names), LONGEST_LABEL - 10 * (len(node.tables) > 1)),
        )
        for node, names in columns.items()
    }


def _box(node: Node, labels: tuple[str, str], corner: Point, width: float, is_key: bool, link: Link) -> Html:
    (x, y), size = corner, {"width": width, "height": BOX, "rx": 6}
    sheets = (tag("rect", x=x + shift, y=y - shift, **size) for shift in (5, 2.5) if len(node.tables) > 1)
    content = (
        tag("title", node.name + f", a stack of {len(node.tables):,} tables" * (len(node.tables) > 1)),
        sheets,
        tag("rect", x=x, y=y, **size),
        tag("text", labels[0], x=x + 9, y=y + 16),
        tag("text", labels[1], x=x + 9, y=y + 31, cls="tk-tick"),
    )
    return tag("g", linked(link(node.tables[0]), content), cls="tk-node tk-key-node" if is_key else "tk-node")


def _arrow(start: Point, end: Point, references: Sequence[Reference]) -> Html:
    (x, y), (end_x, end_y), first = start, end, references[0]
    bend = GAP * 0.55
    line = f"M{x:.0f} {y:.0f}C{x + bend:.0f} {y:.0f} {end_x - 6 - bend:.0f} {end_y:.0f} {end_x - 6:.0f} {end_y:.0f}"
    return tag(
        "g",
        tag("title", f"{key_name(first.columns)} → {key_name(first.key_columns)}"),
        tag("path", d=line, cls="tk-edge"),
        tag("path", d=f"M{end_x:.0f} {end_y:.0f}l-8 -4v8z", cls="tk-tip"),
    )


def _drawing(group: Group, link: Link) -> Html:
    labels, keys = _labels(group), {head for _, head in group.edges}
    height = max(map(len, group.layers)) * STEP
    corners: dict[Node, Point] = {}
    widths: dict[Node, float] = {}
    x = 2.0
    for layer in group.layers:
        width = round(width_of(text for node in layer for text in labels[node]) + 18)
        for at, node in enumerate(layer):
            corners[node], widths[node] = (x, round((at + 0.5) * height / len(layer) - BOX / 2 + 2)), width
        x += width + GAP
    arrows = (
        _arrow(
            (corners[tail][0] + widths[tail], corners[tail][1] + BOX / 2),
            (corners[head][0], corners[head][1] + BOX / 2),
            references,
        )
        for (tail, head), references in group.edges.items()
    )
    boxes = (_box(node, labels[node], corner, widths[node], node in keys, link) for node, corner in corners.items())
    alternative = f"{counted(group.size, 'table')} joined around {group.hub.name}. The list below has the joins."
    has_links = bool(link(group.hub.tables[0]))
    return fitted(
        x - GAP, "Map", svg(x - GAP + 7, height, alternative, arrows, boxes, cls="tk-map", has_links=has_links)
    )


def _group(group: Group, link: Link) -> Html:
    drawn = [node for layer in group.layers for node in layer]
    hidden = group.size - sum(len(node.tables) for node in drawn)
    # The joins that the drawing lacks come first.
    shown = {id(reference) for references in group.edges.values() for reference in references}
    references = sorted(group.references, key=lambda reference: id(reference) in shown)
    rows = (
        (
            linked(link(r.table), path(r.table)),
            key_name(r.columns),
            linked(link(r.key_table), path(r.key_table)),
            key_name(r.key_columns),
        )
        for r in references[:MOST_JOINS]
    )
    summary = counted(len(references), "join")
    if hidden:
        summary += f", with {counted(hidden, 'table')} not drawn"
    elif len(shown) < len(references):
        summary += f", {len(references) - len(shown):,} of them to other groups"
    listing = table("Joins", ("Table", "Column", "Refers to", "Key"), rows), more(len(references) - MOST_JOINS, "join")
    heading = tag("p", tag("strong", counted(group.size, "table")), " around ", path(group.hub.name), cls="tk-heading")
    return figure(heading, _drawing(group, link), details(summary, listing), cls="tk-card")


def _names(tables: Sequence[str], most: int, link: Link) -> Content:
    items = (tag("li", linked(link(name), path(name))) for name in tables[:most])
    return tag("ul", items, cls="tk-list"), more(len(tables) - most, "table")


def _stack(stack: Stack, link: Link) -> Html:
    facts = f"{counted(len(stack.tables), 'table')} · {counted(stack.rows, 'row')}"
    columns = [clipped(name, 24) for name in stack.columns[:8]] + ["…"] * (len(stack.columns) > 8)
    summary = tag("span", path(stack.name), " ", tag("small", facts))
    return details(summary, chips(columns), _names(stack.tables, MOST_MEMBERS, link), cls="tk-stack")


def _stacks(stacks: Sequence[Stack], link: Link) -> Iterator[Content]:
    first, rest = stacks[:OPEN_STACKS], stacks[OPEN_STACKS:MOST_STACKS]
    yield tag("h3", counted(len(stacks), "stack"))
    yield note("A stack's tables have the same columns, or nearly, so their rows can go under one another.")
    yield tag("div", (_stack(stack, link) for stack in first), cls="tk-stacks")
    if rest:
        cards = tag("div", (_stack(stack, link) for stack in rest), cls="tk-stacks")
        yield details(
            counted(len(stacks) - len(first), "smaller stack"), cards, more(len(stacks) - MOST_STACKS, "stack")
        )


def _proportions(counts: Mapping[str, int]) -> Html:
    """One bar for the whole lake. Its parts are named below it, in the same order."""
    total, x, parts, keys = sum(counts.values()), 0.0, [], []
    for at, (name, count) in enumerate(counts.items()):
        if count:
            parts.append(tag("rect", x=f"{x:.2%}", width=f"{count / total:.2%}", height=14, rx=4, cls=f"tk-part-{at}"))
            keys.append(tag("li", tag("strong", f"{count:,}"), f" {name}", cls=f"tk-part-{at}"))
            x += count / total
    return tag("div", tag("svg", parts, width="100%", height=14, aria_hidden="true"), tag("ul", keys), cls="tk-parts")


def lake_map(
    references: Iterable[Reference], stacks: Sequence[Stack] = (), tables: Iterable[str] = (), link: Link = no_link
) -> Html:
    """Each group of joined tables by itself, then the stacks, then those of `tables` that are in neither."""
    found = groups(references, stacks)
    joined = {name for group in found for node in group.nodes for name in node.tables}
    stacked = {name for stack in stacks for name in stack.tables}
    loners = sorted(set(tables) - joined - stacked)
    counts = {
        "join and stack": len(joined & stacked),
        "only join": len(joined - stacked),
        "only stack": len(stacked - joined),
        "stand alone": len(loners),
    }
    parts: list[Content] = [_proportions(counts)] if sum(map(bool, counts.values())) > 1 else []
    if found:
        parts += [
            tag("h3", f"{counted(len(found), 'group')} of joined tables"),
            note(
                "Arrows point at keys, and the columns used are under each name.",
                " A pile is a stack." * bool(joined & stacked),
            ),
            tag("div", (_group(group, link) for group in found[:MOST_GROUPS]), cls="tk-groups"),
            more(len(found) - MOST_GROUPS, "group"),
        ]
    parts += _stacks(stacks, link) if stacks else ()
    if loners:
        names = _names(loners, MOST_LONERS, link)
        parts += [tag("h3", "Standing alone"), details(counted(len(loners), "table"), names) if loners[12:] else names]
    return join(parts)
