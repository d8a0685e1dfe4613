"""The paper's sections 7 and 9: the scores of one trial over kinds of pair."""

import re
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from tablekin.correlation.prediction.jaccard import tokens
from tablekin.language import lexicon
from tablekin.learning.study.figures import Figure, Part, scored
from tablekin.learning.study.trials import Outcome

LOW, MIDDLE, HIGH = "low", "middle", "high"
# WordNet has nouns, verbs, adjectives and adverbs only.
_LITTLE_WORDS = {"and", "for", "from", "of", "per", "than", "that", "the", "to", "with", "without"}


@cache
def _english(name: str) -> tuple[bool, ...]:
    """For each token between separators, whether a dictionary has it. WordNet also lists `x` and `10`."""
    return tuple(
        token in _LITTLE_WORDS or (len(token) > 1 and token.isalpha() and bool(lexicon.base_entry(token)))
        for token in re.findall(r"[^\W_]+", name.lower())
    )


def word_ratio(left: str, right: str) -> float:
    known = _english(left) + _english(right)
    return sum(known) / max(len(known), 1)


_PROPERTIES: dict[Part, Callable[[str, str], float]] = {
    Part.CHARACTERS: lambda left, right: len(left) + len(right),
    Part.TOKENS: lambda left, right: len(tokens(left)) + len(tokens(right)),
    Part.WORDS: word_ratio,
}


def break_down(outcome: Outcome) -> Iterator[Figure]:
    """By the lowest quarter, the next, and the upper half; equal values stay together."""
    test = outcome.test
    for part, measure in _PROPERTIES.items():
        values = np.array([measure(*names) for names in test.select("column1", "column2").iter_rows()])
        quarter, half = np.quantile(values, [0.25, 0.5])
        low = values <= quarter
        for name, chosen in ((LOW, low), (MIDDLE, ~low & (values < half)), (HIGH, ~low & (values >= half))):
            if chosen.any():
                span = " to ".join(dict.fromkeys(f"{round(end, 2):g}" for end in np.quantile(values[chosen], [0, 1])))
                yield from scored(part, f"{name}: {span}", outcome, test.filter(chosen))
    for (one, two), group in sorted(test.partition_by("type1", "type2", as_dict=True).items()):
        yield from scored(Part.TYPES, f"{one}, {two}", outcome, group)
