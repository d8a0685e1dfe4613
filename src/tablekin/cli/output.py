"""Print a result to standard output, and its notes to standard error."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tablekin.views.results import Explanation, Results


def note(*messages: str) -> None:
    from tablekin.views.text import printable

    for message in messages:
        print(printable(message), file=sys.stderr)


def show_text(text: str, notes: Iterable[str]) -> None:
    print(text.removesuffix("\n"), flush=True)
    note(*notes)


def show(result: "Results[Any] | Explanation", output_format: str, full: bool = False) -> None:
    from tablekin.views import records, text

    if output_format == "json":
        written = records.to_json(result.to_dicts())
    elif output_format == "csv":
        written = records.to_csv(result.to_dicts(), getattr(result, "row_type", type(result)))
        written = "\n".join(map(text.printable, written.split("\n"))) if sys.stdout.isatty() else written
    else:
        written = text.render(result.summary(full), colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
    show_text(written, result.notes)
