"""The map of how a lake's tables join and stack."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from tablekin.discovery.browsing.rows import Stack
from tablekin.discovery.joins.rows import Reference, key_name
from tablekin.relations.wording import counted
from tablekin.views.pictures.graphs import graph
from tablekin.views.pictures.layout import MOST_NODES, Group, groups
from tablekin.views.pictures.markup import (
    Content,
    Html,
    Link,
    chips,
    clipped,
    details,
    figure,
    join,
    linked,
    more,
    no_link,
    note,
    path,
    table,
    tag,
)

OPEN_GROUPS, MOST_BOXES, MOST_JOINS = 10, 640, 60
OPEN_STACKS, MOST_STACKS, MOST_MEMBERS, MOST_LONERS = 12, 120, 40, 400
TILE, LONGEST_PILE = 9, 243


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
    return figure(heading, graph(group, link), details(summary, listing), cls="tk-card")


def _groups(found: Sequence[Group], has_stacks: bool, link: Link) -> Iterator[Content]:
    sizes = accumulate(min(len(group.nodes), MOST_NODES) for group in found)
    drawn = [_group(group, link) for group, boxes in zip(found, sizes, strict=True) if boxes <= MOST_BOXES]
    yield tag("h3", f"{counted(len(found), 'group')} of joined tables")
    yield note("Arrows point at keys, and the columns used are under each name.", " A pile is a stack." * has_stacks)
    yield tag("div", drawn[:OPEN_GROUPS], cls="tk-groups")
    if found[OPEN_GROUPS:]:
        rest = tag("div", drawn[OPEN_GROUPS:], cls="tk-groups"), more(len(found) - len(drawn), "group")
        yield details(counted(len(found) - OPEN_GROUPS, "smaller group"), rest)


def _names(tables: Sequence[str], most: int, link: Link) -> Content:
    items = (tag("li", linked(link(name), path(name))) for name in tables[:most])
    return tag("ul", items, cls="tk-list"), more(len(tables) - most, "table")


def _stack(stack: Stack, largest: int, link: Link) -> Html:
    facts = f"{counted(len(stack.tables), 'table')} · {counted(stack.rows, 'row')}"
    columns = [clipped(name, 24) for name in stack.columns[:8]] + ["…"] * (len(stack.columns) > 8)
    # The stylesheet dashes the bar into a tile for each table, where the largest stack leaves room for that.
    step = min(TILE, LONGEST_PILE / largest)
    bar = tag("path", d=f"M0 3.5h{max(step * len(stack.tables), 2):.0f}", cls="tk-tiles" if step == TILE else None)
    pile = tag("svg", bar, width=LONGEST_PILE, height=7, aria_hidden="true")
    summary = tag("span", path(stack.name), " ", tag("small", facts), pile)
    return details(summary, chips(columns), _names(stack.tables, MOST_MEMBERS, link), cls="tk-stack")


def _stacks(stacks: Sequence[Stack], link: Link) -> Iterator[Content]:
    first, rest = stacks[:OPEN_STACKS], stacks[OPEN_STACKS:MOST_STACKS]
    largest = max(len(stack.tables) for stack in stacks)
    yield tag("h3", counted(len(stacks), "stack"))
    yield note("A stack's tables have the same columns, or nearly, so their rows can go under one another.")
    yield tag("div", (_stack(stack, largest, link) for stack in first), cls="tk-stacks")
    if rest:
        cards = tag("div", (_stack(stack, largest, link) for stack in rest), cls="tk-stacks")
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
    parts += _groups(found, bool(joined & stacked), link) if found else ()
    parts += _stacks(stacks, link) if stacks else ()
    if loners:
        names = _names(loners, MOST_LONERS, link)
        parts += [tag("h3", "Standing alone"), details(counted(len(loners), "table"), names) if loners[12:] else names]
    return join(parts)
