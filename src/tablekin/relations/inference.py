"""Choose a relation: the findings say which ones could be argued for, and the weights pick among those."""

from collections.abc import Mapping

from tablekin.language import glossary, phrases
from tablekin.relations import weights
from tablekin.relations.algebra import (
    ALTERNATIVE,
    BROADER,
    EQUIVALENT,
    INDEPENDENT,
    NARROWER,
    NEGATION,
    OVERLAP,
    Relation,
)
from tablekin.relations.context import Kinship
from tablekin.relations.evidence import PART_OF_TOTAL
from tablekin.relations.findings import Findings, Inference, Sight
from tablekin.relations.names import NameFinding, Reading
from tablekin.relations.values import Verdict
from tablekin.relations.wording import quoted

SMALL_PART, KEY_CONTAINMENT = 0.4, 0.9
SHOWN_EVIDENCE = 4
_SIBLINGS = "on balance, they hold one kind of value in different roles"
Arguments = dict[Relation, list[str]]


def _bare_names(found: Findings) -> list[bool]:
    """Whether each name is only a word such as `id` or `rank`, which its table must complete."""
    is_implied = found.names is not None and found.names.is_implied
    return [not is_implied and phrases.parse(text).keys <= glossary.DEPENDENT for text in found.texts]


def _setting(found: Findings) -> list[str]:
    leans_on_it = any(_bare_names(found)) and found.context.kinship in (Kinship.TWIN, Kinship.ALIKE)
    return [found.context.step] if leans_on_it else []


def _against_names(found: Findings) -> list[str]:
    if found.values.verdict in (Verdict.CLASH, Verdict.UNLIKE):
        return ["so the values overrule the names"]
    if found.context.is_related:
        return ["but the words that differ make them different properties"]
    return [f"but {found.context.step}"]


def _narrowing(found: Findings) -> Arguments:
    """The grounds, other than a modifier, on which one column is a special case of the other."""
    arguments: Arguments = {}
    for relation, side, special, general in (
        (NARROWER, "left", found.left, found.right),
        (BROADER, "right", found.right, found.left),
    ):
        if found.evidence.get(f"{side} {PART_OF_TOTAL}"):
            arguments[relation] = [f"{quoted(general.name)} is a total, and {quoted(special.name)} a part of it"]
        elif found.names and found.evidence.get(f"{side} labels are a small part of the other's", 0) >= SMALL_PART:
            arguments[relation] = [
                f"{quoted(special.name)} holds only some of the things that {quoted(general.name)} does"
            ]
    return arguments


def _without_names(found: Findings) -> Arguments:
    values, context = found.values, found.context
    arguments: Arguments = {INDEPENDENT: ["that alone may be chance"] if values.agree else []}
    if values.agree and context.kinship is Kinship.SAME:
        arguments[ALTERNATIVE] = [context.step]
    elif values.verdict is Verdict.SHARED:
        arguments[EQUIVALENT] = []
    elif values.verdict is Verdict.ALIKE and context.is_related:
        arguments[EQUIVALENT] = [context.step]
    return arguments


def _despite_names(found: Findings, names: NameFinding) -> Arguments:
    """The names are independent, but the values or the table may still relate the columns."""
    values, context = found.values, found.context
    arguments: Arguments = {INDEPENDENT: ["that is not enough to outweigh the names"] if values.agree else []}
    if values.verdict in (Verdict.CLASH, Verdict.UNLIKE):
        return arguments
    shares_words = names.reading is not Reading.OTHER_HEAD
    if values.verdict is Verdict.SHARED or (values.agree and shares_words and context.is_related):
        arguments[EQUIVALENT] = ["so the values overrule the names"]
    if values.agree or (shares_words and names.reading is not Reading.OTHER_MEASURE):
        arguments[ALTERNATIVE] = [_SIBLINGS]
    return arguments | _narrowing(found)


def _with_names(found: Findings, names: NameFinding) -> Arguments:
    """The names are related, and the tables and the values may bear that out or not."""
    values, context, said = found.values, found.context, names.relation
    if names.reading is Reading.SAME and context.kinship is Kinship.TWIN and context.relation is EQUIVALENT:
        # Between twin tables, one name is one column, however each file spells its values.
        return {
            EQUIVALENT: [f"but {context.step}"]
            if values.verdict in (Verdict.CLASH, Verdict.UNLIKE)
            else _setting(found)
        }
    is_key = any(column is column.table.subject_column for column in (found.left, found.right))
    if (
        said is EQUIVALENT is context.relation
        and is_key
        and values.verdict is Verdict.SHARED
        and values.containment >= KEY_CONTAINMENT
    ):
        # A column is equivalent to the key that it refers to, whatever else their tables are about.
        return {EQUIVALENT: []}
    arguments: Arguments = {INDEPENDENT: _against_names(found)}
    if values.verdict is Verdict.CLASH or (
        values.verdict is Verdict.UNLIKE and said in (EQUIVALENT, NARROWER, BROADER)
    ):
        return arguments
    if said is EQUIVALENT and context.relation is not EQUIVALENT and not names.is_implied:
        return {context.relation: [context.step]}
    if said in (EQUIVALENT, NARROWER, BROADER):
        arguments[ALTERNATIVE] = [_SIBLINGS if context.is_related else f"but {context.step}, so they are siblings"]
    if said is NEGATION:
        arguments[ALTERNATIVE] = ["but the two need not make up the whole"]
    is_idle = said in (NARROWER, BROADER) or names.reading is Reading.QUALIFIED_DIFFERENTLY
    if is_idle and (values.agree or context.is_related):
        reason = "the values agree" if values.agree else context.step
        arguments[EQUIVALENT] = [f"but {reason}, so the words that differ change nothing here"]
    if said not in (NEGATION, OVERLAP):
        arguments |= {relation: steps for relation, steps in _narrowing(found).items() if relation is not said.converse}
    arguments[said] = _setting(found)
    # The `rank` of cities is not the `rank` of universities, however alike the numbers.
    is_unanchored = any(_bare_names(found)) and not context.is_related and values.verdict is not Verdict.SHARED
    if is_unanchored:
        return {relation: steps for relation, steps in arguments.items() if relation in (ALTERNATIVE, INDEPENDENT)}
    return arguments


def arguments_for(found: Findings) -> Arguments:
    """Each relation that the findings could support, with the step that would complete its argument."""
    if found.names is None:
        return _without_names(found)
    return (_despite_names if found.names.relation is INDEPENDENT else _with_names)(found, found.names)


def _at_face_value(found: Findings, names: NameFinding) -> Inference:
    """A bare list of names has no values, and often too few names to tell its subject, so nothing overrules them."""
    if (
        all(_bare_names(found))
        and found.context.kinship is Kinship.REMOTE
        and found.left.table.subject
        and found.right.table.subject
    ):
        return found.conclude(INDEPENDENT, [f"but {found.context.step}"])
    return found.conclude(names.relation, _setting(found) if names.relation is not INDEPENDENT else [])


def infer(found: Findings, fitted: Mapping[str, weights.Weights] | None = None) -> Inference:
    if found.names and not (found.left.table.rows and found.right.table.rows):
        return _at_face_value(found, found.names)
    model, arguments = (fitted or weights.shipped())[found.sight], arguments_for(found)
    chances = dict(zip(weights.RELATIONS, model.probabilities(found.evidence), strict=True))
    merits = {
        r: chances[r] * handicap
        for r, handicap in zip(weights.RELATIONS, model.handicaps, strict=True)
        if r in arguments
    }
    if NARROWER in merits and merits.get(BROADER) == merits[NARROWER]:
        del merits[NARROWER], merits[BROADER]  # a tie gives no direction
    if found.sight is Sight.VALUES and EQUIVALENT in merits:
        # With no names, nothing tells one kind of related column from another.
        merits[EQUIVALENT] = (1 - chances[INDEPENDENT]) * model.handicaps[0]
    if OVERLAP in merits:
        # Overlaps are too rare to learn from, so the names decide between an overlap and an alternative.
        merits[OVERLAP] += chances[ALTERNATIVE] * model.handicaps[weights.RELATIONS.index(ALTERNATIVE)]
    relation = max(merits, key=merits.__getitem__)
    return found.conclude(relation, arguments[relation], round(chances[relation], 4))


def weightiest(found: Findings, relation: Relation) -> list[str]:
    """The evidence that does most to raise a relation's odds against the others'."""
    contributions = weights.shipped()[found.sight].contributions(found.evidence)
    gains = (contributions[:, weights.RELATIONS.index(relation)] - contributions.mean(1)).round(2).tolist()
    ranked = sorted(zip(found.evidence, gains, strict=True), key=lambda item: (-item[1], item[0]))
    return [name for name, gain in ranked[:SHOWN_EVIDENCE] if gain > 0]
