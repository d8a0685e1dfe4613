"""Named pieces of evidence about a pair of columns, which the fitted weights turn into a relation.

A name that starts with `left` or `right` speaks of one side. Swapping the columns swaps those and nothing else.
"""

from functools import lru_cache
from math import log, log1p

from tablekin.language import glossary, lexicon, phrases, vectors
from tablekin.language.phrases import Name, Term
from tablekin.language.senses import Link
from tablekin.reading.table import Kind
from tablekin.relations.algebra import BROADER, INDEPENDENT, NARROWER
from tablekin.relations.columns import Column
from tablekin.relations.context import Context, Kinship
from tablekin.relations.names import RATIOS, NameFinding, Reading
from tablekin.relations.values import ValueFinding, Verdict

Evidence = dict[str, float]
PART_OF_TOTAL = "name has a part of the other's total"
_STANCES = {NARROWER: "left name is narrower", BROADER: "right name is narrower"}
_WHOLES = frozenset({"total", "totals", "all", "overall", "combined", "both"})
_SETTINGS = {Kinship.SAME: "one table", Kinship.TWIN: "twin tables", Kinship.ALIKE: "like tables"}


@lru_cache(lexicon.CACHED_WORDS)
def role(text: str) -> str:
    name = phrases.parse(text)
    if not name.phrases:
        return "nothing"
    if all(term.is_number or term.key == "year" for term in name.terms) and name.keys != {"year"}:
        return "period"
    head = name.phrases[0].head
    if head.key in glossary.UNIVERSAL:
        return "universal"
    return glossary.ROLES.get(head.key) or (
        "thing" if len(head.text) > 2 and lexicon.base_entry(head.lemma) else "cryptic"
    )


def _is_ratio(name: Name) -> bool:
    return any(key in RATIOS or key.startswith("per ") for key in name.keys)


def _modifier_kind(term: Term) -> str:
    if term.is_number:
        return "number"
    if term.key in glossary.FACETS:
        return "statistic" if glossary.FACETS[term.key] == "statistic" else "group"
    return "adjective" if phrases.is_adjective(term) else "noun" if lexicon.base_entry(term.lemma) else "cryptic"


@lru_cache(1 << 14)
def name_evidence(left_text: str, right_text: str, names: NameFinding) -> Evidence:
    left, right = phrases.parse(left_text), phrases.parse(right_text)
    lefts, rights = phrases.meaningful_words(left_text), phrases.meaningful_words(right_text)
    spare = len(names.left_spare) + len(names.right_spare)
    roles = role(left_text), role(right_text)
    evidence = {
        _STANCES.get(names.relation, f"names are {names.relation}"): 1.0,
        f"names: {names.reading}": 1,
        "names are close in meaning": vectors.similarity(" ".join(lefts), " ".join(rights)),
        "names share their words": 1 - spare / (len(left.terms) + len(right.terms)),
        "names have many words without a partner": log1p(spare),
        "names are long": log(min(len(lefts), len(rights))),
        "names start alike": lefts[0] == rights[0] and lefts != rights,
        "names end alike": lefts[-1] == rights[-1] and lefts != rights,
        "a table supplies a word": names.is_implied,
        "only one name is a rate": _is_ratio(left) != _is_ratio(right),
        "only one name is an identifier": roles.count("identifier") == 1,
        "names differ in units": bool(left.units and right.units and left.units != right.units),
        "names have sibling words": Link.SIBLING in names.links,
        "names have complementary words": Link.COMPLEMENT in names.links,
        "names differ by a kind": bool({Link.KIND_OF, Link.HAS_KIND} & names.links),
        f"both names are of a {roles[0]}" if roles[0] == roles[1] else "names are of different sorts": 1,
    }
    if names.left_spare and names.right_spare:
        spares = [" ".join(term.text for term in side) for side in (names.left_spare, names.right_spare)]
        evidence["the differing words are close in meaning"] = vectors.similarity(*spares)
        evidence["names differ in one slot"] = len(names.left_spare) == len(names.right_spare) <= 2 and len(
            lefts
        ) > 1 < len(rights)
    for side, own, other in (
        ("left", names.left_spare, names.right_spare),
        ("right", names.right_spare, names.left_spare),
    ):
        if own and not other:
            evidence[f"{side} name only adds words"] = 1
            evidence |= {f"{side} name adds a {kind}": 1 for kind in map(_modifier_kind, own)}
    if names.reading is not Reading.OTHER_HEAD and _is_ratio(left) == _is_ratio(right):
        totals = bool(_WHOLES.intersection(lefts)), bool(_WHOLES.intersection(rights))
        evidence[f"right {PART_OF_TOTAL}"] = totals == (True, False) and bool(names.right_spare)
        evidence[f"left {PART_OF_TOTAL}"] = totals == (False, True) and bool(names.left_spare)
    return evidence


def table_evidence(left: Column, right: Column, context: Context, by_names: bool) -> Evidence:
    evidence: Evidence = {
        _SETTINGS.get(context.kinship, "unlike tables"): 1,
        "tables are close in meaning": context.cosine,
        "tables share column names": context.shared_schema,
        "tables have similar titles": context.similar_titles,
        "tables share values": context.shared_content,
    }
    if context.relation in _STANCES:
        evidence[_STANCES[context.relation].replace("name", "table")] = 1
    if context.kinship is Kinship.SAME:
        evidence["columns are neighbours"] = 1 / abs(left.position - right.position)
    elif by_names:
        evidence["neighbouring columns match"] = len(left.neighbours & right.neighbours) / 2
        evidence["a column has a namesake in the other table"] = left.words != right.words and (
            left.words in right.table.schema or right.words in left.table.schema
        )
    return evidence


def _is_smaller(column: Column, other: Column) -> bool:
    return bool(column.quantiles[-1] < other.quantiles[-1] and (column.quantiles[1:] <= other.quantiles[1:]).all())


def _number_evidence(left: Column, right: Column) -> Evidence:
    (low, *_, middle, high), (other_low, *_, other_middle, other_high) = ends = [
        (float(c.quantiles[0]), float(c.quantiles[len(c.quantiles) // 2]), float(c.quantiles[-1]))
        for c in (left, right)
    ]
    sizes = [log(max(abs(a), abs(c), 1e-9)) for a, _, c in ends]
    span = max(high, other_high) - min(low, other_low)
    return {
        "ranges overlap": max(min(high, other_high) - max(low, other_low), 0) / span if span else 1,
        "numbers are of one magnitude": 1 / (1 + abs(sizes[0] - sizes[1])),
        "medians are close": 1 - abs(middle - other_middle) / (abs(middle) + abs(other_middle) + 1e-9),
        "only one column has fractions": bool(left.density) != bool(right.density),
        "only one column has negatives": (low < 0) != (other_low < 0),
        "both columns count up": left.is_counter and right.is_counter,
        "left numbers are smaller throughout": _is_smaller(left, right),
        "right numbers are smaller throughout": _is_smaller(right, left),
    }


def value_evidence(left: Column, right: Column, values: ValueFinding) -> Evidence:
    evidence: Evidence = {f"values: {values.verdict}": 1}
    if values.verdict in (Verdict.UNKNOWN, Verdict.CLASH):
        return evidence
    measured = {left.kind, right.kind} in ({Kind.NUMBER}, {Kind.DATE})
    sort = ("numbers" if left.kind is Kind.NUMBER else "dates") if measured else "labels"
    shared = values.containment * min(left.distinct, right.distinct)
    evidence |= {
        f"both hold {sort}": 1,
        f"{sort} are shared": values.containment,
        f"the sets of {sort} are alike": shared / (left.distinct + right.distinct - shared),
        "values have one format": float(left.shapes @ right.shapes),
    }
    for side, own, other in (("left", left, right), ("right", right, left)):
        evidence[f"{side} {sort} are a small part of the other's"] = values.containment * max(
            1 - own.distinct / other.distinct, 0
        )
        evidence[f"{side} column tells rows apart"] = own.distinct >= 0.95 * own.present
    if values.ks is not None:
        evidence["distributions are alike"] = 1 - values.ks
        evidence |= _number_evidence(left, right)
    elif not measured:
        evidence["values are close in meaning"] = float(left.value_vector @ right.value_vector)
        evidence["many labels are shared"] = log1p(shared) / 4
        evidence["values are short codes"] = left.is_short_code and right.is_short_code
        evidence["values are in one domain"] = values.domain is not None
    return evidence


def _contrast_evidence(left: Column, right: Column, names: NameFinding) -> Evidence:
    """A modifier means more where it tells a column from its neighbours than where they all have it."""
    shared = set(map(phrases.stem, left.words)) & set(map(phrases.stem, right.words)) - glossary.FUNCTION_WORDS
    evidence: Evidence = {}
    for side, column, spare, other in (
        ("left", left, names.left_spare, names.right_spare),
        ("right", right, names.right_spare, names.left_spare),
    ):
        if shared and spare:
            table, sort = column.table, "differing" if other else "added"
            peers = table.columns_with(shared) - 1 - (left.table is right.table)
            evidence[f"{side} name's {sort} words tell it from others in its table"] = min(peers, 3) / 3
            added = [word for term in spare for word in term.text.split()]
            evidence[f"{side} name's {sort} words are common in its table"] = (table.columns_with(added) - 1) / len(
                table.columns
            )
    return evidence


def joint_evidence(
    left: Column, right: Column, names: NameFinding | None, context: Context, values: ValueFinding
) -> Evidence:
    """What only two kinds of evidence together show: one name means much in twin tables, and little in unlike ones."""
    setting = _SETTINGS.get(context.kinship, "unlike tables")
    nearness = "related tables" if context.is_related else "unlike tables"
    agreement = "agreeing values" if values.agree else "values that do not agree"
    stance = "a name means nothing" if names is None else _STANCES.get(names.relation, f"names are {names.relation}")
    evidence: Evidence = {
        f"{stance}, in {setting}": 1,
        f"{stance}, with {agreement}": 1,
        f"{agreement}, in {setting}": 1,
    }
    if names is None:
        return evidence
    evidence[f"{names.reading}, in {nearness}"] = 1
    evidence[f"{stance}, in tables close in meaning"] = context.cosine
    roles = role(left.name), role(right.name)
    if roles[0] == roles[1] and names.reading not in (Reading.OTHER_HEAD, Reading.OTHER_PROPERTY):
        evidence[f"one {roles[0]}, in {nearness}"] = 1
        evidence[f"one {roles[0]}, with {agreement}"] = 1
    evidence |= _contrast_evidence(left, right, names)
    # Only words that were common in the labelled pairs have weights.
    for key in sorted(phrases.parse(left.name).keys & phrases.parse(right.name).keys):
        evidence[f'the word "{key}" in both names, in {nearness}'] = 1
    for side, spare in (("left", names.left_spare), ("right", names.right_spare)):
        evidence |= {f'{side} name alone has the word "{term.key}"': 1 for term in spare}
    sides = {NARROWER: ("left", left, right), BROADER: ("right", right, left)}
    if names.relation in sides:
        side, special, general = sides[names.relation]
        evidence[f"{side} name narrows a {role(general.name)}"] = 1
        evidence[f"{side} name is narrower, and its numbers smaller"] = values.ks is not None and _is_smaller(
            special, general
        )
    if values.ks is not None and context.kinship is Kinship.SAME and names.left_spare and names.right_spare:
        evidence["parallel names and distributions in one table"] = (1 - values.ks) * (
            len(names.left_spare) == len(names.right_spare)
        )
    if names.relation is INDEPENDENT and names.reading is not Reading.OTHER_HEAD and values.ks is not None:
        evidence[f"names that share words and distributions alike, in {nearness}"] = 1 - values.ks
    return evidence


def mirrored(name: str) -> str:
    side, _, rest = name.partition(" ")
    return {"left": f"right {rest}", "right": f"left {rest}"}.get(side, name)
