"""Columns of two tables that have one name, up to style, abbreviation or a common synonym."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache

from tablekin.language import glossary, splitting
from tablekin.language.abbreviations import abbreviates
from tablekin.relations.columns import Column, ProfiledTable


class Likeness(Enum):
    """From the surest down, each with its step in an explanation."""

    SAME = "the names are the same"
    RESPELLED = "one name respells or shortens the other"
    WITHIN = "the letters of one name lie within the other"


_SIGNS = r"[%<>+]|\d+"
_ORDER = list(Likeness)


@lru_cache(maxsize=1 << 14)
def _spellings(name: str) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """Its letters and digits, its words as written, and its words in their usual form."""
    written, meant = (
        [w for w in words if w[:1].isalnum()] for words in (splitting.split(name, False), splitting.words(name))
    )
    return (
        "".join(filter(str.isalnum, name.casefold())),
        tuple(written),
        tuple(glossary.CANONICAL.get(w, w) for w in meant),
    )


def _lies_within(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    rest = iter(long)
    return short[:1] == long[:1] and all(char in rest for char in short)


def _is_shortened(one: str, other: str) -> bool:
    return one == other or (one.isalpha() and min(len(one), len(other)) > 2 and _lies_within(one, other))


@lru_cache(maxsize=1 << 16)
def _likeness(left: str, right: str) -> Likeness | None:
    own, other = _spellings(left), _spellings(right)
    if left == right:
        return Likeness.SAME
    if not (own[0] and other[0]):
        return None
    if own[0] == other[0] or own[2] == other[2]:
        same_signs = re.findall(_SIGNS, left) == re.findall(_SIGNS, right)
        return Likeness.SAME if same_signs else Likeness.RESPELLED
    for words, others in zip(own[1:], other[1:], strict=True):
        if len(words) == len(others) > 2 and all(map(_is_shortened, words, others)):
            return Likeness.RESPELLED
    short, long = sorted((left, right), key=lambda name: len(_spellings(name)[0]))
    if _lies_within(own[0], other[0]) and abbreviates(short, long):
        return Likeness.RESPELLED
    # A further word makes another column: `male` is not `male rate`.
    is_level = len(own[1]) == len(other[1]) and _lies_within(own[0], other[0])
    return (
        Likeness.WITHIN
        if is_level or (len(own[2]) == len(other[2]) and all(map(_is_shortened, own[2], other[2])))
        else None
    )


@lru_cache(maxsize=1 << 14)
def _groups(name: str) -> list[tuple[str, str]]:
    """Only names with one initial and the same digits are compared, which keeps wide tables quick."""
    letters, _, meant = _spellings(name)
    digits = "".join(filter(str.isdigit, name))
    return [(initial, digits) for initial in sorted({letters[:1], "".join(meant)[:1]})]


def _options(lefts: list[Column], rights: list[Column]) -> Iterator[tuple[Column, Column, Likeness]]:
    groups: dict[tuple[str, str], list[Column]] = {}
    for right in rights:
        for group in _groups(right.name):
            groups.setdefault(group, []).append(right)
    for left in lefts:
        for right in dict.fromkeys(r for group in _groups(left.name) for r in groups.get(group, ())):
            if likeness := _likeness(left.name, right.name):
                yield left, right, likeness


def namesakes(target: ProfiledTable, table: ProfiledTable) -> dict[Column, tuple[Column, Likeness]]:
    """One to one, by the target's column."""
    free = {right.name: right for right in table.columns}
    found = {left: (free.pop(left.name), Likeness.SAME) for left in target.columns if left.name in free}
    options = _options([left for left in target.columns if left not in found], list(free.values()))
    for left, right, likeness in sorted(
        options, key=lambda o: (_ORDER.index(o[2]), abs(len(o[0].name) - len(o[1].name)))
    ):
        if left not in found and free.pop(right.name, None) is not None:
            found[left] = right, likeness
    return found
