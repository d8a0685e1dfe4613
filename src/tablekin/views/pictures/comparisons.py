"""Two columns' values: what they share, or how they are distributed."""

from tablekin.discovery.browsing.rows import Comparison
from tablekin.relations.wording import counted
from tablekin.views.pictures.histograms import bars, spread
from tablekin.views.pictures.markup import Html, clipped, figure, label, note, percent, samples, svg, tag

WIDTH, REACH, THINNEST = 440, 56, 3


def _names(found: Comparison) -> tuple[str, str]:
    left, right = found.left.column, found.right.column
    return (f"{left} (first)", f"{right} (second)") if left.casefold() == right.casefold() else (left, right)


def _sharing(found: Comparison) -> str:
    if not found.shared:
        return "No value is in both."
    return f"{'' if found.is_exact else 'About '}{counted(found.shared, 'distinct value')} in both."


def distributions(found: Comparison) -> Html:
    """The left column's bars rise from a shared line, and the right one's hang from it."""
    left, right, base = found.left, found.right, 24 + REACH
    unit, (first, second) = REACH / max(*left.histogram, *right.histogram), _names(found)
    texts = f"{clipped(first, 22)}: {spread(left)}", f"{clipped(second, 22)}: {spread(right)}"
    bottom = base + REACH + 6
    parts = (
        label(texts[0], 68, 0, 13),
        bars(left.histogram, WIDTH, base - 1, unit),
        bars(right.histogram, WIDTH, base + 1, -unit, "tk-bars tk-second"),
        tag(
            "path",
            d=f"M0 {base}H{WIDTH}M0.5 {base - REACH}V{bottom}M{WIDTH - 0.5} {base - REACH}V{bottom}",
            cls="tk-axis",
        ),
        tag("text", found.low, x=0, y=bottom + 13, cls="tk-tick"),
        tag("text", "log scale", x=WIDTH / 2, y=bottom + 13, cls="tk-tick tk-middle") if left.scale == "log" else None,
        tag("text", found.high, x=WIDTH, y=bottom + 13, cls="tk-tick tk-end"),
        label(texts[1], 68, 0, bottom + 33),
    )
    picture = svg(WIDTH, bottom + 38, f"Two histograms. {texts[0]}. {texts[1]}.", parts, cls="tk-pair")
    return figure(picture, caption=f"{first} is above the line and {second} below, on one scale. {_sharing(found)}")


def overlap(found: Comparison) -> Html:
    """A bar for each column's distinct values. They lie over one another as far as the values are shared."""
    left, right, shared, (first, second) = found.left.distinct, found.right.distinct, found.shared, _names(found)
    sizes = left - shared, shared, right - shared
    widths = [max(size / sum(sizes) * WIDTH, THINNEST) if size else 0 for size in sizes]
    only_left, both, only_right = (width * WIDTH / sum(widths) for width in widths)
    texts = [
        f"{clipped(name, 28)}: {counted(size, 'value')}, {percent(shared / size)} shared"
        for name, size in ((first, left), (second, right))
    ]
    parts = (
        tag("rect", x=only_left, y=19, width=both, height=50, rx=3, cls="tk-both") if shared else None,
        label(texts[0], 64, 0, 13),
        tag("rect", x=0, y=24, width=only_left + both, height=18, rx=3, cls="tk-bars"),
        tag("rect", x=only_left, y=46, width=both + only_right, height=18, rx=3, cls="tk-bars tk-second"),
        label(texts[1], 64, WIDTH, 84, cls="tk-end"),
    )
    titles = f"Only in {first}", "In both", f"Only in {second}"
    examples = (
        tag("div", tag("dt", f"{title}: {'' if found.is_exact else 'about '}{size:,}"), tag("dd", samples(values)))
        for title, size, values in zip(titles, sizes, (found.left_only, found.both, found.right_only), strict=True)
        if size
    )
    picture = svg(WIDTH, 90, f"{_sharing(found)} {texts[0]}. {texts[1]}.", parts, cls="tk-pair")
    return figure(picture, tag("dl", examples, cls="tk-examples"))


def comparison(found: Comparison) -> Html:
    """Distributions for two columns of numbers or of dates, and the overlap for any others."""
    if not (found.left.distinct and found.right.distinct):
        return note("There are no values to compare.")
    return overlap(found) if found.low is None else distributions(found)
