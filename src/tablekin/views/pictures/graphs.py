"""Draw one group of joined tables as boxes and arrows."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from tablekin.discovery.joins.rows import key_name
from tablekin.relations.wording import counted
from tablekin.views.pictures.layout import Edge, Group, Node
from tablekin.views.pictures.markup import Html, Link, clipped, fitted, linked, shortened, svg, tag, width_of

LINE, PADDING, SPACE, GAP, LANE, TIP, LONGEST_LINE = 15, 9, 10, 56, 4, 8, 32


@dataclass(frozen=True, slots=True)
class _Box:
    x: int
    y: int
    width: int
    height: int

    @property
    def middle(self) -> int:
        return self.y + self.height // 2


def _lines(name: str) -> list[str]:
    """A long name takes two lines, parted between words near its middle."""
    name = clipped(name, 2 * LONGEST_LINE - 6)
    if len(name) <= LONGEST_LINE:
        return [name]
    breaks = [(found.end(), found[0] in ("/", "__")) for found in re.finditer(r"__|[-_/ …]", name)]
    fitting = [(at, is_major) for at, is_major in breaks if max(at, len(name) - at) <= LONGEST_LINE + 4]
    at, _ = min(fitting, key=lambda each: (not each[1], abs(2 * each[0] - len(name))), default=(len(name) // 2, False))
    return [name[:at], name[at:]]


def _labels(group: Group) -> dict[Node, list[str]]:
    """Each node's name over its columns that are used. A folder that all are in goes without saying."""
    columns: defaultdict[Node, dict[str, None]] = defaultdict(dict)
    for (tail, head), references in group.edges.items():
        columns[tail] |= dict.fromkeys(key_name(reference.columns) for reference in references)
        columns[head] |= dict.fromkeys(key_name(reference.key_columns) for reference in references)
    folders = {node.name.rpartition("/")[0] for node in columns}
    shared = f"{folders.pop()}/" if len(folders) == 1 else ""
    labels = {}
    for node, names in columns.items():
        facts = f"{len(node.tables):,} tables · " * (len(node.tables) > 1) + ", ".join(names)
        labels[node] = [*_lines(node.name.removeprefix(shared)), shortened(facts, LONGEST_LINE + 2)]
    return labels


def _boxes(group: Group, labels: dict[Node, list[str]]) -> tuple[dict[Node, _Box], int, int]:
    """With the width and height of them all. Each layer is spread over the height of the tallest."""
    heights = {n: LINE * len(labels[n]) + PADDING if n.tables else LANE for layer in group.layers for n in layer}
    height = max(sum(heights[node] + SPACE for node in layer) for layer in group.layers)
    boxes, x = {}, 2
    for layer in group.layers:
        width = round(width_of(text for node in layer for text in labels.get(node, ()))) + 2 * PADDING
        space = (height - sum(heights[node] for node in layer)) / len(layer)
        y = space / 2 + 2
        for node in layer:
            boxes[node] = _Box(x, round(y), width, heights[node])
            y += heights[node] + space
        x += width + GAP
    return boxes, x - GAP + 7, height


def _node(node: Node, lines: Sequence[str], box: _Box, is_key: bool, link: Link) -> Html:
    is_stack = len(node.tables) > 1
    sheets = "".join(f"M{box.x + 4 + up} {box.y - up}h{box.width - 10}q6 0 6 6v{box.height - 10}" for up in (3, 6))
    texts = (
        tag("text", line, x=box.x + PADDING, y=box.y + LINE * at + 1, cls="tk-tick" if at == len(lines) else None)
        for at, line in enumerate(lines, 1)
    )
    content = (
        tag("title", node.name + f", a stack of {len(node.tables):,} tables" * is_stack),
        tag("path", d=sheets) if is_stack else None,
        tag("rect", x=box.x, y=box.y, width=box.width, height=box.height, rx=6),
        texts,
    )
    return tag("g", linked(link(node.tables[0]), content), cls="tk-node tk-key-node" if is_key else "tk-node")


def _arrow(group: Group, edge: Edge, boxes: dict[Node, _Box]) -> Html:
    route, reference = [boxes[node] for node in group.routes[edge]], group.edges[edge][0]
    first, last = route[0], route[-1]
    line = f"M{first.x + first.width} {first.middle}"
    for left, right in pairwise(route):
        bend = right.x - GAP // 2 - TIP // 2
        line += f"C{bend} {left.middle} {bend} {right.middle} {right.x - TIP} {right.middle}"
        line += f"H{right.x if right is last else right.x + right.width}"
    points_back = group.routes[edge][0] != edge[0]
    tip = f"M{first.x + first.width} {first.middle}l{TIP}" if points_back else f"M{last.x} {last.middle}l-{TIP}"
    title = tag("title", f"{key_name(reference.columns)} → {key_name(reference.key_columns)}")
    return tag("g", title, tag("path", d=line, cls="tk-edge"), tag("path", d=f"{tip} -4v8z", cls="tk-tip"))


def graph(group: Group, link: Link) -> Html:
    labels, keys = _labels(group), {head for _, head in group.edges}
    boxes, width, height = _boxes(group, labels)
    arrows = (_arrow(group, edge, boxes) for edge in group.edges)
    nodes = (_node(node, labels[node], box, node in keys, link) for node, box in boxes.items() if node.tables)
    alternative = f"{counted(group.size, 'table')} joined around {group.hub.name}. The list below has the joins."
    picture = svg(width, height, alternative, arrows, nodes, cls="tk-map", has_links=bool(link(group.hub.tables[0])))
    return fitted(width, f"Around {group.hub.name}", picture)
