"""A progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the work done and the work in all. Only a terminal or a notebook shows it."""
    with ExitStack() as stack:
        bars: list[tuple[Progress, TaskID]] = []

        def advance(done: int, total: int) -> None:
            if not (sys.stderr.isatty() or "ipykernel" in sys.modules):
                return
            from rich import progress
            from rich.console import Console

            if not bars:
                columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
                bar = stack.enter_context(
                    progress.Progress(label, *columns, console=Console(stderr=True), transient=True)
                )
                bars.append((bar, bar.add_task(label)))
            bar, task = bars[0]
            bar.update(task, completed=done, total=total)

        yield advance
