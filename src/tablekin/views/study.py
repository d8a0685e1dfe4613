"""The summaries of measured pairs and of the study of prediction."""

from collections.abc import Sequence
from itertools import groupby

from tablekin.correlation.prediction.schemas import PREDICTED_METHODS
from tablekin.learning.examples import MAX_P_VALUE, MIN_ROWS, THRESHOLD, label
from tablekin.learning.measuring import MeasuredPair
from tablekin.learning.pairfiles import frame_of
from tablekin.learning.study.curves import LARGE, TABLES
from tablekin.learning.study.figures import CORRELATED, FIT_SECONDS, PAIRS, PARAMETERS, Figure, Part
from tablekin.learning.study.hypotheses import short_name
from tablekin.relations.wording import counted
from tablekin.views.summary import Section

_COUNTS = (PAIRS, CORRELATED, FIT_SECONDS, TABLES)
_HEADLINES = (Part.HELD_OUT, Part.MODELS, Part.SPLITS, Part.BUDGET, Part.HYPOTHESES)
_SHORT = {"calibration error": "ECE", FIT_SECONDS: "fit s"}
_REMARKS = {
    Part.BUDGET: "the share of correlated pairs found after checking this share of each table's pairs",
    Part.CONFIDENCE: "the mean strength of the pairs with the highest probabilities",
}


def of_pairs(pairs: Sequence[MeasuredPair], full: bool) -> list[Section]:
    frame = frame_of(pairs)
    labels = {method: label(frame, method)["label"] for method in PREDICTED_METHODS}
    families = frame["family"].n_unique()
    return [
        Section(
            counted(len(pairs), "pair"),
            f"of {counted(frame['file'].n_unique(), 'table')} in {families:,} famil{'y' if families == 1 else 'ies'}",
            ("measure", "usable", "correlated"),
            tuple((method.value, f"{len(found):,}", f"{found.sum():,}") for method, found in labels.items()),
            (
                f"A usable pair has {MIN_ROWS} rows or more. A correlated one reaches {THRESHOLD}, "
                f"with p ≤ {MAX_P_VALUE} for Pearson and Spearman.",
            ),
        )
    ]


def _table(figures: Sequence[Figure]) -> Section:
    lines: dict[tuple[str, str], dict[str, str]] = {}
    for figure in figures:
        if figure.metric != PARAMETERS:
            spelled = f"{figure.value:,.0f}" if figure.metric in _COUNTS else f"{figure.value:.3f}"
            lines.setdefault((figure.case, figure.model), {})[figure.metric] = spelled
    metrics, part = max((list(line) for line in lines.values()), key=len), figures[0].part
    # Models stand side by side under each case.
    cases = list(dict.fromkeys(case for case, _ in lines))
    ordered = sorted(lines, key=lambda line: cases.index(line[0])) if part in _HEADLINES else lines
    return Section(
        f"{figures[0].method}: {part}",
        _REMARKS.get(part, ""),
        ("", "model", *(_SHORT.get(metric, metric) for metric in metrics)),
        tuple((case, short_name(model), *(lines[case, model].get(m, "") for m in metrics)) for case, model in ordered),
    )


def _verdicts(figures: Sequence[Figure]) -> list[Section]:
    return [
        Section(
            f"Hypothesis {claim}",
            rows=tuple((f.method.value * bool(f.model), short_name(f.model), f.metric, f.note) for f in group),
        )
        for claim, group in groupby(figures, lambda figure: figure.case)
    ]


def of_figures(figures: Sequence[Figure], full: bool) -> list[Section]:
    shown = [
        figure
        for figure in figures
        if full or (figure.part in _HEADLINES and (figure.part is not Part.BUDGET or figure.case.endswith(LARGE)))
    ]
    if len(shown) < len(figures) and not any(figure.part is Part.HYPOTHESES for figure in shown):
        shown = list(figures)  # a slice is shown whole
    scores = (figure for figure in shown if figure.part is not Part.HYPOTHESES)
    sections = [_table(list(group)) for _, group in groupby(scores, lambda figure: (figure.part, figure.method))]
    sections += _verdicts([figure for figure in shown if figure.part is Part.HYPOTHESES])
    if len(shown) < len(figures):
        sections.append(Section(remarks=("--all, .to_polars() or the plots give the other parts of the study.",)))
    return sections
