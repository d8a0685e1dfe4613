"""Quotes in delimited text. Polars takes only the standard kind, so every other kind is rewritten first."""

import re
from functools import cache

import numpy as np


def is_standard(data: bytes, separator: str) -> bool:
    """Whether every quote is where RFC 4180 allows one: they open and close by turns, at the edges of fields."""
    if b'"' not in data:
        return True
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord('"'))
    is_edge = np.zeros(256, bool)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    # At either end of the data, the quote stands in for its own neighbour.
    before, after = codes.take(quotes[::2] - 1, mode="clip"), codes.take(quotes[1::2] + 1, mode="clip")
    return len(before) == len(after) and bool(is_edge[before].all() and is_edge[after].all())


# Repeated groups are atomic, `(?>(...)*)`, because the possessive `(...)*+` goes wrong before Python 3.11.5.
@cache
def _quoted_field(separator: str, quote: str) -> re.Pattern[str]:
    mark, padding = re.escape(separator), "" if separator == " " else " *+"
    end = rf"{quote}{padding}(?=[{mark}\n]|\r\n|\r?\Z)"
    return re.compile(
        rf"(?<![^{mark}\n])(?:{padding}{quote}(?:"
        rf"(?P<doubled>(?>(?:[^{quote}]++|{quote}{quote})*)){end}"
        rf"|(?P<escaped>(?>(?:[^{quote}\\]++|\\.)*)){end}"
        # Quotes inside were not marked at all. Such a field stays on its line, and never swallows the next field.
        rf"|(?P<unmarked>(?:(?!{mark}{padding}{quote})[^\n]){{0,9999}}?){end}"
        rf')|(?P<bare>[^{mark}\n"]*+"(?:[^{mark}\r\n]++|\r(?!\n|\Z))*))'
    )


def standardised(text: str, separator: str, quote: str = '"') -> str:
    """The same fields in standard quotes. A quote that is never closed is an ordinary character."""

    def rewritten(field: re.Match[str]) -> str:
        cell = field[field.lastgroup or 0]
        if field.lastgroup == "doubled":
            cell = cell.replace(quote * 2, quote)
        elif field.lastgroup == "escaped":
            cell = cell.replace(f"\\{quote}", quote)
        elif cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
            cell = cell[2:-1]  # written so that a spreadsheet keeps its leading zeros
        return '"' + cell.replace('"', '""') + '"'

    return _quoted_field(separator, quote).sub(rewritten, text)


def end_of_records(text: str, separator: str) -> int:
    """Where the last whole record ends, in a piece that may stop inside a quoted field."""
    end, is_open = len(text), text.count('"') % 2
    if is_standard((text + '"' * is_open).encode(), separator):
        while is_open:
            start = text.rfind("\n", 0, text.rfind('"', 0, end)) + 1
            end, is_open = start, is_open ^ text.count('"', start, end) % 2
        return end
    mark = re.escape(separator)
    record = re.compile(rf'(?>(?:[^"\n]++|(?<![^{mark}\n])"(?>(?:[^"]++|"")*)"|(?<=[^{mark}\n])")*)\n')
    end = 0
    while whole := record.match(text, end):
        end = whole.end()
    return end
