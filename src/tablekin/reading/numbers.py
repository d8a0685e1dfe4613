"""Numbers as people write them: currency, thousands marks, decimal commas, percentages, accounting signs."""

import polars as pl

NEGATIVE = r"^[^0-9]*[-−–(]|-$"
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF)"
_GROUP_MARKS = "' \u00a0\u202f’"


def _pattern(decimal: str, thousands: str) -> str:
    # Groups of two before the last three are Indian lakhs and crores. More than seven groups are a list.
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GROUP_MARKS}]\d{{3}}){{1,6}}|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    digits = rf"(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?"
    amount = rf"(?:{_CURRENCY}\s?)?{digits}(?:\s?(?:%|{_CURRENCY}))?"
    signed = rf"[-+−–]?\s?{amount}|{_CURRENCY}\s?[-−]{digits}|{amount}-|(?:{_CURRENCY}\s?)?\({amount}\)"
    return rf"^(?:{signed})$".replace(r"\d", "[0-9]")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def parse_plain(cells: pl.Series) -> pl.Series:
    """Numbers as a program writes them; null for anything else."""
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers.fill_nan(None) if numbers.is_nan().any() else numbers


def find_decorated(cells: pl.Series, decimal: str) -> tuple[pl.Series, pl.Series]:
    """The rows that hold numbers with the given decimal mark, however decorated, and those numbers."""
    rows = cells.str.contains(_PATTERNS[decimal]).arg_true()
    found = cells.gather(rows)
    digits = found.str.replace_all(rf"{_CURRENCY}|^[-+]|-$|[^0-9eE+\-{decimal}]", "")
    if decimal == ",":
        digits = digits.str.replace(",", ".", literal=True)
    is_negative = found.str.contains(NEGATIVE)
    return rows, digits.cast(pl.Float64, strict=False).abs() * (1 - 2 * is_negative.cast(pl.Int8))


def parse_written(cells: pl.Series, decimal: str) -> pl.Series:
    """Numbers with the given decimal mark, plain or decorated; null for anything else."""
    parsed = parse_plain(cells) if decimal == "." else pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    if parsed.null_count() == cells.null_count():
        return parsed
    unread = parsed.is_null().arg_true()
    rows, numbers = find_decorated(cells.gather(unread), decimal)
    return parsed.scatter(unread.gather(rows), numbers)
