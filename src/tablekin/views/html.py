"""Render a summary for a notebook or a page."""

from collections.abc import Iterable

from tablekin.relations.algebra import Relation
from tablekin.views.pictures.grids import badge
from tablekin.views.pictures.markup import Content, Html, join, note, table, tag
from tablekin.views.summary import Section

_NUMERIC = {"rows", "columns", "score", "value", "strength", "p", "missing", "distinct", "probability"}


def _section(section: Section) -> Html:
    detail = tag("span", f"\u2003{section.detail}", cls="tk-muted")
    heading = tag("p", tag("strong", section.heading), detail) if section.heading else None
    rows = ((badge(cell) if isinstance(cell, Relation) else cell for cell in row) for row in section.rows)
    numbers = (at for at, name in enumerate(section.header) if name in _NUMERIC)
    body = table(section.heading or "Results", section.header, rows, numbers) if section.rows else None
    return tag("div", heading, body, (tag("p", remark) for remark in section.remarks), cls="tk-section")


def sections(summary: Iterable[Section]) -> Html:
    return join(map(_section, summary))


def render(content: Content, notes: Iterable[str] = ()) -> str:
    """For a notebook, with the styles that it needs."""
    return join(content, map(note, notes))._repr_html_()
