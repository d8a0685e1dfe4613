"""Find the separator and the quote of delimited text."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from tablekin.reading import limits
from tablekin.reading.quoting import end_of_records, standardised

# With the weight of each: commas and semicolons also turn up inside cells, tabs hardly ever.
SEPARATORS = {",": 1.0, ";": 1.1, "\t": 1.2, "|": 1.0}
SURE_FIT = 0.9
NO_SEPARATOR = "\x1f"
SAMPLE_CHARACTERS, SAMPLE_RECORDS = 1 << 15, 120
_DECLARATION = re.compile(r'"?sep=([ -~\t])"?[,;\t]*\r?\n', re.IGNORECASE)
_NUMBER_WITH_COMMAS = re.compile(r"\D{0,2}(?:\d[\d. ]*(?:,\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?)\D{0,2}")

csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))


@dataclass(frozen=True, slots=True)
class Dialect:
    """`records` are the first ones of the text, blank lines included; with `is_whole`, all of them exactly."""

    separator: str
    quote: str
    records: list[list[str]]
    is_whole: bool = False


def _sample(text: str) -> str:
    # Lines of thousands of columns are longer than the sample, and a few of them are needed.
    end = 0
    for _ in range(5):
        end = text.find("\n", end) + 1 or len(text)
    return text[: text.find("\n", end + SAMPLE_CHARACTERS) + 1 or None]


def _records(sample: str, separator: str, quote: str = '"') -> list[list[str]]:
    def split(text: str, strict: bool) -> list[list[str]]:
        return list(islice(csv.reader(io.StringIO(text), delimiter=separator, strict=strict), SAMPLE_RECORDS))

    sample = squeezed(sample) if separator == " " else sample
    if quote == '"' and f'{separator} "' not in sample:
        with suppress(csv.Error):
            return split(sample, strict=True)
    if len(sample) > SAMPLE_CHARACTERS:
        sample = sample[: end_of_records(sample, separator) or None]
    return split(re.sub("\r(?!\n)", " ", standardised(sample, separator, quote)), strict=False)


def _fit(records: list[list[str]]) -> float:
    """High when most records, the first above all, have the same number of fields."""
    lengths = [len(record) for record in records if record]
    lengths = [len(record) for record in records if record and not record[0].startswith("#")] or lengths
    widths = Counter(length for length in lengths if length > 1)
    if not widths:
        return 0.0
    width, agreeing = widths.most_common(1)[0]
    if width == 2 and not any(record[1] for record in records if len(record) > 1):
        return 0.4  # it only ends the lines
    if lengths[0] == 1 and agreeing > 2:
        # Titles and footnotes say nothing against a table that is even between them.
        above, below = lengths.index(width), lengths[::-1].index(width)
        if below <= agreeing >= 0.9 * (len(lengths) - above - below):
            return 0.75 * (1 - 0.3 / width)
    evenness = (agreeing + widths.total()) / (2 * len(lengths))
    header = 1.0 if lengths[0] == width else 0.8 if lengths[0] > 1 else 0.5
    return evenness * header * (1 - 0.3 / width)


def _is_one_column(records: list[list[str]], separator: str) -> bool:
    """Under a single name, commas that belong to the cells: `12,5`, or `Ithaca, NY`."""
    first, *rest = filter(None, records)
    if separator != "," or len(first) > 1 or first[0].startswith("#") or not records[min(1, len(records) - 1)]:
        return False
    if all(_NUMBER_WITH_COMMAS.fullmatch(",".join(record)) for record in rest):
        return True
    spaced = all(cell.startswith(" ") and not cell[1:2].isdigit() for record in rest for cell in record[1:])
    return spaced and len(first[0].split()) <= 3


def _under_title(splits: dict[str, list[list[str]]]) -> str | None:
    """A comma in the title, and decimal commas below, look like two columns. The header between them tells."""
    by_comma = [record for record in splits[","] if record]
    for mark in (mark for mark in ";\t|" if mark in splits):
        records = [record for record in splits[mark] if record]
        top = next((at for at, record in enumerate(records[:5]) if len(record) > 1), 0)
        is_even = len(records) > top + 2 and _fit(records[top:]) > 0.8
        if top and is_even and len(by_comma) > top and len(by_comma[top]) == 1:
            return mark
    return None


def squeezed(text: str) -> str:
    """Columns that are lined up with spaces, with one space between them."""
    return re.sub(r"(?m)^ | (?=\r?$)", "", re.sub(" +", " ", text))


def _is_spaced(sample: str) -> bool:
    """Rows of numbers with spaces between them, which are not the thousands marks of one number."""
    first, *rest = [line.split() for line in sample.splitlines()[:SAMPLE_RECORDS] if line.strip()] or [[]]
    if len(first) < 2 or len(rest) < 2 or any(len(cells) != len(first) for cells in rest):
        return False
    is_grouped = all(re.match(r"\d{3}", cell) for cells in rest for cell in cells[1:])
    is_numeric = all(re.fullmatch(r"-?[\d.]+(?:[eE][-+]?\d+)?", cell) for cells in rest for cell in cells)
    is_code = all(cells[0].startswith("0") and cells[0].isdigit() for cells in rest)
    return is_numeric and not is_grouped and not is_code


def _has_single_quotes(records: list[list[str]]) -> bool:
    cells = [cell.strip() for record in records[:20] for cell in record]
    opened, closed = sum(cell.startswith("'") for cell in cells), sum(cell.endswith("'") for cell in cells)
    return opened >= max(min(len(records), 20) - 1, 2) and closed >= 0.9 * opened


def without_declaration(text: str) -> tuple[str, str | None]:
    """Excel's `sep=;` line names the separator. A blank line takes its place, so that rows keep their numbers."""
    declared = _DECLARATION.match(text)
    return ("\n" + text[declared.end() :], declared[1]) if declared else (text, None)


def _splits(sample: str) -> tuple[dict[str, list[list[str]]], dict[str, float]]:
    """The records by each separator that could be the right one, and how well they fit."""
    splits, fits, start = {}, {}, sample
    for mark, weight in SEPARATORS.items():
        if mark in start:
            records = splits[mark] = _records(sample, mark)
            fits[mark] = _fit(records) * weight
            if fits[mark] >= SURE_FIT:
                # Only a mark in the first records could fit better, and splitting by the others is slow.
                rows = (record for record in records if record and not record[0].startswith("#"))
                start = "".join(chain.from_iterable(islice(rows, 5))) or sample
    return splits, fits


def find_dialect(text: str, separator: str | None) -> Dialect:
    sample = _sample(text)
    first_line = sample[: sample.find("\n") + 1 or None]
    limits.check(len(first_line), limits.LINE_BYTES, "characters in a line")
    if separator:
        records = _records(sample, separator)
    else:
        splits, fits = _splits(sample)
        separator = max(fits, key=fits.__getitem__, default=NO_SEPARATOR)
        if separator == ",":
            separator = _under_title(splits) or separator
        if fits.get(separator, 0) <= 0.3 or _is_one_column(splits[separator], separator):
            separator = " " if _is_spaced(sample) else NO_SEPARATOR
        records = splits.get(separator) or _records(sample, separator)
    if f"{separator}'" in sample and f'{separator}"' not in sample and _has_single_quotes(records):
        return Dialect(separator, "'", _records(sample, separator, "'"))
    is_short = len(records) < SAMPLE_RECORDS and len(text) <= SAMPLE_CHARACTERS
    return Dialect(separator, '"', records, is_short and text.count("\r") == text.count("\r\n"))
