"""The `tablekin` command."""

import atexit
import gc
import io
import os
import sys

import click

import tablekin as tk
from tablekin.cli import advise, assembling, corrections, correlate, joining, learning, reporting, searching, serving
from tablekin.cli.groups import Commands
from tablekin.cli.output import note


@click.group(
    cls=Commands,
    commands=[
        *(searching.index, reporting.overview, reporting.describe, reporting.find, searching.domains),
        *(searching.search, searching.explain, searching.match, searching.relate),
        *(joining.joins, joining.keys, joining.paths, assembling.assemble, correlate.correlate, advise.advise),
        *(serving.serve, reporting.report, corrections.correct, corrections.teach, learning.train, learning.evaluate),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110, "show_default": True},
)
@click.version_option(tk.__version__, message="tablekin %(version)s")
def app() -> None:
    """Find out how the columns in your data lake are related, and why.

    \b
    Example:
      tablekin search examples/lake examples/university_report.csv
    """


def main() -> None:
    # A command makes many objects and few cycles, so the usual collections take time and free little.
    gc.set_threshold(100_000)
    # Work is shared out in tasks, and the threads of BLAS would only spin from the moment that it is loaded.
    if "numpy" not in sys.modules:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows would otherwise refuse the relation symbols.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="tablekin")
    except tk.TablekinError as error:
        note(f"Error: {error}")
        sys.exit(2 if isinstance(error, tk.UsageError) else 1)
    finally:
        # The process is ending, so a last search of all modules for garbage is wasted.
        atexit.register(gc.freeze)
