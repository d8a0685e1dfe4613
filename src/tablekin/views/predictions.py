"""The summary of predictions, which must never look like measurements."""

from collections.abc import Sequence

from tablekin.correlation.prediction.ranking import Prediction
from tablekin.correlation.rows import Method
from tablekin.views.summary import Section

SHOWN = 25
_CLAIMS = {
    Method.PEARSON: "Pearson's r is 0.9 or more in size",
    Method.SPEARMAN: "Spearman's rho is 0.9 or more in size",
    Method.THEIL: "right determines left, with Theil's U of 0.9 or more",
}


def _percent(chance: float) -> str:
    return "<1%" if chance < 0.005 else ">99%" if chance >= 0.995 else f"{chance:.0%}"


def of_predictions(rows: Sequence[Prediction], full: bool) -> list[Section]:
    if not rows:
        return [Section(remarks=("No pairs to show.",))]
    shown, many = rows if full else rows[:SHOWN], any(row.table != rows[0].table for row in rows)
    more = f"... and {len(rows) - len(shown):,} more; --all or .to_dicts() has every pair."
    return [
        Section(
            "Predicted from names, not measured",
            f"the chance that {_CLAIMS[rows[0].method]}",
            ("chance", "left", "right", *["table"] * many),
            tuple((_percent(row.probability).rjust(6), row.left, row.right, *[row.table] * many) for row in shown),
            (more,) if len(shown) < len(rows) else (),
        )
    ]
