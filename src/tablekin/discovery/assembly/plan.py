"""A plan: the steps that make a table, as a JSON file that can be edited and run again."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tablekin.discovery.assembly.saving import save
from tablekin.errors import NotFoundError, UsageError
from tablekin.relations.algebra import Relation, parse_relation

FORMAT = 1
_NEEDED: Any = object()


@dataclass(frozen=True, slots=True)
class Step:
    """Take `columns` (the target's names, each with the table's own) from a table.

    Rows that agree in the target's columns `on` are one row, whose empty cells the table fills. Its other rows are
    added if `adds_rows`. With nothing to match on, all of them are.
    """

    table: str
    columns: Mapping[str, str]
    on: tuple[str, ...] = ()
    adds_rows: bool = False

    @property
    def fills(self) -> list[str]:
        return [name for name in self.columns if name not in self.on]


@dataclass(frozen=True, slots=True)
class Reason:
    """How a table's `source_column` relates to the target's `column`."""

    table: str
    source_column: str
    column: str
    relation: Relation
    steps: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Plan:
    """`target` names the table whose rows come first, if it has a name; `needs_target` says that there is one.

    `reasons` only explain. A pair of columns that has none is explained afresh.
    """

    columns: tuple[str, ...]
    steps: tuple[Step, ...]
    target: str | None = None
    needs_target: bool = False
    reasons: tuple[Reason, ...] = ()

    def __post_init__(self) -> None:
        if not self.columns or len(set(self.columns)) < len(self.columns):
            raise UsageError("A plan needs at least one column, and no name twice.")
        for number, step in enumerate(self.steps, 1):
            for name in step.columns.keys() - set(self.columns):
                raise NotFoundError.among(f"Step {number} fills {name!r}, which is no column.", name, self.columns)
            for name in set(step.on) - step.columns.keys():
                raise UsageError(f'Step {number} matches on {name!r}, which must be among its "columns".')
            if not step.columns or not (step.on or step.adds_rows):
                raise UsageError(f'Step {number} does nothing: it needs "columns", and "on" or "adds_rows".')

    def to_json(self) -> str:
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=2, ensure_ascii=False)
        return text.encode(errors="backslashreplace").decode() + "\n"

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> Path:
        return save(path, overwrite, lambda draft: draft.write_text(self.to_json(), encoding="utf-8"))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Plan":
        try:
            document = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"The plan is not valid JSON: {error}.") from error
        if not isinstance(document, dict) or "format" not in document:
            raise UsageError('This is not a plan: it has no "format". Save one with --save-plan or plan.save().')
        if (found := document.pop("format")) != FORMAT:
            raise UsageError(f"The plan has format {found!r}, and this version of tablekin reads format {FORMAT}.")
        columns, steps, target, needs_target, reasons = _fields(
            document,
            "The plan",
            columns=("a list of names", _NEEDED),
            steps=("a list", _NEEDED),
            target=("text", None),
            needs_target=("true or false", False),
            reasons=("a list", []),
        )
        numbered = (_step(step, f"Step {number}") for number, step in enumerate(steps, 1))
        return cls(tuple(columns), tuple(numbered), target, needs_target, tuple(map(_reason, reasons)))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Plan":
        try:
            text = Path(path).expanduser().read_bytes()
        except (OSError, ValueError) as error:
            raise UsageError(
                f"Cannot read the plan {os.fspath(path)!r}: {getattr(error, 'strerror', error)}."
            ) from error
        return cls.from_json(text)


def _has_shape(value: Any, shape: str) -> bool:
    match shape:
        case "a list of names":
            return isinstance(value, list) and all(isinstance(name, str) for name in value)
        case "an object of names":
            return isinstance(value, dict) and all(isinstance(name, str) for name in value.values())
    return isinstance(value, {"text": str, "a list": list, "true or false": bool}[shape])


def _fields(entry: Any, where: str, **wanted: tuple[str, Any]) -> list[Any]:
    """The entry's values in the order of `wanted`, which gives the shape and the default of each."""
    if not isinstance(entry, dict):
        raise UsageError(f"{where} must be an object with {', '.join(wanted)}.")
    for name in entry.keys() - wanted.keys():
        raise UsageError(f"{where} has no field {name!r}. Choose from {', '.join(wanted)}.")
    values = [entry.get(name, default) for name, (_, default) in wanted.items()]
    for value, (name, (shape, default)) in zip(values, wanted.items(), strict=True):
        if value is _NEEDED or not (value is default or _has_shape(value, shape)):
            raise UsageError(f'{where} needs "{name}" to be {shape}.')
    return values


def _step(entry: Any, where: str) -> Step:
    table, columns, on, adds_rows = _fields(
        entry,
        where,
        table=("text", _NEEDED),
        columns=("an object of names", _NEEDED),
        on=("a list of names", []),
        adds_rows=("true or false", False),
    )
    return Step(table, columns, tuple(dict.fromkeys(on)), adds_rows)


def _reason(entry: Any) -> Reason:
    texts = dict.fromkeys(("table", "source_column", "column", "relation"), ("text", _NEEDED))
    table, source_column, column, relation, steps = _fields(entry, "A reason", **texts, steps=("a list of names", []))
    return Reason(table, source_column, column, parse_relation(relation, "In the plan's reasons, "), tuple(steps))
