"""A matrix of correlations, with like columns side by side."""

from collections.abc import Callable

import numpy as np
import polars as pl

from tablekin.correlation.remarks import NEARLY_PERFECT
from tablekin.correlation.wording import some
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

PairLink = Callable[[str, str], str | None]
MOST_COLUMNS, MOST_NUMBERED, LONGEST_LABEL = 40, 20, 36
NUMBERED_CELL, SMALLEST_CELL, SIDE = 38, 19, 640
# A row label's least mean value, and how far its square must pass what a correlation coefficient could reach.
TELLS_ALL, BEYOND_REACH = 0.7, 0.15
SLANT = 0.71  # of labels at 45 degrees


def _row_labels(values: Array) -> Array:
    """Marks the columns that seem to tell all about others that are unrelated, as categories with many levels do.

    A coefficient cannot: the square of its mean over some columns is at most the mean of theirs with each other.
    """
    is_perfect = np.nanmin(values, axis=0) >= NEARLY_PERFECT
    is_label = is_perfect & (np.abs(values) < TELLS_ALL).any()
    is_suspect = np.nanmean(values, axis=0) >= TELLS_ALL
    if len(rest := np.nan_to_num(values[~is_suspect])) > 1:
        is_label |= is_suspect & (rest.mean(axis=0) ** 2 > np.abs(rest[:, ~is_suspect]).mean() + BEYOND_REACH)
    return np.asarray(is_label)


def _ordered(strengths: Array, is_label: Array, most: int) -> Array:
    """The columns with the strongest partners, by cluster, and then the row labels."""
    chosen = np.sort(np.lexsort((-strengths.sum(axis=1).round(6), -strengths.max(axis=1).round(2), is_label))[:most])
    kept = chosen[~is_label[chosen]]
    return np.append(kept[_clustered(strengths[np.ix_(kept, kept)])], chosen[is_label[chosen]])


def _clustered(strengths: Array) -> Array:
    """By average linkage, each merge turned so that its likest ends meet. scipy's takes 0.3 s to import."""
    runs, sums = [[column] for column in range(len(strengths))], strengths.round(6)
    while len(runs) > 1:
        sizes = np.array(list(map(len, runs)))
        means = np.where(np.tri(len(runs), dtype=bool), -1, sums / np.outer(sizes, sizes))
        kept, merged = np.unravel_index(means.round(9).argmax(), means.shape)
        ways = [(first, second) for first in _both_ways(runs[kept]) for second in _both_ways(runs[merged])]
        first, second = max(ways, key=lambda way: round(strengths[way[0][-1], way[1][0]], 6))
        runs[kept] = first + second
        del runs[merged]
        sums[kept] += sums[merged]
        sums[:, kept] += sums[:, merged]
        sums = np.delete(np.delete(sums, merged, 0), merged, 1)
    return np.array(runs[0] if runs else [], np.intp)


def _both_ways(run: list[int]) -> tuple[list[int], list[int]]:
    return run, run[::-1]


def _short(value: float) -> str:
    """Only a perfect value may look perfect."""
    text = f"{value:.0f}" if abs(value) > 1 - 1e-9 else f"{min(max(value, -0.99), 0.99):.2f}".replace("0.", ".")
    return text.replace("-.00", ".00").replace("-", "−")


def _mark(value: float, x: float, y: float, size: int, is_faint: bool) -> Html:
    """The sign shows as shape and the strength as size or a number, so that colour is never needed."""
    cls, middle = "tk-faint" if is_faint else "tk-negative" if value < 0 else "tk-positive", size / 2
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


def _caption(values: Array, size: int, hidden: int, undefined: int, labels: list[str]) -> str:
    parts = ["Like columns are side by side."]
    if size != NUMBERED_CELL:
        parts.append("Squares are positive and circles negative; the larger, the stronger.")
    if not np.allclose(values, values.T, equal_nan=True):
        parts.append("For two categories, a cell says how much the column tells about the row.")
    if labels:
        parts.append(f"Last and in grey: {some(labels)}.")
        parts.append("A column with nearly a value for each row seems to tell all about the rest.")
    if hidden:
        parts.append(f"Left out {counted(hidden, 'column')} with weaker correlations.")
    if undefined:
        parts.append(f"Left out {counted(undefined, 'column')} with no defined value.")
    return " ".join(parts)


def _cell(title: str, mark: Html, corner: tuple[float, float], size: int, address: str | None, is_stop: bool) -> Html:
    if not address:
        return tag("g", tag("title", title), mark)
    target = tag("rect", x=corner[0], y=corner[1], width=size, height=size, cls="tk-target")
    return linked(address, tag("title", title), mark, target, tabindex=None if is_stop else -1)


def _drawing(names: list[str], values: Array, is_label: Array, size: int, link: PairLink, alternative: str) -> Html:
    widths = [width_of([clipped(name, LONGEST_LABEL)]) for name in names]
    left, top, side = round(max(widths)) + 10, round(max(widths) * SLANT) + 18, size * len(names)
    width = left + max(side + 2, *((at + 0.5) * size + SLANT * reach + 6 for at, reach in enumerate(widths)))
    parts, has_links = [tag("rect", x=left, y=top, width=side, height=side, rx=3, cls="tk-plot")], False
    for row, name in enumerate(names):
        x, y = left + row * size, top + row * size
        slanted = f"translate({x + size // 2} {top - 6})rotate(-45)"
        parts.append(label(name, LONGEST_LABEL, left - 8, y + size / 2 + 4, cls="tk-end"))
        parts.append(label(name, LONGEST_LABEL, 0, 0, transform=slanted))
        parts.append(tag("path", d=f"M{x + 4} {y + 4}l{size - 8} {size - 8}", cls="tk-axis"))
        for column, value in enumerate(values[row].tolist()):
            if column != row and not np.isnan(value):
                corner, address = (left + column * size, y), link(name, names[column])
                mark = _mark(value, *corner, size, is_label[row] or is_label[column])
                # The mirror image leads to the same pair, so the keyboard stops at one of the two.
                is_stop = column < row or np.isnan(values[column, row])
                title = f"{name} and {names[column]}: {_short(value)}"
                parts.append(_cell(title, mark, corner, size, address, is_stop))
                has_links |= bool(address)
    return fitted(width, "Heat map", svg(width, top + side + 2, alternative, parts, cls="tk-heat", has_links=has_links))


def heat_map(matrix: pl.DataFrame, link: PairLink = no_link, most: int = MOST_COLUMNS) -> Html:
    """From `Correlations.matrix()`. `link` is given a cell's row and column. At most `most` columns are drawn."""
    values = matrix.to_numpy().astype(float)
    defined = np.flatnonzero(np.isfinite(values).sum(axis=0) > 1)
    if len(defined) < 2:
        return note("There is no pair of columns to draw.")
    values = values[np.ix_(defined, defined)]
    is_label = _row_labels(values)
    # A category with many levels tells much about any other, so the weaker direction counts.
    strengths = np.nan_to_num(np.fmin(np.abs(values), np.abs(values.T))) * ~(is_label | is_label[:, None])
    np.fill_diagonal(strengths, 0)
    kept = _ordered(strengths, is_label, max(most, 2))
    names, values = np.array(matrix.columns, object)[defined[kept]], values[np.ix_(kept, kept)]
    alternative = f"Heat map of {len(names)} columns."
    if (strengths := strengths[np.ix_(kept, kept)]).any():
        first, second = np.unravel_index(strengths.argmax(), strengths.shape)
        alternative += f" The strongest pair is {names[first]} and {names[second]}, at {_short(values[first, second])}."
    size = NUMBERED_CELL if len(names) <= MOST_NUMBERED else min(max(SIDE // len(names), SMALLEST_CELL), 30)
    labels = [quoted(name) for name in names[is_label[kept]]]
    return figure(
        _drawing(names.tolist(), values, is_label[kept], size, link, alternative),
        caption=_caption(values, size, len(defined) - len(kept), matrix.width - len(defined), labels),
    )
