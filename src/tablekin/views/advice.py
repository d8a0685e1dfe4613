"""The result of `advise`, as a summary and as a script."""

from collections.abc import Iterable, Sequence

from tablekin.correlation.advice.rows import Advice
from tablekin.relations.wording import counted
from tablekin.views.results import Results
from tablekin.views.summary import Section
from tablekin.views.text import printable

_HEADER = ("columns", "kinds", "matches", "off by", "after", "note")
_KEY = (
    "A filter on two of the columns typically matches that many rows. The planner's estimate is off by the first "
    "factor, and would be off by the second after these statements:"
)
_NONE = "Found no statistics worth adding."


class Advised(Results[Advice]):
    """Statistics worth creating, the greatest gain first."""

    def __init__(self, rows: Iterable[Advice], notes: Iterable[str]) -> None:
        super().__init__(rows, Advice, _summary, notes)

    @property
    def sql(self) -> str:
        """A script for psql, with the evidence in comments."""
        blocks = []
        for rows in _by_table(self):
            lines = [line for row in rows for line in (f"-- {printable(_evidence(row))}", row.statement)]
            blocks.append("\n".join([f"-- {printable(rows[0].table)}: {_size(rows[0])}", *lines, rows[0].analyze]))
        return "\n\n".join(blocks or [f"-- {_NONE}"]) + "\n"


def _by_table(rows: Iterable[Advice]) -> list[list[Advice]]:
    tables: dict[str, list[Advice]] = {}
    for row in rows:
        tables.setdefault(row.analyze, []).append(row)
    return list(tables.values())


def _factor(factor: float) -> str:
    return f"{factor:.1f}x" if factor < 10 else f"{factor:,.0f}x"


def _size(row: Advice) -> str:
    if row.rows == row.sampled_rows:
        return f"{counted(row.rows, 'row')}, all read"
    return f"about {float(f'{row.rows:.2g}'):,.0f} rows, {row.sampled_rows:,} sampled"


def _note(row: Advice) -> str:
    return row.note + (f"; GROUP BY off by {_factor(row.group_error)}" if "ndistinct" in row.kinds else "")


def _evidence(row: Advice) -> str:
    errors = f"off by {_factor(row.error)}, then {_factor(row.error_after)}"
    return f"Filters that match about {counted(row.matching_rows, 'row')} are {errors}; {_note(row)}."


def _cells(row: Advice) -> tuple[str, ...]:
    errors = _factor(row.error), _factor(row.error_after)
    return ", ".join(row.columns), ", ".join(row.kinds), f"{row.matching_rows:,}", *errors, _note(row)


def _summary(advice: Sequence[Advice], full: bool) -> list[Section]:
    if not (tables := _by_table(advice)):
        return [Section(remarks=(_NONE,))]
    evidence = [Section(rows[0].table, _size(rows[0]), _HEADER, tuple(map(_cells, rows))) for rows in tables]
    script = "\n".join(line for rows in tables for line in (*(row.statement for row in rows), rows[0].analyze))
    # Only a row's last cell is wrapped, and a statement must stay whole.
    return [*evidence, Section(remarks=(_KEY,)), Section(rows=tuple((line, "") for line in script.split("\n")))]
