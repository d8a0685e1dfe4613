"""Pair off the terms of two names, and say what each pair, or each term explained otherwise, implies."""

from dataclasses import replace

from tablekin.language import glossary, senses
from tablekin.language.phrases import Name, Term
from tablekin.language.senses import Link
from tablekin.relations.algebra import (
    ALTERNATIVE,
    BROADER,
    EQUIVALENT,
    NARROWER,
    NEGATION,
    OVERLAP,
    Relation,
)
from tablekin.relations.wording import listed, quoted

# A sentence that lists a term of each name comes in both orders.
Sentence = str | tuple[str, str]
Part = tuple[Relation, Sentence | None]
Pair = tuple[Term, Term, Link]

MEANINGS = {
    Link.SAME: (EQUIVALENT, None),
    Link.SYNONYM: (EQUIVALENT, "{} means {}"),
    Link.ABBREVIATION: (EQUIVALENT, "{} is short for {}"),
    Link.COMPLEMENT: (NEGATION, "{} and {} are complements"),
    Link.KIND_OF: (NARROWER, "{} is a kind of {}"),
    Link.HAS_KIND: (BROADER, "{1} is a kind of {0}"),
    Link.SIMILAR: (EQUIVALENT, "{} is close in meaning to {}"),
    Link.SIBLING: (ALTERNATIVE, "{} and {} exclude each other"),
}


def both_ways(template: str, left: object, right: object) -> Sentence:
    return template.format(left, right), template.format(right, left)


def pair_off(left: Name, right: Name) -> tuple[list[Pair], list[Term], list[Term]]:
    """Pair terms one to one, the closest links first. Also gives the terms left over on each side."""
    lefts, rights = dict(enumerate(left.terms)), dict(enumerate(right.terms))
    heads = left.phrases[0].head, right.phrases[0].head
    pairs: list[Pair] = []
    for exact in (True, False):
        options = [
            (found.value, (a, b) != heads, abs(i - j), i, j, found)
            for i, a in lefts.items()
            for j, b in rights.items()
            if (a.key == b.key or not exact) and (found := senses.link(a, b))
        ]
        for *_, i, j, found in sorted(options):
            if i in lefts and j in rights:
                pairs.append((lefts.pop(i), rights.pop(j), found))
    return pairs, list(lefts.values()), list(rights.values())


def pair_part(left: Term, right: Term, found: Link) -> Part:
    relation, template = MEANINGS[found]
    if left.negated != right.negated:
        if relation not in (NEGATION, EQUIVALENT):
            return OVERLAP, both_ways("{} and {} cut across each other", left, right)
        relation, template = MEANINGS[Link.SYNONYM if relation is NEGATION else Link.COMPLEMENT]
    elif relation in (NARROWER, BROADER) and template:
        kinds = template.format(replace(left, negated=False), replace(right, negated=False))
        return (relation.converse, f"{kinds}, and negating both reverses that") if left.negated else (relation, kinds)
    elif found is Link.ABBREVIATION and template:
        return relation, template.format(*sorted((left, right), key=lambda term: len(term.text)))
    if template:
        return relation, both_ways(template, left, right)
    short, long = sorted((left.written, right.written), key=len)
    if short in glossary.ABBREVIATIONS and long not in glossary.ABBREVIATIONS:
        return relation, f'"{short}" is short for "{glossary.ABBREVIATIONS[short]}"'
    return relation, None


def take_acronyms(shorts: list[Term], longs: list[Term]) -> list[Part]:
    """Remove from both lists what `vat` and `value added tax` explain."""
    for short in shorts:
        size = len(short.text)
        for start in range(len(longs) - size + 1) if size > 1 else ():
            run = longs[start : start + size]
            if "".join(term.text[0] for term in run) == short.text:
                shorts.remove(short)
                del longs[start : start + size]
                return [(EQUIVALENT, f"{short} is short for {quoted(' '.join(term.text for term in run))}")]
    return []


def take_implied(
    name: Name, spare: list[Term], other: Name, other_spare: list[Term], other_about: frozenset[str]
) -> list[Part]:
    """Remove the terms that the other column's table supplies: `customer` for the `id` of customers.

    A table can supply a modifier, or the thing that a bare `name` names, but no other head.
    """
    head = name.phrases[0].head
    names_it = other.keys in ({"name"}, {"title"}) and head in spare and head.key in other_about
    supplied = [term for term in spare if term.key in other_about and not term.negated and (names_it or term != head)]
    spare[:] = [term for term in spare if term not in supplied]
    if names_it:
        other_spare.clear()
    return [(EQUIVALENT, f"the table of {quoted(other.text)} is about {listed(supplied)}")] if supplied else []


def take_conjuncts(name: Name, spare: list[Term], other: Name, wider: Relation) -> list[Part]:
    """`salary and bonus` holds more than `salary`, but `tuition and fees` no more than `fees`."""
    extra = [term for term in name.conjuncts if term in spare]
    if not extra or len(extra) == len(name.conjuncts):
        return []
    spare[:] = [term for term in spare if term not in extra]
    head = other.phrases[0].head
    if all(senses.link(term, head) is Link.KIND_OF for term in extra):
        return [(EQUIVALENT, f"{listed(extra)} is a kind of {head}, so it adds nothing")]
    return [(wider, f"{quoted(name.text)} also holds {listed(extra)}")]


def directions(pairs: list[Pair]) -> list[Part]:
    """`imports from china` is not `imports to china`, nor `usd to eur` `eur to usd`."""
    lefts, rights = [left.direction for left, _, _ in pairs], [right.direction for _, right, _ in pairs]
    opposed = any({a, b} == {"from", "to"} for a, b in zip(lefts, rights, strict=True))
    crossed = any(lefts) and any(rights) and not any(a and b for a, b in zip(lefts, rights, strict=True))
    return [(ALTERNATIVE, "they run in opposite directions")] if opposed or crossed else []


def take_opposite(name: Name, other_spare: list[Term]) -> list[Part]:
    """The preposition of `in degree` pairs off with the `out` of `out degree`."""
    opposites = [term for term in other_spare if (name.preposition, term.key) in glossary.SIBLINGS]
    other_spare[:] = [term for term in other_spare if term not in opposites]
    return [(ALTERNATIVE, f"{quoted(name.preposition)} and {term} exclude each other") for term in opposites]
