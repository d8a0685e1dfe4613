"""Find the separator of delimited text."""

import csv
import io
from collections import Counter
from itertools import islice

# With the weight of each: commas and semicolons also turn up inside cells, tabs hardly ever.
SEPARATORS = {",": 1.0, ";": 1.1, "\t": 1.2, "|": 0.9}
SAMPLE_CHARACTERS, SAMPLE_RECORDS = 1 << 16, 40

csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))


def first_records(text: str, separator: str) -> list[list[str]]:
    # A header of thousands of columns can be longer than the sample.
    end = text.find("\n", SAMPLE_CHARACTERS + text.find("\n"))
    sample = io.StringIO(text if end < 0 else text[:end], newline="")
    return list(islice(filter(None, csv.reader(sample, delimiter=separator)), SAMPLE_RECORDS))


def _fit(text: str, separator: str) -> float:
    """High when the separator cuts most records, the first above all, into the same number of fields."""
    records = first_records(text, separator)
    widths = Counter(len(record) for record in records if len(record) > 1)
    if not widths:
        return 0.0
    width, agreeing = widths.most_common(1)[0]
    evenness = (agreeing + widths.total()) / (2 * len(records))
    header = 1.0 if len(records[0]) == width else 0.8 if len(records[0]) > 1 else 0.5
    return evenness * header * (1 - 0.3 / width)


def find_separator(text: str) -> str | None:
    """The likeliest separator, or None when the text is a single column."""
    sample = text[:SAMPLE_CHARACTERS]
    fits = {mark: _fit(text, mark) * weight for mark, weight in SEPARATORS.items() if mark in sample}
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and fits[best] > 0.3 else None
