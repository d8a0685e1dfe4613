"""The summary of correlations across joins."""

from collections.abc import Sequence

from tablekin.correlation.across.rows import JoinedCorrelation
from tablekin.relations.wording import counted, listed
from tablekin.views.correlations import decimal
from tablekin.views.summary import Section

SHOWN_REPEATS = 2


def _join(row: JoinedCorrelation) -> str:
    parts = (mine if mine == other else f"{mine} = {other}" for mine, other in zip(row.key, row.other_key, strict=True))
    said = f"joined on {listed(parts)}: {counted(row.rows, 'row')}"
    if row.independent_rows < 0.9 * row.rows:
        said += f", worth {row.independent_rows:,} independent"
    sides = [side for side, how in (("your", row.aggregation), ("its", row.other_aggregation)) if how]
    return f"{said}; the {row.aggregation or row.other_aggregation} of {listed(sides)} repeated keys" if sides else said


def _section(number: int, row: JoinedCorrelation, full: bool) -> Section:
    p_value = "< 1e-99" if row.p_value < 1e-99 else f"= {row.p_value:.2g}"
    value, low, high = (decimal(end).strip() for end in (row.value, row.low, row.high))
    remarks = [f"{row.method} {value} with {row.left} (95%: {low} to {high}; p {p_value})", _join(row), row.note]
    shown = row.also_in if full else row.also_in[:SHOWN_REPEATS]
    more = [f"{len(row.also_in) - len(shown):,} more"] * (len(shown) < len(row.also_in))
    remarks.append(f"also in {listed([*shown, *more])}" if shown else "")
    return Section(f"{number}. {row.right}", row.other_table, remarks=tuple(filter(None, remarks)))


def of_joined(rows: Sequence[JoinedCorrelation], full: bool) -> list[Section]:
    sections = [_section(number, row, full) for number, row in enumerate(rows, 1)]
    return sections or [Section("No correlated columns in other tables.")]
