"""The study's plots. Importing this needs the `plots` extra."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from tablekin.errors import UsageError
from tablekin.learning.study.curves import LARGE, PERFECT
from tablekin.learning.study.figures import FIVE, Figure, Part
from tablekin.learning.study.hypotheses import short_name
from tablekin.learning.study.trials import JACCARD

try:
    import matplotlib
    import matplotlib.figure
except ImportError as error:
    raise UsageError("Plots need the plots extra; install it with: pip install 'tablekin[plots]'") from error

_AXES = {
    Part.BUDGET: ("share of each table's pairs checked", "share of correlated pairs found"),
    Part.CONFIDENCE: ("share of pairs, the likeliest first", "mean strength"),
}
_STYLE: Any = {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False, "text.parse_math": False}
_PANEL_INCHES, _PANELS_ACROSS = (5.0, 3.4), 3
_LEGEND_LETTERS = 50
Series = dict[str, dict[str, float]]


def _panels(figures: Sequence[Figure]) -> dict[str, Series]:
    """Where models are compared, each is a series. Elsewhere each case is, and each model has its panel."""
    panels: dict[str, Series] = {}
    # Curves have a column of panels for each measure.
    for figure in sorted(figures, key=lambda figure: figure.case if figure.part in _AXES else ""):
        model, part = short_name(figure.model), figure.part
        if (part is Part.BUDGET and not figure.case.endswith(LARGE)) or (part in _AXES and "types" in figure.case):
            continue
        if part in (Part.MODELS, *_AXES):
            panel, series = figure.case, model
        elif figure.model == JACCARD:
            continue
        else:
            panel, series = model, figure.case
        panels.setdefault(f"{figure.method}, {panel}", {}).setdefault(series, {})[figure.metric] = figure.value or 0
    return panels


def _bars(axes: Any, series: Series, colours: dict[str, Any]) -> None:
    width = 0.8 / len(series)
    for at, (name, metrics) in enumerate(series.items()):
        places = np.arange(len(FIVE)) + (at + 0.5) * width - 0.4
        axes.bar(places, [metrics[metric] for metric in FIVE], width, label=name, color=colours.get(name))
    axes.set_xticks(range(len(FIVE)), FIVE)
    across = len(series) if sum(map(len, series)) <= _LEGEND_LETTERS else 2
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.09), ncols=across, frameon=False, fontsize=8)


def _by_types(axes: Any, series: Series) -> None:
    """Up to sixteen cases are too many to tell by colour."""
    axes.barh(list(series), [metrics["MCC"] for metrics in series.values()])
    axes.set(xlabel="MCC", xlim=(None, 1))
    axes.invert_yaxis()


def _curves(axes: Any, series: Series, colours: dict[str, Any], part: Part) -> None:
    for name, metrics in series.items():
        points = [(float(m.split()[-1][:-1]) / 100, value) for m, value in metrics.items() if m.endswith("%")]
        points = [(0, 0), *points, (1, 1)] if part is Part.BUDGET else points
        style = {"color": "black", "linestyle": "--"} if name == PERFECT else {"color": colours[name], "marker": "."}
        axes.plot(*zip(*points, strict=True), label=name, **style)
    if part is Part.BUDGET:
        axes.plot([0, 1], [0, 1], ":", color="grey", label="random order")
    axes.set(xlabel=_AXES[part][0], ylabel=_AXES[part][1])
    axes.legend(frameon=False, fontsize=8)


def _draw(part: Part, panels: dict[str, Series], colours: dict[str, Any], path: Path) -> None:
    across = 2 if len(panels) == 4 else min(len(panels), _PANELS_ACROSS)
    down = -(-len(panels) // across)
    page = matplotlib.figure.Figure((_PANEL_INCHES[0] * across, _PANEL_INCHES[1] * down), layout="constrained")
    page.suptitle(part.capitalize().replace("english", "English"), fontweight="bold")
    for at, (title, series) in enumerate(panels.items(), 1):
        axes = page.add_subplot(down, across, at, title=title)
        if part is Part.TYPES:
            _by_types(axes, series)
            continue
        if part in _AXES:
            _curves(axes, series, colours, part)
        else:
            _bars(axes, series, colours)
        axes.set_ylim(min(axes.get_ylim()[0], 0), 1.02)
    page.savefig(path, dpi=90)


def draw(figures: Sequence[Figure], folder: Path) -> list[Path]:
    """A PNG file for each part of the study. A model has one colour throughout."""
    models = dict.fromkeys(short_name(figure.model) for figure in figures if figure.part is Part.MODELS)
    colours, paths = {name: f"C{at}" for at, name in enumerate(models)}, []
    with matplotlib.rc_context(_STYLE):
        for part, group in groupby(figures, lambda figure: figure.part):
            if part is not Part.HYPOTHESES and (panels := _panels(list(group))):
                paths.append(folder / f"{part.lower().replace(' ', '-')}.png")
                try:
                    _draw(part, panels, colours, paths[-1])
                except OSError as error:
                    raise UsageError(f"Cannot write {paths[-1]}: {error.strerror}.") from error
    return paths
