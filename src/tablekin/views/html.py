"""Render a summary for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

from tablekin.views.summary import Cell, Section, spelled


def _row(tag: str, cells: Iterable[Cell]) -> str:
    return (
        "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(spelled(cell))}</{tag}>' for cell in cells) + "</tr>"
    )


def render(sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        if section.heading:
            parts.append(f"<p><strong>{escape(section.heading)}</strong> &emsp; {escape(section.detail)}</p>")
        if section.rows:
            header = _row("th", section.header) if section.header else ""
            parts.append(f"<table>{header}{''.join(_row('td', row) for row in section.rows)}</table>")
        parts += [f"<p>{escape(remark)}</p>" for remark in section.remarks]
    # The classes stop notebooks from typesetting what lies between two dollar amounts.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
