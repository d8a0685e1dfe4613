"""Cut a lake's joins into groups small enough to read, and give each table of a group a place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tablekin.discovery.browsing.rows import Stack
from tablekin.discovery.joins.rows import Reference

# A connected group of more nodes than this is split, each node staying with the key that it is surest of.
WHOLE_GROUP = 24
MOST_NODES, MOST_LEAVES, SWEEPS = 32, 8, 4


@dataclass(frozen=True, slots=True, order=True)
class Node:
    """A table, or a stack of them. One with no tables is a lane, where arrows pass through a layer."""

    name: str
    tables: tuple[str, ...] = field(compare=False)


Edge = tuple[Node, Node]
Edges = Mapping[Edge, Sequence[Reference]]


@dataclass(frozen=True, slots=True)
class Group:
    """`layers` has what is drawn, from left to right. Each of the `edges` has a route from layer to layer.

    `references` has all that start in the group, drawn or not.
    """

    hub: Node
    nodes: Sequence[Node]
    layers: Sequence[Sequence[Node]]
    edges: Edges
    routes: Mapping[Edge, Sequence[Node]]
    references: Sequence[Reference]

    @property
    def size(self) -> int:
        return sum(len(node.tables) for node in self.nodes)


def _neighbours(edges: Iterable[Edge]) -> dict[Node, list[Node]]:
    near = defaultdict(list)
    for tail, head in edges:
        near[tail].append(head)
        near[head].append(tail)
    return near


def _reached(start: Node, near: Mapping[Node, list[Node]]) -> list[Node]:
    """Breadth first, and the busier and larger first."""
    order, seen = [start], {start}
    for node in order:
        fresh = sorted(set(near[node]) - seen, key=lambda other: (-len(near[other]), -len(other.tables), other))
        order += fresh
        seen.update(fresh)
    return order


def _components(edges: Iterable[Edge]) -> list[list[Node]]:
    """Each starts at its busiest node."""
    edges = list(edges)
    near, uses, seen, found = _neighbours(edges), Counter(head for _, head in edges), set[Node](), []
    for node in sorted(near, key=lambda node: (-len(near[node]), -uses[node], node)):
        if node not in seen:
            found.append(_reached(node, near))
            seen.update(found[-1])
    return found


def _split(edges: Edges) -> list[list[Node]]:
    crowded = {node for nodes in _components(edges) if len(nodes) > WHOLE_GROUP for node in nodes}
    surest = {edge[0]: edge for edge in sorted(edges, key=lambda e: (sum(r.score for r in edges[e]), e))}
    return _components(edge for edge in edges if edge[0] not in crowded or surest[edge[0]] == edge)


def _drawn(nodes: Sequence[Node], edges: Iterable[Edge]) -> list[Node]:
    """Each node comes after a neighbour, so what is kept hangs together."""
    near, leaves, kept = _neighbours(edges), Counter[Node](), []
    for node in nodes:
        first, *others = near[node]
        leaves[first] += not others
        if others or leaves[first] <= MOST_LEAVES or len(nodes) <= 2 * MOST_LEAVES:
            kept.append(node)
    return kept[:MOST_NODES]


def _depths(nodes: Sequence[Node], edges: Edges) -> dict[Node, int]:
    """How far left each node lies. Where references run in a circle, the weakest of them points back."""
    beyond: dict[Node, set[Node]] = {node: set() for node in nodes}
    for tail, head in sorted(edges, key=lambda edge: (-sum(r.score for r in edges[edge]), edge)):
        if tail not in beyond[head]:
            for node in (node for node in nodes if node == tail or tail in beyond[node]):
                beyond[node] |= {head, *beyond[head]}
    depths: dict[Node, int] = {}
    for node in sorted(nodes, key=lambda node: len(beyond[node])):
        depths[node] = 1 + max((depths[other] for other in beyond[node]), default=-1)
    # A key moves up to the nearest table that refers to it, which saves long arrows.
    for node in sorted(nodes, key=lambda node: -depths[node]):
        if users := [depths[other] for other in nodes if node in beyond[other]]:
            depths[node] = min(users) - 1
    return depths


def _arranged(nodes: Sequence[Node], edges: Edges) -> tuple[list[list[Node]], dict[Edge, list[Node]]]:
    """Keys lie right of what refers to them, and each node near its neighbours. Arrows to one node share lanes."""
    depths, routes = _depths(nodes, edges), {}
    for edge in edges:
        left, right = sorted(edge, key=lambda node: -depths[node])
        lanes = {Node(f"\0{depth} {right.name}", ()): depth for depth in range(depths[left] - 1, depths[right], -1)}
        routes[edge] = [left, *lanes, right]
        depths |= lanes
    layers = [[node for node in depths if depths[node] == depth] for depth in range(max(depths.values()), -1, -1)]
    near = _neighbours(step for route in routes.values() for step in pairwise(route))
    heights = {node: (at + 0.5) / len(layer) for layer in layers for at, node in enumerate(layer)}
    for side, sweep in [(1, layers), (-1, layers[::-1])] * SWEEPS:
        for layer in sweep:
            before = {node: [heights[n] for n in near[node] if depths[n] == depths[node] + side] for node in layer}
            wanted = {node: sum(found) / len(found) if found else heights[node] for node, found in before.items()}
            layer.sort(key=lambda node: round(wanted[node], 6))
            heights |= {node: (at + 0.5) / len(layer) for at, node in enumerate(layer)}
    return layers, routes


def groups(references: Iterable[Reference], stacks: Iterable[Stack]) -> list[Group]:
    """Those with the most tables first. References within a table or a stack are left out."""
    stacked = {table: Node(stack.name, stack.tables) for stack in stacks for table in stack.tables}
    edges: dict[Edge, list[Reference]] = {}
    for reference in sorted(references, key=lambda r: (r.table, r.key_table, r.columns, r.column)):
        tail, head = (stacked.get(name) or Node(name, (name,)) for name in (reference.table, reference.key_table))
        if tail != head and reference.column == reference.columns[0]:
            edges.setdefault((tail, head), []).append(reference)
    leaving = defaultdict(list)
    for edge in edges:
        leaving[edge[0]].append(edge)
    found = []
    for nodes in _split(edges):
        members, own = set(nodes), [edge for node in nodes for edge in leaving[node]]
        drawn = _drawn(nodes, [edge for edge in own if edge[1] in members])
        lines = {edge: edges[edge] for edge in own if edge[0] in drawn and edge[1] in drawn}
        layers, routes = _arranged(drawn, lines)
        found.append(Group(nodes[0], nodes, layers, lines, routes, [each for edge in own for each in edges[edge]]))
    return sorted(found, key=lambda group: (-len(group.nodes), -group.size, group.hub))
