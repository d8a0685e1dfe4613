"""The RNLI paper's own rules, for comparison. They run on the same phrases, links and value tests as the default.

Two things are mended: the KS test points the right way, and a bare name is contained in a qualified one.
"""

from tablekin.language import phrases, senses
from tablekin.language.phrases import Phrase
from tablekin.language.senses import Link
from tablekin.relations.algebra import ALTERNATIVE, BROADER, EQUIVALENT, INDEPENDENT, NARROWER, OVERLAP, Relation, merge
from tablekin.relations.findings import Findings, Inference
from tablekin.relations.values import Verdict

# By whether the left has modifiers of its own, whether the right has, and whether they share any (Algorithm 1).
BY_MODIFIERS = {
    **{(False, False, shared): EQUIVALENT for shared in (False, True)},
    **{(True, False, shared): NARROWER for shared in (False, True)},
    **{(False, True, shared): BROADER for shared in (False, True)},
    (True, True, True): OVERLAP,
    (True, True, False): ALTERNATIVE,
}
# By the tables' relation and the columns' (Algorithm 2). Otherwise the columns' relation stands.
BY_TABLES = {
    **{(INDEPENDENT, relation): ALTERNATIVE for relation in Relation if relation is not INDEPENDENT},
    (NARROWER, EQUIVALENT): NARROWER,
    (BROADER, EQUIVALENT): BROADER,
}


def _phrase_relation(left: Phrase, right: Phrase) -> Relation:
    if senses.link(left.head, right.head) not in (Link.SAME, Link.SYNONYM):
        return INDEPENDENT
    lefts, rights = ({(term.key, term.negated) for term in phrase.modifiers} for phrase in (left, right))
    return BY_MODIFIERS[bool(lefts - rights), bool(rights - lefts), bool(lefts & rights)]


def relate_names(left: str, right: str) -> Relation:
    """Align phrases by their heads and merge their relations (Figure 3)."""
    relations = (_phrase_relation(a, b) for a in phrases.parse(left).phrases for b in phrases.parse(right).phrases)
    aligned = [relation for relation in relations if relation is not INDEPENDENT]
    return merge(aligned) if aligned else EQUIVALENT if left == right else INDEPENDENT


def infer(found: Findings) -> Inference:
    values = found.values
    values_relate = values.agree if values.ks is not None else bool(values.containment or values.domain)
    if found.names is None:
        return found.conclude(EQUIVALENT if values_relate else INDEPENDENT, [])
    columns = relate_names(*found.texts)
    tables = relate_names(found.left.table.title, found.right.table.title)
    relation = BY_TABLES.get((tables, columns), columns)
    steps = [
        f"by heads and modifiers, the names are {columns}",
        f"the tables' names are {tables}, which gives {relation}",
    ]
    steps += values.steps
    # Figure 4: values can only veto.
    if values.verdict is not Verdict.UNKNOWN and not values_relate and relation is not INDEPENDENT:
        return Inference(INDEPENDENT, (*steps, "the values are independent, so the columns are"))
    return Inference(relation, tuple(steps))
