"""The summaries of joins, keys and paths, and the graph of keys as Mermaid and DOT."""

import re
from collections.abc import Iterable, Sequence

from tablekin.discovery.joins.rows import Join, JoinPath, Reference, Status, key_name
from tablekin.relations.wording import counted, quoted
from tablekin.views.pictures.markup import percent
from tablekin.views.results import Results
from tablekin.views.summary import Section
from tablekin.views.text import printable

SHOWN_KEYS, SHOWN_REFERENCES = 40, 8


def _effect(join: Join) -> str:
    about = "" if join.status is Status.EXACT else "about "
    return (
        f"{join.cardinality}: {about}{join.matched_rows:,} of {counted(join.table_rows, 'row')} match, "
        f"giving {about}{counted(join.rows, 'row')}"
    )


def _join_section(rank: int, join: Join) -> Section:
    about = "" if join.status is Status.EXACT else "about "
    remarks = [f"{_effect(join)}; {about}{percent(join.other_containment)} of its keys are used"]
    if join.unmatched:
        remarks.append(f"unmatched: {', '.join(quoted(value, 40) for value in join.unmatched)}")
    row = join.column, join.relation, join.other_column, "; ".join(join.steps)
    return Section(f"{rank}. {join.other_table}", f"{join.score:.2f}", (), (row,), tuple(remarks))


def of_joins(joins: Sequence[Join], full: bool) -> list[Section]:
    sections = [_join_section(rank, join) for rank, join in enumerate(joins, 1)]
    return sections or [Section(remarks=("No table of the lake joins with it.",))]


def _path_section(rank: int, path: JoinPath) -> Section:
    rows = tuple((join.column, "=", f"{join.other_table}: {join.other_column}", _effect(join)) for join in path.joins)
    remarks = []
    if path.reach is not None and path.rows is not None and len(rows) > 1:
        remarks.append(f"{percent(path.reach)} of the first table's rows arrive, giving {counted(path.rows, 'row')}")
    heading = " → ".join(table or "your table" for table in path.tables)
    return Section(f"{rank}. {heading}", f"{path.score:.2f}", (), rows, tuple(remarks))


def of_paths(paths: Sequence[JoinPath], full: bool) -> list[Section]:
    sections = [_path_section(rank, path) for rank, path in enumerate(paths, 1)]
    return sections or [Section(remarks=("No joins lead from the one table to the other.",))]


def _edges(references: Iterable[Reference]) -> list[Reference]:
    """A key of several columns once, not once for each."""
    return [reference for reference in references if reference.column == reference.columns[0]]


def of_keys(references: Sequence[Reference], full: bool) -> list[Section]:
    """Each key with the columns that refer to it, the most used first."""
    keys: dict[tuple[str, str], list[Reference]] = {}
    for reference in _edges(references):
        keys.setdefault((reference.key_table, key_name(reference.key_columns)), []).append(reference)
    sections = []
    for (table, key), users in sorted(keys.items(), key=lambda item: -len(item[1]))[: None if full else SHOWN_KEYS]:
        shown = users if full or len(users) <= SHOWN_REFERENCES + 1 else users[:SHOWN_REFERENCES]
        rows = tuple((f"← {r.table}: {key_name(r.columns)}", f"{r.score:.2f}", r.reason) for r in shown)
        remarks = (f"and {len(users) - len(shown):,} more",) if len(shown) < len(users) else ()
        sections.append(Section(f"{table}: {key}", counted(len(users), "reference"), (), rows, remarks))
    if len(sections) < len(keys):
        sections.append(Section(remarks=(f"and {counted(len(keys) - len(sections), 'more key')}",)))
    return sections or [Section(remarks=("No column refers to another table's key.",))]


def _mermaid_text(text: str) -> str:
    return '"' + re.sub(r"[^\w ./+→-]", lambda found: f"#{ord(found[0])};", printable(text)) + '"'


def _dot_text(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable(text)).replace("&", "&amp;") + '"'


class KeyGraph(Results[Reference]):
    """A lake's references, the surest first. In the diagrams, arrows point at keys."""

    def __init__(self, references: Iterable[Reference], notes: Iterable[str] = ()) -> None:
        super().__init__(references, Reference, of_keys, notes)

    def _drawing(self) -> tuple[dict[str, str], list[tuple[str, str, str]]]:
        tables = sorted({table for reference in self for table in (reference.table, reference.key_table)})
        nodes = {table: f"t{number}" for number, table in enumerate(tables)}
        arrows = []
        for edge in _edges(self):
            label = " → ".join(dict.fromkeys(map(key_name, (edge.columns, edge.key_columns))))
            arrows.append((nodes[edge.table], nodes[edge.key_table], label))
        return nodes, arrows

    def to_mermaid(self) -> str:
        nodes, arrows = self._drawing()
        lines = [f"{node}[{_mermaid_text(table)}]" for table, node in nodes.items()]
        lines += [f"{tail} -->|{_mermaid_text(label)}| {head}" for tail, head, label in arrows]
        return "\n    ".join(["flowchart LR", *lines])

    def to_dot(self) -> str:
        nodes, arrows = self._drawing()
        lines = [f"{node} [label={_dot_text(table)}];" for table, node in nodes.items()]
        lines += [f"{tail} -> {head} [label={_dot_text(label)}];" for tail, head, label in arrows]
        return "\n    ".join(["digraph keys {", "rankdir=LR;", "node [shape=box];", *lines]) + "\n}"
