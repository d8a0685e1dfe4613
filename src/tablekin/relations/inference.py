"""Compose what the names, the tables and the values say into one relation."""

from dataclasses import dataclass

from tablekin.language import phrases
from tablekin.relations.algebra import ALTERNATIVE, EQUIVALENT, INDEPENDENT, Relation, merge
from tablekin.relations.columns import Column
from tablekin.relations.context import Context, Kinship
from tablekin.relations.names import NameFinding, compare_names
from tablekin.relations.values import ValueFinding, Verdict, compare_values
from tablekin.relations.wording import quoted


@dataclass(frozen=True, slots=True)
class Inference:
    """A relation and its steps. `is_implied`: a table supplied a word that one name leaves out."""

    relation: Relation
    steps: tuple[str, ...]
    is_implied: bool = False


def _nameless_step(*names: str) -> str:
    nameless = list(dict.fromkeys(quoted(name) for name in names if not phrases.meaningful_words(name)))
    return f"{' and '.join(nameless)} {'say' if len(nameless) > 1 else 'says'} nothing"


def _by_values_alone(values: ValueFinding, context: Context) -> tuple[Relation, list[str]]:
    if values.verdict is Verdict.SHARED:
        return ALTERNATIVE if context.kinship is Kinship.SAME else EQUIVALENT, []
    if values.verdict is Verdict.ALIKE and context.kinship in (Kinship.TWIN, Kinship.ALIKE):
        return EQUIVALENT, [context.step]
    if values.verdict in (Verdict.ALIKE, Verdict.COINCIDENT):
        return INDEPENDENT, ["that alone may be chance"]
    return INDEPENDENT, []


def _by_names(names: NameFinding, values: ValueFinding, context: Context) -> tuple[Relation, list[str]]:
    """The names relate the columns; the tables and the values may overrule them."""
    related_tables = context.kinship in (Kinship.SAME, Kinship.TWIN, Kinship.ALIKE)
    if values.verdict in (Verdict.CLASH, Verdict.UNLIKE):
        # Between twin tables, one name is one column, however each file spells its values.
        if context.kinship is Kinship.TWIN and names.relation is EQUIVALENT:
            return EQUIVALENT, [f"but {context.step}"]
        return INDEPENDENT, ["so the values overrule the names"]
    if names.by_kind and values.verdict is Verdict.SHARED:
        return EQUIVALENT, ["so here they name the same things"]
    if names.is_universal:
        return names.relation, []
    if context.relation is not EQUIVALENT and not names.is_implied:
        return merge([names.relation, context.relation]), [context.step]
    if related_tables:
        return names.relation, [context.step] if names.needs_subject else []
    if values.verdict is Verdict.SHARED:
        return names.relation, []
    if names.needs_subject:
        return ALTERNATIVE if context.kinship is Kinship.COMPARABLE else INDEPENDENT, [f"but {context.step}"]
    if context.kinship is Kinship.REMOTE and values.verdict is not Verdict.UNKNOWN and not values.containment:
        return ALTERNATIVE if names.relation is EQUIVALENT else INDEPENDENT, [f"but {context.step}"]
    return names.relation, []


def infer(left: Column, right: Column, context: Context) -> Inference:
    """Relate two columns, given how their tables compare. Swapping them gives exactly the converse."""
    if left is right:
        return Inference(EQUIVALENT, ("they are the same column",))
    names = compare_names(left.name, right.name, left.table.about, right.table.about)
    values = compare_values(left, right)
    opening = names.steps if names else (_nameless_step(left.name, right.name),)
    if names is None:
        relation, closing = _by_values_alone(values, context)
    elif names.relation is INDEPENDENT:
        relation, closing = INDEPENDENT, []
        if values.verdict is Verdict.SHARED:
            relation, _ = _by_values_alone(values, context)
            closing = ["so the values overrule the names" if relation is EQUIVALENT else context.step]
        elif values.verdict is Verdict.COINCIDENT:
            closing = ["that alone may be chance"]
    else:
        relation, closing = _by_names(names, values, context)
    return Inference(relation, (*opening, *values.steps, *closing), names is not None and names.is_implied)


def names_rule_out(left: Column, right: Column) -> bool:
    """Whether only shared values could still relate two columns."""
    names = compare_names(left.name, right.name, left.table.about, right.table.about)
    return names is not None and names.relation is INDEPENDENT


def relate_names(left: str, right: str) -> Inference:
    if names := compare_names(left, right):
        return Inference(names.relation, names.steps)
    return Inference(INDEPENDENT, (_nameless_step(left, right),))
