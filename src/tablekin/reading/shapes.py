"""What single cells look like, roughly: enough to tell a header from the rows under it."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice

from tablekin.reading.styles import MISSING_AMONG_VALUES

Row = Sequence[str]
LOOKED_AT = 20
_MARKS = frozenset(MISSING_AMONG_VALUES)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SHAPES = re.compile(
    r"(?P<YEAR>(?:1[89]|20)\d\d(?:\.0)?)"
    rf"|(?P<DATE>(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|\d{{4}}[-/]\d\d?[-/]\d|\d{{4}}-\d\d|\d\d?:\d\d"
    rf"|(?:\d\d?[- ])?{_MONTH}[- ]\d\d?(?:,? ?\d{{2,4}})?)(?:[t :.][-+\d:.z ]+)?(?:[ap]m)?)"
    r"|(?P<NUMBER>[-+−($£€ ]{0,3}(?:\d[\d,.' \u00a0\u202f]*|[.,]\d+)(?:e[-+]?\d+)?[-%)€ ]{0,3}|-?inf)"
    r"|(?P<ADDRESS>https?://\S+|[\w.+-]+@[\w-]+\.[\w.]+)"
    r"|(?P<FLAG>true|false)"
)


class Shape(Enum):
    BLANK = auto()
    MARK = auto()  # for "missing"
    WORD = auto()
    YEAR = auto()
    NUMBER = auto()
    DATE = auto()
    ADDRESS = auto()
    FLAG = auto()


VALUES = (Shape.YEAR, Shape.NUMBER, Shape.DATE, Shape.ADDRESS, Shape.FLAG)
NUMERIC = (Shape.YEAR, Shape.NUMBER)


def shape_of(cell: str) -> Shape:
    return _shape_of_start(cell[:200])


@lru_cache(maxsize=4096)
def _shape_of_start(cell: str) -> Shape:
    cell = cell.strip().lower()
    if not cell:
        return Shape.BLANK
    if cell in _MARKS:
        return Shape.MARK
    found = _SHAPES.fullmatch(cell)
    return Shape[found.lastgroup] if found and found.lastgroup else Shape.WORD


def filled(row: Row) -> list[int]:
    """The positions of the cells that are not blank."""
    return [position for position, cell in enumerate(row) if cell and not cell.isspace()]


def cell_at(row: Row, position: int) -> str:
    return row[position].strip() if position < len(row) else ""


class Body:
    """Some rows of data, to compare another row with."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = list(islice(filter(any, rows), LOOKED_AT))
        self._shapes: dict[int, Shape] = {}

    def column(self, position: int) -> list[str]:
        return [cell_at(row, position) for row in self.rows]

    def shape(self, position: int) -> Shape:
        """The shape of nearly all of a column's cells, or WORD where they differ."""
        if position not in self._shapes:
            counts = Counter(map(shape_of, self.column(position)))
            del counts[Shape.BLANK], counts[Shape.MARK]
            if 4 * counts[Shape.NUMBER] > counts[Shape.YEAR]:
                counts[Shape.NUMBER] += counts.pop(Shape.YEAR, 0)
            usual, count = (counts.most_common(1) or [(Shape.BLANK, 0)])[0]
            self._shapes[position] = usual if count >= 0.8 * counts.total() else Shape.WORD
        return self._shapes[position]

    def is_full(self, position: int) -> bool:
        return bool(self.rows) and all(self.column(position))

    @cached_property
    def reach(self) -> int:
        """How far to the right the rows usually go."""
        ends = sorted(cells[-1] + 1 for cells in map(filled, self.rows) if cells)
        return ends[len(ends) // 2] if ends else 0
