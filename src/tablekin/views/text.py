"""Render a summary for a terminal."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from rich.cells import cell_len

from tablekin.relations.algebra import Relation
from tablekin.views.summary import Cell, Section, spelled

WIDEST_CELL, NARROWEST_LAST_CELL, GAP = 44, 40, 2
_BOLD, _DIM = "1", "2"
_COLOURS = {
    Relation.EQUIVALENT: "32",
    Relation.NARROWER: "36",
    Relation.BROADER: "36",
    Relation.INDEPENDENT: _DIM,
}
_OTHER_RELATION = "33"
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_wrap = partial(textwrap.wrap, break_on_hyphens=False, break_long_words=False)


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot steer the terminal."""
    return _CONTROLS.sub(lambda found: " " if found[0] in "\t\r\n" else ascii(found[0])[1:-1], text)


def _paint(text: str, style: str | None, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text


def _style(cell: Cell) -> str | None:
    return _COLOURS.get(cell, _OTHER_RELATION) if isinstance(cell, Relation) else None


def _starts(texts: list[list[str]], indent: int, room: int) -> list[int]:
    """Where each column starts. If the last would start past `room`, very wide cells do not count."""
    sizes = [list(map(cell_len, column)) for column in zip(*texts, strict=True)][:-1]
    if indent + sum(max(column) + GAP for column in sizes) > room:
        sizes = [[size for size in column if size <= WIDEST_CELL] for column in sizes]
    return list(accumulate((max(column, default=0) + GAP for column in sizes), initial=indent))


def _row(texts: Sequence[str], styles: Sequence[str | None], starts: Sequence[int], colour: bool) -> Iterator[str]:
    """A cell is never cut, so that a name can be copied. If it is too wide, the row goes on in the next line."""
    line, end = "", 0
    for text, style, start in zip(texts, styles, starts, strict=True):
        if text:
            if line and end + GAP > start:
                yield line
                line, end = "", 0
            line, end = line + " " * (start - end) + _paint(text, style, colour), start + cell_len(text)
    yield line


def _table(section: Section, indent: int, width: int, colour: bool) -> Iterator[str]:
    """Columns are as wide as their cells. The last one wraps, or moves below its row where there is no room."""
    rows = [section.header, *section.rows] if section.header else list(section.rows)
    texts = [[printable(spelled(cell)) for cell in row] for row in rows]
    room = width - min(NARROWEST_LAST_CELL, max((len(row[-1]) for row in texts), default=0))
    starts = _starts(texts, indent, room)
    beside = starts[-1] <= room
    margin = starts[-1] if beside else indent + 4
    for row, (*leading, last) in zip(rows, texts, strict=True):
        is_header = row is section.header
        styles = [_BOLD] * len(row) if is_header else [*map(_style, row[:-1]), _DIM]
        below = _wrap(last, max(width - margin, 20))
        first = below.pop(0) if below and (beside or is_header) else ""
        yield from _row([*leading, first], styles, starts, colour)
        yield from (" " * margin + _paint(part, styles[-1], colour) for part in below)


def _folded(section: Section, width: int) -> Iterator[Section]:
    """Each part ends in an empty column, since the last one would wrap."""
    columns = list(zip(section.header, *section.rows, strict=True))
    first, *sizes = (max(cell_len(printable(spelled(cell))) for cell in column) for column in columns)
    parts, used = [[columns[0]]], first
    for column, size in zip(columns[1:], sizes, strict=True):
        if used + GAP + size > width and len(parts[-1]) > 1:
            parts, used = [*parts, [columns[0]]], first
        parts[-1].append(column)
        used += GAP + size
    for part in parts:
        header, *rows = ((*row, "") for row in zip(*part, strict=True))
        yield Section(header=header, rows=tuple(rows))


def render(sections: Sequence[Section], colour: bool = False) -> str:
    width = shutil.get_terminal_size((120, 24)).columns
    blocks = []
    for section in sections:
        indent = "   " if section.heading else ""
        heading = f"{_paint(printable(section.heading), _BOLD, colour)}   {printable(section.detail)}".strip()
        lines = [heading] if heading else []
        for at, part in enumerate(_folded(section, width - len(indent)) if section.folds else [section]):
            lines += [""] * bool(at) + list(_table(part, len(indent), width, colour))
        for remark in map(printable, section.remarks):
            lines += _wrap(remark, width, initial_indent=indent, subsequent_indent=indent + "  ")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)
