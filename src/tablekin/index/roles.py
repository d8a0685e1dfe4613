"""Which of a table's columns could be joined on, and which are amounts to correlate."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from tablekin.index.ragged import Array
from tablekin.language import phrases
from tablekin.reading.labels import CODE_WORDS, ROW_NUMBER_NAMES
from tablekin.reading.styles import Style
from tablekin.reading.table import Kind

FEWEST_KEYS = 10
MOST_LABELS, MOST_NUMBERED, MOST_TIMES, PAIRED_LABELS = 3, 2, 2, 2
_YEAR_WORDS = {"year", "season", "date", "time", "cycle", "period"}

Key = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Roles:
    """Positions of columns. A key is a label, a time, two labels, or a label and then a time."""

    keys: list[Key]
    times: list[int]
    amounts: list[int]

    @property
    def key_columns(self) -> list[int]:
        return sorted({at for key in self.keys for at in key})


def is_year(words: Sequence[str], low: float, high: float) -> bool:
    if tuple(words) == ("year",):
        return True
    return 1500 <= low <= high <= 2200 and (not _YEAR_WORDS.isdisjoint(words) or 1900 <= low <= high <= 2040)


def _keys(
    labels: list[int], numbered: list[int], times: list[int], distinct: Sequence[int], present: Sequence[int]
) -> list[Key]:
    """Numbered labels have places of their own, or a run of identifiers would crowd out the names after it."""
    varied = [at for at in labels if distinct[at] >= FEWEST_KEYS][:MOST_LABELS]
    varied += [at for at in numbered if distinct[at] >= FEWEST_KEYS][:MOST_NUMBERED]
    labels = sorted(labels + numbered)
    keys: list[Key] = [(at,) for at in (*varied, *times) if distinct[at] >= FEWEST_KEYS]
    # A table of one country's years still joins with a table of all countries' years.
    paired = (varied or labels)[: PAIRED_LABELS if varied else 1]
    if times:
        pairs = [(label, times[0]) for label in paired]
    else:
        repeated = [at for at in labels[:PAIRED_LABELS] if 1 < distinct[at] < present[at]]
        pairs = list(combinations(repeated, 2))
    return keys + [(a, b) for a, b in pairs if min(distinct[a] * distinct[b], present[a]) >= FEWEST_KEYS]


def roles_of(
    names: Sequence[str], styles: Sequence[Style], distinct: Sequence[int], present: Sequence[int], quantiles: Array
) -> Roles:
    """The leftmost labels and times are taken, since tables put their keys first."""
    labels, numbered, times, amounts = [], [], [], []
    # pandas writes whole numbers with gaps as floats, so the type does not tell.
    is_whole = (quantiles == quantiles.round()).all(axis=1).tolist()
    for at, (name, style) in enumerate(zip(names, styles, strict=True)):
        if style.kind in (Kind.TEXT, Kind.CODE):
            labels.append(at)
        elif style.kind is Kind.DATE:
            times.append(at)
        elif style.kind is not Kind.NUMBER:
            continue
        elif is_whole[at]:
            words, is_unique = phrases.meaningful_words(name), distinct[at] == present[at]
            if words and (words[0] == "identifier" or words[-1] in CODE_WORDS):
                numbered.append(at)
            elif is_year(words, quantiles[at, 0], quantiles[at, -1]):
                times.append(at)
            elif not ROW_NUMBER_NAMES.fullmatch(name):
                amounts.append(at)
                # A first column of whole numbers that never repeat may be either: `store`, or `population`.
                numbered += [at] * (at == 0 and is_unique)
        else:
            amounts.append(at)
    amounts = [at for at in amounts if distinct[at] > 1]
    return Roles(_keys(labels, numbered, times[:MOST_TIMES], distinct, present), times, amounts)
