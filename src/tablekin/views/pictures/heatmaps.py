"""A matrix of correlations, with like columns side by side."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tablekin.correlation.remarks import some
from tablekin.index.ragged import Array
from tablekin.relations.wording import counted, quoted
from tablekin.views.pictures.markup import (
    Html,
    clipped,
    figure,
    fitted,
    label,
    linked,
    no_link,
    note,
    svg,
    tag,
    width_of,
)

MOST_COLUMNS, MOST_NUMBERED, LONGEST_LABEL = 40, 20, 26
NUMBERED_CELL, SMALLEST_CELL, SIDE = 38, 19, 640
# Two columns that correlate this strongly with a third must correlate at least that strongly with each other.
WITH_THIRD, WITH_EACH_OTHER = 0.9, 0.6
SLANT = 0.71  # of labels at 45 degrees


def _identifiers(values: Array) -> Array:
    """Marks the columns that tell all about others that are unrelated, which only a label of the rows can do."""
    tells_all = ~(values < WITH_THIRD).any(axis=0) & ((~np.isnan(values)).sum(axis=0) > 2)
    return np.asarray(tells_all & (np.abs(values[np.ix_(~tells_all, ~tells_all)]) < WITH_EACH_OTHER).any())


def _strongest(strengths: Array, most: int) -> Array:
    """The columns with the strongest partners. A column's best partner is then among them too."""
    order = np.lexsort((-strengths.sum(axis=1).round(6), -strengths.max(axis=1).round(2)))
    return np.sort(order[:most])


def _clustered(strengths: Array) -> Array:
    if len(strengths) < 3:
        return np.arange(len(strengths))
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = (1 - strengths[np.triu_indices(len(strengths), 1)]).clip(0).round(6)
    return np.asarray(leaves_list(linkage(distances, "average", optimal_ordering=True)))


def _short(value: float) -> str:
    """Only a perfect value may look perfect."""
    text = f"{value:.0f}" if abs(value) > 1 - 1e-9 else f"{min(max(value, -0.99), 0.99):.2f}".replace("0.", ".")
    return text.replace("-.00", ".00").replace("-", "−")


def _mark(value: float, x: float, y: float, size: int) -> Html:
    """The sign shows as shape and the strength as size or a number, so that colour is never needed."""
    cls, middle = "tk-negative" if value < 0 else "tk-positive", size / 2
    if size == NUMBERED_CELL:
        shade = tag(
            "rect", x=x + 1, y=y + 1, width=size - 2, height=size - 2, rx=3, cls=cls, fill_opacity=0.7 * abs(value)
        )
        return Html(shade + tag("text", _short(value), x=x + middle, y=y + middle + 4, cls="tk-middle"))
    reach, opacity = (middle - 1) * abs(value) ** 0.5, 0.25 + 0.75 * abs(value)
    if value < 0:
        return tag("circle", cx=x + middle, cy=y + middle, r=reach, cls=cls, fill_opacity=opacity)
    corner = {"x": x + middle - reach, "y": y + middle - reach}
    return tag("rect", **corner, width=2 * reach, height=2 * reach, cls=cls, fill_opacity=opacity)


def _caption(values: Array, size: int, hidden: int, labels: list[str]) -> str:
    parts = ["Like columns are side by side."]
    if size != NUMBERED_CELL:
        parts.append("Squares are positive and circles negative; the larger, the stronger.")
    if not np.allclose(values, values.T, equal_nan=True):
        parts.append("For categories, a cell says how much the column tells about the row.")
    if labels:
        parts.append(f"Left out {some(labels)}: a column that tells rows apart seems to tell all about the rest.")
    if hidden:
        parts.append(f"Left out {counted(hidden, 'column')} with weaker correlations.")
    return " ".join(parts)


def heat_map(matrix: pl.DataFrame, link: Callable[[str, str], str | None] = no_link, most: int = MOST_COLUMNS) -> Html:
    """From `Correlations.matrix()`. `link` is given a cell's row and column. At most `most` columns are drawn."""
    if matrix.width < 2:
        return note("There is no pair of columns to draw.")
    values = matrix.to_numpy()
    is_label, names = _identifiers(values), np.array(matrix.columns, object)
    labels, names, values = names[is_label], names[~is_label], values[np.ix_(~is_label, ~is_label)]
    # A category with many levels tells much about any other, so the weaker direction counts.
    strengths = np.nan_to_num(np.abs(values))
    strengths = np.minimum(strengths, strengths.T)
    np.fill_diagonal(strengths, 0)
    kept = _strongest(strengths, most)
    kept = kept[_clustered(strengths[np.ix_(kept, kept)])]
    hidden, names, values = len(names) - len(kept), names[kept], values[np.ix_(kept, kept)]

    size = NUMBERED_CELL if len(names) <= MOST_NUMBERED else min(max(SIDE // len(names), SMALLEST_CELL), 30)
    widths = [width_of([clipped(name, LONGEST_LABEL)]) for name in names]
    left, top, side = max(widths) + 10, max(widths) * SLANT + 18, size * len(names)
    width = left + max(side + 2, *((at + 0.5) * size + SLANT * reach + 6 for at, reach in enumerate(widths)))
    parts, has_links = [tag("rect", x=left, y=top, width=side, height=side, rx=3, cls="tk-plot")], False
    for row, name in enumerate(names):
        x, y = left + row * size, top + row * size
        parts.append(label(name, LONGEST_LABEL, left - 8, y + size / 2 + 4, cls="tk-end"))
        parts.append(
            label(name, LONGEST_LABEL, 0, 0, transform=f"translate({x + size / 2:.0f} {top - 6:.0f})rotate(-45)")
        )
        parts.append(tag("path", d=f"M{x + 4:.0f} {y + 4:.0f}l{size - 8} {size - 8}", cls="tk-axis"))
        for column, value in enumerate(values[row].tolist()):
            if column == row or np.isnan(value):
                continue
            x, address = left + column * size, link(name, names[column])
            target = tag("rect", x=x, y=y, width=size, height=size, cls="tk-target") if address else None
            content = tag("title", f"{name} and {names[column]}: {_short(value)}"), _mark(value, x, y, size), target
            # The mirror image leads to the same pair, so the keyboard stops at one of the two.
            parts.append(
                linked(address, content, tabindex=-1 if column > row else None) if address else tag("g", content)
            )
            has_links |= bool(address)
    first, second = np.unravel_index(strengths[np.ix_(kept, kept)].argmax(), values.shape)
    alternative = f"Heat map of {len(names)} columns. The strongest pair is {names[first]} and {names[second]}."
    picture = svg(width, top + side + 2, alternative, parts, cls="tk-heat", has_links=has_links)
    return figure(fitted(width, "Heat map", picture), caption=_caption(values, size, hidden, [*map(quoted, labels)]))
