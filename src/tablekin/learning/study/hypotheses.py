"""A verdict on each of the paper's ten hypotheses, from the study's own figures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tablekin.correlation.rows import Method
from tablekin.learning.study.breakdowns import HIGH, LOW
from tablekin.learning.study.figures import CORRELATED, FIT_SECONDS, FIVE, PARAMETERS, Figure, Part
from tablekin.learning.study.scenarios import SCENARIOS
from tablekin.learning.study.trials import JACCARD

HOLDS, MOSTLY, FAILS, UNTESTED = "holds", "mostly holds", "does not hold", "untested"
# Less than this in F1 or MCC is no difference. Between column types, whose groups are small, it takes more.
MARGIN, MARGIN_OF_TYPES = 0.01, 0.1
FEWEST_CORRELATED = 20
CLAIMS = {
    1: "Models beat the Jaccard baseline",
    2: "Larger models predict better",
    3: "Model size trades time for accuracy",
    4: "More training pairs help",
    5: "Pairs from the same table help",
    6: "Strong correlations are easier",
    7: "Longer names help",
    8: "English words help",
    9: "Quality varies with column types",
    10: "Types as input help",
}
Metrics = dict[str, float]
Cases = dict[str, Metrics]
Verdict = tuple[str, float, str]


def _gain(worse: Metrics, better: Metrics, between: str) -> Verdict:
    """The paper wants all five metrics to agree. A cut-off trades precision for recall, hence the middle verdict."""
    behind = [name for name in FIVE if better[name] <= worse[name]]
    clear = all(better[name] - worse[name] >= MARGIN for name in ("F1", "MCC"))
    changes = ", ".join(f"{name} {worse[name]:.3f} → {better[name]:.3f}" for name in ("F1", "MCC"))
    evidence = f"{between}: {changes}" + (f"; no better in {' or '.join(behind)}" if clear and behind else "")
    return FAILS if not clear else MOSTLY if behind else HOLDS, better["F1"] - worse["F1"], evidence


def _between(cases: Cases, worse: Sequence[str], better: str) -> Verdict | None:
    """Cases are named by how they start. The first of `worse` that was tried is used."""
    usable = [case for case, metrics in cases.items() if metrics[CORRELATED] >= FEWEST_CORRELATED]
    first = next((case for start in worse for case in usable if case == start or case.startswith(f"{start}:")), None)
    second = next((case for case in usable if case == better or case.startswith(f"{better}:")), None)
    return _gain(cases[first], cases[second], f"{first} → {second}") if first and second else None


def _across_types(cases: Cases) -> Verdict | None:
    scores = sorted((found["MCC"], case) for case, found in cases.items() if found[CORRELATED] >= FEWEST_CORRELATED)
    if len(scores) < 2:
        return None
    (low, worst), (high, best) = scores[0], scores[-1]
    evidence = f"MCC from {low:.3f} ({worst}) to {high:.3f} ({best})"
    return HOLDS if high - low >= MARGIN_OF_TYPES else FAILS, high - low, evidence


def _of_model(parts: dict[Part, Cases]) -> dict[int, Verdict | None]:
    def cases(part: Part) -> Cases:
        return parts.get(part, {})

    untyped, typed, *_ = SCENARIOS[Part.TYPES_GIVEN]
    return {
        4: _between(cases(Part.SHARES), ["20%"], "80%"),
        5: _between(cases(Part.SPLITS), ["by table", "by family"], "by pair"),
        6: _between(cases(Part.THRESHOLDS), ["0.8"], "0.99"),
        7: _between(cases(Part.CHARACTERS), [LOW], HIGH),
        8: _between(cases(Part.WORDS), [LOW], HIGH),
        9: _across_types(cases(Part.TYPES)),
        10: _between(cases(Part.TYPES_GIVEN), [untyped], typed),
    }


def short_name(model: str) -> str:
    return model.rstrip("/").rpartition("/")[2]


def _of_sizes(encoders: Cases) -> dict[int, Verdict | None]:
    """Between encoders that were trained and tested on the same pairs."""
    *smaller, largest = sorted(encoders, key=lambda name: encoders[name][PARAMETERS])
    rival = max(smaller, key=lambda name: encoders[name]["F1"])
    # The choices worth having: each is clearly better than every quicker one.
    front: list[str] = []
    for name in (by_time := sorted(encoders, key=lambda name: encoders[name][FIT_SECONDS])):
        if not front or encoders[name]["F1"] - encoders[front[-1]]["F1"] >= MARGIN:
            front.append(name)
    gain = sum(encoders[slow]["F1"] - encoders[quick]["F1"] for quick, slow in pairwise(front))
    costs = (f"{short_name(n)} F1 {encoders[n]['F1']:.3f} in {encoders[n][FIT_SECONDS]:.0f} s" for n in by_time)
    return {
        2: _gain(encoders[rival], encoders[largest], f"{short_name(rival)} → {short_name(largest)}"),
        3: (HOLDS if len(front) > 1 else FAILS, gain, ", ".join(costs)),
    }


def _of_method(models: dict[str, dict[Part, Cases]]) -> Iterator[tuple[str, dict[int, Verdict | None]]]:
    baselines, settings = models.get(JACCARD, {}).get(Part.MODELS, {}), dict[str, Cases]()
    for model, parts in models.items():
        compared = {
            case: found
            for case, found in parts.get(Part.MODELS, {}).items()
            if case in baselines and found[CORRELATED] >= FEWEST_CORRELATED
        }
        if model == JACCARD:
            continue
        for case, found in compared.items():
            if PARAMETERS in found:
                settings.setdefault(case, {})[model] = found
        first = next((_gain(baselines[case], found, case) for case, found in compared.items()), None)
        yield model, {1: first} | _of_model(parts)
    if len(encoders := max(settings.values(), key=len, default={})) > 1:
        yield "encoders", _of_sizes(encoders)


def verdicts(figures: Sequence[Figure]) -> list[Figure]:
    """One for each measure and model that the figures allow."""
    tree: dict[Method, dict[str, dict[Part, Cases]]] = {}
    for figure in figures:
        cases = tree.setdefault(figure.method, {}).setdefault(figure.model, {}).setdefault(figure.part, {})
        cases.setdefault(figure.case, {})[figure.metric] = figure.value or 0
    judged = [(method, model, found) for method, models in tree.items() for model, found in _of_method(models)]
    rows = []
    for number, claim in CLAIMS.items():
        case = f"{number}. {claim}"
        lack = "it takes two encoders" if number in (2, 3) else f"it takes {FEWEST_CORRELATED} correlated pairs a case"
        rows += [
            Figure(Part.HYPOTHESES, method, model, case, *verdict)
            for method, model, found in judged
            if (verdict := found.get(number))
        ] or [Figure(Part.HYPOTHESES, next(iter(tree)), "", case, UNTESTED, None, lack)]
    return rows
