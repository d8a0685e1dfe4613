"""Find the notes under a table."""

import re
from collections.abc import Sequence

from tablekin.reading.shapes import VALUES, Body, Row, Shape, filled, shape_of
from tablekin.reading.totals import is_total

_NOTE = re.compile(
    r"(?:(?:foot)?notes?|(?:data )?sources?|quelle|fuente|key|legend|n\.?b\.?|(?:last )?updated|confidential)"
    r"(?: ?\d+)?\s*(?::|$)|[*†‡©¹²³]|# |```|[(\[](?:\d\d?|[a-z])[)\]] |copyright |end of (?:report|data|file|table)"
    r"|\(?\d+ (?:rows?|records?)\b|page \d+ of "
    r"|(?:report )?(?:generated|exported|printed|prepared|downloaded|extracted)(?: (?:on|at|by|from)\b|:|$)",
    re.IGNORECASE,
)


def _is_remark(row: Row, above: Row, body: Body, heads_notes: bool) -> bool:
    """Whether an unmarked row of one or two cells is unlike the data: set apart from it, or far wordier."""
    cells = filled(row)
    text, is_apart = row[cells[-1]], not filled(above)
    is_usual = sum(filled(other) == cells for other in body.rows) > len(body.rows) / 2
    if is_usual or shape_of(text) is not Shape.WORD:
        return False
    words = len(text.split())
    others = (other[cells[-1]] for other in body.rows if len(filled(other)) > len(cells) and cells[-1] < len(other))
    usual_words = max((len(cell.split()) for cell in others), default=1)
    if len(cells) == 2:  # a footnote's number, and its text
        return is_apart and words >= 4 and len(row[cells[0]].strip()) <= 3
    if is_total(above) or (is_apart and (heads_notes or words >= 4 or words > usual_words + 1)):
        return True
    return words >= 4 and (words > 2 * usual_words + 2 or body.shape(cells[0]) in VALUES)


def count_footnotes(tail: Sequence[Row], body: Body) -> int:
    """How many of the last rows are notes, with the blank ones among them."""
    width = max((len(filled(row)) for row in body.rows), default=0)
    first = len(tail)
    for at in reversed(range(1, len(tail))):
        cells = filled(tail[at])
        if len(cells) > (2 if width > 2 else 1):
            break
        if not cells:
            continue
        is_marked = bool(_NOTE.match(tail[at][cells[0]].strip()))
        if width < 2:
            is_note = is_marked and not filled(tail[at - 1])
        else:
            is_note = is_marked or _is_remark(tail[at], tail[at - 1], body, first < len(tail))
        if is_note:
            first = at
        elif len(cells) > 1 or shape_of(tail[at][cells[0]]) is not Shape.WORD:
            break
    return len(tail) - first
