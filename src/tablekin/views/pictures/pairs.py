"""The values of two columns: a scatter plot, a strip plot or a contingency table."""

from collections.abc import Iterable, Iterator

import numpy as np

from tablekin.correlation.plotted import PairValues
from tablekin.discovery.browsing.columns import is_crowded, written
from tablekin.relations.wording import counted
from tablekin.views.pictures.axes import Axis
from tablekin.views.pictures.markup import Html, clipped, figure, label, note, scrolling, shortened, svg, tag, width_of

WIDTH, HEIGHT, BELOW, BAND = 440, 300, 42, 30
LONGEST_TITLE, LONGEST_LEVEL, SHADES = 48, 20, 5
_GOLDEN = 0.6180339887


def _dots(places: Iterable[tuple[float, float]], count: int) -> Html:
    radius, opacity = (3.5, 0.7) if count <= 100 else (2.6, 0.5) if count <= 400 else (2.1, 0.35)
    dots = (tag("circle", cx=round(x, 1), cy=round(y, 1), r=radius) for x, y in places)
    return tag("g", dots, cls="tk-positive", fill_opacity=opacity)


def _bottom_axis(axis: Axis, name: str, top: float, bottom: float) -> Iterator[Html]:
    yield tag("rect", x=axis.start, y=top, width=axis.end - axis.start, height=bottom - top, rx=3, cls="tk-plot")
    for x, text in axis.ticks():
        yield tag("path", d=f"M{x:.1f} {top}V{bottom}", cls="tk-rule")
        yield tag("text", text, x=min(x, WIDTH - width_of([text]) / 2), y=bottom + 15, cls="tk-middle tk-tick")
    yield label(axis.title(name), LONGEST_TITLE, (axis.start + axis.end) / 2, bottom + 35, cls="tk-middle")


def _span(name: str, axis: Axis) -> str:
    return f"{name}, from {written(axis.low, axis.kind)} to {written(axis.high, axis.kind)}"


def _caption(values: PairValues, *remarks: str) -> str:
    sampled = f"A sample of {len(values.points):,} of " if 0 < len(values.points) < values.rows else ""
    return " ".join([f"{sampled}{counted(values.rows, 'row')}.", *remarks, *values.notes])


def scatter_plot(values: PairValues) -> Html:
    """The left column goes up and the right one across, as in the heat map."""
    ys, xs = zip(*values.points, strict=True)
    # A logarithmic scale on one side alone would bend a straight line, so one long tail counts for both.
    has_tail = is_crowded(np.array(xs)) or is_crowded(np.array(ys))
    up = Axis.of(ys, values.left.kind, HEIGHT - BELOW, 4, has_tail)
    across = Axis.of(xs, values.right.kind, width_of(text for _, text in up.ticks()) + 28, WIDTH - 4, has_tail)
    parts = list(_bottom_axis(across, values.right.name, up.end, up.start))
    for y, text in up.ticks():
        parts.append(tag("path", d=f"M{across.start:.1f} {y:.1f}H{across.end}", cls="tk-rule"))
        parts.append(tag("text", text, x=across.start - 6, y=y + 4, cls="tk-end tk-tick"))
    turned = f"translate(12 {(up.start + up.end) / 2:g})rotate(-90)"
    parts.append(label(up.title(values.left.name), 38, 0, 0, transform=turned, cls="tk-middle"))
    parts.append(_dots(((across.place(x), up.place(y)) for y, x in values.points), len(xs)))
    alternative = f"Scatter plot of {_span(values.left.name, up)}, against {_span(values.right.name, across)}."
    return figure(svg(WIDTH, HEIGHT, alternative, parts, cls="tk-pair"), caption=_caption(values))


def strip_plot(values: PairValues) -> Html:
    """A band of points for each level of the category, in the order of their medians unless they have their own."""
    is_left = bool(values.left.levels)
    category, amount = (values.left, values.right) if is_left else (values.right, values.left)
    points = [(int(point[not is_left]), point[is_left]) for point in values.points]
    order = list(range(len(category.levels)))
    if category.kind not in ("number", "date"):
        order.sort(key=lambda code: (code == len(category.levels) - 1 and category.others > 0, -values.medians[code]))
    top = 20
    middles, bottom = {code: top + (at + 0.5) * BAND for at, code in enumerate(order)}, top + BAND * len(order)
    left = width_of(clipped(level, LONGEST_LEVEL) for level in category.levels) + 12
    numbers = [number for _, number in points]
    axis = Axis.of([*numbers, *values.medians], amount.kind, left, WIDTH - 4, is_crowded(np.array(numbers)))
    parts = [*_bottom_axis(axis, amount.name, top, bottom), label(category.name, LONGEST_TITLE, 0, 12)]
    scattered = (
        (axis.place(number), middles[code] + (at * _GOLDEN % 1 - 0.5) * BAND * 0.55)
        for at, (code, number) in enumerate(points)
    )
    parts.append(_dots(scattered, len(points)))
    for code, y in middles.items():
        parts.append(label(category.levels[code], LONGEST_LEVEL, left - 8, y + 4, cls="tk-end tk-tick"))
        parts.append(tag("path", d=f"M{axis.place(values.medians[code]):.1f} {y - 11:g}v22", cls="tk-median"))
    medians = "; ".join(f"{category.levels[code]}: {written(values.medians[code], amount.kind)}" for code in order)
    alternative = f"Strip plot of {amount.name} by {category.name}. The medians are {medians}."
    picture = svg(WIDTH, bottom + BELOW, alternative, parts, cls="tk-pair")
    return figure(picture, caption=_caption(values, "Lines mark the medians."))


def contingency_table(values: PairValues) -> Html:
    def head(level: str, scope: str) -> Html:
        return tag("th", shortened(level, LONGEST_LEVEL), title=level, scope=scope)

    def cell(count: int, total: int) -> Html:
        shade = f"tk-shade-{min(1 + SHADES * count // total, SHADES)}" if count else "tk-muted"
        return tag("td", f"{count:,}", cls=shade)

    left, right = values.left, values.right
    header = (
        tag("tr", tag("td"), tag("th", right.name, colspan=len(right.levels), scope="colgroup", cls="tk-title")),
        tag("tr", tag("th", left.name, scope="col", cls="tk-title"), (head(level, "col") for level in right.levels)),
    )
    rows = (
        tag("tr", head(level, "row"), (cell(count, sum(counts)) for count in counts))
        for level, counts in zip(left.levels, values.counts, strict=True)
    )
    counts = tag("table", tag("thead", header), tag("tbody", rows), cls="tk-counts")
    caption = _caption(values, "The shade is a cell's share of its row.")
    return figure(scrolling(f"Rows by {left.name} and {right.name}", counts), caption=caption)


def pair(values: PairValues) -> Html:
    """The picture that suits the kinds of the two columns."""
    if not values.rows:
        return note(f"No row has both {values.left.name} and {values.right.name}.")
    return (contingency_table if values.counts else strip_plot if values.medians else scatter_plot)(values)
