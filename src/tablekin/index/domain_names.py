"""Name a domain after its columns or its terms."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from tablekin.language import glossary, phrases

NAMING_SHARE = 0.25
_VAGUE_NAMES = glossary.DEPENDENT | {"entity"}


def domain_name(headers: Sequence[str], terms: Sequence[str]) -> str:
    """What most of its columns are called, if that is short and says something; otherwise its first terms."""
    votes: Counter[str] = Counter()
    for header, count in Counter(headers).items():
        words = phrases.meaningful_words(header)
        if (
            any(len(word) > 2 and word.isalpha() for word in words)
            and len(words) <= 4
            and not phrases.parse(header).keys <= _VAGUE_NAMES
        ):
            # `team1` and `team2` of one table are one vote.
            spelled = " ".join(word for word in words if not word.isdigit() and word != "name") or words[0]
            votes[spelled] = max(votes[spelled], count)
    name = min(votes, key=lambda name: (-votes[name], len(name), name), default=None)
    if name and votes[name] >= max(NAMING_SHARE * votes.total(), 1 + (len(headers) > 3)):
        return name
    return " / ".join(textwrap.shorten(term, 24, placeholder="…") for term in terms[:3])
