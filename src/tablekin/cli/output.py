"""Print a result to standard output, and its notes to standard error."""

import os
import sys
from typing import TYPE_CHECKING, Any

from tablekin.cli.options import Format

if TYPE_CHECKING:
    from tablekin.views.results import Explanation, Results


def note(message: str) -> None:
    from tablekin.views.text import printable

    print(printable(message), file=sys.stderr)


def show(result: "Results[Any] | Explanation", output_format: Format, full: bool = False) -> None:
    from tablekin.views import records, text

    if output_format is Format.JSON:
        print(records.to_json(result.to_dicts()))
    elif output_format is Format.CSV:
        written = records.to_csv(result.to_dicts(), getattr(result, "row_type", type(result)))
        print("\n".join(map(text.printable, written.split("\n"))) if sys.stdout.isatty() else written, end="")
    else:
        print(text.render(result.summary(full), colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    sys.stdout.flush()
    for message in getattr(result, "notes", ()):
        note(message)
