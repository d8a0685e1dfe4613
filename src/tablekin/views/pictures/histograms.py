"""A column at a glance, and a table's columns together."""

from collections.abc import Sequence

from tablekin.discovery.browsing.rows import ColumnSummary
from tablekin.views.pictures.markup import Content, Html, clipped, percent, samples, scrolling, svg, tag

WIDTH, HEIGHT, WIDEST_BAR, LOWEST_BAR = 176, 30, 28, 1.5


def bars(shares: Sequence[float], width: float, base: float, unit: float, cls: str = "tk-bars") -> Html:
    """Bars that rise from `base` by `unit` for a share of 1, or hang from it if `unit` is negative."""
    step = width / len(shares)
    bar = min(step - 1, WIDEST_BAR * width / WIDTH)
    outlines = []
    for at, share in enumerate(shares):
        if share:
            height = max(share * abs(unit), LOWEST_BAR) * (-1 if unit > 0 else 1)
            outlines.append(f"M{at * step + (step - bar) / 2:.1f} {base:g}v{height:.1f}h{bar:.1f}V{base:g}z")
    return tag("path", d="".join(outlines), cls=cls)


def spread(column: ColumnSummary) -> str:
    if column.low == column.high:
        return f"always {column.low}"
    return f"{column.low} to {column.high}, median {column.median}"


def histogram(column: ColumnSummary) -> Html:
    """Small bars with their ends for numbers and dates, and the commonest values for the rest."""
    if not column.histogram:
        return samples(column.common)
    is_log = column.scale == "log"
    alternative = f"Histogram of {column.column}{' on a log scale' * is_log}"
    picture = svg(
        WIDTH,
        HEIGHT + 1,
        alternative if column.low is None else f"{alternative}: {spread(column)}",
        tag("title", spread(column)) if column.low else None,
        bars(column.histogram, WIDTH, HEIGHT, HEIGHT / max(column.histogram)),
        tag("path", d=f"M0 {HEIGHT + 0.5}H{WIDTH}", cls="tk-axis"),
        cls="tk-small",
    )
    ends = [None, column.low, None] if column.low == column.high else [column.low, None, column.high]
    ends[1] = "log scale" if is_log else ends[1]
    return tag("div", picture, tag("div", (tag("span", end) for end in ends), cls="tk-ends"), cls="tk-histogram")


def _missing(column: ColumnSummary) -> Content:
    if not column.missing:
        return tag("span", "0%", cls="tk-muted")
    meter = (
        tag("rect", width=36, height=6, rx=3, cls="tk-track"),
        tag("rect", width=max(36 * column.missing, 2), height=6, rx=3, cls="tk-gap"),
    )
    return tag("svg", meter, width=36, height=6, aria_hidden="true"), " ", percent(column.missing)


def _domain(column: ColumnSummary) -> Content:
    """A domain that is named after the column says nothing new."""
    if not column.domain or column.domain in column.column.replace("_", " ").casefold():
        return None
    return " ", tag("small", f"domain: {clipped(column.domain, 28)}")


def column_table(columns: Sequence[ColumnSummary]) -> Html:
    """On a phone, each row folds into a card."""
    has_values = any(column.histogram or column.common for column in columns)
    rows = (
        tag(
            "tr",
            tag("th", column.column, scope="row"),
            tag("td", tag("span", column.kind.value, cls="tk-kind"), _domain(column)),
            tag("td", _missing(column), cls="tk-number", data_label="missing"),
            tag("td", f"{column.distinct:,}", cls="tk-number", data_label="distinct"),
            tag("td", histogram(column), cls="tk-values") if has_values else None,
        )
        for column in columns
    )
    names = {"Column": None, "Kind": None, "Missing": "tk-number", "Distinct": "tk-number", "Values": None}
    heads = [tag("th", name, scope="col", cls=cls) for name, cls in names.items()][: 4 + has_values]
    return scrolling("Columns", tag("table", tag("thead", tag("tr", heads)), tag("tbody", rows), cls="tk-columns"))
