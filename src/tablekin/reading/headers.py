"""Find the header among the first rows of a file or sheet: below titles, over several rows, or absent.

The first row is the header unless something speaks against it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from tablekin.errors import ReadError
from tablekin.reading.shapes import NUMERIC, VALUES, Body, Row, Shape, cell_at, filled, shape_of
from tablekin.reading.wording import left_out

TALLEST_HEADER, LONGEST_PREAMBLE = 4, 60
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%£$€].{0,4}|°[CF]?|deg ?\w?|count|number|no\.|percent|years|days|hours|min|[mµ]?s|h|USD|EUR|GBP"
    r"|(?:[kcmµ]?m|[kmµ]?g|m?[lL]|ft|lbs?|ha|tonnes)[23²³]?(?:/\w+)?|[kM]?(?:Wh?|Hz|Pa)|hPa|ppm"
)
_RULE = re.compile(r"[-=_:+ ]*")


@dataclass(frozen=True, slots=True)
class Header:
    """It takes up the rows from `start` to just before `end`: none, if they are equal."""

    start: int
    end: int
    names: Sequence[str]
    notes: tuple[str, ...] = ()


def _is_labels(row: Row) -> bool:
    """Words or years, and nothing else."""
    return all(shape_of(cell) in (Shape.WORD, Shape.YEAR, Shape.BLANK) for cell in row) and bool(filled(row))


def _stands_out(row: Row, body: Body, position: int) -> bool:
    """Whether a cell is unlike the values under it."""
    shape = shape_of(row[position])
    if shape in (Shape.BLANK, Shape.MARK) or body.shape(position) not in VALUES:
        return False
    return shape is not body.shape(position) and not (shape in NUMERIC and body.shape(position) in NUMERIC)


def _names_periods(row: Row, body: Body) -> bool:
    """Years over numbers that are not years. A lone one may be chance, so it must be far from them in size."""
    years = [position for position, cell in enumerate(row) if shape_of(cell) is Shape.YEAR]
    if not years or any(shape_of(cell) is Shape.NUMBER for cell in row):
        return False
    below = [cell for position in years for cell in body.column(position) if cell]
    alike = sum(cell.isdigit() and 3 <= len(cell) <= 5 for cell in below)
    if len(years) == 1:
        return len(row) > 1 and len(below) > 2 and not alike
    return any(body.shape(position) is not Shape.YEAR for position in years)


def _heads(row: Row, body: Body) -> bool:
    return any(_stands_out(row, body, position) for position in range(len(row))) or _names_periods(row, body)


def _is_scale(row: Row, body: Body) -> bool:
    """Numbers as names, which are in order where those of the rows below are not: `age,10,20,30`."""

    def steps(cells: Row) -> list[float]:
        numbers = [float(cell) for cell in cells if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell.strip())]
        return [after - before for before, after in pairwise(numbers)]

    def rises(cells: Row) -> bool:
        return min(steps(cells), default=0) > 0

    own = steps(row)
    if set(own) == {1} and cell_at(row, 0) == "0" and len(own) == len(row) - 1:
        return len(own) > 1 or not set(map(shape_of, body.column(1))) <= set(NUMERIC)
    is_telling = len(own) >= 5 or (len(own) >= 2 and len(set(own)) == 1 and shape_of(row[0]) not in NUMERIC)
    return is_telling and rises(row) and (len(set(own)) == 1 or sum(map(rises, body.rows)) < len(body.rows) / 4)


def _is_data(row: Row, body: Body) -> bool:
    shapes = [shape_of(cell) for cell in row]
    if shapes[0] is Shape.BLANK and body.is_full(0):
        return False
    if not any(shape in VALUES for shape in shapes):
        # Words alone are data only if most of them come again in their own columns.
        columns = zip_longest(*(other[:8] for other in body.rows if other != row))
        again = sum(bool(cell) and cell in column for cell, column in zip(row, columns, strict=False))
        return again >= 2 and again > min(len(row), 8) / 2 and not _heads(row, body)
    if _heads(row, body) or _is_scale(row, body):
        return False
    if not body.rows:
        return Shape.WORD not in shapes
    values = [position for position, shape in enumerate(shapes) if shape in VALUES]
    alike = sum(body.shape(position) in VALUES for position in values)
    return alike > len(values) / 2


def _below_titles(rows: Sequence[Row], used: list[int]) -> int:
    """The first row that is neither a lone cell over a wider table nor a comment."""
    start = next((at for at in used if len(filled(rows[at])) > 1 and not rows[at][0].startswith("#")), used[0])
    if start == used[0]:
        return start
    body, above = Body(rows[start + 1 :]), rows[start - 1]
    is_wide = sum(len(filled(row)) > 1 for row in body.rows) >= len(body.rows) / 4
    comments = [at for at in used if at < start and rows[at][0].startswith("#")]
    if not comments and (not is_wide or (used.index(start) > 3 and not _is_labels(rows[start]))):
        return used[0]
    # A first column may be named `#`.
    is_as_full = len(filled(rows[used[0]])) >= len(filled(rows[start]))
    if comments == used[:1] and is_as_full and not _heads(rows[start], body):
        return used[0]
    cells, own = filled(above), filled(rows[start])
    if cells and not (_is_labels(rows[start]) and _heads(rows[start], body)):
        is_short_name = len(own) <= 3 and len(above[cells[0]].split()) <= 2 and len(above) >= len(rows[start])
        if len(cells) >= len(own) or (len(own) == 2 and cells[0] == own[1]):
            return start - 1
        if is_short_name and _is_data(rows[start], body):
            return start - 1
    return start


def _overhangs(first: Row, rest: Sequence[Row]) -> bool:
    """A sentence with commas in it, or a title with its date, over a header that needs no help."""
    if not rest or len(set(rest[0]) - {""}) < len(rest[0]) or not _is_labels(rest[0]):
        return False
    is_dated = len(filled(first)) == 2 < len(first) and bool(first[0]) and not _is_labels(first)
    if len(rest[0]) >= len(first) and not is_dated:
        return False
    body = Body(rest[1:])
    return all(len(row) in (1, len(rest[0])) for row in body.rows) and _heads(rest[0], body)


def _below_preamble(rows: Sequence[Row], start: int) -> int:
    """Skip lines such as `Author:,Ann` where a real header follows them."""
    if _overhangs(rows[start], rows[start + 1 :]):
        return start + 1
    most, reach, seen = 0, 0, 0
    for at in range(start, min(len(rows) - 1, start + LONGEST_PREAMBLE)):
        cells = filled(rows[at])
        if not cells:
            continue
        after_gap = at > start and not filled(rows[at - 1])
        if at > start and len(cells) >= most and (after_gap or cells[-1] >= reach) and _is_labels(rows[at]):
            body = Body(rows[at + 1 :])
            is_wider, heads = reach < min(body.reach, cells[-1] + 1), _heads(rows[at], body)
            is_table = seen > 2 and _heads(rows[start], Body(rows[start + 1 : at]))
            is_slighter = len(cells) >= 2 * most or (most == 2 and seen < len(body.rows) and not is_table)
            names_groups = at == start + 1 and (most < reach or cells[0] > 0) and _is_labels(rows[start])
            if not names_groups and ((is_wider and (heads or after_gap)) or (after_gap and heads and is_slighter)):
                return at
        most, reach, seen = max(most, len(cells)), max(reach, cells[-1] + 1), seen + 1
        if most > 4 or (at == start and most > 2 and most >= max(map(len, rows))):
            break
    return start


def _continues(names: Row, row: Row, body: Body) -> bool:
    """Whether a row completes the names above it, as the parts of a group or as units."""
    if not _is_labels(row):
        return False
    cells, named = filled(row), set(filled(names))
    if len(cells) == len(named) == len(set(names)) == len(row) and not _heads(row, body):
        return False
    gaps = {at for at in range(min(named), max(len(names), len(row))) if at not in named and any(body.column(at))}
    valued = [at for at in range(max(len(names), len(row))) if body.shape(at) in VALUES]
    leaves_room = any(not cell_at(row, at) and body.is_full(at) for at in named)
    units = [at for at in cells if _UNIT.fullmatch(row[at].strip())]
    over_values = [at for at in valued if at in cells]
    if over_values and set(over_values) <= set(units) and (len(over_values) > 1 or units == cells):
        return True
    if len(body.rows) < 2:
        return False
    if _names_periods(row, body):
        return bool(gaps) or len({names[at] for at in named}) < len(named)
    if not valued or any(shape_of(row[at]) is Shape.YEAR for at in cells):
        return False
    labelled = [at for at in valued if cell_at(row, at) and cell_at(row, at) not in body.column(at)]
    if gaps and gaps <= set(cells):
        return len(labelled) > 1 or (leaves_room and len(cells) > 1)
    is_grouped = len({names[at] for at in named}) < len(named)
    return len(labelled) >= max(2, len(valued) - 1) and (leaves_room or is_grouped or set(cells) <= set(valued))


def _joined(upper: Row, lower: Row) -> list[str]:
    """A merged cell names every column up to the next name."""
    names, group = [], ""
    for position in range(max(len(upper), len(lower))):
        own, part = cell_at(upper, position), cell_at(lower, position)
        group = (own or group) if part else ""
        names.append(own if not part else part if group in ("", part) else f"{group} {part}")
    return names


def _without_dashes(row: Row) -> Row:
    """In a row of units, a dash stands for a column that has none."""
    rest = ["" if cell.strip() in ("-", "–", "—") else cell for cell in row]
    return rest if all(_UNIT.fullmatch(rest[at].strip()) for at in filled(rest)) else row


def _stacked(rows: Sequence[Row], start: int) -> Header:
    names, end = rows[start], start + 1
    for at in range(start + 1, min(len(rows), start + TALLEST_HEADER)):
        text = "".join(rows[at])
        if at == end and _RULE.fullmatch(text) and (len(filled(rows[at])) > 1 or "---" in text):
            note = f"Left out row {at + 1}, which only underlines the header."
            return Header(start, at + 1, names, (note,))
        if text:
            row = _without_dashes(rows[at])
            if not (_is_labels(row) and _continues(names, row, Body(rows[at + 1 :]))):
                break
            names, end = _joined(names, row), at + 1
    if end > start + 1:
        return Header(start, end, names, (f"Rows {start + 1} to {end} were joined into one header.",))
    if end + 1 < len(rows) and len(rows[end]) == len(names) + 1 and _has_row_names(names, Body(rows[end:])):
        note = "The header is one name short, so the first column was taken to hold row names."
        return Header(start, end, ["", *names], (note,))
    return Header(start, end, names)


def _has_row_names(names: Row, body: Body) -> bool:
    """R writes no name over them."""
    is_even = all(len(row) == len(names) + 1 for row in body.rows)
    return is_even and body.is_full(len(names)) and len(set(body.column(0))) == len(body.rows)


def _found(rows: Sequence[Row]) -> Header:
    used = [at for at, row in enumerate(rows) if "".join(row[:1]).strip() or filled(row)]
    if not used:
        return Header(0, 0, ())
    # A file that went through pandas has `Unnamed: 3` for each blank beside its title.
    first = [cell if at == 0 or not cell.startswith("Unnamed: ") else "" for at, cell in enumerate(rows[0])]
    start = _below_preamble([first, *rows[1:]], _below_titles(rows, used))
    if _is_data(rows[start], Body(rows[start + 1 :])):
        return Header(start, start, (), ("The first row looks like data, so the columns were named by position.",))
    return _stacked(rows, start)


def find_header(rows: Sequence[Row], stated_row: int | None) -> Header:
    if stated_row is None:
        header = _found(rows)
    elif stated_row > len(rows):
        raise ReadError(f"its header_row is {stated_row}, but it has only {len(rows)} rows")
    else:
        header = Header(max(stated_row - 1, 0), stated_row, rows[stated_row - 1] if stated_row else ())
    above = [[cell.strip() for cell in row] for row in rows[: header.start] if filled(row)]
    notes = (left_out(above, "above the table"),) if above else ()
    return Header(header.start, header.end, header.names, notes + header.notes)
