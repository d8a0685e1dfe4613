"""Relate two names: match their heads, weigh the modifiers left over, and merge what each part says."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from tablekin.language import abbreviations, glossary, phrases, vectors
from tablekin.language.phrases import Name, Term
from tablekin.language.senses import Link
from tablekin.relations.algebra import (
    ALTERNATIVE,
    BROADER,
    EQUIVALENT,
    INDEPENDENT,
    NARROWER,
    NEGATION,
    OVERLAP,
    Relation,
    merge,
)
from tablekin.relations.pairing import (
    MEANINGS,
    Part,
    Sentence,
    both_ways,
    directions,
    pair_off,
    pair_part,
    take_acronyms,
    take_conjuncts,
    take_implied,
    take_opposite,
)
from tablekin.relations.wording import listed, quoted

COMPARABLE_COSINE = 0.35
RATIOS = frozenset({"percent", "rate", "ratio", "change", "growth", "difference"})


class Reading(StrEnum):
    """What chiefly decided the relation of two names."""

    SAME = "the same name"
    RESPELLED = "one name shortens the other"
    MATCHED = "every word has a partner"
    QUALIFIED = "one name has more modifiers"
    CONTAINED = "one name lies within the other"
    QUALIFIED_DIFFERENTLY = "each name has its own modifiers"
    OTHER_OWNER = "one property of unrelated things"
    OTHER_MEASURE = "a count against a rate"
    OTHER_PROPERTY = "two properties of one thing"
    OTHER_HEAD = "different heads"


@dataclass(frozen=True, slots=True)
class NameFinding:
    """What two names say about their columns."""

    relation: Relation
    reading: Reading
    sentences: tuple[Sentence, ...]
    links: frozenset[Link] = frozenset()
    left_spare: tuple[Term, ...] = ()  # terms with no partner in the other name
    right_spare: tuple[Term, ...] = ()
    is_implied: bool = False  # a table supplied what one of them leaves out

    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(sentence if isinstance(sentence, str) else sentence[0] for sentence in self.sentences)

    @property
    def converse(self) -> "NameFinding":
        sentences = tuple(s if isinstance(s, str) else (s[1], s[0]) for s in self.sentences)
        return replace(
            self,
            relation=self.relation.converse,
            sentences=sentences,
            left_spare=self.right_spare,
            right_spare=self.left_spare,
        )


def _asides(left: Name, right: Name, relation: Relation) -> list[Sentence]:
    """What the names differ in that does not change their relation."""
    asides: list[Sentence] = []
    silent = {term.text for term in left.transparent} ^ {term.text for term in right.transparent}
    if silent and relation is EQUIVALENT:
        asides.append(f"{listed(map(quoted, sorted(silent)))} add{'s' * (len(silent) == 1)} nothing")
    if left.units and right.units and left.units != right.units:
        asides.append(both_ways("the units differ, {} and {}", " ".join(left.units), " ".join(right.units)))
    return asides


def _narrows(terms: list[Term], relation: Relation) -> Part:
    return relation, f"{listed(terms)} narrow{'s' * (len(terms) == 1)} it"


def _spare_part(lefts: list[Term], rights: list[Term], head: Term, anchored: bool) -> tuple[Reading, Part]:
    """What modifiers without a partner say."""
    ratios = [term for term in (*lefts, *rights) if term.key in RATIOS or term.key.startswith("per ")]
    if ratios and not (set(ratios) & set(lefts) and set(ratios) & set(rights)):
        return Reading.OTHER_MEASURE, (INDEPENDENT, f"{listed(ratios)} makes it another measure")
    if not (lefts and rights):
        return Reading.QUALIFIED, _narrows(lefts or rights, NARROWER if lefts else BROADER)
    left, right = (" ".join(term.text for term in side) for side in (lefts, rights))
    reading, relation, template = Reading.QUALIFIED_DIFFERENTLY, ALTERNATIVE, "{} and {} qualify it differently"
    if all(any(map(_is_group, side)) for side in (lefts, rights)):
        relation, template = OVERLAP, "{} and {} cut across each other"
    elif head.key in glossary.DEPENDENT and not anchored and vectors.similarity(left, right) < COMPARABLE_COSINE:
        reading, relation, template = Reading.OTHER_OWNER, INDEPENDENT, "they belong to unrelated things, {} and {}"
    return reading, (relation, both_ways(template, quoted(left), quoted(right)))


def _is_group(term: Term) -> bool:
    """Whether it picks out some cases, as `female` and `under 15` do."""
    return glossary.FACETS.get(term.key) not in (None, "statistic", "ordinal") or (term.is_number and " " in term.text)


def _is_property(term: Term) -> bool:
    """`death rate` and `country code` are properties of deaths and countries, not kinds of them."""
    return (
        term.key in glossary.DEPENDENT
        or term.key in glossary.ROLES
        or term.key in RATIOS
        or term.key in glossary.UNIVERSAL
    )


def _merged(parts: list[Part]) -> Relation:
    differences = [relation for relation, _ in parts if relation is not EQUIVALENT]
    # Complements make a whole only while nothing else differs; they exclude each other regardless.
    if NEGATION in differences and len(differences) > 1:
        differences.append(ALTERNATIVE)
    return merge(differences)


def _same_name(left: Name, right: Name) -> NameFinding:
    same = left.text.casefold() == right.text.casefold()
    step = (
        "the names are the same"
        if same
        else f"both names read as {quoted(' '.join(phrases.meaningful_words(left.text)))}"
    )
    return NameFinding(EQUIVALENT, Reading.SAME, (step,))


def compare_names(
    left: str, right: str, left_about: frozenset[str] = frozenset(), right_about: frozenset[str] = frozenset()
) -> NameFinding | None:
    """Relate two names, given what their tables are about. None if either name means nothing."""
    # Only the words that the other name uses can matter, and leaving out the rest lets answers be reused.
    return _compare(left, right, left_about & phrases.parse(right).keys, right_about & phrases.parse(left).keys)


@lru_cache(1 << 16)
def _compare(
    left_text: str, right_text: str, left_about: frozenset[str], right_about: frozenset[str]
) -> NameFinding | None:
    left, right = phrases.parse(left_text), phrases.parse(right_text)
    if not left.phrases or not right.phrases:
        return None
    if phrases.meaningful_words(left_text) == phrases.meaningful_words(right_text):
        return _same_name(left, right)
    # Working in one fixed order makes swapping the names give exactly the converse.
    if left_text > right_text:
        return _compare_in_order(right, left, right_about, left_about).converse
    return _compare_in_order(left, right, left_about, right_about)


def _compare_in_order(left: Name, right: Name, left_about: frozenset[str], right_about: frozenset[str]) -> NameFinding:
    found = _compare_phrases(left, right, left_about, right_about)
    if found.relation is not EQUIVALENT:
        for short, full in ((left.text, right.text), (right.text, left.text)):
            if abbreviations.abbreviates(short, full):
                return NameFinding(EQUIVALENT, Reading.RESPELLED, (f"{quoted(short)} is short for {quoted(full)}",))
    return found


def _compare_phrases(left: Name, right: Name, left_about: frozenset[str], right_about: frozenset[str]) -> NameFinding:
    pairs, lefts, rights = pair_off(left, right)
    left_head, right_head = left.phrases[0].head, right.phrases[0].head
    implied = take_implied(left, lefts, right, rights, right_about) + take_implied(
        right, rights, left, lefts, left_about
    )
    explained = [*take_acronyms(lefts, rights), *take_acronyms(rights, lefts), *implied]
    explained += directions(pairs) + take_opposite(left, rights) + take_opposite(right, lefts)
    explained += take_conjuncts(left, lefts, right, BROADER) + take_conjuncts(right, rights, left, NARROWER)
    same = [a for a, b, found in pairs if found is Link.SAME and a.negated == b.negated]
    sentences: list[Sentence] = [f"both speak of {listed(same)}"] if same else []
    facts = frozenset(found for *_, found in pairs), tuple(lefts), tuple(rights), bool(implied)

    loose_heads = [head for head, spare in ((left_head, lefts), (right_head, rights)) if head in spare]
    if loose_heads and ((lefts and rights) or any(map(_is_property, loose_heads)) or not same):
        template = "but their heads differ, {} and {}" if same else "the names speak of different things, {} and {}"
        reading = Reading.OTHER_PROPERTY if same else Reading.OTHER_HEAD
        return NameFinding(INDEPENDENT, reading, (*sentences, both_ways(template, left_head, right_head)), *facts)

    reading, parts = Reading.MATCHED, [pair_part(*pair) for pair in pairs] + explained
    if lefts or rights:
        agreed = [a for a, _, found in pairs if MEANINGS[found][0] is EQUIVALENT]
        anchored = bool(explained) or any(term.key not in glossary.DEPENDENT and not term.is_number for term in agreed)
        reading, part = _spare_part(lefts, rights, left_head, anchored)
        parts.append(part)
    if bool(left.preposition) != bool(right.preposition) and _merged(parts) is EQUIVALENT:
        step = f"{quoted(left.preposition or right.preposition)} narrows it"
        reading, parts = Reading.QUALIFIED, [*parts, (NARROWER if left.preposition else BROADER, step)]
    relation = _merged(parts)
    sentences += [sentence for _, sentence in parts if sentence] + _asides(left, right, relation)
    if len({found for found, _ in parts} - {EQUIVALENT}) > 1:
        sentences.append(f"taken together, that is {'an overlap' if relation is OVERLAP else relation}")
    is_contained = loose_heads and reading is Reading.QUALIFIED
    return NameFinding(relation, Reading.CONTAINED if is_contained else reading, tuple(sentences), *facts)
