"""Render a summary for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from tablekin.relations.algebra import Relation
from tablekin.views.summary import Cell, Section, spelled

WIDEST_CELL, NARROWEST_LAST_CELL = 44, 40
_BOLD, _DIM = "1", "2"
_COLOURS = {
    Relation.EQUIVALENT: "32",
    Relation.NARROWER: "36",
    Relation.BROADER: "36",
    Relation.INDEPENDENT: _DIM,
}
_OTHER_RELATION = "33"
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer the terminal."""
    return _CONTROLS.sub(lambda found: " " if found[0] in "\t\r\n" else ascii(found[0])[1:-1], text)


def _paint(text: str, style: str | None, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text


def _style(cell: Cell) -> str | None:
    return _COLOURS.get(cell, _OTHER_RELATION) if isinstance(cell, Relation) else None


def _table(section: Section, indent: str, width: int, colour: bool) -> Iterator[str]:
    """Columns are as wide as their cells. The last one wraps, or moves below its row where there is no room."""
    rows = [section.header, *section.rows] if section.header else list(section.rows)
    texts = [[printable(spelled(cell)) for cell in row] for row in rows]
    sizes = [min(max(map(cell_len, column)), WIDEST_CELL) for column in zip(*texts, strict=True)][:-1]
    start = len(indent) + sum(sizes) + 2 * len(sizes)
    beside = width - start >= min(NARROWEST_LAST_CELL, max((len(row[-1]) for row in texts), default=0))
    margin = " " * (start if beside else len(indent) + 4)
    for row, (*leading, last) in zip(rows, texts, strict=True):
        is_header = row is section.header
        line = indent + "".join(
            _paint(text, _BOLD if is_header else _style(cell), colour) + " " * max(size + 2 - cell_len(text), 2)
            for cell, text, size in zip(row, leading, sizes, strict=False)
        )
        wrapped = textwrap.wrap(last, max(width - len(margin), 20), break_on_hyphens=False)
        painted = [_paint(part, _BOLD if is_header else _DIM, colour) for part in wrapped]
        yield (line + (painted.pop(0) if painted and (beside or is_header) else "")).rstrip()
        yield from (margin + part for part in painted)


def render(sections: Sequence[Section], colour: bool = False) -> str:
    width = shutil.get_terminal_size((120, 24)).columns
    blocks = []
    for section in sections:
        indent = "   " if section.heading else ""
        heading = f"{_paint(printable(section.heading), _BOLD, colour)}   {printable(section.detail)}".strip()
        lines = [heading] if heading else []
        lines += _table(section, indent, width, colour)
        for remark in map(printable, section.remarks):
            lines += textwrap.wrap(
                remark, width, initial_indent=indent, subsequent_indent=indent + "  ", break_on_hyphens=False
            )
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)
