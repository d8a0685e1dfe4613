"""Put the outcome of a search into rows and notes."""

import math
from collections.abc import Iterator

from tablekin.correlation.across.question import Question
from tablekin.correlation.across.rows import JoinedCorrelation
from tablekin.correlation.across.search import Outcome
from tablekin.correlation.across.selection import Finding
from tablekin.correlation.across.statistics import Z_95
from tablekin.correlation.findings import CHANCE
from tablekin.correlation.rows import Status
from tablekin.correlation.wording import some
from tablekin.relations.wording import counted

TREND = "only a shared trend over time: their changes do not clearly move together"
EXTREMES = "rests on a few extreme rows"


def row_of(finding: Finding, question: Question) -> JoinedCorrelation:
    best, aggregate = finding.best, question.aggregate.value
    (z, error), mine = best.z, best.join.mine
    remarks = [
        best.line and f"your own column, {best.line}",
        TREND * best.is_trend,
        EXTREMES * (finding.significant and best.rests_on_extremes),
        CHANCE * (not finding.significant),
    ]
    return JoinedCorrelation(
        left=best.left,
        right=best.right,
        other_table=best.table,
        key=question.names_of(mine.key),
        other_key=best.other_key,
        method=best.method,
        value=best.value,
        low=min(math.tanh(z - Z_95 * error), best.value),
        high=max(math.tanh(z + Z_95 * error), best.value),
        p_value=best.chances[0],
        rows=len(best.places),
        independent_rows=round(best.independent_rows),
        aggregation=aggregate if (mine.repeats[best.places] > 1).any() else None,
        other_aggregation=aggregate if best.join.repeats else None,
        status=Status.EXACT,
        strength=max(math.tanh(best.least_z), 0),
        significant=finding.significant,
        is_copy=bool(best.line),
        is_trend=best.is_trend,
        note="; ".join(filter(None, remarks)),
        also_in=tuple(f"{other.table}: {other.right}" for other in finding.repeats),
    )


def notes_of(outcome: Outcome, question: Question, threshold: float) -> Iterator[str]:
    yield from question.notes
    if outcome.joinable:
        yield (
            f"Tried {counted(outcome.tests, 'pair')} in {counted(outcome.joinable, 'table')}, and read the likeliest "
            f"{outcome.read:,} in full (method {question.method}, threshold {threshold:g})."
        )
    elif question.sides:
        keys = [" + ".join(question.names_of(side.key)) for side in question.sides[: question.asked]]
        yield f"No table with amounts joins on ten keys or more. The keys tried were {some(keys)}."
    if outcome.unread:
        yield f"{counted(outcome.unread, 'table')} left unread could hold more; max_tables says how many to read."
    if outcome.coincidences:
        yield f"Left out {counted(outcome.coincidences, 'table')} sharing only row numbers, ranks or unrelated codes."
    if outcome.twins:
        yield f"Left out {counted(outcome.twins, 'table')} with the same sketches as one that was read."
    yield from outcome.unreadable
